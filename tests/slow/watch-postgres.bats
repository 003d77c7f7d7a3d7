#!/usr/bin/env bats
# `pgboot watch` on the tags of a git history of PostgreSQL, with real builds and counted boots.
# shellcheck disable=SC2154

load ../e2e/helpers
load ../e2e/guest
load ../e2e/history
load ../e2e/watch

@test "a planted slowdown is told once, despite a kill, and so is its fix" {
    import_postgres
    use_mailer
    printf '[run]\nworkload = select-only\nclients = 1\ntransactions = 300\n' >x.ini
    command=(pgboot watch x.ini -o dir --git "$TREE" --tags 'REL_*' --count
        --notify ./mailer --to list@example.org)

    in_tree tag REL_15_0
    run -0 "${command[@]}"
    echo "15.1" >>"$TREE/HISTORY"
    add_commit "Stamp 15.1"
    in_tree tag REL_15_1
    run -0 --separate-stderr "${command[@]}"
    contains "$stderr" "REL_15_1: no news"

    # A commit that changes no file costs no build.
    add_commit "Think it over"
    patch -d "$TREE" -p1 -s --no-backup-if-mismatch -i "$TOP/tests/e2e/data/spin-at-commit.patch"
    add_commit "Count to 500 at each commit"
    culprit=$(in_tree rev-parse HEAD)
    add_commit "Stamp 15.2"
    in_tree tag REL_15_2
    kill_at "pgboot: step 2" "${command[@]}"
    wait_for flock -n dir/lock true
    run -3 --separate-stderr "${command[@]}"
    contains "$stderr" "resuming in dir/candidates/0003-REL_15_2/bisection"
    contains "$(headers Subject)" "[REGRESSION] instructions_per_tx +"
    contains "$(headers Subject)" "with PostgreSQL REL_15_2, bisected to ${culprit:0:12}"
    contains "$(mail_text)" " ${culprit:0:12} takes "
    contains "$(mail_text)" "The largest difference is in CommitTransaction"
    contains "$(mail_text)" "Kernel: debian ($(kernel_path debian release))."
    contains "$(mail_text)" "Counted: blind to cache"

    run -0 "${command[@]}"
    add_commit "Stamp 15.3"
    in_tree tag REL_15_3
    run -0 --separate-stderr "${command[@]}"
    contains "$stderr" "REL_15_3: no news"

    in_tree revert --no-edit "$culprit"
    fix=$(in_tree rev-parse HEAD)
    in_tree tag REL_15_4
    run -4 "${command[@]}"
    run -0 "${command[@]}"
    equals "$(headers Subject | sed -E '1d; s/-[0-9.]+%/less/')" \
        "[RECOVERY] instructions_per_tx less with PostgreSQL REL_15_4, bisected to ${fix:0:12}"
    check_links
}
