#!/usr/bin/env bats
# Counted runs of the other kinds of work, and what they find in the guest.

load ../e2e/helpers
load ../e2e/guest
load ../e2e/quick
load ../e2e/stacks

@test "clock and random bytes repeat; a module and the pooler are counted, and idle time is not" {
    # Its work depends on random numbers, and it fails in another year or if a UUID comes twice.
    cat >random.sql <<'SQL'
SELECT count(*) FROM generate_series(1, (random() * 1000)::int);
SELECT 1 / (extract(year FROM now()) = 2020 AND gen_random_uuid() <> gen_random_uuid())::int;
SELECT pg_read_file('/sys/class/scsi_host/host0/proc_name'); -- of the module scsi_mod
SQL
    echo 'SELECT' >schema.sql
    pgboot run --count --set workload=random.sql --set schema=schema.sql --set runs=2 \
        --set clients=1 --set transactions=50 --set rate=100 --set pooler=pgbouncer \
        --set connection=tcp -o results
    pgboot export results --format folded >all.txt
    equals "$(query results 'map(select(.stack == "server;generate_series_step_int4").samples)
        | "\(length) \(unique | length)"' profiles)" "2 1"
    # A transaction comes every 10 million instructions' time.
    equals "$(query results 'map(.instructions_per_tx < 3e6) | all')" true
    grep -q '^server;show_proc_name_\[k\] ' all.txt
    grep -q '^other;sbuf_main_loop ' all.txt
    equals "$(grep -E ';(do_idle|default_idle)_' all.txt)" ''
}

@test "an imported server is counted by function, under either client" {
    pgboot run --count --set "postgres=$(dirname "$(pg_config --bindir)")" --set driver=pgboot-bench,pgbench \
        --set clients=1 --set transactions=300 -o results
    for driver in pgboot-bench pgbench; do
        pgboot export results --format folded --where driver=$driver >all.txt
        grep -q '^server;standard_planner ' all.txt
        grep -q '^server;malloc ' all.txt
        grep -q '^client;do_syscall_64_\[k\] ' all.txt
        equals "$(grep -E ';(\[unknown\]|InitPostgres) ' all.txt)" ''
        samples_of '^server;standard_planner ' all.txt >>planned
    done
    equals "$(sort -u planned | wc -l)" 1
}

@test "a timed statement's count is that of the statement alone" {
    echo 'SELECT' >schema.sql
    for rows in 100000 200000; do
        echo "SELECT count(*) FROM (SELECT generate_series(1, $rows)) AS s;" >$rows.sql
    done
    pgboot run --count --set schema=schema.sql --set query=100000.sql,200000.sql -o results
    equals "$(query results 'sort_by(.query) | (map(.elapsed_ms) | unique[]),
        (.[1].instructions_per_tx / .[0].instructions_per_tx | . > 1.8 and . < 2)')" $'null\ntrue'
}
