#!/usr/bin/env bats
# The image on Debian's kernel, under a filter that refuses what Linux 2.6.9 would refuse.

load helpers
load guest
load quick

GUARD=$TOP/output/build/guard/guard.cpio.gz

# boot_guarded CMDLINE    without a vDSO, the filter also sees which clocks are read
boot_guarded() {
    cat "$IMAGE" "$GUARD" >guarded.cpio.gz
    boot_plain guarded.cpio.gz "quiet vdso=0 rdinit=/guard $1" -smp 2
}

runs_guarded() {
    boot_guarded "pgboot.workload=$1 pgboot.duration=1s ${2-}" >console.log
    tail -n 20 console.log | cut -c 1-500
    grep -q 'guard: running /init' console.log
    pgboot collect console.log -o results
    equals "$(query results '.[] | "\(.workload) \(.status) \(.tps | tonumber > 0)"')" "$1 ok true"
    # Here a thread's CPU time has to come from /proc.
    equals "$(query results '.[] | .client_busiest_thread >= 0 and .client_least_share > 0
        and .latency_p9999_ms >= .latency_p999_ms and (.timeline | test("^[0-9. ]+$"))')" true
    equals "$(query results 'map(select(.name == "context_switches" or .name == "checkpoints")) | length' samples)" 2
}

answers() {
    tr -d '\r' | sed -n 's/.*probe: //p'
}

@test "select-only needs nothing newer than 2.6.9, also at a rate through the pooler" {
    runs_guarded select-only 'pgboot.pooler=pgbouncer pgboot.connection=tcp pgboot.rate=50'
}

@test "tpcb-like needs nothing newer than 2.6.9" {
    runs_guarded tpcb-like
}

@test "group-clog needs nothing newer than 2.6.9" {
    runs_guarded group-clog pgboot.protocol=prepared
}

@test "newer calls work without the guard, and under it fail as they do on 2.6.9" {
    local expected=$TOP/tests/guard/answers-2.6.9.txt
    boot_plain "$GUARD" 'quiet rdinit=/probe' | answers >free.txt
    sed 's/: .*/: ok/' "$expected" | diff - free.txt
    boot_guarded '-- /probe' | answers >guarded.txt
    diff "$expected" guarded.txt
    grep -qx 'epoll_create1: Function not implemented' guarded.txt
}

@test "a kernel without System V IPC is named by the guest" {
    contains "$(boot_guarded sysvipc=off)" "pgboot: error: this kernel lacks System V IPC"
}
