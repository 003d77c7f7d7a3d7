#!/bin/bash
# Sets pgboot-bench against Debian's pgbench, on one server of Debian's, in pairs of runs whose order
# alternates. Prints the tables of docs/performance.md.
# Usage: [PAIRS=6] [RUN_SECONDS=2] [THREADS=1] client.sh [cells] [crowd] [memory]
set -euo pipefail

TOP=$(cd "$(dirname "$0")/../.." && pwd)
PAIRS=${PAIRS:-6} RUN_SECONDS=${RUN_SECONDS:-2} THREADS=${THREADS:-1}
# shellcheck source=tests/bench/pairs.bash
. "$TOP/tests/bench/pairs.bash"
PATH=$TOP/output:$DEBIAN_BIN:$PATH

# measure WORKLOAD PROTOCOL CLIENTS PROGRAM: prints the process's CPU seconds per transaction, and tps.
measure() {
    local TIMEFORMAT='cpu %U %S'
    psql -Xq -c 'VACUUM pgbench_branches' -c 'VACUUM pgbench_tellers' -c 'TRUNCATE pgbench_history'
    { time "$4" -n -b "$1" -M "$2" -c "$3" -j "$THREADS" -T "$RUN_SECONDS" 2>&3; } 3>&2 2>&1 | awk '
        /actually processed/ { count = $NF }
        /^tps/ { tps = $3 }
        /^cpu/ { print ($2 + $3) / count, tps }'
}

# The median of the last pairs' Nth figure, in microseconds.
median_us() {
    awk -v n="$1" '{ print $n * 1e6 }' "$HOST/pairs" | sort -g |
        awk '{ v[NR] = $1 } END { printf "%.1f", (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

cells() {
    local workload protocol clients
    echo '| workload | protocol | clients | pgbench, µs | client CPU for each transaction | tps |'
    echo '|---|---|--:|--:|---|---|'
    for workload in select-only tpcb-like; do
        for protocol in simple prepared; do
            for clients in 1 16 64; do
                pairs_run pgbench pgboot-bench measure $workload $protocol $clients
                echo "| $workload | $protocol | $clients | $(median_us 1) | $(pairs_spread 1) |" \
                    "$(pairs_spread 2) |"
                ((clients == 1)) || awk '{ print NR, log($3 / $1) }' "$HOST/pairs" >>"$HOST/logs"
            done
        done
    done
    # One geometric mean for each pair's number, so that it has a spread too.
    awk '{ sum[$1] += $2; count[$1]++ } END { for (n in sum) print 1, exp(sum[n] / count[n]) }' \
        "$HOST/logs" >"$HOST/pairs"
    echo "| geometric mean | | 16 and 64 | | $(pairs_spread 1) | |"
}

# steady PROGRAM CLIENTS: CPU seconds per transaction between two lines of progress, which leaves
# connecting out for both programs.
steady() {
    local word tps count=0 lines=0 first last
    mkfifo "$HOST/progress"
    "$1" -n -S -M prepared -c "$2" -j "$THREADS" -P 1 -T $((RUN_SECONDS + 20)) 2>"$HOST/progress" >/dev/null &
    while ((lines <= RUN_SECONDS + 1)) && read -r word _ _ tps _; do
        [[ $word == progress: ]] || continue
        last=$(awk '{ sum += $1 } END { printf "%.0f", sum }' /proc/$!/task/*/schedstat)
        if ((++lines <= 2)); then first=$last; else count=$((count + ${tps%.*})); fi
    done <"$HOST/progress"
    kill $! 2>/dev/null || true
    wait $! 2>/dev/null || true
    rm "$HOST/progress"
    pairs_ticks debian >/dev/null
    awk -v ns=$((last - first)) -v count=$count 'BEGIN { print ns / count / 1e9 }'
}

crowd() {
    local program
    echo '| program | µs at 16 clients | µs at 1,000 | ratio |'
    echo '|---|--:|--:|---|'
    for program in pgboot-bench pgbench; do
        pairs_run 16 1000 steady $program
        echo "| $program | $(median_us 1) | $(median_us 2) | $(pairs_spread 1) |"
    done
}

# resident CLIENTS THREADS: prints the kB in memory after a first stretch, and after four more.
resident() {
    local lines=0 word
    mkfifo "$HOST/progress"
    pgboot-bench -n -S -M prepared -c "$1" -j "$2" -P "$RUN_SECONDS" -T 3600 2>"$HOST/progress" &
    while ((lines < 5)) && read -r word _; do
        [[ $word == progress: ]] || continue
        if ((++lines % 4 == 1)); then awk '/^VmRSS/ { printf "%d ", $2 }' /proc/$!/status; fi
    done <"$HOST/progress"
    kill $! 2>/dev/null || true
    wait $! 2>/dev/null || true
    rm "$HOST/progress"
    pairs_ticks debian >/dev/null
}

memory() {
    local shape early late base
    echo "| clients | threads | kB after $RUN_SECONDS s | after $((5 * RUN_SECONDS)) s | kB for each further client |"
    echo '|--:|--:|--:|--:|--:|'
    for shape in 1:1 1000:1 200:200; do
        read -r early late <<<"$(resident "${shape%:*}" "${shape#*:}")"
        if [[ $shape == 1:1 ]]; then base=$late each=; else each=$(((late - base) / (${shape%:*} - 1))); fi
        echo "| ${shape%:*} | ${shape#*:} | $early | $late | $each |"
    done
}

(($#)) || set -- cells crowd memory
ulimit -Sn 4096
host_setup
pairs_add_debian
printf '%s\n' 'max_connections = 1100' 'shared_buffers = 256MB' >>"$HOST/debian/data/postgresql.conf"
host_start debian
export PGHOST="$HOST/debian/data" PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
pgboot-bench -i -s 10 2>/dev/null

pairs_title "pgboot-bench against pgbench, $RUN_SECONDS s a run, -j $THREADS"
for part; do
    echo
    case $part in
    cells | crowd | memory) $part ;;
    *) echo "client.sh: no part is called $part" >&2 && exit 2 ;;
    esac
done
