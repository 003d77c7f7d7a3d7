#!/bin/sh
# Makes a Debian package of what `make install` installs. It needs no root.
# Usage: PGBOOT_EPOCH=SECONDS build.sh VERSION DEB    from the top of the source tree
set -eu
umask 022
export SOURCE_DATE_EPOCH="$PGBOOT_EPOCH" LC_ALL=C

version=$1 deb=$2
maintainer="${DEBFULLNAME:-The pgboot authors} <${DEBEMAIL:-pgboot@example.org}>"
command -v dpkg-shlibdeps >/dev/null || {
    echo "dpkg-shlibdeps is not installed; on Debian: apt-get install dpkg-dev" >&2
    exit 1
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
root=$work/debian/pgboot
doc=$root/usr/share/doc/pgboot

scripts/install.sh install "$root/usr"
rm "$root/usr/share/pgboot/installed-files" "$doc/LICENSE"
strip -R .comment -R .note "$root/usr/bin/pgboot" "$root"/usr/share/pgboot/counter-*.so
chmod 644 "$root"/usr/share/pgboot/counter-*.so
gzip -9n "$root"/usr/share/man/man*/*
install -Dm 644 scripts/deb/lintian-overrides "$root/usr/share/lintian/overrides/pgboot"
cat LICENSE scripts/deb/copyright >"$doc/copyright"
sed -i 's/](LICENSE)/](copyright)/' "$doc/README.md"
printf 'pgboot (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' "$version" \
    "$version" "$maintainer" "$(date -uR -d "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$doc/changelog.gz"

# dpkg-shlibdeps must run inside a source package.
mkdir "$root/DEBIAN"
echo 'Source: pgboot' >"$work/debian/control"
libraries=$(cd "$work" && dpkg-shlibdeps -O debian/pgboot/usr/bin/pgboot)
{
    echo "Package: pgboot"
    echo "Version: $version"
    echo "Architecture: $(dpkg --print-architecture)"
    echo "Maintainer: $maintainer"
    find "$root/usr" -printf '%s\n' |
        awk '{ kb += int(($1 + 1023) / 1024) } END { print "Installed-Size: " kb }'
    sed -e '/^#/d' -e "s/@LIBRARIES@/${libraries#*=}/" \
        -e "s/@QEMU@/$(cat "scripts/deps/run.$(uname -m).txt")/" scripts/deb/control
} >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

# Most of it is the image, which is compressed already.
find "$root" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
dpkg-deb --root-owner-group -Zgzip --build "$root" "$deb" >/dev/null
