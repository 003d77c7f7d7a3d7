#!/usr/bin/env bats
# pgboot-bench --warmup-transactions, against a real server.

load helpers
load server

setup_file() {
    server_start
}

teardown_file() {
    server_stop
}

@test "all clients finish their warm-up before any is measured, and stay connected to the end" {
    sql 'CREATE TABLE seen (at serial, client int, sessions int)'
    # Client 0 is far slower than the others.
    cat >note.sql <<'SQL'
SELECT pg_sleep(0.03) WHERE :client_id = 0;
INSERT INTO seen (client, sessions) SELECT :client_id, count(*) FROM pg_stat_activity
  WHERE application_name = current_setting('application_name');
SQL
    pgboot-bench -n -f note.sql -c 3 -j 2 --warmup-transactions 2 -t 4 -l --json >out
    equals "$(jq -c '[.warmup_transactions, .transactions]' out) $(cat ./*log.* | wc -l)" '[6,12] 12'
    equals "$(sql 'SELECT count(*) FROM seen WHERE at <= 6 GROUP BY client' | xargs)" '2 2 2'
    equals "$(sql 'SELECT count(*), min(sessions) FROM seen')" '18|3'
}

@test "a failure in the warm-up ends the run, and the two kinds of warm-up exclude each other" {
    echo 'SELECT 1 / :client_id' >fail.sql
    run -1 pgboot-bench -n -f fail.sql -c 3 -j 3 --warmup-transactions 2
    contains "$output" "division by zero"
    run -2 pgboot-bench --warmup 1 --warmup-transactions 2
    contains "$output" "give either --warmup or --warmup-transactions"
}
