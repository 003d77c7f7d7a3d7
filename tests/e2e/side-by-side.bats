#!/usr/bin/env bats
# Counted boots run side by side. QEMU and the kernels are stand-ins.

load helpers
load guest
load box
load stand-ins

SETS=(--count --box box.ini --set "kernel=6.1.0,6.2.0,6.3.0" --set "clients=1,2")

# Each guest waits before its results for as long as lab/hold exists.
use_stand_in_qemu() {
    export PGBOOT_CACHE=$PWD/cache LAB=$PWD/lab
    REAL_QEMU=$(command -v qemu-system-x86_64)
    mkdir bin
    ln -s "$TOP/tests/box/actor-qemu.sh" bin/qemu-system-x86_64
    export REAL_QEMU PATH=$PWD/bin:$PATH
    printf '[box]\nmemory = 320MB\n' >box.ini
    printf '#!/bin/sh\ntouch waiting\nwhile [ -e ../hold ]; do sleep 0.1; done\necho 100\n' >lab/tps
    chmod +x lab/tps
    use_kernels 6.1.0 6.2.0 6.3.0
}

teardown() {
    rm -f lab/hold
}

are_under_way() {
    (($(pgboot status results --format json | jq '.now | length') == $1)) &&
        (($(find lab -name waiting | wc -l) == $1))
}

# start_held JOBS OPTION...    sets PID
start_held() {
    rm -rf lab/stage.* lab/guests
    touch lab/hold
    pgboot run --jobs "$@" -o results 2>progress 3>&- &
    PID=$!
    wait_for are_under_way "$1"
    equals "$(wc -l <lab/guests)" "$1"
}

guests_are_gone() {
    local pid
    while read -r pid; do
        wait_for is_gone "$pid"
    done <lab/guests
}

@test "as many boots as --jobs allows run at once, and Ctrl-C or a kill loses nothing" {
    use_stand_in_qemu
    start_held 3 "${SETS[@]}" --set boots=2
    contains "$(cat progress)" "boot 3/6 and 2 more"
    kill -TERM "$PID"
    wait "$PID" || equals $? 1
    guests_are_gone
    equals "$(query results 'map(.status) | join(" ")' boots)" "interrupted interrupted interrupted"

    start_held 2
    kill -KILL "$PID"
    guests_are_gone
    rm lab/hold
    run -0 pgboot run --jobs 3 -o results
    equals "$(grep -oE '^boot [0-9]+/6.*: boot' <<<"$output" | cut -d/ -f1 | xargs)" \
        "boot 1 boot 2 boot 3 boot 4 boot 5 boot 6"
    equals "$(query results 'map([.kernel, .clients, .round]) | [length, (unique | length)] | @csv')" 12,12
    equals "$(pgboot status results --format json | jq -c '[.state, .failures]')" '["finished",[]]'
    local log
    for log in results/logs/*.log; do
        equals "$(grep -o '@pgboot/1 [0-9a-f]*' "$log" | sort -u)" "@pgboot/1 $(basename "$log" .log)"
    done
    pgboot export results >with-database.csv
    pgboot collect results/logs/*.log -o rebuilt || equals $? 1
    pgboot export rebuilt | cmp - with-database.csv
}

@test "a boot that dies is retried while the others go on" {
    use_stand_in_qemu
    scenes normal reset
    run -0 pgboot run "${SETS[@]}" --jobs 2 -o results
    contains "$output" "the guest reset"
    equals "$(query results 'map(select(.status == "ok")) | length')" 6
    equals "$(wc -l <lab/history)" 4
}

@test "the host's memory limits them, and timed boots never run side by side" {
    use_stand_in_qemu
    printf '[box]\nmemory = %dMB\n' "$(awk '/^MemAvailable/ { print int($2 / 1024 * 0.75) }' /proc/meminfo)" >box.ini
    run -0 pgboot run "${SETS[@]}" --jobs 3 -o results
    contains "$output" "room for 1 boot at a time"
    [[ $output != *"and 1 more"* ]]

    run -2 pgboot run --set kernel=6.1.0 --jobs 2 -o timed
    contains "$output" "--jobs needs --count"
    run -2 pgboot run --count --jobs 0 -o timed
    contains "$output" "--jobs takes a whole number"
    [[ ! -e timed ]]
}
