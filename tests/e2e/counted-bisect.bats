#!/usr/bin/env bats
# The commands that read counts, with stand-ins for QEMU, its guest and the kernels.

load helpers
load guest
load history
load stand-ins
load stand-in-speeds

BLIND="Counted: blind to cache and TLB misses"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    use_counting_qemu
}

@test "1,000 commits take at most 14 boots, and the answer names the function" {
    make_tree
    for n in {1..1000}; do
        printf 'commit refs/heads/long\ncommitter test <test@example.org> %d +0000\ndata <<END\nStep %d\nEND\n' "$n" "$n"
        ((n != 1)) || echo "from $(in_tree rev-parse HEAD)"
        ((n != 617)) || printf 'M 644 inline tps\ndata 5\n1505\n'
    done | in_tree fast-import --quiet
    bisect=(pgboot bisect --count --by kernel --git linux --good HEAD --bad long -o results)
    run -0 --separate-stderr "${bisect[@]}"
    equals "${lines[-1]}" "#regzbot introduced: $(in_tree rev-parse long~383)"
    text=$(tr '\n' ' ' <<<"$output")
    contains "$text" "instructions_per_tx goes from 101000 to 101505: +0.50%"
    contains "$text" "varying (kernel), from 1000 to 1505 instructions"
    contains "$text" "$BLIND"
    contains "$text" "pgboot bisect --count --by kernel"
    # shellcheck disable=SC2154
    [[ $output$stderr != *tps* && $output != *duration* ]]
    (($(query results length boots) <= 14))

    # Repeating it boots nothing.
    "${bisect[@]}" --format json >answer
    equals "$(answer '[.candidates, .counted, .end] | join(" ")')" "1000 true found"
    equals "$(query results length boots)" "$(answer .boots)"
}

@test "a config's option is found" {
    make_tree
    cp "$TOP/kernel-configs/required.config" good.config
    { cat good.config && printf 'CONFIG_%s=y\n' A SLOW B C; } >bad.config
    run -0 --separate-stderr pgboot bisect --count --by config --git linux --good good.config --bad bad.config -o results
    contains "$output" $'this option:\n\n- CONFIG_SLOW=y (was n)\n'
    equals "$(query results length boots)" 6
}

@test "a list of kernels: a crash gives a range, and small steps are blamed on none" {
    use_kernels 6.1.0-1000 6.2.0-1150 6.3.0-1300 6.4.0-0 6.5.0-2300
    bisect=(pgboot bisect --count --by kernel --good 6.1.0-1000
        --set 'kernel=6.1.0-1000,6.2.0-1150,6.3.0-1300,6.4.0-0,6.5.0-2300')
    run -2 "${bisect[@]}" --bad 6.5.0-2300 --metric tps -o refused
    contains "$output" "counted runs have no tps"
    run -1 --separate-stderr "${bisect[@]}" --bad 6.5.0-2300 -o results
    contains "$output" $'- 6.4.0-0 [skipped]\n- 6.5.0-2300\n'
    contains "$output" "A further +0.30% comes in steps"
}

@test "run --until-sure needs one boot of each side, and no output calls a count tps" {
    use_kernels 6.1.0-1000 6.2.0-1505
    pgboot run --count --set kernel=6.1.0-1000,6.2.0-1505 --until-sure -o results >run.out 2>&1
    equals "$(query results length boots)" 2
    run -3 pgboot compare results --fail-on-regression
    for command in compare "compare --format markdown" "compare --format json" explain "explain --format json" status; do
        # shellcheck disable=SC2086
        pgboot $command results >"${command// /}.out" 2>&1
    done
    for file in *.out; do
        contains "$(cat "$file")" "$BLIND"
        [[ $(<"$file") != *tps* ]]
    done
    pgboot export results >runs.csv 2>notice
    contains "$(cat notice)" "$BLIND"
    equals "$(query results 'map(.tps) | unique | tojson')" "[null]"
    run -3 pgboot compare runs.csv --fail-on-regression
}
