#!/usr/bin/env bats
# Campaigns on a Debian server that only SSH reaches. The tests share the machine, and the last one
# compares its files with the original ones.

load ../e2e/helpers
load ../e2e/guest
load ssh

SILENCE="the network is silent"
SETTINGS=("stop_services = yes" "cmdline = $EMULATED sysctl.kernel.unknown_nmi_panic=1")

setup_file() {
    prepare_machine amd64 debian:bookworm debian:trixie
    start_on_loopback -object "filter-dump,id=dump,netdev=net,maxlen=64,file=$LAB/packets"
}

teardown_file() {
    stop_machine
}

# refused STATUS WORDS
refused() {
    run "-$1" timeout 60 pgboot run x.ini --box box.ini -o "results-$RANDOM" </dev/null
    contains "$output" "$2"
}

@test "a wrong host key, a dead host and a user without root are refused by name within a minute" {
    write_experiment debian:bookworm
    before=$(on_machine cat /proc/sys/kernel/random/boot_id)
    write_box visitor "${SETTINGS[@]}"
    refused 2 "visitor@machine: the user visitor is not root"

    write_box root "${SETTINGS[@]}"
    echo "machine $(<"$SERVER/key.pub")" >wrong_hosts
    sed -i "/^ssh_options/s|\$| -o UserKnownHostsFile=$PWD/wrong_hosts|" box.ini
    refused 2 "the host key of root@machine is not the one that ssh knows"

    write_box root "${SETTINGS[@]}"
    echo stop | socat - "unix:$LAB/monitor"
    refused 1 "cannot reach root@machine" || dead=missed
    echo cont | socat - "unix:$LAB/monitor"
    equals "${dead:-}" ""
    equals "$(on_machine cat /proc/sys/kernel/random/boot_id)" "$before"
}

@test "nothing starts without consent, and the distribution's disk is not erased" {
    write_experiment debian:bookworm
    before=$(on_machine cat /proc/sys/kernel/random/boot_id)
    write_box root
    refused 2 "all services of root@machine will stop until pgboot has finished with it; agree at a terminal"
    run -1 script -qec "pgboot run x.ini --box box.ini -o asked" /dev/null <<<n
    contains "$output" "Go on? [y/N]"
    contains "$output" "root@machine was left as it is"
    write_box root "${SETTINGS[@]}" "disk_serial = SYSTEM" "erase = yes"
    refused 2 "disk_serial = SYSTEM is a disk that the distribution uses"
    equals "$(on_machine cat /proc/sys/kernel/random/boot_id)" "$before"
    machine_is_back
}

@test "box check --no-boot tries both system calls through sudo, and leaves nothing" {
    write_box admin
    run -0 pgboot box check box.ini --no-boot --set kernel=debian:bookworm
    contains "$output" "root          ok      through sudo"
    contains "$output" "through virtio_net"
    contains "$output" "watchdog      ok      i6300esb"
    contains "$output" "kexec_file_load: loaded"
    contains "$output" "kexec_load: loaded"
    machine_is_back
}

@test "a campaign goes from kernel to kernel by kexec, and is silent while it measures" {
    write_box admin "${SETTINGS[@]}"
    write_experiment "debian:bookworm, debian:trixie" "duration = 10s"
    start_campaign
    await has_logs 1 "$SILENCE"
    sleep 1.5
    bytes=$(stat -c %s "$LAB/packets")
    sleep 6
    equals "$(stat -c %s "$LAB/packets")" "$bytes"
    # Debian has unmounted its disk.
    run -0 dumpe2fs -h "$LAB/disk"
    [[ $output != *needs_recovery* ]]
    equals "$(stat -c %a "$(dirname "$(campaign_keys)")")" 700

    await has_logs 2 "$SILENCE"
    sleep 1.5
    run -255 in_guest true -o ConnectTimeout=5
    contains "$output" "timed out during banner exchange"
    wait "$CAMPAIGN"

    equals "$(stored_runs)" "debian:bookworm ok, debian:trixie ok"
    equals "$(fact results boot.began | paste -sd ' ')" "distribution previous-boot"
    equals "$(grep -ahc '^pgboot: started from .*, by kexec_file_load' results/logs/*.log | paste -sd ' ')" "1 1"
    run -1 grep -rlaE '@machine|10\.0\.2\.15|PRIVATE KEY' results --exclude-dir=objects
    machine_is_back
}

