#!/bin/sh
# Sets a PostgreSQL build against the image's, on this host's kernel, in pairs of runs whose order
# alternates. Prints the build's tps and server CPU time per transaction as ratios to the image's.
# Usage: [PAIRS=10] [RUN_SECONDS=2] postgres-build.sh [OPTION OF `pgboot postgres build`]...
set -eu

TOP=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/e2e/host-postgres.sh
. "$TOP/tests/e2e/host-postgres.sh"
trap host_cleanup EXIT
trap 'exit 1' HUP INT TERM

[ $# -gt 0 ] || set -- --native
built=$("$TOP/output/pgboot" postgres build default "$@")
build=$("$TOP/output/pgboot" postgres list "${built%% *}" --format json)
host_setup
host_add other "$(echo "$build" | jq -r '.[0].archive')" \
    "$(echo "$build" | jq -r '.[0].bindir | rtrimstr("/bin")')"
for server in default other; do
    host_start $server
    host_client $server pgbench -q -i -s 4 2>/dev/null
done

# The CPU time of the server's ended children, once the last backend is among them.
ticks() {
    pid=$(head -n 1 "$HOST/$1/data/postmaster.pid")
    while pgrep -P "$pid" -f '\[local\]' >/dev/null; do sleep 0.05; done
    sleep 0.2
    sed 's/.*) //' "/proc/$pid/stat" | awk '{ print $14 + $15 }'
}

# measure SERVER WORKLOAD CLIENTS: prints the tps, and the ticks for each transaction.
measure() {
    before=$(ticks "$1")
    report=$(host_client "$1" pgbench -n -b "$2" -c "$3" -T "${RUN_SECONDS:-2}")
    echo "$report" | awk -v ticks=$(($(ticks "$1") - before)) '
        /actually processed/ { count = $NF }
        /^tps/ { print $3, ticks / count }'
}

# spread COLUMN: the median, least and greatest of the pairs' ratios.
spread() {
    awk -v n="$1" '{ print $(n + 2) / $n }' "$HOST/pairs" | sort -g | awk '
        { v[NR] = $1 }
        END { printf "%.2f (%.2f to %.2f)", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2, v[1], v[NR] }'
}

echo "$* against default: median (range) of ${PAIRS:-10} pairs, at a load of $(cut -d ' ' -f 1 /proc/loadavg)"
printf '%-12s %7s  %-20s  %s\n' workload clients tps 'server CPU per transaction'
for workload in select-only tpcb-like; do
    for pair in $(seq "${PAIRS:-10}"); do
        if [ $((pair % 2)) -eq 1 ]; then order='default other'; else order='other default'; fi
        for server in $order; do
            measure "$server" $workload $((2 * $(nproc))) >"$HOST/$server/result"
        done
        paste "$HOST/default/result" "$HOST/other/result"
    done >"$HOST/pairs"
    printf '%-12s %7d  %-20s  %s\n' $workload $((2 * $(nproc))) "$(spread 1)" "$(spread 2)"
done
