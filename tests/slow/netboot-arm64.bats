#!/usr/bin/env bats
# An arm64 machine, played by QEMU's virt, boots from pgboot's dnsmasq through GRUB.
# It gets Debian's arm64 GRUB from the host's apt sources.

load ../e2e/helpers
load ../e2e/netboot
load ../full/dnsmasq

setup_file() {
    "$TOP/scripts/deps.sh" arm64
    make -C "$TOP" ARCH=arm64
    cd "$BATS_FILE_TMPDIR" || return
    mkdir -p lists/partial
    local apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD"
        -o Dir::State::status=/dev/null -o APT::Architecture=arm64 -o APT::Architectures::=arm64)
    "${apt[@]}" update
    "${apt[@]}" download grub-efi-arm64-bin
    dpkg-deb --extract grub-efi-arm64-bin_*.deb .
}

@test "GRUB boots the box from dnsmasq, and afterwards starts the disk's loader" {
    local grub=$BATS_FILE_TMPDIR/usr/lib/grub
    export BOX_ARCHITECTURE=arm64
    run -2 pgboot pxe --root root --mac "$MAC" --architecture arm64
    contains "$output" 'arm64 needs loader = ipxe or grub'
    pgboot pxe --root root --mac "$MAC" --loader grub --url http://192.0.2.2:8080 \
        --set kernel=debian+arm64 --set boots=2
    # shellcheck disable=SC2016
    "${AS_ROOT[@]}" env BOX_ARCHITECTURE=arm64 sh -c 'mount --bind "$0" /usr/lib/grub && exec "$@"' \
        "$grub" "$TOP/tests/full/pxe-network.sh" uefi grub http 3>&-
    grep -a 'Kernel command line.* console=ttyAMA0,115200 ' console.log

    pgboot pxe --root root --mac "$MAC" --clear
    mkdir -p root/grub disk/EFI/debian
    # shellcheck disable=SC2016
    echo 'source /pgboot/$net_default_mac.grub' >root/grub/grub.cfg
    cp "$grub/arm64-efi/monolithic/grubnetaa64.efi" root
    echo 'echo own disk' >own.cfg
    grub-mkimage -O arm64-efi -d "$grub/arm64-efi" -p / -c own.cfg -o disk/EFI/debian/grubaa64.efi echo
    start_box uefi user,restrict=on,tftp=root,bootfile=grubnetaa64.efi \
        -drive file=fat:disk,format=raw,if=none,id=disk,readonly=on \
        -device virtio-blk-pci,drive=disk,bootindex=3
    shows console.log 'own disk'
}

teardown() {
    stop_box
}
