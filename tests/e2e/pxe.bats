#!/usr/bin/env bats
# `pgboot pxe`: a boot through PXELINUX, and what the command does to the boot root.

load helpers
load netboot
load pxe

@test "PXELINUX" {
    cp /usr/lib/PXELINUX/pxelinux.0 /usr/lib/syslinux/modules/bios/ldlinux.c32 root
    survives_failed_fetch bios pxelinux pxelinux.0 'failed: '
}

@test "PXELINUX boots the disk afterwards, even from a ROM that hangs when it is returned to" {
    cp /usr/lib/PXELINUX/pxelinux.0 /usr/lib/syslinux/modules/bios/{ldlinux,libcom32,libutil}.c32 root
    printf '%s\n' '#!ipxe' 'chain pxelinux.0 ||' 'echo the ROM hangs' 'sleep 9999' >root/rom.ipxe
    make_disk bios
    pxe --set boots=1
    run -0 pxe --clear
    contains "$output" "stays, and boots the box's disk; delete it"
    for complaints in 1 0; do
        start_box bios user,restrict=on,tftp=root,bootfile=rom.ipxe "${DISK[@]}"
        shows console.log 'own disk|the ROM hangs'
        stop_box
        grep -a 'own disk' console.log
        # The BIOS moves the cursor in the middle of words.
        equals "$(sed 's/\x1b\[[0-9;]*H//g' console.log | grep -ac 'Failed to load')" "$complaints"
        cp /usr/lib/syslinux/modules/bios/chain.c32 root
    done
}

next_boot() {
    pxe "$@" | awk '$1 == "next" { print $2 }'
}

menu_job() {
    grep -o 'pgboot.job=[0-9a-f]*' root/pxelinux.cfg/01-"${MAC//:/-}"
}

@test "every boot is written, one is chosen, and --clear leaves the root as it was" {
    mkdir root/pxelinux.cfg
    echo 'DEFAULT installer' >root/pxelinux.cfg/default
    echo 'DEFAULT mine' >root/pxelinux.cfg/01-"${MAC//:/-}"
    cp -a root before
    equals "$(next_boot --set boots=3)" 1
    # Kernel, image, native server and modules once, three jobs, and the list.
    equals "$(find root/pgboot -type f | wc -l)" 8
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

@test "--serve advances when a server opens the job, locks the box, and releases it on Ctrl-C" {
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
    contains "$output" 'continue with --serve or --boot 2'
}

@test "a box file replaces the options, and its paths may contain any character" {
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
    contains "$output" 'nowhere, is not a directory'
    run -2 pxe --firmware uefi
    contains "$output" 'needs loader = ipxe or grub'
    run -2 pxe --interface no-such-one
    contains "$output" 'no interface "no-such-one"'
    run -2 pxe --next
    contains "$output" 'contains no boots'
    run -2 pxe --clear --set boots=1
    run -2 pxe --loader grub --set "cmdline=fine, it's"
    contains "$output" "cannot pass on it's"
    equals "$(find root -mindepth 1)" ''
}
