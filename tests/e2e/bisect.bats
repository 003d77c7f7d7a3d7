#!/usr/bin/env bats
# The command around a bisection's search. The box, its guest and the kernels are stand-ins.

load helpers
load guest
load box
load history
load stand-in-speeds

# kernels RELEASE=TPS...    imports them under their releases, and makes them the axis
kernels() {
    local each names=()
    for each in "$@"; do
        "$TOP/tests/e2e/stand-in-bzimage.sh" "${each%=*}" >bzImage
        pgboot kernel import bzImage >/dev/null 2>&1
        echo "${each%=*} ${each#*=}" >>lab/speeds
        names+=("${each%=*}")
    done
    (IFS=, && printf '[run]\nduration = 1s\n[matrix]\nkernel = %s\n' "${names[*]}") >x.ini
}

bisect() {
    pgboot bisect x.ini --box box.ini -o results "$@"
}

@test "a list: the configuration that shows the change is chosen, and the text suits a mailing list" {
    use_stand_ins
    kernels 3.19.8=1000 4.1.33=1000 4.2.8=1000 4.3.0=660 4.4.0=660 4.7.6=660
    run -0 --separate-stderr bisect --by kernel --good 3.19.8 --bad 4.7.6 --set 'clients=1,32'
    contains "$output" $'The regression comes with this kernel:\n\n- 4.3.0\n'
    contains "$(tr '\n' ' ' <<<"$output")" "clients=32"
    equals "${lines[-1]}" "#regzbot introduced: v4.2.8..v4.3"
    equals "$(awk 'length > 72' <<<"$output")" ""
    # shellcheck disable=SC2154
    grep -qE 'candidates left, about [0-9]+ boots and [0-9]+.* to go: trying 4' <<<"$stderr"
    equals "$(query results 'map(select(.clients | tostring == "1")) | length')" 6

    # The command that it prints is the one that was given.
    again=$(sed -n '/^  pgboot bisect/,/[^\\]$/p' <<<"$output")
    first=$output
    run -0 --separate-stderr bash -c "$again -o results"
    equals "$output" "$first"
    run -2 bisect --by kernel --good 4.1.33 --bad 4.7.6 --set 'clients=1,32'
    contains "$output" "results contains another bisection (good was 3.19.8, and is now 4.1.33)"
    run -2 pgboot run -o results
    contains "$output" "contains a bisection"
}

@test "a timed statement is bisected by its time, of which more is worse" {
    use_stand_ins
    kernels 4.1.33=1000 4.2.8=1000 4.3.0=1500 4.4.0=1500
    sed -i 's/^duration.*/query = scan.sql/' x.ini
    echo 'SELECT count(*) FROM pgbench_accounts;' >scan.sql
    run -0 --separate-stderr bisect --by kernel --good 4.1.33 --bad 4.4.0
    contains "$output" $'The regression comes with this kernel:\n\n- 4.3.0\n'
    contains "${output//$'\n'/ }" "against 4.2.8, elapsed_ms goes from"
    [[ $output == *query=scan.sql* && $output != *select-only* ]]
}

@test "ends that do not differ stop it" {
    use_stand_ins
    kernels 4.1.0=1000 4.2.0=500 4.3.0=1000
    run -1 --separate-stderr bisect --by kernel --good 4.1.0 --bad 4.3.0
    contains "$output" "The two ends do not differ"
    equals "$(query results 'map(.kernel) | unique | join(" ")')" "4.1.0 4.3.0"
}

@test "a kernel that crashes is skipped, and the answer is then the range" {
    use_stand_ins
    kernels 4.1.0=1000 4.2.0=1000 4.3.0=0 4.4.0=1500 4.5.0=1500
    bisect --by kernel --good 4.1.0 --bad 4.5.0 --format json >answer 2>progress && false
    equals "$(answer '.culprits[].candidates | map(.name) | join(" ")')" "4.3.0 4.4.0"
    contains "$(answer '.skipped[].skipped')" "the kernel panicked"
    # An improvement is not reported to regzbot.
    equals "$(answer '[.end, .culprits[0].effect.low > 0.4, .culprits[0].regzbot == null] | join(" ")')" \
        "found true true"
}

@test "commits: the culprit is found, with the next ones built while the box measures" {
    use_stand_ins
    make_tree
    plant_history main.c sed -i s/1000/700/ tps
    run -0 --separate-stderr bisect --by kernel --git linux --good good --bad bad
    equals "${lines[-1]}" "#regzbot introduced: $CULPRIT"
    contains "$stderr" "is skipped: "
    # Some commit was booted that this process had not built.
    booted=$(query results 'map(.kernel) | unique | length')
    failed=$(grep -c 'unbuilt=' results/bisect)
    (($(grep -c 'building the kernel' <<<"$stderr") - failed < booted))
}

@test "a full disk during a build stops the bisection, and no candidate is skipped for it" {
    use_stand_ins
    make_tree
    in_tree tag good
    echo '#error No space left on device' >linux/main.c
    add_commit "Stand in for a full disk"
    : >linux/main.c
    echo 700 >linux/tps
    add_commit "Slow down"
    run -1 bisect --by kernel --git linux --good good --bad HEAD
    contains "$output" "the bisection has stopped"
    contains "$output" "No space left on device"
    [[ $(<results/bisect) != *unbuilt=* ]]
}

@test "two changes are both reported" {
    use_stand_ins
    make_tree
    in_tree tag good
    for tps in 1000 1000 750 750 750 750 500 500; do
        echo "$tps" >linux/tps
        in_tree rev-list --count HEAD >linux/count
        add_commit "Run at $tps"
    done
    bisect --by kernel --git linux --good good --bad HEAD --format json >answer
    equals "$(answer '.culprits[].candidates[].commit')" "$(in_tree rev-parse HEAD~5 HEAD~1)"
}

@test "a config's option is found" {
    use_stand_ins
    make_tree
    cp "$TOP/kernel-configs/required.config" good.config
    printf '%s\n' CONFIG_A=y CONFIG_B=7 >>good.config
    sed '/CONFIG_A=/d; s/CONFIG_B=7/CONFIG_B=8/; s/$/\r/' good.config >bad.config
    printf 'CONFIG_%s=y\r\n' C SLOW D E >>bad.config
    run -0 --separate-stderr bisect --by config --git linux --good good.config --bad bad.config
    contains "$output" $'this option:\n\n- CONFIG_SLOW=y (was n)\n'
    contains "$output" "The search over 6 options"
    [[ $output != *regzbot* ]]
}

@test "what cannot be bisected is refused before anything is made" {
    use_stand_ins
    make_tree
    add_commit "Go on"
    refused() {
        run -2 bisect "${@:2}"
        contains "$output" "$1"
        [[ ! -e results ]]
    }
    refused "bisect needs --good" --by kernel
    refused 'no outcome "tsp"; did you mean "tps"' --by kernel --good a --bad b --metric tsp
    refused "name their tree with --git" --by kernel --good v4.2 --bad v4.3
    refused 'has no commit "--all"' --by kernel --git linux --good=--all --bad HEAD
    refused "--good is the older end" --by kernel --git linux --good HEAD --bad HEAD~
    refused "needs a source to build" --by config --good x.ini --bad x.ini
    echo CONFIG_A=y >a.config
    refused "do not differ in any option" --by config --git linux --good a.config --bad a.config
}
