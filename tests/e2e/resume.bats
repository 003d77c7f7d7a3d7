#!/usr/bin/env bats
# A campaign survives Ctrl-C, kill -9 and a full disk, and every planned run is there once.

load helpers
load guest
load quick

SETS=(--set "clients=1,2,3" --set duration=500ms --set boots=2 --set runs=2)

has_runs() {
    (($(query results length) >= $1))
}

is_complete() {
    equals "$(query results 'map(select(.status == "ok") | [.clients, .round, .run]) | unique | length')" 12
    equals "$(query results length)" 12
    [[ ! -e results/work ]]
}

teardown() {
    [[ -z ${campaign:-} ]] || kill -9 "$campaign" 2>/dev/null || true
}

@test "Ctrl-C leaves no QEMU and keeps what was measured; two runs cannot share a folder" {
    pgboot run --set duration=2s --set boots=1 --set runs=50 -o results >table 2>errors &
    campaign=$!
    wait_for has_runs 1
    qemu=$(pgrep -P "$campaign" qemu)
    run -2 pgboot run -o results
    contains "$output" "another pgboot is running"
    kill -INT "$campaign"
    wait "$campaign" || status=$?
    equals "$status" 1
    is_gone "$qemu"
    contains "$(cat errors)" "\`pgboot run -o results\` resumes"
    grep -q '^debian  *select-only' table
    equals "$(query results 'map(.status) | unique | .[]')" ok
}

@test "killed at seeded random moments until it ends, a campaign has every run once" {
    RANDOM=7
    kills=0
    while :; do
        logs=$(find results/logs -name '*.log' 2>/dev/null | wc -l)
        pgboot run "${SETS[@]}" -o results >/dev/null 2>&1 &
        campaign=$!
        # Two in three times the moment counts from a new run's start, so that the campaign advances.
        if ((RANDOM % 3)); then
            is_measuring() {
                is_gone "$campaign" ||
                    find results/logs -name '*.log' | sort | tail -n +$((logs + 1)) |
                    xargs -r cat | grep -aq 'step name=run'
            }
            wait_for is_measuring
        fi
        sleep "$((RANDOM % 4)).$((RANDOM % 10))"
        qemu=$(pgrep -P "$campaign" qemu || true)
        kill -9 "$campaign" 2>/dev/null || true
        wait "$campaign" && break
        [[ -z $qemu ]] || wait_for is_gone "$qemu"
        kills=$((kills + 1))
        ((kills < 60))
    done
    ((kills >= 2))
    is_complete
    run pgboot collect results/logs/*.log -o rebuilt
    diff <(pgboot export results) <(pgboot export rebuilt)
}

@test "a full disk stops a campaign, which then resumes" {
    unshare -rm true || skip "there are no user namespaces in which to mount a small disk"
    mkdir small
    cat >inside.sh <<'END'
mount -t tmpfs -o size=40m tmpfs small
pgboot run "$@" -o small/results 2>errors &
until grep -aqs ' result ' small/results/logs/*.log || ! kill -0 $!; do sleep 0.1; done
cat /dev/zero >small/ballast
wait $!
echo $? >status
cp -r small/results results
END
    unshare -rm bash inside.sh "${SETS[@]}"
    equals "$(cat status)" 1
    grep -Eq "No space left on device|disk is full" errors
    pgboot run -o results
    is_complete
}
