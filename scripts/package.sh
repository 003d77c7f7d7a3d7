#!/bin/sh
# Builds a package from its recipe in rootfs/packages, unless the cache has it.
# Usage: package.sh path NAME      builds it if needed, and prints its directory in the cache
#        package.sh link NAME DIR  the same, but hard-links it as DIR/NAME, with DIR/NAME.stamp
#        package.sh key NAME       prints the hash of all its inputs
#        package.sh from NAME TREE OUT [ARGUMENT]...    builds a copy of TREE into the directory OUT
# $PGBOOT_ARCH is the architecture, by default the host's.
set -eu

top=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/package/common.sh
. "$top/scripts/package/common.sh"

action=$1 name=$2
shift 2

# recipe_file NAME: its path. rootfs/extra has the recipes that the image does not need.
recipe_file() {
    path=$top/rootfs/extra/$1
    [ -f "$path" ] || path=$top/rootfs/packages/$1
    printf '%s\n' "$path"
}

recipe=$(recipe_file "$name")
[ -f "$recipe" ] || die "there is no recipe $recipe"
cache=$(cache_folder)
choose_architecture
target_flags=$(architecture "$machine" cflags)
tools=$(toolchain)

# declared PACKAGE VARIABLE
declared() {
    sed -n "s/^$2='\(.*\)'\$/\1/p" "$(recipe_file "$1")"
}

# support_file NAME: its path. A version for the architecture comes first.
support_file() {
    path=$top/rootfs/support/$machine/$1
    [ -f "$path" ] || path=$top/rootfs/support/$1
    printf '%s\n' "$path"
}

# Comment lines are left out, so that rewording one rebuilds nothing.
inputs() (
    pin "${1%-full}" | cut -d ' ' -f 1-3
    grep -hv '^ *#' "$(recipe_file "$1")"
    for file in $(declared "$1" uses); do cat "$(support_file "$file")"; done
    for need in $(declared "$1" needs); do inputs "$need"; done
)

key() {
    {
        echo "$machine $target_flags $tools"
        grep -hv '^ *#' "$top/scripts/package/steps.sh" "$top/scripts/package/guest-cc.sh"
        inputs "$name"
    } | sha256sum | cut -d ' ' -f 1
}

# Creates $work, which stays locked until we exit, and removes those of killed builds. It is not in
# the cache, whose path may contain a space, which few build systems tolerate.
start_work() {
    case ${TMPDIR:-} in
    '' | [!/]* | *[!A-Za-z0-9/._-]*) parent=/tmp ;;
    *) parent=$TMPDIR ;;
    esac
    # A directory with a sysroot has already been locked, so a free lock means that it is abandoned.
    find "$parent/" -maxdepth 1 -type d -name 'pgboot-package.??????' -user "$(id -u)" \
        -exec test -d {}/sysroot \; -exec flock -n {} rm -rf {} \; 2>/dev/null || true
    work=$(mktemp -d "$parent/pgboot-package.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM
    exec 8<"$work"
    flock 8
}

# ccache expands a $ in the path of its directory, so it is given a symlink. The redirection keeps
# our lock on the package.
link_ccache() {
    if [ ! -e "$cache/ccache" ] || [ -e "$cache/ccache.lock" ]; then
        lock "$cache/ccache"
        mkdir -p "$cache/ccache"
        exec 7<"$cache/ccache"
        flock -s 7
    fi 9</dev/null
    ln -s "$cache/ccache" "$work/ccache"
}

# Fills $work, with a sysroot of the packages needed.
prepare() {
    start_work
    ccache=$([ -n "${CCACHE_DISABLE:-}" ] || command -v ccache || true)
    [ -z "$ccache" ] || link_ccache
    mkdir "$work/bin" "$work/sysroot" "$work/source" "$work/out" "$work/support"
    install "$top/scripts/package/guest-cc.sh" "$work/bin/guest-cc"
    for file in $(declared "$name" uses); do cp "$(support_file "$file")" "$work/support"; done
    for need in $(declared "$name" needs); do
        "$0" link "$need" "$work/needs"
        built=$work/needs/$need
        for part in include lib gcc; do
            [ ! -d "$built/$part" ] || cp -R "$built/$part" "$work/sysroot"
        done
    done
}

# The build inherits only make's jobserver, and the faked date of check-reproducible.sh.
run_recipe() (
    jobs=$(printf %s "${MAKEFLAGS:-}" | tr ' ' '\n' | grep -E '^(-j[0-9]+|--jobserver-.*)$' | xargs)
    cd "$work/source"
    exec env -i PATH="$work/bin:/usr/bin:/bin" HOME="$work" TMPDIR="$work" \
        MAKEFLAGS="${jobs:--j$(nproc)}" OUT="$work/out" SUPPORT="$work/support" \
        GUEST_SYSROOT="$work/sysroot" HOST_CCACHE="$ccache" \
        MACHINE="$machine" TARGET_FLAGS="$target_flags" CROSS="$cross" EMULATOR="$emulator" \
        CCACHE_DIR="$work/ccache" CCACHE_BASEDIR="$work" CCACHE_MAXSIZE=1G \
        ${FAKETIME:+FAKETIME="$FAKETIME" LD_PRELOAD="$LD_PRELOAD" NO_FAKE_STAT=1} \
        sh "$top/scripts/package/steps.sh" "$recipe" "$@" </dev/null 9>&-
)

build_into_cache() {
    open_tarball "$name"
    prepare
    echo "  BUILD   $(pin "$name" | cut -d ' ' -f 1-2)${cross:+ for $PGBOOT_ARCH}" >&2
    tar -x --no-same-owner --no-same-permissions --strip-components=1 -C "$work/source" -f "$tarball"
    if ! run_recipe >"$entry.log" 2>&1; then
        grep -m 1 -E 'error[: ]|undefined reference|^make.*\*\*\*' "$entry.log" >&2 || tail -n 5 "$entry.log" >&2
        die "the build of $name failed; its log is $entry.log"
    fi
    rm -rf "$entry.part"
    mv "$work/out" "$entry.part"
    mv "$entry.log" "$entry.part/build.log"
    # After a power failure, a package must not exist without its contents.
    find "$entry.part" -type f -exec sync {} +
    mv "$entry.part" "$entry"
}

ensure() {
    # A trim keeps the latest build under each name.
    entry=$cache/packages/$name${cross:+_$machine}-$(key | cut -c 1-24)
    # A read-only cache is enough if it has the package.
    [ ! -d "$entry" ] || [ -w "${entry%/*}" ] || return 0
    lock "$entry"
    [ -d "$entry" ] || build_into_cache
}

# The caller gets hard links, or else a copy, so that a trim cannot take the package away from it.
link_package() {
    [ ! -d "$1" ] || [ "$(cat "$1.stamp" 2>/dev/null)" != "${entry##*/}" ] || return 0
    mkdir -p "${1%/*}"
    rm -rf "$1.stamp" "$1"
    cp -al "$entry" "$1" 2>/dev/null || { rm -rf "$1" && cp -a "$entry" "$1"; }
    echo "${entry##*/}" >"$1.stamp"
}

case $action in
key) key ;;
path)
    ensure
    printf '%s\n' "$entry"
    ;;
link)
    ensure
    link_package "$1/$name"
    ;;
from)
    prepare
    cp -a "$1/." "$work/source"
    out=$2
    shift 2
    run_recipe "$@"
    cp -a "$work/out/." "$out"
    ;;
*) die "unknown action \"$action\"" ;;
esac
