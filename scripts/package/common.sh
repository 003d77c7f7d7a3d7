# What the scripts that build packages share. They set $top, the source tree, first.
# shellcheck shell=sh disable=SC2154

die() {
    printf '%s\n' "$*" >&2
    exit 1
}

# The same folder as places_cache() in the program.
cache_folder() {
    case ${XDG_CACHE_HOME:-} in
    /*) default=$XDG_CACHE_HOME/pgboot ;;
    *) case ${HOME:-} in
        /*) default=$HOME/.cache/pgboot ;;
        *) default=$(getent passwd "$(id -u)" | cut -d: -f6)/.cache/pgboot ;;
        esac ;;
    esac
    realpath -ms -- "${PGBOOT_CACHE:-$default}"
}

# Each thing that the scripts make in the cache has a file THING.lock. It marks the thing as ours,
# is locked while the thing is made, and lists the processes that use it. `pgboot cache trim` goes
# by all three.

# lock THING: takes that lock, on descriptor 9.
lock() {
    mkdir -p "${1%/*}"
    while :; do
        exec 9>>"$1.lock"
        flock -w 2 9 || {
            echo "  WAIT    for another process that makes ${1##*/}" >&2
            flock 9
        }
        # A trim may have removed the file that we waited for.
        [ "$(stat -L -c %h /dev/fd/9)" = 0 ] || return 0
    done
}

# A process's id with its start time, since ids are used again. Nothing if it has ended.
identify() {
    sed -n 's/^\([0-9]*\) .*) \([^ ]* \)\{19\}\([0-9]*\) .*/\1 \3/p' "/proc/$1/stat" 2>/dev/null || true
}

# claim THING: lists $PGBOOT_CLAIMANT, by default our caller, among the users of a locked thing.
claim() {
    claimant=${PGBOOT_CLAIMANT:-$PPID}
    users=$(
        while read -r pid start; do
            [ "$pid" = "$claimant" ] || [ "$(identify "$pid")" != "$pid $start" ] || echo "$pid $start"
        done <"$1.lock"
        identify "$claimant"
    )
    echo "$users" >"$1.lock"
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
