#!/usr/bin/env bats
# Counted runs: one boot, with the scheduler's statistics on and off, and what is refused.

load helpers
load guest
load quick
load stacks

SCHEDSTATS=sysctl.kernel.sched_schedstats

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export RESULTS=$PWD/results
    pgboot run --count --set $SCHEDSTATS=0,1 --set transactions=100 --set duration=3s \
        -o results >summary 2>errors
}

@test "a counted run has counts that add up, and no times" {
    equals "$(query "$RESULTS" 'map([.status, .accelerator, .clients, .transactions_done,
        .warmup_transactions, .tps, .seconds, .latency_p50_ms, .timeline] | @csv) | unique[]')" \
        '"ok","count","2",200,40,,,,'
    # shellcheck disable=SC2016 # a variable of jq
    equals "$(query "$RESULTS" 'map(.instructions_per_tx as $all | [
        .kernel_instructions_per_tx + .user_instructions_per_tx,
        .server_instructions_per_tx + .client_instructions_per_tx + .other_instructions_per_tx,
        .profile_samples / .transactions_done][] - $all | fabs < 0.03) | all')" true
    equals "$(query "$RESULTS" 'map(.other_instructions_per_tx < .client_instructions_per_tx / 20 and
        .client_instructions_per_tx < .server_instructions_per_tx / 5) | all')" true
    contains "$(cat "$BATS_FILE_TMPDIR/errors")" "counted runs ignore duration"
    equals "$(pgboot plan "$RESULTS/experiment.ini" --count 2>&1 | grep -c ignore)" 0
}

@test "sched_schedstats costs kernel instructions, and leaves user instructions the same" {
    equals "$(query "$RESULTS" "sort_by(.\"$SCHEDSTATS\") |
        (.[1].kernel_instructions_per_tx / .[0].kernel_instructions_per_tx > 1.005),
        (.[1].user_instructions_per_tx / .[0].user_instructions_per_tx - 1 | fabs < 0.0005)")" \
        $'true\ntrue'
}

@test "the logs alone give each function's instructions, which add up to the total" {
    pgboot collect "$RESULTS"/logs/*.log -o collected
    pgboot export collected --format folded --where $SCHEDSTATS=1 >all.txt
    equals "$(samples_of . all.txt)" \
        "$(query collected ".[] | select(.\"$SCHEDSTATS\" | tostring == \"1\").profile_samples")"
    # A static function, libc, and the kernel on behalf of each side.
    for stack in 'server;exec_simple_query' 'server;strcmp' 'server;do_syscall_64_\[k\]' \
        'client;do_syscall_64_\[k\]' 'client;client_on_socket' '__update_stats_wait_start_\[k\]'; do
        grep -q "$stack [0-9]" all.txt
    done
    # Nothing is unnamed, idle, or from a backend's start or end.
    equals "$(grep -E ';(\[unknown\]|\[kernel\]|do_idle|InitPostgres|proc_exit)(_\[k\])? ' all.txt)" ''
    # What runs once for each transaction is counted exactly.
    equals $(($(samples_of '^server;exec_simple_query ' all.txt) % 200)) 0
}

@test "a box file can ask for counting, and its defaults are one boot of a fixed length" {
    printf '[box]\naccelerator = count\n' >box.ini
    equals "$(pgboot plan --box box.ini)" "$(pgboot plan --count)"
    equals "$(pgboot plan --count --format json | jq -c '[.counted, .boots, .chosen.transactions.value]')" '[true,1,"1000"]'
    equals "$(for clients in 1 4; do
        pgboot plan --count --set workload=tpcb-like --set clients=$clients --format json | jq .runs
    done | xargs)" '1 3'
}

@test "what cannot be counted is refused, with the reason" {
    run -2 pgboot plan --count --set storage=disk
    contains "$output" "would depend on the host's disk"
    run -2 pgboot plan --count --box "$TOP/experiments/boxes/desktop.ini"
    contains "$output" "--count needs a QEMU box"

    mkdir old
    printf '#!/bin/sh\necho "QEMU emulator version 7.2.17 (Debian)"\n' >old/qemu-system-x86_64
    chmod +x old/qemu-system-x86_64
    printf '[box]\ncpus = 2\n' >box.ini
    PATH=$PWD/old:$PATH run -2 pgboot plan --count --box box.ini
    contains "$output" "QEMU 7.2.17 cannot count on 2 CPUs, since its guest hangs"
}
