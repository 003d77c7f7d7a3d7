#!/usr/bin/env bats
# What goes wrong in a guest ends in a named cause, and the rest of the campaign goes on.

load helpers
load guest
load quick

# statuses COLUMN    prints each run's value of the column, with its status
statuses() {
    query results "map(\"\(.[\"$1\"]) \(.status)\") | sort | join(\", \")"
}

# error_of STATUS
error_of() {
    query results "map(select(.status == \"$1\").error)[0]"
}

# A workload that only reads, but wakes the meddler: when_woken COMMANDS
when_woken() {
    meddling "until [ -e /tmp/wake ]; do sleep 0.2; done; $1"
}

@test "a crash, a full tmpfs, too little memory, an SQL error and a deadline are each named" {
    echo "COPY (SELECT 1) TO PROGRAM 'kill -SEGV \$PPID';" >crash.sql
    echo "CREATE TABLE fill AS SELECT repeat('x', 1900) FROM generate_series(1, 1000000);" >fill.sql
    echo "COPY (SELECT 1) TO PROGRAM 'dd if=/dev/zero of=/dev/null bs=450M count=1';" >hog.sql
    echo "SELECT no_such_column;" >error.sql
    echo "SELECT pg_sleep(1000);" >hang.sql
    printf '[box]\nmemory = 512MB\n' >box.ini
    cat >x.ini <<'END'
[run]
boots = 1
clients = 1
transactions = 1
mount_options = size=110m
[matrix]
workload = crash.sql, fill.sql, hog.sql, error.sql, hang.sql, tpcb-like
timeout = "", 2s
[exclude a]
workload = hang.sql
timeout = ""
END
    for workload in crash.sql fill.sql hog.sql error.sql tpcb-like; do
        printf '[exclude %s]\nworkload = %s\ntimeout = 2s\n' "$workload" "$workload" >>x.ini
    done
    run -1 pgboot run x.ini --box box.ini -o results
    contains "$output" "5 of 6 runs failed"
    equals "$(statuses workload)" "crash.sql server-crashed, error.sql client-failed, \
fill.sql disk-full, hang.sql timeout, hog.sql out-of-memory, tpcb-like ok"
    contains "$(error_of client-failed)" no_such_column
    equals "$(query results 'map(select(.tps)) | length')" 1
    equals "$(query results length boots)" 1
    grep -aq ' error .*server_log=.*terminated+by+signal+11' results/logs/*.log
}

@test "a server that will not start fails its runs with its log" {
    run -1 pgboot run --quick --set pg.wal_level=bogus,minimal --set pg.max_wal_senders=0 \
        --set clients=1,2 -o results
    equals "$(statuses pg.wal_level)" "bogus server-failed, bogus server-failed, minimal ok, minimal ok"
    contains "$(error_of server-failed)" wal_level
    contains "$(query results '.[0].server_log' boots)" "invalid value for parameter"
}

@test "a warning, a taint or a flood during a run flags it and the boot's later runs" {
    printf '%s\n' "SELECT pg_sleep(1);" \
        "COPY (SELECT 1) TO PROGRAM 'cat; [ -e /tmp/once ] && touch /tmp/wake; touch /tmp/once';" \
        "SELECT pg_sleep(2);" >wake.sql
    echo "SELECT 1;" >empty.sql
    warn=$(when_woken "echo 'WARNING: CPU: 0 at mm/x.c:1' >/dev/kmsg")
    taint=$(when_woken "echo 512 >/proc/sys/kernel/tainted")
    # shellcheck disable=SC2016
    flood=$(when_woken 'for i in $(seq 300); do echo noise $i >/dev/kmsg; done')
    pgboot run --set boots=1 --set runs=3 --set clients=1 --set transactions=1 \
        --set workload=wake.sql --set schema=empty.sql -o results \
        --set "$warn,${taint#cmdline=},${flood#cmdline=}" >table
    equals "$(query results 'group_by(.boot) | map(map(.status) | join(" ")) | sort | .[]')" \
        "ok kernel-log-flood kernel-log-flood
ok kernel-tainted kernel-tainted
ok kernel-warning kernel-warning"
    equals "$(grep -c ' 1/3 ' table)" 3
}

@test "a kernel that panics or stays silent costs a deadline, and the other goes on" {
    printf '[box]\nboot_timeout = 10s\n' >box.ini
    run -1 pgboot run --quick --set boots=2 --set "cmdline=rdinit=/bin/sleep -- 999" \
        --box box.ini -o results
    equals "$(query results 'map(.status) | join(" ")')" "boot-failed boot-failed"
    contains "$output" "passed its deadline before init spoke"
    # Two attempts; the second round is not tried.
    equals "$(grep -c ': boot debian' <<<"$output")" 2

    run -1 pgboot run --quick --set 'cmdline="",rdinit=/none' -o mixed
    equals "$(query mixed 'map(.status) | sort | join(" ")')" "boot-failed ok"
    contains "$(query mixed 'map(.error // "") | add')" "Kernel panic - not syncing"
    grep '^Left out.* the console shows: .' <<<"$output"
    run -1 pgboot collect mixed/logs/*.log -o rebuilt
    contains "$output" "Kernel panic - not syncing"
    diff <(pgboot export mixed) <(pgboot export rebuilt)
    diff <(pgboot export mixed --table boots) <(pgboot export rebuilt --table boots)
}

@test "a run that kills the guest is tried twice, and the boot's other runs are done" {
    printf '%s\n' "COPY (SELECT 1) TO PROGRAM 'cat; touch /tmp/wake';" "SELECT pg_sleep(60);" >wake.sql
    run -1 pgboot run --quick --set workload=wake.sql,select-only,tpcb-like \
        --set "$(when_woken 'echo c >/proc/sysrq-trigger')" -o results
    equals "$(statuses workload)" "select-only ok, tpcb-like ok, wake.sql guest-died"
    contains "$(error_of guest-died)" "sysrq triggered crash"
    equals "$(query results 'map(select(.status == "never-ended")) | length' boots)" 2
}

@test "init ends the boot when its worker is stuck" {
    echo "COPY (SELECT 1) TO PROGRAM 'cat; touch /tmp/wake; sleep 60';" >wake.sql
    mkdir fault && cp wake.sql fault
    cat >fault/meddle <<'END'
#!/bin/sh
(until [ -e /tmp/wake ]; do sleep 0.2; done; kill -STOP $(pidof init)) >/dev/null 2>&1 &
exec /init
END
    chmod +x fault/meddle
    (cd fault && printf 'meddle\nwake.sql\n' | cpio -o -H newc --quiet | gzip) >fault.gz
    cat "$IMAGE" fault.gz >stuck.gz
    boot_plain stuck.gz "rdinit=/meddle pgboot.workload=/wake.sql pgboot.timeout=5s" >console.log
    contains "$(cat console.log)" "init's worker is stuck past its deadline in the step \"run\""
    contains "$(cat console.log)" "reboot: Power down"
}
