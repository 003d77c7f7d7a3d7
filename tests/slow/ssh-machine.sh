#!/usr/bin/env bash
# Makes a small Debian server for QEMU, as a provider rents one: systemd, OpenSSH and no password.
# Usage: ssh-machine.sh FOLDER amd64|arm64
#
# It leaves the tree root/, its disk, the kernel and initrd that boot it, and the users' key. The
# users are root, admin (with sudo) and visitor. With "stacked" on the kernel's command line, the
# address is an IPv6 one, on a bridge on a VLAN on a bond.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

arch=$2
rm -rf --one-file-system "$1/root" "$1/key"
mkdir -p "$1"
cd "$1"
# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
debootstrap=(debootstrap --arch "$arch" --variant=minbase
    "--include=systemd-sysv,udev,openssh-server,sudo,iproute2,kmod")

# put FILE LINE...
put() {
    mkdir -p "root/${1%/*}"
    printf '%s\n' "${@:2}" >"root/$1"
}

# The packages' scripts cannot run on this host, so this does what a login as root needs of them.
add_foreign_system() {
    "${debootstrap[@]}" --foreign bookworm root "$mirror"
    for file in root/var/cache/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$file" | tar -x --keep-directory-symlink -C root
    done
    # In a container, debootstrap leaves a link there.
    rm -r root/proc && mkdir root/proc
    cp root/usr/share/base-passwd/passwd.master root/etc/passwd
    cp root/usr/share/base-passwd/group.master root/etc/group
    useradd --root "$PWD/root" --system sshd
    systemd-sysusers --root=root
    systemd-machine-id-setup --root=root
    ssh-keygen -A -f root
    put etc/ssh/sshd_config 'Include /etc/ssh/sshd_config.d/*.conf'
    SYSTEMCTL_SKIP_SYSV=1 systemctl --quiet --root=root enable ssh
}

# Only the modules that the machine uses, which keeps its disk small and its boot short.
add_kernel() {
    local package release modules
    local apt=(-qq -o "Dir::State::Lists=$PWD/packages/lists" -o "Dir::Cache=$PWD/packages"
        -o Dir::State::status=/dev/null -o "APT::Architecture=$arch" -o "APT::Architectures::=$arch")
    mkdir -p packages/lists/partial initrd.d
    apt-get "${apt[@]}" update
    package=$(apt-cache "${apt[@]}" depends "linux-image-$arch" | sed -n 's/.*Depends: \(linux-image-.*\)/\1/p')
    release=${package#linux-image-}
    (cd packages && apt-get "${apt[@]}" download "$package" busybox-static)
    for file in packages/*.deb; do dpkg-deb -x "$file" packages; done
    cp "packages/boot/vmlinuz-$release" vmlinuz
    depmod -b packages "$release"
    needs() {
        modprobe -d packages -S "$release" --show-depends -a "$@" | awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
    }
    for file in $(needs virtio_net i6300esb bonding 8021q bridge autofs4); do
        install -D -m 644 "$file" "root/usr/${file#*/packages/}"
    done
    depmod -b root "$release" 2>/dev/null

    modules=$(needs virtio_pci virtio_blk crc32c_generic ext4)
    # shellcheck disable=SC2086
    cp $modules packages/bin/busybox initrd.d
    {
        echo '#!/busybox sh'
        for file in $modules; do echo "/busybox insmod /${file##*/}"; done
        echo '/busybox mkdir -p /dev /new && /busybox mount -t devtmpfs dev /dev'
        echo '/busybox mount -t ext4 /dev/vda /new && exec /busybox switch_root /new /sbin/init'
    } >initrd.d/init
    chmod +x initrd.d/init
    (cd initrd.d && find . | cpio --quiet -o -H newc) >initrd
    rm -r packages initrd.d
}

# The gateway is outside the subnet, as at several providers.
add_network() {
    local at=etc/systemd/network stacked='KernelCommandLine=stacked'
    put $at/plain.network '[Match]' 'Name=en*' 'KernelCommandLine=!stacked' '[Network]' \
        'Address=10.0.2.15/32' '[Route]' 'Gateway=10.0.2.2' 'GatewayOnLink=yes'
    put $at/bond.netdev '[Match]' $stacked '[NetDev]' 'Name=bond7' 'Kind=bond' '[Bond]' 'Mode=active-backup'
    put $at/vlan.netdev '[Match]' $stacked '[NetDev]' 'Name=vlan7' 'Kind=vlan' '[VLAN]' 'Id=7'
    put $at/bridge.netdev '[Match]' $stacked '[NetDev]' 'Name=br7' 'Kind=bridge'
    put $at/cards.network '[Match]' 'Name=en*' $stacked '[Network]' 'Bond=bond7'
    put $at/bond.network '[Match]' 'Name=bond7' '[Network]' 'VLAN=vlan7' 'LinkLocalAddressing=no'
    put $at/vlan.network '[Match]' 'Name=vlan7' '[Network]' 'Bridge=br7'
    put $at/bridge.network '[Match]' 'Name=br7' '[Network]' 'Address=fd00:7::15/128' \
        '[Route]' 'Gateway=fd00:7::2' 'GatewayOnLink=yes'
    systemctl --quiet --root=root enable systemd-networkd
}

add_users() {
    ssh-keygen -q -t ed25519 -N '' -f key
    useradd --root "$PWD/root" -m admin
    # Debian's sudo leaves this at a user's first command.
    touch root/home/admin/.sudo_as_admin_successful
    useradd --root "$PWD/root" -m visitor
    put etc/sudoers.d/admin 'admin ALL=(ALL) NOPASSWD: ALL' 'Defaults !fqdn'
    put etc/ssh/keys "$(<key.pub)"
    put etc/ssh/sshd_config.d/keys.conf 'AuthorizedKeysFile /etc/ssh/keys'
    echo "machine $(<root/etc/ssh/ssh_host_ed25519_key.pub)" >known_hosts
}

if [[ $arch == "$(dpkg --print-architecture)" ]]; then
    "${debootstrap[@]}" bookworm root "$mirror"
else
    add_foreign_system
fi
add_kernel
add_network
add_users
put etc/hostname machine
put etc/hosts '127.0.0.1 localhost machine'
put etc/fstab '/dev/vda / ext4 defaults 0 0'
# Debian's own chores would change files.
systemctl --quiet --root=root mask apt-daily{,-upgrade}.timer {dpkg-db-backup,e2scrub_all,fstrim}.timer \
    e2scrub_reap.service systemd-random-seed.service getty.target
rm -rf root/var/cache/apt/* root/var/lib/apt/lists/* root/usr/share/{doc,locale,man}
mke2fs -q -t ext4 -d root disk 600M
