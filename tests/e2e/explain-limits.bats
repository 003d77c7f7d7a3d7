#!/usr/bin/env bats
# pgboot explain, where a disk or the pooler is the limit.

load helpers
load explain

@test "a throttled disk comes first, and is the bottleneck" {
    write_workloads
    printf '[box]\nwal_disk = 128MB\nwal_disk_iops = 10\n' >box.ini
    # The baseline is tmpfs: on a busy host, a disk without a throttle can be as slow as this one.
    pgboot run --box box.ini --set schema=views.sql --set workload=commit.sql \
        --set wal_disk=no,yes --set clients=3 --set duration=1.6s --set warmup=300ms \
        --set boots=1 --set runs=4 -o results
    explains results --baseline no --candidate yes
    equals "$(first_cause)" disk_time
    contains "$(json .candidate.bottleneck.text)" 'the WAL disk'
    # A write and a flush, which is not throttled, take a tenth of a second together.
    equals "$(json '.figures[] | select(.name == "disk_latency").values[1] > 0.025')" true
}

# Recorded under emulation, with PgBouncer alone on one CPU and all else on the other.
@test "a pooler with a small buffer comes first, and pinning leaves a CPU idle" {
    pgboot collect "$TOP/tests/e2e/data/pinned-pooler.log" -o results
    explains results --baseline 65536 --candidate 256
    equals "$(first_cause)" process.pooler
    equals "$(json .baseline.bottleneck.kind)" scheduler
    contains "$output" 'The CPU was emulated'
    run -2 pgboot explain results --where cleints=3
    contains "$output" 'did you mean "clients"'
}

# The same pinning, with a PgBouncer that logs every packet. The host was too busy to keep it
# saturated in all four runs; the log is cut down to the two in which it was, and the baseline's.
@test "a saturated pooler is named" {
    run -1 pgboot collect "$TOP/tests/e2e/data/saturated-pooler.log" -o results
    explains results --baseline 0 --candidate 2
    equals "$(json '"\(.baseline.bottleneck.kind) \(.candidate.bottleneck.kind)"')" 'scheduler pooler'
    contains "$output" 'PgBouncer: its single thread takes 92% of a CPU'
    [[ $(json .conclusion) != *'shows nothing'* ]]
}
