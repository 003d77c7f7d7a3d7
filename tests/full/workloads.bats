#!/usr/bin/env bats
# Mixes, timed statements, carried files, pg_conf and the data's layout, in a guest.
# shellcheck disable=SC2016

load ../e2e/helpers
load ../e2e/guest
load ../e2e/quick

@test "a 9 to 1 mix keeps its proportion under both drivers, with Debian's postgresql.conf" {
    local confs=(/etc/postgresql/*/main/postgresql.conf)
    pgboot run --set workload=select-only@9+simple-update@1 --set driver=pgboot-bench,pgbench \
        --set clients=2 --set transactions=1000 --set scale=1 --set boots=1 \
        --set "pg_conf=${confs[0]}" -o results
    # Of 2,000 transactions 200 should write, with a standard deviation of 13.4.
    equals "$(query results 'map(.["script.simple-update.transactions_done"] as $writes
        | .status == "ok" and ($writes - 200 | fabs) < 54 and .history_rows == $writes
        and .["script.select-only.transactions_done"] == 2000 - $writes
        and ((.["script.select-only.tps"] + .["script.simple-update.tps"]) / .tps - 1 | fabs) < 0.001
        and .["script.select-only.latency_p50_ms"] > 0 and .["script.simple-update.latency_p99_ms"] > 0)
        | @text')" "[true,true]"
    equals "$(fact results pg.cluster_name)" "$(sed -n "s/^cluster_name = '\([^']*\)'.*/\1/p" "${confs[0]}")"
    contains "$(pgboot compare results --metric script.select-only.latency_p99_ms | tr '\n' ' ')" \
        "lower is better"
}

@test "a query's plan explains it, a failed statement has no figure, and the folder resumes alone" {
    mkdir -p own/sql own/conf.d
    cp "$TOP/experiments/workloads/first-accounts.sql" own
    printf '1,a\n2,b\n' >own/sql/data.csv
    printf '\r\nSELECT pg_sleep(1);\r\n' >own/sql/part.sql
    cat >own/sql/all.sql <<'END'
\timing on
SELECT 42 AS answer \gset
\ir part.sql
BEGIN;
SELECT :answer + :extra AS sum INTO TEMP added;
\if :ERROR
SELECT 1 / 0;
\endif
CREATE TABLE t (a int, b text);
COPY t FROM 'data.csv' (FORMAT csv);
\copy t FROM 'sql/data.csv' csv
COPY t FROM STDIN;
7	SELECT ';
\.
COMMIT;
SELECT 1 / (count(*) = 5 AND min(sum) = 45 AND current_setting('work_mem') = '7MB')::int
FROM t, added -- no semicolon
END
    printf 'DROP TABLE IF EXISTS nothing;\n\nSELECT * FROM missing;\n' >own/bad.sql
    printf '\\set ON_ERROR_STOP off\nSELECT 1 / 0;\nSELECT 1;\n' >own/lax.sql
    printf "work_mem = 5MB\nprimary_conninfo = 'password=hunter2'\ninclude_dir 'conf.d'\n" >own/p.conf
    printf 'work_mem = 7MB\nenable_indexscan = off\n' >own/conf.d/a.conf
    cat >own/x.ini <<'END'
[run]
files = sql/part.sql, sql/data.csv
pg_conf = p.conf
var.extra = 3
boots = 1
[matrix]
query = first-accounts.sql, sql/all.sql, bad.sql, lax.sql
pg.enable_indexscan = on, off
END
    printf '[exclude]\nquery = %s\npg.enable_indexscan = off\n' sql/all.sql bad.sql lax.sql >>own/x.ini
    # The campaign is stored, but its first boot fails.
    mkdir broken
    printf '#!/bin/sh\ncase $1 in *version) exec %s "$@" ;; esac\nexit 1\n' "$REAL_QEMU" >broken/qemu-system-x86_64
    chmod +x broken/*
    printf '[box]\naccelerator = tcg\n' >box.ini
    PATH=$PWD/broken:$PATH run -1 pgboot run own/x.ini --box box.ini -o results
    rm -r own
    run -1 pgboot run -o results
    run ! grep -r hunter2 results

    equals "$(query results 'map(select(.status == "ok") | .query) | sort | join(" ")')" \
        "first-accounts.sql first-accounts.sql sql/all.sql"
    equals "$(query results 'all(.tps == null and (.elapsed_ms > 0) == (.status == "ok"))')" true
    equals "$(query results 'map(select(.query == "sql/all.sql"))[0].elapsed_ms > 1000')" true
    contains "$(query results '.[].error')" 'bad.sql:3: ERROR:  relation "missing" does not exist'
    contains "$(query results '.[].error')" 'lax.sql:2: ERROR:  division by zero'
    equals "$(query results 'map(select(.name | test("^plan.*source")).value) | unique | join(" ")' facts)" \
        "first-accounts.sql:1 sql/all.sql:16 sql/all.sql:2 sql/part.sql:2"

    local explain=(pgboot explain results --by pg.enable_indexscan --where query=first-accounts.sql)
    [[ $("${explain[@]}" --baseline on --format json | jq -r .conclusion) == \
    'The plan of first-accounts.sql:1 differs: "Index Scan using '*'=on, and "'*'Seq Scan on '*=off.* ]]
    contains "$("${explain[@]}")" "Sort Key: aid"
}

@test "the data has the layout and initdb's options, and before runs ahead of a reconnecting mix" {
    cat >before.sql <<'END'
SELECT 1 / (count(*) = 4)::int FROM pg_class
WHERE relname ~ '^pgbench_accounts_\d$' AND reloptions = '{fillfactor=70}'
  AND pg_get_expr(relpartbound, oid) ~ 'modulus';
CREATE TABLE backends (pid int PRIMARY KEY);
END
    # A second transaction on one connection would break the key.
    echo 'INSERT INTO backends VALUES (pg_backend_pid());' >pid.sql
    printf 'DROP TABLE IF EXISTS nothing;\nSELECT 1 / 0;\n' >bad.sql
    run -1 pgboot run --set fillfactor=70 --set partitions=4 --set partition_method=hash \
        --set 'initdb=-k --wal-segsize=1 --locale=C.UTF-8' --set before=before.sql,bad.sql \
        --set workload=pid.sql@3+select-only@1 --set reconnect=yes --set transactions=10 \
        --set clients=2 --set scale=1 --set storage=disk --set wal_disk=yes --set cache=cold \
        --set boots=1 -o results
    equals "$(query results 'sort_by(.before) | map("\(.status) \(.error)") | join(", ")')" \
        "setup-failed before bad.sql: bad.sql:2: ERROR:  division by zero, ok null"
    equals "$(query results 'map(.["script.pid.sql.transactions_done"] // 0) | max > 2')" true
    equals "$(fact results pg.data_checksums) $(fact results pg.wal_segment_size) $(fact results pg.lc_ctype)" \
        "on 1MB C.UTF-8"
}

@test "create-index.ini is faster with more memory, by its count of instructions" {
    pgboot run create-index --count --set scale=1 --set boots=1 -o results
    equals "$(pgboot compare results --format json | jq -r '.comparisons[].verdict')" faster
}
