#!/usr/bin/env bats
# pgboot explain, on causes that are planted in a guest. Each is large, so that no noise hides it.

load helpers
load explain

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    write_workloads
    cp "$TOP/tests/e2e/data/spin.patch" .
    cat >planted.ini <<'EOF'
[run]
schema = views.sql
clients = 6
duration = 1.6s
warmup = 300ms
boots = 1
runs = 4
profile = yes

[matrix]
workload = plain.sql, same.sql, lock.sql, kernel.sql
postgres = default, spinning

[postgres spinning]
source = default
patch = spin.patch
EOF
    for workload in same lock kernel; do
        printf '[exclude %s]\npostgres = spinning\nworkload = %s.sql\n' $workload $workload
    done >>planted.ini
    pgboot run planted.ini -o planted
}

explains_workload() {
    explains "$BATS_FILE_TMPDIR/planted" --by workload --baseline plain.sql --candidate "$1"
}

@test "a patch that spins is named by its function" {
    explains "$BATS_FILE_TMPDIR/planted" --by postgres --baseline default --candidate spinning
    equals "$(first_cause)" function.planted_spin
    equals "$(json '.functions[0] | "\(.name) \(.self[0]) \(.self[1] > 0.1)"')" 'planted_spin 0 true'
    contains "$output" 'spinning is slower than default'
    [[ $(json .emulated) == false ]] || contains "$output" 'The CPU was emulated'
}

@test "a lock that all clients wait for comes first, and is the bottleneck" {
    explains_workload lock.sql
    equals "$(first_cause)" wait.Lock:advisory
    equals "$(json .candidate.bottleneck.kind)" lock
}

@test "a cost in the kernel comes first" {
    explains_workload kernel.sql
    # With much of the time in one of the kernel's functions, that one is named instead.
    [[ $(first_cause) == @(kernel_time|function.*chacha*) ]]
    equals "$(json 'any(.changes[]; .name == "kernel_time" and .cause)')" true
}

@test "the same workload twice yields no cause" {
    explains_workload same.sql
    equals "$(json '[.changes[] | select(.cause)] | length')" 0
    equals "$(json '.figures | length > 20')" true
    contains "${output//$'\n'/ }" 'no cause'
}
