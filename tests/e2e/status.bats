#!/usr/bin/env bats
# Following a campaign, adding to it, and choosing among its runs; on the stand-in for a box.

load helpers
load guest
load box
load stand-ins

SETS=(--box box.ini --set "kernel=6.1.0,6.2.0" --set "clients=1,2" --set duration=10s)

# 6.2.0 is slower with one client. The guest waits in round 4 while lab/hold exists.
use_two_kernels() {
    use_box
    use_kernels 6.1.0 6.2.0
    cat >lab/tps <<'END'
#!/bin/sh
while [ -e hold ] && grep -q ' round=4' job; do
    [ -e waiting ] || echo waiting | tee waiting >>console
    sleep 0.1
done
round=$(grep -o ' round=[0-9]*' job | cut -d= -f2)
case "$(grep ^settings job) $1" in
*kernel=6.2.0*clients=1*) echo $((700 + round)) ;;
*) echo $((1000 + round)) ;;
esac
END
}

teardown() {
    rm -f lab/hold
}

state() {
    pgboot status results --format json | jq -c "$1"
}

is_in_boot() {
    [[ -e lab/waiting && $(state '.now[0].boot') == "$1" ]]
}

@test "status follows a campaign that runs, is interrupted, and finishes" {
    use_two_kernels
    touch lab/hold
    pgboot run "${SETS[@]}" --set boots=4 -o results 2>progress 3>&- &
    local pid=$!
    wait_for is_in_boot 7
    equals "$(state '[.state, .runs.done, .runs.left, .boots.done, .boots.left, .failures]')" \
        '["running",12,4,6,2,[]]'
    equals "$(state '[.seconds_left > 0, (.comparison.comparisons | map(.verdict))]')" \
        '[true,["slower","same"]]'
    # It does not wait for the campaign's database, so the campaign never waits for it.
    run -0 /usr/bin/python3 -c 'import sqlite3, subprocess, sys
database = sqlite3.connect("results/results.db")
database.execute("BEGIN EXCLUSIVE")
sys.exit(subprocess.call(["pgboot", "status", "results"]))'
    contains "$output" "The campaign is running: 12 of 16 runs done, 0 failed, 4 left."
    contains "$output" "Now: boot 7"
    contains "$output" "Verdicts so far"
    [[ $output != *died* ]]

    kill -TERM $pid
    wait $pid || equals $? 1
    rm lab/hold
    equals "$(state '[.state, .now, .boots.interrupted, .failures]')" '["stopped",[],1,[]]'
    run -0 pgboot status results
    contains "$output" "Time left: about"
    contains "$output" "pgboot run -o results\` resumes it"

    pgboot run -o results
    equals "$(state '[.state, .runs.done, .seconds_left == 0]')" '["finished",16,true]'
    equals "$(state '.comparison')" "$(pgboot compare results --format json | jq -c .)"
    [[ $(pgboot compare results) != *died* ]]
    pgboot report results -o page.html
    run -1 grep -c "was interrupted" page.html
    equals "$(query results 'map(.date | fromdate | now - . | fabs < 3600) | all')" true
}

@test "status says what failed and why" {
    use_two_kernels
    scenes normal reset
    run -1 pgboot run "${SETS[@]}" --set boots=2 -o results
    equals "$(state '[.state, .runs.failed, .runs.to_retry, (.failures | map([.of, .count, .status]))]')" \
        '["stopped",2,2,[["run",2,"boot-failed"],["boot",1,"never-ended"]]]'
    contains "$(pgboot status results | xargs)" "boot-failed: the guest reset or powered off in the step"
    run -2 pgboot status lab
    contains "$output" "lab has no campaign"
}

@test "status reads a campaign of 1.0.0, and changes nothing in it" {
    use_campaign_of_1_0
    cp -a results before
    equals "$(state '[.state, .runs.done + .runs.left, .runs.left > 0, .seconds_left > 0]')" \
        '["stopped",24,true,true]'
    diff -r before results
}

@test "kernels, client counts, boots and profiles are added without repeating a run" {
    use_two_kernels
    use_kernels 6.3.0
    pgboot run "${SETS[@]}" --set boots=2 -o results
    run -0 pgboot run -o results --set kernel=6.1.0,6.3.0,6.2.0 --set boots=3
    equals "$(grep -oE '^boot [0-9/]+' <<<"$output" | uniq | xargs)" \
        "boot 5/9 boot 6/9 boot 7/9 boot 8/9 boot 9/9"
    run -0 pgboot run -o results --set clients=1,2,4 --set kernel=6.1.0,6.3.0,6.2.0
    contains "$output" "18 of 27 runs are done"
    run -0 pgboot run -o results --set profile=yes
    contains "$output" "27 of 54 runs are done"
    contains "$(grep ^boot lab/job)" symbols
    run -0 pgboot run -o results
    contains "$output" "54 of 54 runs are done"
    equals "$(query results 'group_by(.run) | map(length) | @csv')" 27,27
    equals "$(state '[.state, .runs.done, (.comparison.comparisons | map(.n) | unique)]')" \
        '["finished",54,[[3,3]]]'

    run -2 pgboot run -o results --set clients=1,2,8
    contains "$output" "clients was 1, 2, 4, and is now 1, 2, 8"
    run -2 pgboot run -o results --set profile=no
    contains "$output" "profile was yes, and is now no"
}

@test "an addition that would change what was measured is refused" {
    use_campaign_of_1_0
    sed -i "s|/tmp/tmp\.[^/]*|$PWD|" results/box.ini
    run -2 pgboot run -o results --set profile=yes
    contains "$output" "profiles cannot be added: the campaign's image"

    use_kernels 6.1.0
    pgboot run --box box.ini --set kernel=6.1.0 --set workload=tpcb-like --set clients=4 --set boots=1 -o auto
    run -2 pgboot run -o auto --set clients=4,64
    contains "$output" 'more clients than before would change the sizes that are "auto"'
    pgboot run -o auto --set clients=2,4
}

@test "compare and export take --where" {
    use_two_kernels
    pgboot run "${SETS[@]}" --set boots=3 -o results
    verdicts() {
        pgboot compare results --format json "$@" | jq -r '.comparisons | map(.verdict) | join(" ")'
    }
    equals "$(verdicts --where clients=1)" slower
    equals "$(verdicts --where clients=1,2)" "slower same"
    pgboot compare results --where clients=2 --where duration=10000ms --fail-on-regression
    equals "$(pgboot export results --where kernel=6.2.0 --where round=1 --where round=3 --format json |
        jq -c '.runs | map([.kernel, .round]) | [length, unique]')" '[4,[["6.2.0",1],["6.2.0",3]]]'
    equals "$(pgboot export results --where kernel=6.1.0 --table boots --format json |
        jq -r '.boots | map(.kernel) | join(" ")')" "6.1.0 6.1.0 6.1.0"

    run -2 pgboot compare results --where cleints=1
    contains "$output" 'did you mean "clients"'
    run -2 pgboot export results --where clients=1,3
    contains "$output" "no run has clients=3; they have 1, 2"
    run -2 pgboot export results --where tps=701 --where clients=2
    contains "$output" "no run has tps=701 and clients=2"
}
