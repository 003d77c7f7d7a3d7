#!/usr/bin/env bats
# `pgboot pxe` with a site's own boot server, played by QEMU's restricted user network.

load helpers
load netboot

# The operators, comments and variables of the three menu languages.
# shellcheck disable=SC2016
AWKWARD='a=$b ; #c || d="e f" && {g} *'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir root
}

teardown() {
    stop_box
}

pxe() {
    pgboot pxe --root root --mac "$MAC" "$@"
}

write_boot() {
    pxe --set boots=1 --set "cmdline=\"no_timer_check ${AWKWARD//\"/\"\"}\"" "$@"
}

# A disk whose loader prints "own disk". Sets DISK to its options.
make_disk() {
    if [[ $1 == bios ]]; then
        # mov dx, 0x3f8; then for each letter mov al, LETTER; out dx, al; at last a loop.
        {
            printf '\xba\xf8\x03'
            printf '\xb0%s\xee' o w n ' ' d i s k
            printf '\xeb\xfe'
        } >disk.img
        truncate -s 510 disk.img
        printf '\x55\xaa' >>disk.img
        truncate -s 1M disk.img
        DISK=(-drive 'file=disk.img,format=raw,if=none,id=disk')
    else
        mkdir -p disk/EFI/BOOT
        echo 'echo own disk' >own.cfg
        grub-mkimage -O x86_64-efi -p / -c own.cfg -o disk/EFI/BOOT/BOOTX64.EFI echo
        DISK=(-drive 'file=fat:disk,format=raw,if=none,id=disk,readonly=on')
    fi
    DISK+=(-device "virtio-blk-pci,drive=disk,bootindex=${DISK_PLACE:-3}")
}

