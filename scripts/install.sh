#!/bin/sh
# Copies what `make` has built into a prefix, or removes it from there. No installed file contains
# the prefix, so the tree can be moved. Only files in the list of installed files are ever removed.
# Usage: install.sh install|uninstall PREFIX    from the top of the source tree
set -eu
umask 022

die() {
    echo "$*" >&2
    exit 1
}

action=$1
case $2 in
\~/*) prefix=$HOME/${2#*/} ;;
/* | '') prefix=$2 ;;
*) prefix=$PWD/$2 ;;
esac
data=share/pgboot
list=$prefix/$data/installed-files

# put FILE PLACE
put() {
    mode=644
    [ ! -x "$1" ] || mode=755
    echo "$2" >>"$list"
    install -D -m "$mode" "$1" "$prefix/$2"
}

# put_tree FROM TO PATH...    where each path is a file or a directory in FROM
put_tree() {
    from=$1 to=$2
    shift 2
    files=$(cd "$from" && find "$@" -type f)
    echo "$files" | while IFS= read -r file; do
        put "$from/$file" "$to/${file#./}"
    done
}

remove() {
    while IFS= read -r file; do
        rm -f "$prefix/$file"
    done <"$list"
    rm "$list"
    for folder in "$prefix/$data" "$prefix/share/doc/pgboot"; do
        [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
    done
}

case $action in
install)
    for file in pgboot depmod counter-1.so initramfs.cpio.gz native.cpio.gz symbols.cpio.gz \
        man/man1/pgboot.1; do
        [ -f "output/$file" ] || die "output/$file is missing; run make first"
    done
    [ "$(realpath -m "$prefix/$data")" != "$(pwd -P)" ] ||
        die "$prefix/$data is the source tree itself; choose another PREFIX"
    [ ! -f "$list" ] || remove
    { mkdir -p "$prefix/$data" && touch "$list"; } ||
        die "cannot install into $prefix; use sudo, or a PREFIX such as ~/.local"
    put_tree output bin pgboot pgboot-bench
    put_tree output "$data" depmod counter-1.so counter-2.so counter-7.so
    put output/build/packages/kmod/host/COPYING "$data/licences/depmod/COPYING"
    # The host's image, and that of any other architecture.
    for image in output/initramfs.cpio.gz output/*/initramfs.cpio.gz; do
        folder=${image%/*}
        [ ! -f "$image" ] || put_tree "$folder" "$data${folder#output}" initramfs.cpio.gz \
            manifest.json native.cpio.gz symbols.cpio.gz ssh
    done
    put_tree output/build "$data" licences
    put output/build/page/d3-licences "$data/licences/d3/LICENSES"
    put_tree . "$data" experiments kernel-configs rootfs/sources.txt rootfs/packages rootfs/support \
        rootfs/sources-extra.txt rootfs/extra scripts/package.sh scripts/package \
        src/model/architecture.c
    put_tree output share man
    put_tree . share/doc/pgboot README.md LICENSE docs
    ;;
uninstall)
    [ -f "$list" ] || die "pgboot is not installed in $prefix; give the PREFIX of \`make install\`"
    remove
    ;;
*) die "unknown action \"$action\"" ;;
esac
