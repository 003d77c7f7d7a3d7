#!/usr/bin/env bats
# A bisection of PostgreSQL's source, with real builds and boots.

load ../e2e/helpers
load ../e2e/guest
load ../e2e/history
load ../e2e/quick

@test "a planted commit is found past a merge, broken commits and a kill" {
    import_postgres
    plant_history src/port/path.c patch -p1 -s --no-backup-if-mismatch \
        -i "$TOP/tests/e2e/data/sleep-at-commit.patch"
    echo "uncommitted" >>"$TREE/README"
    before=$(in_tree status --porcelain && in_tree rev-parse HEAD && in_tree worktree list)

    printf '[run]\nworkload = simple-update\nclients = 1\nduration = 1s\nwarmup = 300ms\n' >x.ini
    command=(pgboot bisect x.ini --by postgres --git "$TREE" --good good --bad bad -o results)
    kill_at "pgboot: step 8" "${command[@]}"

    "${command[@]}" --format json >answer 2>second || { cat killed.log second answer && false; }
    contains "$(cat second)" "resuming in results after"
    equals "$(answer '.culprits[].candidates[].commit')" "$CULPRIT"
    equals "$(answer '[.end, .candidates, .emulated, .culprits[0].effect.high < 0] | join(" ")')" \
        "found 17 true true"
    contains "$(answer '.skipped[0].skipped')" "#error planted"
    equals "$(in_tree status --porcelain && in_tree rev-parse HEAD && in_tree worktree list)" "$before"
    equals "$(query results 'map(select(.tps)) | length')" "$(answer .boots)"

    # Once it has its answer it boots nothing, and the other commands read its folder.
    run -0 --separate-stderr "${command[@]}"
    contains "$output" "- ${CULPRIT:0:12} (\"Take step"
    equals "$(query results 'map(select(.tps)) | length')" "$(answer .boots)"
    pgboot compare results --format json >comparison
    jq -e --arg culprit "$(answer '.culprits[0].effect.candidate')" \
        '.comparisons[] | select(.candidate == $culprit) | .n[1] >= 3 and .change < 0' comparison
    pgboot report results -o report.html
}
