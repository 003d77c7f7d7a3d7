# What the scripts that build packages share. They set $top, the source tree, first.
# shellcheck shell=sh disable=SC2154

die() {
    echo "$*" >&2
    exit 1
}

# The same folder as places_cache() in the program.
cache_folder() {
    case ${PGBOOT_CACHE:+own}:${XDG_CACHE_HOME:-} in
    own:*) realpath -ms -- "$PGBOOT_CACHE" ;;
    :/*) echo "$XDG_CACHE_HOME/pgboot" ;;
    *) echo "${HOME:-$(getent passwd "$(id -u)" | cut -d: -f6)}/.cache/pgboot" ;;
    esac
}

# pin NAME: the source's line in the file of pins.
pin() {
    grep "^$1 " "$top/rootfs/sources.txt" || die "rootfs/sources.txt has no source \"$1\""
}

# The host's part in what is built, as NAME=VALUE lines.
toolchain() {
    echo "compiler=$(gcc --version | head -n 1)"
    echo "linker=$(ld --version | head -n 1)"
    printf 'kernel_headers=%s\n' "$(sed -n 's/^#define LINUX_VERSION_\(MAJOR\|PATCHLEVEL\) //p' \
        /usr/include/linux/version.h | paste -sd .)"
}
