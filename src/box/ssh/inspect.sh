#!/bin/sh
# Prints what pgboot needs to know of a machine, as NAME=VALUE lines. It runs in the distribution,
# as the user who logs in, and changes nothing. remote.c reads them.

PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C

say() {
    [ -z "$2" ] || printf '%s=%s\n' "$1" "$2"
}

# show NAME FILE: the first line of the file.
show() {
    line=
    read -r line <"$2"
    say "$1" "$line"
}

# word_after WORD TEXT: sets `word`. `ip -o` writes a backslash for each line's end.
word_after() {
    word=${2#*" $1 "}
    [ "$word" != "$2" ] || word=
    word=${word%%[ \\]*}
}

describe_card() {
    word_after permaddr "$(ip -o link show dev "$1")"
    say card "${word:-$(cat "$net/$1/bonding_slave/perm_hwaddr" || cat "$net/$1/address")}"
    driver=$(readlink "$net/$1/device/driver/module" || readlink "$net/$1/device/driver")
    say driver "${driver##*/}"
}

# Goes down from an interface to its cards. A bridge is left out, with its virtual ports.
describe_interface() {
    if [ -e "$net/$1/device" ]; then
        describe_card "$1"
        return
    fi
    case $(sed -n 's/^DEVTYPE=//p' "$net/$1/uevent") in
    bridge) ;;
    bond) say bond "$(cut -d ' ' -f 1 "$net/$1/bonding/mode")" ;;
    vlan) word_after id "$(ip -o -d link show dev "$1")" && say vlan "$word" ;;
    *) return ;;
    esac
    for lower in "$net/$1"/lower_*; do
        (describe_interface "${lower##*/lower_}")
    done
}

# The arguments are those of SSH_CONNECTION.
describe_network() {
    net=/sys/class/net
    say address "$3"
    say port "$4"
    route=$(ip -o route get "$1" from "$3")
    word_after via "$route"
    say gateway "$word"
    word_after dev "$route"
    interface=$word
    say interface "$interface"
    show mac "$net/$interface/address"
    show mtu "$net/$interface/mtu"
    describe_interface "$interface"
}

describe_kexec() {
    show kexec_loaded /sys/kernel/kexec_loaded
    for name in kexec_load_disabled kexec_load_limit_reboot; do
        show $name /proc/sys/kernel/$name
    done
    say lockdown "$($sudo sed 's/.*\[\(.*\)\].*/\1/' /sys/kernel/security/lockdown)"
    say secure_boot "$(od -An -tu1 -j4 -N1 /sys/firmware/efi/efivars/SecureBoot-*)"
    $sudo grep -Eq '^appraise.*func=KEXEC_|ima_policy=[^ ]*secure_boot' \
        /sys/kernel/security/ima/policy /proc/cmdline && say ima yes
    show xen /sys/hypervisor/guest_type
    for identity in /sys/class/watchdog/*/identity; do
        show watchdog "$identity"
    done
}

describe_storage() {
    for folder in /dev/shm /run /tmp /var/tmp; do
        mount=$(findmnt -nbr -o AVAIL,OPTIONS -T $folder)
        case $mount, in
        *[\ ,]noexec,* | *[\ ,]ro,*) ;;
        *) say "free.$folder" "${mount%% *}" ;;
        esac
    done
    for disk in /sys/block/*; do
        name=${disk##*/}
        [ -e "$disk/device" ] || continue
        lsblk -nr -o TYPE,FSTYPE,MOUNTPOINT "/dev/$name" |
            grep -Eq '^(lvm|raid|crypt|mpath)| (zfs_member|btrfs|ceph_bluestore) | [/[]' || continue
        say disk_in_use "$(lsblk -dn -o SERIAL "/dev/$name")"
        show disk_in_use "$disk/serial"
    done
}

main() {
    say user "$USER"
    sudo=
    if [ "$(id -u)" = 0 ]; then
        say root yes
    elif sudo -n sh -c :; then
        say root sudo
        sudo='sudo -n'
    fi
    show boot_id /proc/sys/kernel/random/boot_id
    say machine "$(uname -m)"
    show release /proc/sys/kernel/osrelease
    [ ! -d /run/systemd/system ] || say systemd "$($sudo systemctl is-system-running | grep . || echo unknown)"
    show container /run/systemd/container
    for program in ip tar mktemp findmnt lsblk; do
        command -v $program >/dev/null || say missing $program
    done
    while read -r name kb _; do
        [ "$name" != MemAvailable: ] || say available_kb "$kb"
    done </proc/meminfo
    # shellcheck disable=SC2086
    describe_network $SSH_CONNECTION
    describe_kexec
    describe_storage
    say complete yes
}

# Most machines lack some of these files.
main </dev/null 2>/dev/null
