#!/usr/bin/env bash
# A stand-in for a box and its guest, to stage faults that take minutes with a real one. It reads
# the job that the PXELINUX menu names, and writes that job's records to the file "console".
# Usage: actor.sh FOLDER on|off|status|reboots
# Each start takes the next line of FOLDER/scenes; after the last, it behaves. A run takes no time,
# or the seconds in FOLDER/pace.
set -eu
cd "$1"

# say TYPE FIELDS
say() {
    local line="@pgboot/1 $boot $((++number)) $1 $2 " crc
    crc=$(printf %s "$line" | gzip | tail -c 8 | od -An -N4 -tx4)
    printf '%s|%s\r\n' "$line" "${crc# }"
}

fetch_job() {
    local archive
    archive=$(grep -io 'initrd[ =][^ ]*' tftp/pxelinux.cfg/01-* | grep -o '[^ =,]*$') || return
    gzip -dc "tftp/$archive" | cpio -i --quiet --to-stdout '*job/job' >job
}

begin() {
    boot=$(grep -o 'launch=[0-9a-f]*' job | cut -d= -f2)-$(printf %04x%04x $RANDOM $RANDOM)
    number=0
    echo "[    0.000000] Linux version 9.9.9"
    say boot "$(sed -n 's/^boot //p' job) kernel_release=9.9.9$(sed -n 's/^settings//p' job | sed 's/ / set./g')"
}

# results TPS    The program "tps", if there is one, knows better. With 0 the kernel panics.
# For a timed statement, that figure is its time.
results() {
    local run outcome=tps
    ! grep -qE '[ .]query=' job || outcome=elapsed_ms
    sed -n 's/^run //p' job | while read -r run; do
        echo "$run status=ok $outcome=$(if [[ -x tps ]]; then ./tps "$run"; else echo "$1"; fi)"
    done >results
    ! grep -q 'tps=0$' results || { echo "Kernel panic - not syncing: planted" && return; }
    while read -r run; do
        if [[ -e pace ]]; then
            say step "name=run ${run%% *} limit_s=60"
            sleep "$(<pace)"
        fi
        say result "$run"
    done <results
    say end status=ok
    number=$((number - 1))
    say end status=ok
}

play() {
    local scene
    scene=$(head -n 1 scenes)
    sed -i 1d scenes
    [[ $scene == stale ]] || fetch_job || scene=disk
    echo "${scene:-normal}" >>history
    case $scene in
    disk) echo "booting from the disk" ;;
    stale) begin && say step "name=check limit_s=60" && results 666 ;;
    reset) begin && say step "name=load limit_s=600" && begin && results 666 ;;
    firmware) echo "PXE-E53: no boot filename received" ;;
    noise) head -c 300 /dev/zero | tr '\0' '\376' ;;
    mute) ;;
    # The switch fails once, or for good, after this boot.
    outage) touch broken && begin && results 100 ;;
    blackout) touch dead && begin && results 100 ;;
    # The link that the host has now stays open, and never shows anything again.
    hang)
        until [[ -e watched ]]; do sleep 0.1; done
        begin && say step "name=run limit_s=1" && mv console hung && results 100 >console
        ;;
    *) begin && results 100 ;;
    esac
}

case $2 in
on)
    [[ ! -e broken ]] || { echo "the outlet does not answer" >&2 && rm broken && exit 1; }
    [[ ! -e dead ]] || exit 1
    echo on >power
    play </dev/null >>console 2>>errors 3>&- &
    ;;
off) echo off >power && rm console && touch console ;;
status) echo "Outlet 3 is $(<power)" ;;
reboots)
    # A box without a switch starts anew whenever it has ended, until it is sent to its disk.
    until [[ $(tail -n 1 history) == disk ]]; do
        sleep 2
        play >>console
    done
    ;;
esac
