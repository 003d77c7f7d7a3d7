#!/usr/bin/env bats
# pgboot-bench against the oldest and the newest server, which micromamba fetches from conda-forge.

load ../e2e/helpers
load ../e2e/server

teardown() {
    server_stop
    rm -rf "${prefix-}"
}

# works_with VERSION
works_with() {
    command -v micromamba || skip 'there is no micromamba'
    # Where the server's user can reach it.
    prefix=$(mktemp -d /tmp/pgboot-conda.XXXXXX)
    chmod 755 "$prefix"
    micromamba create -q -y -p "$prefix/env" -c conda-forge "postgresql=$1"
    export SERVER_BIN=$prefix/env/bin
    server_start
    pgboot-bench -i -s 2 --foreign-keys
    printf '%s\n' 'SELECT :client_id::int + 1 AS next \gset' '\startpipeline' 'SELECT 1 / :next::int;' \
        '\syncpipeline' 'SELECT 2;' '\endpipeline' >pipeline.sql
    for protocol in simple extended prepared; do
        run -0 pgboot-bench -b tpcb-like -S -N -b group-clog -M $protocol -c 3 -j 2 -t 20
        contains "$output" "(server $1"
        contains "$output" 'processed: 60/60'
    done
    run -0 pgboot-bench -n -f pipeline.sql -M prepared -C -c 2
    PGOPTIONS='-c default_transaction_isolation=serializable' \
        run -0 pgboot-bench -c 4 -t 100 --max-tries 1000 -M prepared --json
    equals "$(jq -c '[.transactions, .retries > 0]' <<<"$output")" '[400,true]'
    equals "$(sql 'SELECT count(*) FROM pgbench_history')" 400
    run -1 pgboot-bench -n -f - <<<'SELECT pg_terminate_backend(pg_backend_pid())'
    contains "$output" 'the connection failed: FATAL:  terminating connection'
}

@test "it works with PostgreSQL 9.5" {
    works_with 9.5
}

@test "it works with PostgreSQL 18" {
    works_with 18
}
