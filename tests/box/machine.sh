#!/usr/bin/env bash
# A test box with a power switch: QEMU, booting from the network with PXELINUX.
# Usage: machine.sh FOLDER on|off|status, or FOLDER get|set NAME [VALUE] as ipmi_sim calls it.
# FOLDER holds tftp/ and two files: "mac", and "serial" with the argument of QEMU's -serial.
set -eu
cd "$1"

is_on() {
    [[ -s pid ]] && grep -qs '^State:.[^Z]' "/proc/$(<pid)/status"
}

power_on() {
    is_on && return
    echo on >>history
    setsid timeout -s KILL 1800 qemu-system-x86_64 -accel tcg -nodefaults -nographic -m 512 \
        -pidfile qemu.pid -serial "$(<serial)" \
        -netdev user,id=net,restrict=on,tftp=tftp,bootfile=pxelinux.0 \
        -device "virtio-net-pci,netdev=net,mac=$(<mac),bootindex=1" \
        </dev/null >qemu.log 2>&1 3>&- &
    echo $! >pid
}

power_off() {
    is_on || return 0
    echo off >>history
    kill -KILL -- "-$(<pid)"
    rm -f pid qemu.pid
}

case ${*:2} in
on | "set power 1") power_on ;;
off | "set power 0") power_off ;;
status) is_on && echo on || echo off ;;
"get power") is_on && echo power:1 || echo power:0 ;;
"set boot "*) echo "boot from $4" >>history ;;
*) exit 1 ;;
esac
