#!/usr/bin/env bats
# Real builds with a patch that adds 0.5% of instructions in one function, each counted once.

load ../e2e/helpers
load ../e2e/guest

# is_found WHERE INSTRUCTIONS    in the folder "counts", for select-only
is_found() {
    pgboot compare counts --baseline base --format json >verdicts
    jq -e '.comparisons | map(select(.cell.workload != "tpcb-like"))[0] | debug
        | .verdict == "slower" and .n == [1, 1] and .change > 0.004 and .change < 0.006' verdicts
    pgboot explain counts --baseline base --where workload=select-only --format json >explained
    jq -e --arg where "$1" --argjson planted "$2" '.counts.functions[0] | debug
        | .name == "planted_work" and .where == $where and (.values[1] / $planted - 1 | fabs) < 0.1' explained
    jq -e '.counts as $counts | all(0, 1;
        . as $side | ([$counts.functions[].values[$side]] | add) - $counts.total[$side] | fabs < 1)' explained
}

@test "the shipped CI job stops a PostgreSQL patch, and names its function" {
    run -3 "$TOP/experiments/ci/gate-postgres-patch.sh" default "$TOP/tests/slow/planted-postgres.patch"
    is_found server 600
    contains "$(cat counts.html)" planted_work
}

@test "a kernel patch is slower, in its function and not in user space" {
    source=$(printf '%s\n' /usr/src/linux-source-*.tar.xz | sort -V | head -n 1)
    small=(--config allnoconfig --fragment required --fragment "$TOP/tests/slow/small.config")
    pgboot kernel build "$source" "${small[@]}" --name base
    pgboot kernel build "$source" "${small[@]}" --patch "$TOP/tests/slow/planted-linux.patch" --name patched
    pgboot run --count --set kernel=base,patched -o counts
    run -3 pgboot compare counts --baseline base --fail-on-regression
    is_found kernel 580
    jq -e '.counts.parts | .kernel.changed and (.user.changed | not)' explained
}
