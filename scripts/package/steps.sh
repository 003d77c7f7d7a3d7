#!/bin/sh
# Runs a recipe in its unpacked source, and defines the helpers that recipes use.
# Usage: steps.sh RECIPE [ARGUMENT]...    in the empty environment that package.sh prepares
#
# A recipe sets `needs` (packages), `uses` (files in rootfs/support) and `licences` (files of the
# source), and defines build(). That leaves in $OUT what goes into the image (root/), what other
# programs build on (include/, lib/), and unstripped programs (symbols/).
#
# $MACHINE is the guest's `uname -m`. If that is not the host's, $CROSS is the prefix of the tools
# for it, and $EMULATOR runs its programs; otherwise both are empty.
set -eu

umask 022
export LC_ALL=C TZ=UTC SOURCE_DATE_EPOCH=0 CC=guest-cc PKG_CONFIG=false

# ship FILE GUEST_PATH: puts a program into the image, stripped.
ship() {
    install -D "$1" "$OUT/symbols$2"
    install -D "$1" "$OUT/root$2"
    "${CROSS}strip" -R .comment "$OUT/root$2"
}

# provide DIRECTORY FILE...: installs headers or libraries for other packages.
provide() {
    folder=$OUT/$1
    shift
    mkdir -p "$folder"
    cp -RL "$@" "$folder"
}

# configure OPTION...
configure() {
    ./configure ${CROSS:+"--host=${CROSS%-}"} "$@"
}

# small_configure OPTION...: for a static tool whose speed is not measured.
small_configure() {
    configure CFLAGS='-Os -ffunction-sections -fdata-sections' LDFLAGS=-Wl,--gc-sections "$@"
}

licences=
# shellcheck source=/dev/null
. "$1"
shift
build "$@"
for file in $licences; do
    provide licences "$file"
done