@test "the machine comes back after a panic, a hang and a killed pgboot, and each run is stored once" {
    write_box root "${SETTINGS[0]}" "${SETTINGS[1]} pgboot.watchdog=30s" "kexec_call = kexec_load" "grace = 10min"
    write_experiment "debian:bookworm, debian:trixie" "duration = 2s"
    start_campaign
    await has_logs 1 " step name=drivers "
    echo nmi | socat - "unix:$LAB/monitor"
    await has_logs 2 " step name=check "
    run in_guest 'echo 0 >/proc/sys/kernel/panic; echo c >/proc/sysrq-trigger' -o ServerAliveInterval=5
    await has_logs 4 " step name=drivers "
    kill -KILL "$CAMPAIGN"
    wait "$CAMPAIGN" || true
    equals "$(grep -c 'the machine is back in its distribution; the kernel panicked or hung' progress)" 2

    pgboot run -o results 2>>progress
    contains "$(<progress)" "1 of 2 runs are done"
    contains "$(<progress)" "an earlier pgboot left root@machine in a boot of its own"
    equals "$(stored_runs)" "debian:bookworm ok, debian:trixie ok"
    has_logs 5 ", by kexec_load"
    machine_is_back
}

@test "without its controller the machine comes back by itself" {
    write_box root "${SETTINGS[@]}" "return_after = 60s"
    write_experiment debian:bookworm "duration = 5s" "timeout = 30s"
    start_campaign --set runs=100
    await has_logs 1 "$SILENCE"
    kill -KILL "$CAMPAIGN"
    wait_for grep -aq "has lost the host" "$LAB/serial"
    wait_for on_machine true
    # Any later command removes the keys that were left.
    pgboot box check box.ini --no-boot --set kernel=debian:bookworm
    machine_is_back
}

@test "with between_boots = reboot each boot begins in the distribution, and Ctrl-C ends there" {
    write_box root "${SETTINGS[@]}" "between_boots = reboot" "return_after = 1h"
    write_experiment debian:bookworm,debian:trixie "duration = 1s"
    start_campaign
    await has_logs 2 " step name=drivers "
    kill -TERM "$CAMPAIGN"
    wait "$CAMPAIGN" && false
    contains "$(<progress)" "interrupted with 1 run to go"
    has_logs 2 "^pgboot: started from the distribution"
    machine_is_back
}

@test "the watchdog ends a kernel that never reaches pgboot's init" {
    write_box root "${SETTINGS[@]}" "attempts = 1" "boot_timeout = 3min" "grace = 10min"
    write_experiment debian:bookworm "cmdline = rdinit=/bin/cat"
    run -1 pgboot run x.ini --box box.ini -o results
    contains "$output" "the kernel panicked, hung, or did not get onto the network"
    equals "$(stored_runs)" "debian:bookworm boot-failed"
    machine_is_back
}

@test "box check names lockdown and kexec_load_disabled, with their remedies" {
    write_box root
    on_machine 'echo integrity >/sys/kernel/security/lockdown'
    # Without its signature, the kernel is a stranger's.
    release=$(kernel_path debian:bookworm release)
    mkdir -p "unsigned/boot" unsigned/lib
    { cat "$(kernel_path debian:bookworm image)" && echo changed; } >"unsigned/boot/vmlinuz-$release"
    sed 's/^\(CONFIG_\(VIRTIO_NET\|SOFT_WATCHDOG\)\)=m/\1=y/' "$(kernel_path debian:bookworm config)" \
        >"unsigned/boot/config-$release"
    run -1 pgboot box check box.ini --no-boot --set kernel=./unsigned
    contains "$output" "load          FAILED  the machine refuses to load the kernel"
    contains "$output" "the kernel is locked down"

    on_machine 'echo 1 >/proc/sys/kernel/kexec_load_disabled'
    run -1 pgboot box check box.ini --no-boot --set kernel=debian:bookworm
    contains "$output" "kexec         FAILED  the sysctl kernel.kexec_load_disabled is 1"
    machine_is_back
}

@test "Debian's files outside logs and /tmp are unchanged" {
    pid=$(<"$LAB/qemu.pid")
    on_machine systemctl poweroff || true
    wait_for is_gone "$pid"
    e2fsck -fn "$LAB/disk"
    for disk in "$SERVER" "$LAB"; do
        mkdir "${disk##*/}"
        debugfs -R "rdump / ${disk##*/}" "$disk/disk"
        rm -rf "${disk##*/}"/{var/log,tmp}
    done
    diff -rq --no-dereference "${SERVER##*/}" "${LAB##*/}"
}
