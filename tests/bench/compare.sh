#!/bin/bash
# The CPU time of `pgboot compare`, loading included, at two sizes, and the ratio of the two.
# Usage: [RUNS=100000] compare.sh
set -euo pipefail

TOP=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$TOP/output:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck source=tests/bench/folder.bash
. "$TOP/tests/bench/folder.bash"

# widen DIR    makes many cells of 5 boots each, and gives every run a timeline of 120 slices
widen() {
    sqlite3 "$1/results.db" "
        UPDATE records SET body = replace(body, 'set.scale=1 ', 'set.scale=' || scale || ' ')
        FROM (SELECT id, (row_number() OVER (ORDER BY boot) + 49) / 50 AS scale
            FROM records WHERE type = 'boot') AS boots WHERE records.id = boots.id;
        UPDATE records SET body = body || ' timeline=' || (1000 + id / 1e5) ||
            replace(hex(zeroblob(119)), '00', '+' || (1000 + id % 97)) WHERE type = 'result'"
}

runs=${RUNS:-100000}
for size in $((runs / 4)) "$runs"; do
    make_folder "$work/deep$size" "$size"
    cp -r "$work/deep$size" "$work/wide$size"
    widen "$work/wide$size"
    for shape in deep wide; do
        pgboot export "$work/$shape$size" >"$work/$shape$size.csv"
    done
done

# report WHAT SHAPE SUFFIX
report() {
    local small=$work/$2$((runs / 4))$3 large=$work/$2$runs$3 count
    count=$(pgboot compare "$large" --format json 2>/dev/null | jq '.comparisons | length')
    awk -v what="$1" -v runs="$runs" -v count="$count" -v small="$(cpu_seconds pgboot compare "$small")" \
        -v large="$(cpu_seconds pgboot compare "$large")" 'BEGIN {
        printf "%-30s %.2f s for %d runs in %d comparisons, %.1f times that for a quarter\n",
            what, large, runs, count, large / small
    }'
}
report "a folder" deep ""
report "its CSV export" deep .csv
report "many cells, with timelines" wide ""
report "its CSV export" wide .csv
