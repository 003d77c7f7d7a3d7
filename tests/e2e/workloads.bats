#!/usr/bin/env bats
# What `pgboot plan` finds in mixes, timed statements, their files and pg_conf. Nothing boots.

load helpers

# refused WORDS ARGUMENT...
refused() {
    local words=$1
    shift
    run -2 --separate-stderr pgboot plan "$@"
    # shellcheck disable=SC2154
    contains "$stderr" "$words"
}

@test "each missing file is named, with the line that asks for it" {
    printf '[run]\nquery = q.sql\nbefore = b.sql\nfiles = a.csv, c.sql\npg_conf = p.conf\n' >x.ini
    refused "x.ini:2: query: there is no file q.sql" x.ini
    for words in "x.ini:3: before: there is no file b.sql" "x.ini:4: files: there is no file a.csv" \
        "there is no file c.sql" "x.ini:5: pg_conf: there is no file p.conf"; do
        contains "$stderr" "$words"
    done
    refused '"w.sql" is not built in, and there is no file' --set workload=select-only@9+w.sql@1
    refused "each with its weight" --set workload=select-only+simple-update
    printf '\\set n :size\nSELECT :n;\n' >w.sql
    refused "w.sql uses :size before it sets it" --set workload=select-only@9+w.sql@1
}

@test "a file that a script reads must be carried, unless a script writes it" {
    mkdir sql other
    printf 'SELECT 1;\n\\ir part.sql\n' >sql/q.sql
    printf "\n\nCOPY t FROM '/home/me/a.csv';\n" >sql/part.sql
    touch a.csv other/a.csv
    refused "sql/q.sql:2: the guest will have no file part.sql; list it" --set query=sql/q.sql
    refused "sql/part.sql:3: the guest will have no file /home/me/a.csv; list it in the setting files, and read it as a.csv" \
        --set query=sql/q.sql --set 'files="sql/part.sql, a.csv"'
    echo "COPY t FROM 'a.csv';" >sql/part.sql
    pgboot plan --set query=sql/q.sql --set 'files="sql/part.sql, other/a.csv"'
    refused "a.csv and other/a.csv would both be a.csv" --set query=sql/q.sql \
        --set 'files="sql/part.sql, a.csv, other/a.csv"'
    printf '\\copy t to a.csv\n' >b.sql
    pgboot plan --set query=sql/part.sql --set before=b.sql
}

@test "settings that cannot work together are refused" {
    echo 'SELECT 1;' >q.sql
    echo '-- nothing' >empty.sql
    refused "clients has no effect with query" --set query=q.sql --set clients=4
    refused "elapsed_ms and tps cannot be compared" --set 'query="",q.sql'
    refused "empty.sql has no statement to time" --set query=empty.sql
    refused "files has no effect without a psql script" --set files=q.sql
    refused "partition_method has no effect without partitions" --set partition_method=hash
    refused "needs PostgreSQL 17 or later" --set initdb=--locale-provider=builtin
    refused "into C" --set initdb=--lc-collate=C.UTF-8
    refused "has no ICU" --set initdb=--locale-provider=icu
    refused "pg.min_wal_size must be at least 128MB" --set initdb=--wal-segsize=64 --set pg.min_wal_size=80MB
    run -0 pgboot plan --set query=q.sql --quick
    contains "$output" "query = q.sql"
    [[ $output != *select-only* ]]
}

@test "pg_conf is checked by the server, with file and line, and only the last value counts" {
    mkdir conf.d
    printf "work_mem = lots\nport = 1\nINCLUDE_DIR 'conf.d'\ninclude_if_exists 'none'\n" >p.conf
    refused 'p.conf:1: the PostgreSQL build "default" refuses work_mem' --set pg_conf=p.conf
    pgboot plan --set pg_conf=p.conf --set pg.work_mem=1MB
    echo "work_mem = 'more'" >conf.d/1.conf
    printf "work_mem = 8MB\r\nprimary_conninfo = 'password=secret' # caf\xe9\r\n" >conf.d/2.conf
    echo "work_mem = none" >conf.d/3.conf.old
    run -0 pgboot plan --set pg_conf=p.conf
    contains "$output" "left out, since pgboot sets up the server itself: port, primary_conninfo"
    printf "\nwrok_mem = 1MB\n" >conf.d/4.conf
    refused 'conf.d/4.conf:2: the PostgreSQL build "default" has no setting wrok_mem' --set pg_conf=p.conf
    echo "primary_conninfo = 'password=secret" >conf.d/4.conf
    refused "conf.d/4.conf:1: a single quote is not closed" --set pg_conf=p.conf
    [[ $stderr != *secret* ]]
    echo "include '../p.conf'" >conf.d/4.conf
    refused "nested more than 10 deep" --set pg_conf=p.conf
    echo "include 'gone.conf'" >conf.d/4.conf
    refused "conf.d/gone.conf" --set pg_conf=p.conf
}

@test "every line of PostgreSQL's sample file is read as the server reads it" {
    zcat "$TOP/output/initramfs.cpio.gz" | cpio -i --to-stdout '*/postgresql.conf.sample' |
        sed -E "/^#include/d; s/^#([a-z_]+ = )/\1/; /^(ssl|jit_provider)/d" >all.conf
    (($(grep -c '^[a-z]' all.conf) > 250))
    pgboot plan --set pg_conf=all.conf
}

@test "the sizes of pg_conf take the place of the defaults, and --quick caps them" {
    printf 'shared_buffers = 3GB\nmax_connections = 20\n' >p.conf
    local sets=(--set pg_conf=p.conf --set scale=100 --format json)
    equals "$(pgboot plan --set scale=100 --format json | jq -c '.chosen | keys')" '["pg.shared_buffers"]'
    equals "$(pgboot plan "${sets[@]}" | jq -c .chosen)" '{}'
    equals "$(pgboot plan "${sets[@]}" --quick | jq -r '.chosen["pg.shared_buffers"].value')" 64MB
    refused "30 clients need more than the 20 connections" "${sets[@]}" --set clients=30
    printf '[box]\nmemory = 2GB\n' >small.ini
    refused "with its shared_buffers" "${sets[@]}" --box small.ini
}

@test "the examples have no problem" {
    for name in mix create-index plan-change copy own-conf table-layout reconnect; do
        pgboot plan "$name" --quick
    done
}
