#!/usr/bin/env bats
# pgboot explain, where a disk or the pooler is the limit.

load helpers
load explain

@test "a throttled disk comes first, and is the bottleneck" {
    write_workloads
    printf '[box]\ndisk = 256MB\nwal_disk = 256MB\nwal_disk_iops = 20\n' >box.ini
    pgboot run --box box.ini --set schema=views.sql --set workload=commit.sql --set storage=disk \
        --set wal_disk=no,yes --set clients=2 --set duration=1.6s --set warmup=300ms \
        --set boots=1 --set runs=4 -o results
    explains results --baseline no --candidate yes
    [[ $(first_cause) == @(disk_latency|disk_time) ]]
    contains "$(json .candidate.bottleneck.text)" 'the WAL disk'
}
