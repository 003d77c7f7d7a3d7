#!/usr/bin/env bats
# What each released version has stored opens whole. A later one may add columns, and nothing else.

load helpers

# for_each_version FUNCTION    in a folder with that version's files
for_each_version() {
    local stored
    for stored in "$TOP"/tests/data/formats/*/stored.tar.xz; do
        cd "$(mktemp -d "$BATS_TEST_TMPDIR/version.XXXXXX")" || return
        tar -xf "$stored"
        tar -xf "${stored%/*}/expected.tar.xz"
        "$1"
    done
}

# reads_as RESULTS NAME
reads_as() {
    local table
    for table in runs boots facts samples profiles; do
        pgboot export "$1" --format json --table $table >found.json
        diff <(jq -S ".$table" "expected/$2-$table.json") <(
            jq -S --slurpfile old "expected/$2-$table.json" \
                "\$old[0].${table}[0] as \$row | .$table | map(with_entries(select(.key | in(\$row))))" \
                found.json
        )
    done
    jq -e '.runs | any(.tps > 0)' "expected/$2-runs.json"
}

folder_opens() {
    reads_as results results
    pgboot compare results --by workload --baseline tpcb-like --format json |
        jq -e '.comparisons[0].n == [2, 2]'
    contains "$(pgboot explain results --by workload --baseline tpcb-like --candidate mine.sql)" \
        "from 2 runs in 2 boots"
    pgboot report results -o page.html
    contains "$(pgboot export results --format folded)" PostgresMain
}

@test "a results folder" {
    for_each_version folder_opens
}

folder_is_rebuilt() {
    pgboot collect results/logs/*.log -o rebuilt
    reads_as rebuilt results
    # The old database takes the same records as its own.
    pgboot collect results/logs/*.log -o results
    reads_as results results
}

@test "a results folder's logs" {
    for_each_version folder_is_rebuilt
}

log_and_partition_open() {
    pgboot collect console.log -o console
    reads_as console console
    pgboot collect partition.img -o partition
    reads_as partition partition
    cmp partition/experiment.ini expected/partition.ini
}

@test "a console log and a results partition" {
    for_each_version log_and_partition_open
}

@test "a bundle of counted runs" {
    for bundle in "$TOP"/tests/data/formats/*/bundle.tar.gz; do
        tar -xf "${bundle%/*}/expected.tar.xz"
        counts='.runs[] | [.status, .instructions_per_tx, .kernel_instructions_per_tx, .date]'
        equals "$(pgboot export "$bundle" --format json | jq -c "$counts")" \
            "$(jq -c "$counts" expected/bundle-runs.json)"
        contains "$(pgboot export "$bundle" --format folded)" PostgresMain
    done
}

files_open() {
    equals "$(pgboot plan experiment.ini --box box.ini --format json | jq -c '[.boots, .runs]')" "[2,8]"
    equals "$(pgboot plan expected/partition.ini --box results/box.ini --format json | jq .boots)" 1
}

@test "experiment and box files, as people and pgboot wrote them" {
    for_each_version files_open
}
