#!/usr/bin/env bats
# `pgboot watch` from call to call. The box, its guest, the kernels and the mailer are stand-ins.
# shellcheck disable=SC2154

load helpers
load guest
load box
load history
load stand-in-speeds
load watch

@test "tags: quiet, then one mail despite a kill and a second call, then quiet, then the recovery" {
    make_tree
    use_watch
    source=(--git linux --tags 'v*')
    in_tree tag v0.9
    release v1.0 1000
    run -0 --separate-stderr watch "${source[@]}"
    contains "$stderr" "v1.0: this is the first version"
    before=$(boots_so_far)
    run -0 --separate-stderr watch "${source[@]}"
    equals "$output$(boots_so_far)" "$before"

    echo '#error planted' >linux/main.c
    release v1.1-rc1 1000
    : >linux/main.c
    run -1 --separate-stderr watch "${source[@]}"
    contains "$stderr" "v1.1-rc1 is skipped"

    add_commit "Mend the build"
    release v1.1 700
    serve pgboot watch x.ini -o dir --box box.ini --notify ./mailer "${source[@]}" 2>first
    wait_for grep 'confirming with fresh boots' first
    run -1 --separate-stderr watch "${source[@]}"
    contains "$stderr" "another pgboot is still running in dir"
    wait_for grep '^pgboot: step 3' first
    kill -KILL "${SERVICES[0]}"
    wait_for flock -n dir/lock true
    run -3 --separate-stderr watch "${source[@]}"
    contains "$stderr" "resuming in dir/candidates/0003-v1.1/bisection"
    equals "$output" "$(cat mails)"
    equals "$(headers Subject)" "[REGRESSION] PostgreSQL tps -30% with Linux v1.1, bisected to ${CULPRIT:0:12}"
    contains "$(mail_text)" "At clients=8: regression of -30% against v1.0"
    grep -qx "#regzbot introduced: $CULPRIT" mails
    run ! grep -E '[0-9]-[0-9a-f]{12}' mails
    equals "$(sed '1,/^$/d' mails | awk 'length > 72')" ""
    run ! grep -F "$PWD" mails
    # No run was repeated, and each has its date.
    equals "$(query dir/candidates/0003-v1.1/results 'map(select(.date | test("^20.*Z$"))) | length')" 12

    release v1.2 700
    run -0 --separate-stderr watch "${source[@]}"
    contains "$stderr" "v1.2: no news"
    release v1.3 1000
    run -4 --separate-stderr watch "${source[@]}" --keep 1
    equals "$(headers Subject | tail -n +2)" "[RECOVERY] PostgreSQL tps +43% with Linux v1.3, bisected to ${CULPRIT:0:12}"
    equals "$(headers In-Reply-To | xargs)" "none $(headers Message-ID | head -n 1)"
    equals "$(states)" "measured failed measured measured measured"

    contains "$(cat dir/index.html)" '<a class="regression" href="candidates/0003-v1.1/mail.txt"><circle'
    contains "$(cat dir/index.html)" "#error planted"
    check_links
    equals "$(echo dir/candidates/*/results)" dir/candidates/0005-v1.3/results
    equals "$(cached_kernels)" 1
}

@test "a watch of a released version goes on, and replies to the mail that it sent" {
    use_watch
    export TREE=$PWD/linux
    for archive in "$TOP"/tests/data/formats/*/watched.tar.xz; do
        rm -rf dir linux
        tar -xf "$archive"
        run -0 --separate-stderr watch --git linux --tags 'v*'
        contains "$stderr" "there is no new candidate"
        release v1.2 1000
        run -4 watch --git linux --tags 'v*'
        equals "$(headers Subject | cut -d ' ' -f 1 | xargs)" "[REGRESSION] [RECOVERY]"
        equals "$(headers In-Reply-To | xargs)" "none $(headers Message-ID | head -n 1)"
        contains "$(cat dir/index.html)" '<a class="regression" href="candidates/0002-v1.1/mail.txt">'
    done
}

@test "a folder: small steps add up, past a kernel that panics, a half-written one and a failing mailer" {
    use_watch
    drop 5.9.0 1000
    drop 5.10.0 985
    drop 5.11.0 0
    drop 5.12.0 970
    mv drop/bzImage-5.12.0 whole
    head -c 600 whole >drop/bzImage-5.12.0
    run -1 --separate-stderr watch --folder drop
    contains "$stderr" "tried again when its files change"
    contains "$stderr" "Kernel panic - not syncing: planted"
    run -0 watch --folder drop

    # The folder has its own copies of the kernels that it still needs.
    rm -r drop/* cache
    mv whole drop/bzImage-5.12.0
    touch refuse
    run -1 --separate-stderr watch --folder drop
    contains "$stderr" "--notify did not take dir/candidates/"
    contains "$(cat dir/index.html)" "not handed over yet"
    rm refuse
    before=$(boots_so_far)
    run -3 watch --folder drop
    run -0 watch --folder drop
    equals "$(boots_so_far)" "$before"
    equals "$(headers Subject | sed 's/@[0-9a-f]*//g')" \
        "[REGRESSION] PostgreSQL tps -3.0% with Linux 5.12.0, gradually since 5.9.0"
    equals "$(find dir/kernels -name bzImage | wc -l) $(cached_kernels)" "1 0"
}

@test "mistakes are named before anything is measured, and the user's files stay" {
    make_tree
    use_watch
    refuses() {
        run -2 --separate-stderr watch "${@:2}"
        contains "$stderr" "$1"
    }
    refuses "watch needs one source" --git linux
    refuses "watch needs one source" --git linux --tags 'v*' --folder drop
    refuses "runs no shell" --folder drop --notify 'cat >> mails'
    refuses 'there is no program "sendmial"' --folder drop --notify 'sendmial -t'
    refuses "on one line" --folder drop --to $'a@example.org\nBcc: b@example.org'
    refuses "neither a higher nor a lower" --folder drop --metric history_rows
    refuses 'did you mean "clients"' --folder drop --set cleints=1
    test ! -e dir
    refuses "--folder: cannot" --folder drop
    refuses 'no tag in linux matches "v*"' --git linux --tags 'v*'
    refuses 'has no commit "mian"' --git linux --branch mian
    refuses "none.sql" --git linux --branch HEAD --set workload=none.sql
    mkdir site
    echo mine >site/index.html
    refuses "has site/index.html; use a new folder" --git linux --branch HEAD -o site
    equals "$(boots_so_far) $(ls site) $(cat site/index.html)" "0 index.html mine"
}
