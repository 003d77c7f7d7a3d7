#!/bin/bash
# The CPU time to load a results folder and its CSV export, at two sizes, and the ratio of the two.
# Each boot has 20 runs, and the facts and steps of a real one. Usage: [RUNS=100000] load.sh
set -euo pipefail

TOP=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$TOP/output:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck source=tests/bench/folder.bash
. "$TOP/tests/bench/folder.bash"

# seconds RESULTS TABLE
seconds() {
    cpu_seconds pgboot export "$1" --table "$2"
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