# The loader fails to fetch the kernel, comes back for a new menu, and boots what that names. Once
# pgboot has cleared up, the box boots from its disk.
# lives_through FIRMWARE LOADER BOOTFILE FAILURE [QEMU_OPTION]...
lives_through() {
    local firmware=$1 loader=$2 network="user,restrict=on,tftp=root,bootfile=$3" failure=$4
    shift 4
    make_disk "$firmware"
    pxe --set boots=1 --loader "$loader" --firmware "$firmware"
    rm root/pgboot/*/????????????
    start_box "$firmware" "$network" "${DISK[@]}" "$@"
    shows console.log "$failure"
    write_boot --loader "$loader" --firmware "$firmware"
    shows_sound_boot
    stop_box
    local expected=$AWKWARD
    [[ $loader != grub ]] || expected=${AWKWARD/d=\"/\"d=}
    contains "$(grep -a 'Kernel command line' console.log)" " no_timer_check $expected"

    pxe --clear
    equals "$(find root -path 'root/pgboot/*' -size +8)" ''
    start_box "$firmware" "$network" "${DISK[@]}" "$@"
    shows console.log 'own disk'
}

# Makes a site's script of the line that pgboot asks for.
hook() {
    pxe --set boots=1 --loader "$1" 2>&1 | sed -n '/first command/{n;p}'
}

@test "PXELINUX" {
    cp /usr/lib/PXELINUX/pxelinux.0 /usr/lib/syslinux/modules/bios/ldlinux.c32 root
    lives_through bios pxelinux pxelinux.0 'failed: '
}

@test "iPXE under BIOS" {
    printf '#!ipxe\n%s\nshell\n' "$(hook ipxe)" >root/site.ipxe
    lives_through bios ipxe site.ipxe 'cannot load this boot'
}

@test "iPXE under UEFI" {
    printf '#!ipxe\n%s\nshell\n' "$(hook ipxe)" >root/site.ipxe
    # iPXE comes first as QEMU's kernel. The firmware's own network boots would take minutes to fail.
    DISK_PLACE=1 lives_through uefi ipxe site.ipxe 'cannot load this boot' \
        -kernel /usr/lib/ipxe/ipxe.efi
}

@test "GRUB under UEFI" {
    mkdir root/grub
    hook grub >root/grub/grub.cfg
    cp /usr/lib/grub/x86_64-efi/monolithic/grubnetx64.efi root
    lives_through uefi grub grubnetx64.efi 'cannot load this boot'
}

next_boot() {
    pxe "$@" | awk '$1 == "next" { print $2 }'
}

menu_job() {
    grep -o 'pgboot.job=[0-9a-f]*' root/pxelinux.cfg/01-"${MAC//:/-}"
}

@test "every boot is written, one is chosen, and clearing up leaves the root as it was" {
    mkdir root/pxelinux.cfg
    echo 'DEFAULT installer' >root/pxelinux.cfg/default
    echo 'DEFAULT mine' >root/pxelinux.cfg/01-"${MAC//:/-}"
    cp -a root before
    equals "$(next_boot --set boots=3)" 1
    # Kernel, image and modules once, three jobs, and the list.
    equals "$(find root/pgboot -type f | wc -l)" 7
    local first
    first=$(menu_job)
    equals "$(next_boot --next)" 2
    [[ $(menu_job) != "$first" ]]
    equals "$(next_boot --list)" 2
    equals "$(next_boot --boot 1)" 1
    equals "$(menu_job)" "$first"
    run -2 pxe --boot 4
    contains "$output" 'from 1 to 3'
    pxe --boot 3
    run -0 pxe --next
    contains "$output" 'no boot is left'
    diff -r before/pxelinux.cfg root/pxelinux.cfg
    pxe --clear
    diff -r before root
}

@test "--serve moves on when a server opens the job, keeps others off the box, and lets go on Ctrl-C" {
    pxe --set boots=3 --after reboot
    pgboot pxe --root root --mac "$MAC" --serve 2>serve.log 3>&- &
    # shellcheck disable=SC2034 # for shows and stop_box
    BOX=$!
    shows serve.log 'waiting for'
    cat "root/$(sed -n 's/.*INITRD.*,//p' root/pxelinux.cfg/01-*)" >/dev/null
    shows serve.log 'has fetched boot 1 of 3'
    run -2 pxe --clear
    contains "$output" "another pgboot is driving the box $MAC"
    equals "$(next_boot --list)" 2
    stop_box
    contains "$(cat root/pxelinux.cfg/01-*)" LOCALBOOT
    run -0 pxe --list
    contains "$output" 'go on with --serve or --boot 2'
}

@test "a box file stands for the options, whose paths may hold anything" {
    mkdir 'my "root", here'
    printf '[box]\nkind = pxe\nmac = %s\nroot = my "root", here\nloader = ipxe
url = http://192.0.2.1:8080/boot/\n[console]\ndevice = ttyS1\n' "${MAC^^}" >box.ini
    (cd / && pgboot pxe --box "$BATS_TEST_TMPDIR/box.ini" --set boots=1)
    run -0 cat 'my "root", here/pgboot/'"${MAC//:/-}.ipxe"
    contains "$output" " http://192.0.2.1:8080/boot/pgboot/${MAC//:/}/"
    contains "$output" ' console=ttyS1,115200 '
}

@test "bad input is refused by name, and nothing is written" {
    run -2 pgboot pxe --root root
    contains "$output" '--mac'
    run -2 pgboot pxe --root root --mac 52:54
    contains "$output" 'not "52:54"'
    run -2 pgboot pxe --root nowhere --mac "$MAC"
    contains "$output" 'nowhere, is not a folder'
    run -2 pxe --firmware uefi
    contains "$output" 'needs loader = ipxe or grub'
    run -2 pxe --interface no-such-one
    contains "$output" 'no interface "no-such-one"'
    run -2 pxe --next
    contains "$output" 'holds no boots'
    run -2 pxe --clear --set boots=1
    run -2 pxe --loader grub --set "cmdline=fine, it's"
    contains "$output" "cannot pass on it's"
    equals "$(find root -mindepth 1)" ''
}
