#!/bin/sh
# Installs the packages that are missing, through sudo when not root.
# Usage: deps.sh GROUP...    where a group is the list GROUP.txt in scripts/deps, or in its fedora/
# GROUP.MACHINE.txt adds what a host of that `uname -m` needs.
set -eu

lists=$(dirname "$0")/deps

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

case $(grep -Es '^ID(_LIKE)?=' /etc/os-release) in
*debian* | *ubuntu*)
    installer=apt-get
    is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }
    install_packages() {
        as_root apt-get -qq update
        as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
            -o Dpkg::Use-Pty=0 install --no-install-recommends "$@" >/dev/null
    }
    ;;
*fedora*)
    installer=dnf lists=$lists/fedora
    is_installed() { rpm --query --quiet --whatprovides "$1"; }
    install_packages() { as_root dnf install -q -y --setopt=install_weak_deps=False "$@" >/dev/null; }
    ;;
*)
    echo "This is not Debian, Ubuntu or Fedora, so nothing is installed. See $lists for what is needed." >&2
    exit 0
    ;;
esac

wanted=$(for group in "$@"; do
    if [ -f "$lists/$group.txt" ]; then
        sed 's/#.*//' "$lists/$group.txt"
        [ ! -f "$lists/$group.$(uname -m).txt" ] || sed 's/#.*//' "$lists/$group.$(uname -m).txt"
    else
        echo "There is no $lists/$group.txt, so install the packages for \"$group\" yourself." >&2
    fi
done | xargs -n 1 | sort -u)

set --
for package in $wanted; do
    is_installed "$package" || set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

if [ "$(id -u)" -eq 0 ]; then
    echo "Installing missing packages: $*" >&2
elif command -v sudo >/dev/null; then
    echo "Installing missing packages, through sudo: $*" >&2
else
    echo "Packages are missing and there is no sudo. As root, run: $installer install $*" >&2
    exit 1
fi
install_packages "$@"
