#!/usr/bin/env bats
# pgboot run, with and without --until-sure, against compare. The box and its guest are a stand-in.

load helpers
load guest
load box

@test "boots are added where the verdict is open, up to the limit, also after Ctrl-C" {
    # One boot gives no verdict. With 2 clients there is only one protocol, so nothing to compare.
    cat >experiment.ini <<'END'
[run]
duration = 300ms
boots = 1

[matrix]
protocol = simple, prepared
clients = 1, 2

[exclude alone]
protocol = prepared
clients = 2
END
    write_box "$(actor_console)" "$(actor_power)" "end = off"
    scenes normal mute
    serve pgboot run experiment.ini --box box.ini --until-sure --max-boots 2 --by protocol \
        -o results >/dev/null 2>errors
    campaign=$!
    wait_for grep -q "1 of 1 comparison still open: round 2 of at most 2" errors
    wait_for grep -q mute lab/history
    kill -INT "$campaign"
    wait "$campaign" || status=$?
    equals "$status" 1

    run -0 pgboot run -o results
    equals "$(query results 'map("\(.round)/\(.protocol)/\(.clients)/\(.until_sure)") | sort | join(" ")')" \
        "1/prepared/1/null 1/simple/1/null 1/simple/2/null 2/prepared/1/yes 2/simple/1/yes"
    [[ ! -e results/until-sure ]]
    run -0 pgboot run --until-sure --max-boots 2 -o results
    equals "$(query results length)" 5

    pgboot compare results --format json >folder.json
    equals "$(jq -c '[.by, (.comparisons[] | .cell, .n, .paired)]' folder.json)" \
        '["protocol",{"clients":"1"},[2,2],true]'
    pgboot export results >runs.csv
    equals "$(pgboot compare runs.csv --format json | jq .comparisons)" "$(jq .comparisons folder.json)"
}

@test "--until-sure with invalid options is refused before the first boot" {
    run -2 pgboot run --until-sure -o results
    contains "$output" "nothing to compare"
    run -2 pgboot run --set clients=1,2 --until-sure --by kernel -o results
    contains "$output" "give kernel two or more values"
    run -2 pgboot run --set protocol=simple,prepared --until-sure --baseline extended -o results
    contains "$output" 'no value "extended"'
    run -2 pgboot run --set clients=1,2 --until-sure --max-boots 4 -o results
    contains "$output" "from boots = 5"
    run -2 pgboot run --set clients=1,2 --until-sure --metric speed -o results
    run -2 pgboot run --set clients=1,2 --threshold 5% -o results
    contains "$output" "needs --until-sure"
    [[ ! -e results ]]
}

@test "the table of run has the means of compare, also of flagged runs, and no imported ones" {
    write_box "$(actor_console)" "$(actor_power)" "end = off"
    # With 1 client one run is flagged, and does not count. With 2 clients all are, and so count.
    cat >lab/tps <<'END'
#!/bin/bash
[[ $1 =~ -([0-9]+)-([0-9]+)\ run= ]]
round=${BASH_REMATCH[1]} repeat=${BASH_REMATCH[2]}
printf '%s latency_p50_ms=%s latency_p99_ms=%s' $((100 * round * round * repeat)) "$round" $((9 * round))
if [[ $1 == *set.clients=2* || $round$repeat == 32 ]]; then
    echo " status=kernel-warning error=planted"
fi
END
    chmod +x lab/tps
    pgboot run --box box.ini --set clients=1,2 --set boots=3 --set runs=2 -o results >table

    # same_as_compare METRIC COLUMN DECIMALS
    same_as_compare() {
        equals "$(awk -v column="$2" '$1 == "debian" { print $column }' table)" \
            "$(pgboot compare results --by clients --metric "$1" --format json |
                jq '.comparisons[].centres[][]' | xargs printf "%.$3f\n")"
    }
    same_as_compare tps 5 1
    same_as_compare latency_p50_ms 8 3
    same_as_compare latency_p99_ms 9 3
    equals "$(awk '$1 == "debian" { print $3, $4, $5, $6, $7 }' table)" \
        $'1 5/6 416.0 100.0 900.0\n2 0/6 467.0 100.0 1800.0'
    contains "$(cat table)" "Where no run is ok, they come from runs that the kernel's log flagged."
    contains "$(cat table)" "Included, 6 runs with the status kernel-warning on debian: planted"
    contains "$(cat table)" "Left out, 1 run with the status kernel-warning on debian: planted"

    printf 'kernel,clients,scale,tps\ndebian,1,7,5\n' >theirs.csv
    pgboot import theirs.csv -o results
    pgboot run -o results | diff table -
}
