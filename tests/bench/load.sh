#!/bin/bash
# The CPU time to load a results folder and its CSV export, at two sizes, and the ratio of the two.
# Each boot has 20 runs, and the facts and steps of a real one. Usage: [RUNS=100000] load.sh
set -euo pipefail

TOP=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$TOP/output:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
TIMEFORMAT='%U %S'

# make_folder DIR RUNS
make_folder() {
    pgboot collect "$TOP/tests/unit/data/two-runs.log" -o "$1" >/dev/null
    sqlite3 "$1/results.db" "
        CREATE TEMP TABLE model AS SELECT * FROM records WHERE type <> 'result';
        CREATE TEMP VIEW boots AS SELECT value AS b, printf('%012x-%08x', value, value) AS name
            FROM generate_series(1, $2 / 20);
        DELETE FROM records;
        INSERT INTO records (boot, from_host, number, type, run, body)
        SELECT name, 0, number, type, NULL,
            replace(body, 'set.kernel=debian', 'set.kernel=4.' || (b % 10)) FROM boots, model
        UNION ALL
        SELECT name, 0, 100 + value, 'result', printf('%08x-%d', b, value),
            printf('key=%08x-%d run=1 set.clients=%d got.threads=2 got.cpus=2 got.warmup=1s ' ||
                'status=ok warmup_transactions=%d seconds=%f tps=%f latency_mean_ms=%f ' ||
                'latency_p50_ms=%f latency_p95_ms=%f latency_p99_ms=%f latency_p999_ms=%f ' ||
                'latency_max_ms=%f client_cpu_seconds=%f transactions_done=%d ' ||
                'first_transaction_s=%.2f facts=2,1 taint=0',
                b, value, value, x * 1000, 10 + x, 1000 + 50 * x, 1 + x, 2 + x, 3 + x, 4 + x,
                5 + x, 6 + x, x, 10000 + 500 * x, 5 + x)
        FROM (SELECT *, (b * 20 + value) * 7919 % 1000003 / 1e6 AS x
            FROM boots, generate_series(1, 20))
        ORDER BY 1, 3"
}

# seconds RESULTS TABLE    the least of three
seconds() {
    for _ in 1 2 3; do
        { time pgboot export "$1" --table "$2" >/dev/null; } 2>&1
    done | awk '{ s = $1 + $2; if (NR == 1 || s < least) least = s } END { print least }'
}

runs=${RUNS:-100000}
for size in $((runs / 4)) "$runs"; do
    make_folder "$work/$size" "$size"
    pgboot export "$work/$size" >"$work/$size.csv"
done
# report WHAT SUFFIX TABLE    there are no profiles, so that table costs only the loading of runs
report() {
    awk -v what="$1" -v runs="$runs" -v small="$(seconds "$work/$((runs / 4))$2" "$3")" \
        -v large="$(seconds "$work/$runs$2" "$3")" 'BEGIN {
        printf "%-26s %.2f s for %d runs, %.1f times that for a quarter\n", what, large, runs, large / small
    }'
}
report "a folder's runs" "" profiles
report "a folder's runs and boots" "" boots
report "its CSV export" .csv profiles
