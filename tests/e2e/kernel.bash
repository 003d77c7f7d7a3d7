# What the tests of `pgboot kernel` share. Each test has a cache of its own.
# shellcheck shell=bash

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export USERS_CACHE=${PGBOOT_CACHE:-}
    export PGBOOT_CACHE=$BATS_TEST_TMPDIR/cache CCACHE_DIR=$BATS_TEST_TMPDIR/ccache
}

bzimage() {
    "$TOP/tests/e2e/stand-in-bzimage.sh" "$@"
}

# whole_config VERSION: one that has all that the image needs.
whole_config() {
    printf '# Linux/x86 %s Kernel Configuration\nCONFIG_MMU=y\nCONFIG_X86_64=y\n' "$1"
    cat "$TOP/kernel-configs/required.config"
}

# fact KERNEL FIELD
fact() {
    pgboot kernel list "$1" --format json | jq -r ".[0].$2"
}

# lacks TEXT WORDS
lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'did not expect "%s" in:\n%s\n' "$2" "$1" >&2
        return 1
    }
}
