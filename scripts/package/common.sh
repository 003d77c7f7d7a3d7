# What the scripts that build packages share. They set $top, the source tree, first.
# shellcheck shell=sh disable=SC2154,SC2034

die() {
    printf '%s\n' "$*" >&2
    exit 1
}

# The same directory as paths_cache() in the program.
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

# The scripts lock the cache as src/builds/cache.h describes: an exclusive flock on ITEM.lock while
# the item is created, and a shared flock on the item while it is used. ITEM.lock also marks the
# item as ours, and its mtime is the item's last use.

# lock ITEM: takes the exclusive lock, on descriptor 9.
lock() {
    mkdir -p "${1%/*}"
    while :; do
        exec 9>>"$1.lock"
        flock -w 2 9 || {
            echo "  WAIT    for another process that creates ${1##*/}" >&2
            flock 9
        }
        # A trim may have removed the file that we waited for.
        [ "$(stat -L -c %h /dev/fd/9)" = 0 ] || break
    done
    touch "$1.lock"
}

# open_tarball NAME: fetches a pinned source, sets $tarball, and opens it as stdin, locked for use.
open_tarball() {
    while :; do
        tarball=$("$top/scripts/package/fetch.sh" "$1") || exit
        # A trim may remove it before we have the lock.
        command exec <"$tarball" || continue
        flock -s 0
        [ ! -e "$tarball" ] || break
    done
}

# copy_tarballs DIRECTORY: copies every pinned source there.
copy_tarballs() {
    sed -n 's/^\([^# ][^ ]*\) .*/\1/p' "$top"/rootfs/sources*.txt | while read -r name; do
        (open_tarball "$name" && cp "$tarball" "$1")
    done
}

# pin NAME: the source's line in rootfs/sources.txt or sources-extra.txt.
pin() {
    grep -h "^$1 " "$top"/rootfs/sources*.txt || die "rootfs/sources.txt has no source \"$1\""
}

# architecture NAME COLUMN: a string of the program's table. The row is found by any of its names.
architecture() {
    awk -F '"' -v name="$1" -v column=".$2 = " '
        /\.name = / { found = 0 }
        /\.(name|machine|debian) = / && $2 == name { found = 1 }
        index($1, column) { value = $2 }
        /^    },/ && found { print value; exit }
        END { exit !found }' "$top/src/model/architecture.c" ||
        die "there is no architecture \"$1\"; see $top/src/model/architecture.c"
}

# Sets $machine for $PGBOOT_ARCH, which by default is the host's. For another than the host's, it
# sets $cross, the prefix of the compiler and its tools, and $emulator, which runs its programs.
choose_architecture() {
    machine=$(architecture "${PGBOOT_ARCH:-$(uname -m)}" machine) || exit
    cross='' emulator=''
    [ "$machine" != "$(uname -m)" ] || return 0
    cross=$machine-linux-gnu-
    if ! emulator=$(command -v "qemu-$machine") || ! command -v "${cross}gcc" >/dev/null; then
        die "a build for $PGBOOT_ARCH needs ${cross}gcc and qemu-$machine; on Debian: apt-get install" \
            "gcc-$(echo "$machine" | tr _ -)-linux-gnu qemu-user" \
            "linux-libc-dev-$(architecture "$machine" debian)-cross"
    fi
}

# The host's tools that affect a build, as NAME=VALUE lines.
toolchain() (
    choose_architecture
    echo "compiler=$("${cross}gcc" --version | head -n 1)"
    echo "linker=$("${cross}ld" --version | head -n 1)"
    printf '#include <linux/version.h>\nLINUX_VERSION_MAJOR LINUX_VERSION_PATCHLEVEL\n' |
        "${cross}gcc" -E -P - | awk 'NF { print "kernel_headers=" $1 "." $2 }'
)
