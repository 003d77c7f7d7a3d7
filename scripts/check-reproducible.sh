#!/bin/sh
# Builds the image twice, with empty build caches and in different environments, and fails unless
# both give the same image and the same manifest.
# Usage: check-reproducible.sh ARCHITECTURE FOLDER    where `make` leaves that image
set -eu

arch=$1 image=$2

top=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/package/common.sh
. "$top/scripts/package/common.sh"
command -v faketime >/dev/null || die "faketime is missing; on Debian: apt-get install faketime"

scratch=$(mktemp -d)
chmod 755 "$scratch"
first=$scratch/first second="$scratch/the second, deeper/one"
builds=
# shellcheck disable=SC2086
trap '[ -z "$builds" ] || kill -- $builds 2>/dev/null; wait; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM

# A copy of the source, and a cache that contains only the downloads.
prepare() {
    mkdir -p "$1/source" "$1/cache/downloads"
    tar -c -C "$top" --exclude=./.git --exclude=./output . |
        tar -x -C "$1/source" --no-same-owner --no-same-permissions
    copy_tarballs "$1/cache/downloads"
}

# start FOLDER UMASK JOBS COMMAND...: runs make through COMMAND, in a process group of its own.
start() {
    (
        folder=$1 jobs=$3
        umask "$2"
        shift 3
        cd "$folder/source"
        # Above level 0 the Makefile leaves -j alone.
        exec setsid env MAKEFLAGS= MAKELEVEL=1 CCACHE_DISABLE=1 PGBOOT_CACHE="$folder/cache" \
            HOME="$folder" "$@" make "-j$jobs" "ARCH=$arch" "$image/initramfs.cpio.gz" \
            "$image/native.cpio.gz" >"$folder/log" 2>&1
    ) &
    builds="$builds -$!"
}

(umask 022 && prepare "$first")
(umask 077 && prepare "$second")
if [ "$(id -u)" -eq 0 ]; then
    chmod 755 "${second%/*}"
    chown -R 65534:65534 "$second"
    set -- setpriv --reuid=65534 --regid=65534 --clear-groups
else
    echo "Both builds run as $(id -un); only root can vary the user." >&2
    set --
fi
locale=$(locale -a | grep -i 'utf-\?8' | tail -n 1)

echo "Building twice from scratch, in $scratch" >&2
start "$first" 022 "$(nproc)" TZ=UTC LC_ALL=C
first_pid=$!
start "$second" 077 "$(($(nproc) + 1))" TZ=XYZ-14 LC_ALL="$locale" NO_FAKE_STAT=1 \
    "$@" faketime -f +400d
wait $! || die "the second build failed: $(tail "$second/log")"
wait $first_pid || die "the first build failed: $(tail "$first/log")"
builds=

for folder in "$first" "$second"; do
    sha256sum <"$folder/source/$image/initramfs.cpio.gz" | cut -d ' ' -f 1
done
# The manifest has the hash of the image and of each file, so it also shows what differs.
diff -U 4 "$first/source/$image/manifest.json" "$second/source/$image/manifest.json" ||
    die "The image is not reproducible."
for archive in initramfs.cpio.gz native.cpio.gz; do
    cmp "$first/source/$image/$archive" "$second/source/$image/$archive"
done
echo "The image is reproducible."
