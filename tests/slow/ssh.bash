# For tests of kind = ssh: a Debian server under QEMU, which only SSH on loopback reaches.
# PGBOOT_TEST_MACHINE may name a folder that keeps the servers between runs.
# shellcheck shell=bash

# QEMU translates a program again at each new address, and is very slow to overwrite what it has
# translated, as a kexec does. Hence fixed addresses, and below a small tb-size.
EMULATED="quiet no_timer_check norandmaps nokaslr mitigations=off"

# prepare_machine amd64|arm64 KERNEL...    for setup_file
prepare_machine() {
    export SERVER=${PGBOOT_TEST_MACHINE:-$BATS_RUN_TMPDIR}/ssh-machine-$1 LAB=$BATS_FILE_TMPDIR
    # shellcheck disable=SC2016
    flock "$SERVER.lock" bash -c '[[ -e $1/disk ]] || "$0" "$@"' "$TOP/tests/slow/ssh-machine.sh" "$SERVER" "$1"
    shift
    cp --sparse=always "$SERVER/disk" "$LAB/disk"
    for kernel; do
        pgboot kernel fetch "$kernel"
        [[ -e $(dirname "$(kernel_path "$kernel" image)")/modules-network.cpio.gz ]] ||
            pgboot kernel fetch --update "$kernel"
    done
}

# reach_machine ADDRESS PORT
reach_machine() {
    printf '%s\n' "Host machine" "HostName $1" "Port $2" "HostKeyAlias machine" \
        "UserKnownHostsFile $SERVER/known_hosts" "IdentityFile $SERVER/key" >"$LAB/ssh_config"
}

# start_machine CMDLINE QEMU_OPTION...    a reset boots Debian again
start_machine() {
    local qemu=(qemu-system-x86_64) console=ttyS0
    [[ $SERVER != *-arm64 ]] || console=ttyAMA0 qemu=(qemu-system-aarch64 -machine virt -cpu neoverse-n1
        -bios /usr/share/qemu-efi-aarch64/QEMU_EFI.fd)
    "${INSIDE[@]}" "${qemu[@]}" -nodefaults -accel tcg,tb-size=96 -m 1024 -display none \
        -pidfile "$LAB/qemu.pid" -monitor "unix:$LAB/monitor,server=on,wait=off" \
        -serial "file:$LAB/serial" -kernel "$SERVER/vmlinuz" -initrd "$SERVER/initrd" \
        -append "console=$console $EMULATED $1" -device i6300esb \
        -drive "file=$LAB/disk,format=raw,if=none,id=disk" -device virtio-blk,drive=disk,serial=SYSTEM \
        "${@:2}" </dev/null 3>&- &
    wait_for on_machine true
}

# start_on_loopback QEMU_OPTION...    its only network is a port of this host's loopback
start_on_loopback() {
    local port=$((20000 + RANDOM % 10000))
    reach_machine 127.0.0.1 "$port"
    start_machine "" -netdev "user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" \
        -device virtio-net,netdev=net "$@"
}

stop_machine() {
    [[ ! -e $LAB/qemu.pid ]] || kill "$(<"$LAB/qemu.pid")"
}

# on_machine COMMAND    in Debian
on_machine() {
    "${INSIDE[@]}" ssh -F "$LAB/ssh_config" -o BatchMode=yes -o ConnectTimeout=30 root@machine "$@" </dev/null ||
        { sleep 3 && false; }
}

# in_guest COMMAND [SSH_OPTION]...    with the keys of the campaign that is running
in_guest() {
    local keys
    keys=$(dirname "$(campaign_keys)")
    ssh -F "$LAB/ssh_config" -o BatchMode=yes -o HostKeyAlias=pgboot-guest -i "$keys/client_key" \
        -o "UserKnownHostsFile=$keys/known_hosts" "${@:2}" root@machine "$1" </dev/null
}

campaign_keys() {
    find "${PGBOOT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pgboot}/boxes" -name client_key -newer "$LAB/ssh_config"
}

# write_box USER LINE...
write_box() {
    printf '%s\n' "[box]" "host = $1@machine" "ssh_options = -F $LAB/ssh_config" "${@:2}" >box.ini
}

# write_experiment KERNELS LINE...
write_experiment() {
    printf '%s\n' "[matrix]" "kernel = $1" "[run]" "boots = 1" "runs = 1" "clients = 1" "scale = 1" \
        "pg.shared_buffers = 32MB" "warmup = 0s" "rate = 20" "${@:2}" >x.ini
}

# start_campaign [OPTION]...    sets CAMPAIGN
# shellcheck disable=SC2120
start_campaign() {
    pgboot run x.ini --box box.ini -o results "$@" >table 2>>progress 3>&- &
    CAMPAIGN=$!
}

teardown() {
    [[ -z ${CAMPAIGN:-} ]] || kill -KILL "$CAMPAIGN" 2>/dev/null || true
    [[ ! -e progress ]] || cat progress
    tail -n 15 "$LAB/serial" | cut -c 1-200
}

# await COMMAND...    like wait_for, for as long as the campaign runs
await() {
    until "$@" >/dev/null 2>&1; do
        kill -0 "$CAMPAIGN" || return
        sleep 0.3
    done
}

# has_logs N TEXT    whether that many boots have logged it
has_logs() {
    [[ $(grep -al -e "$2" results/logs/*.log | wc -l) -ge $1 ]]
}

stored_runs() {
    query results 'map("\(.kernel) \(.status)") | sort | join(", ")'
}

# Debian is up, with nothing of pgboot's left on it or on the host.
machine_is_back() {
    # shellcheck disable=SC2016
    equals "$(on_machine 'cat /etc/hostname /sys/kernel/kexec_loaded; find /dev/shm /run /tmp /var/tmp -name "pgboot*"')" "machine
0"
    equals "$(campaign_keys)" ""
}
