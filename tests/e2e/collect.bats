#!/usr/bin/env bats
# Logs, partitions and results folders as input: as people save them, too large, too new, damaged.

load helpers
load records

LOG=$TOP/tests/unit/data/two-runs.log

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    pgboot collect "$LOG" -o model
    pgboot export model >runs.csv
}

copy_model() {
    rm -rf "$1"
    cp -r "$BATS_FILE_TMPDIR/model" "$1"
}

same_runs() {
    pgboot export -- "$1" | cmp - "$BATS_FILE_TMPDIR/runs.csv"
}

# Every name below a folder, with its contents.
fingerprint() {
    find "$1" \( -type f -exec cksum {} + \) -o -print | sort
}

# refused_by_all FOLDER WORDS [COMMAND...]    by default, each that opens a results folder
refused_by_all() {
    local before command commands=("${@:3}")
    ((${#commands[@]})) || commands=("export" "compare" "explain" "report -o page.html"
        "collect console.log -o" "import table.csv -o" "run -o")
    cp "$LOG" console.log
    printf 'kernel,tps\na,1\n' >table.csv
    before=$(fingerprint "$1")
    for command in "${commands[@]}"; do
        # shellcheck disable=SC2086
        run -2 pgboot $command "$1"
        contains "$output" "$2"
        equals "$(fingerprint "$1")" "$before"
    done
    [[ ! -e page.html ]]
}

# refused_input FILE WORDS    into a new folder and into one that has results
refused_input() {
    local before
    copy_model old
    before=$(fingerprint old)
    run -2 capped 400 20 pgboot collect "$1" -o new/er
    contains "$output" "$2"
    [[ ! -e new ]]
    run -2 capped 400 20 pgboot collect "$TOP/tests/e2e/data/pinned-pooler.log" "$1" -o old
    equals "$(fingerprint old)" "$before"
}

@test "a log gives the same runs however it was saved" {
    tr -d '\r' <"$LOG" >lf
    tr '\n' '\r' <lf >cr
    { printf '\xef\xbb\xbf' && grep -a '^@pgboot' "$LOG"; } >notepad
    iconv -f latin1 -t utf-16 "$LOG" >powershell
    { printf '\xfe\xff' && iconv -f latin1 -t utf-16be "$LOG"; } >big-endian
    sed 's/^/[Mon Sep 26 20:48:55 2016] /' "$LOG" >conserver
    sed 's/^/Sep 26 20:48:55 lab box7[12]: /; s/\r/#015/' "$LOG" >syslog
    sed 's/^/\x1b]0;me@lab: ~\x07\x1b[?2004l\x1b[32m/; s/tps=/\x1b[1m&\x1b[0m/' "$LOG" >typescript
    fold -w 80 lf | sed 's/ $//' >screen
    fmt -s -u -w 72 lf | sed 's/^/> /' >mail
    for form in lf cr notepad powershell big-endian conserver syslog typescript screen mail; do
        pgboot collect $form -o $form.d
        same_runs $form.d
    done
}

@test "paths may have any characters" {
    for name in $'a b,"c" \'d\' $e %s é' -dash 'file:x?mode=ro'; do
        cp -- "$LOG" "$name.log"
        pgboot collect --output="$name" -- "$name.log"
        same_runs "$name"
        rm -- "$name/results.db"
        pgboot collect --output="$name" -- "$name"/logs/*.log
        same_runs "$name"
    done
    run -2 pgboot collect "$LOG" -o ""
}

@test "a newer database is refused untouched, also with its WAL" {
    copy_model newer
    sqlite3 newer/results.db 'PRAGMA user_version = 99'
    refused_by_all newer "results.db has format 99, which needs a newer pgboot"
    sqlite3 newer/results.db 'PRAGMA journal_mode = WAL' 'DELETE FROM records' '.system cp -r newer live'
    [[ -s live/results.db-wal ]]
    refused_by_all newer "needs a newer pgboot"
    refused_by_all live "needs a newer pgboot"
}

@test "a folder with a newer campaign file is refused untouched" {
    copy_model newer
    echo "pgboot-campaign 2" >newer/campaign
    refused_by_all newer "campaign has format 2, which needs a newer pgboot"
    rm newer/results.db
    refused_by_all newer "needs a newer pgboot"
}

@test "another program's database and a damaged one are refused untouched" {
    mkdir foreign
    sqlite3 foreign/results.db 'CREATE TABLE records (x)'
    refused_by_all foreign "another program's database"
    copy_model bad
    truncate -s 20480 bad/results.db
    refused_by_all bad "results.db is damaged"
    echo x >bad/results.db
    refused_by_all bad "results.db is damaged"
    copy_model bad
    head -c 4096 "$LOG" | dd of=bad/results.db bs=4096 seek=1 conv=notrunc status=none
    refused_by_all bad "results.db is damaged"
    ln -sf /dev/zero bad/results.db
    refused_by_all bad "no plain file"
    copy_model bad
    sqlite3 bad/results.db 'DROP TABLE records; CREATE VIEW records AS
        WITH RECURSIVE n (type) AS (SELECT 1 UNION ALL SELECT type + 1 FROM n) SELECT * FROM n'
    refused_by_all bad "results.db is damaged" export "collect console.log -o"
}

@test "a newer log or import is refused, and nothing of it is stored" {
    { cat "$LOG" && echo "2 anything" | seal; } >newer.log
    refused_input newer.log "newer.log:442: a record of a newer format"
    run -2 pgboot collect - -o new < <(sleep 0.3 && tail -1 newer.log)
    [[ ! -e new ]]
    echo "1 import-000001-ab h1 import version=2" | seal >import.log
    refused_input import.log "import.log:1: an import of format 2, which needs a newer pgboot"
}

@test "a newer partition or disk mark is refused untouched" {
    { echo "file=experiment text=x" && echo "2 anything" | seal; } | partition records.img
    refused_input records.img "needs a newer pgboot"
    pgboot disk format header.img --size 2MB
    printf 'pgboot-results 2' | dd of=header.img conv=notrunc status=none
    pgboot disk format mark.img --role data --size 2MB
    printf 'pgboot-disk 2' | dd of=mark.img bs=512 seek=4095 conv=notrunc status=none
    for image in header.img mark.img; do
        cp $image before
        refused_input $image "format 2, which needs a newer pgboot"
        run -2 pgboot disk format $image
        contains "$output" "needs a newer pgboot"
        cmp before $image
    done
}

@test "a partition's lines of a later version are passed over" {
    { echo "sensor=fan rpm=9" && echo "file=experiment colour=red text=x" &&
        grep -a '^@pgboot' "$LOG" | tr -d '\r'; } | partition later.img
    pgboot collect later.img -o results
    same_runs results
    equals "$(cat results/experiment.ini)" x
}

@test "a read-only folder can be read, also if its database is older" {
    mkdir -m 777 out
    copy_model locked
    sqlite3 locked/results.db 'DROP INDEX records_by_type; PRAGMA user_version = 1'
    pgboot collect "$TOP/tests/e2e/data/pinned-pooler.log" -o pooled
    chmod -R a-w locked pooled
    before=$(fingerprint locked && fingerprint pooled)
    # Root may write anywhere, unless it gives that up.
    as=()
    ((EUID)) || as=(setpriv --bounding-set -dac_override --inh-caps -dac_override)
    run ! "${as[@]}" touch locked/probe
    "${as[@]}" pgboot export locked | cmp - "$BATS_FILE_TMPDIR/runs.csv"
    for command in "export" "compare" "explain" "report -o out/page.html"; do
        # shellcheck disable=SC2086
        "${as[@]}" pgboot $command pooled
    done
    run -1 "${as[@]}" pgboot collect "$LOG" -o pooled
    contains "$output" "readonly"
    equals "$(fingerprint locked && fingerprint pooled)" "$before"
    chmod -R u+w locked pooled
}

@test "endless input is refused, and a huge line in a plain file is passed over" {
    refused_input /dev/zero "/dev/zero:1: no record in 64MB"
    run -2 capped 200 20 pgboot collect - -o new < <(tr '\0' x </dev/zero | gzip -1)
    contains "$output" "stdin:1: no record in 64MB"
    { printf '@pgboot/1 a 1 boot x=' && head -c 70M /dev/zero | tr '\0' x && cat "$LOG"; } >huge.log
    capped 200 20 pgboot collect huge.log -o huge
    same_runs huge
}

@test "a log that asks for too much is refused with its line and the limit" {
    seq 2001 | sed 's/.*/1 a & boot set.s&=1/' | seal >columns.log
    refused_input columns.log "columns.log:2001: the runs have more columns than the limit of 2000"
    printf '1 a 1 profile key=k %030000d=1%s\n' 0 "$(printf ' ^1=1%.0s' {1..5000})" | seal >stacks.log
    refused_input stacks.log "stacks.log:1: a record's stacks come to more than the limit of 4MB"
    seq 100001 | sed 's/.*/1 b& 1 end/' | seal >boots.log
    run -2 capped 200 20 pgboot collect boots.log -o new
    contains "$output" "boots.log:100001: more boots than the limit of 100000"
    [[ ! -e new ]]
}

@test "a partition that asks for too much is refused" {
    { printf 'file=x text=' && head -c 65M /dev/zero | tr '\0' x; } | partition line.img
    run -2 capped 400 20 pgboot collect line.img -o new
    contains "$output" "a line is longer than the limit of 64MB"
    seq 100001 | sed 's/^/launch=/' | partition plans.img
    refused_input plans.img "planned boots pass the limit of 100000"
}

@test "a folder that asks for too much is refused" {
    # add_rows COUNT BODY [TYPE]    BODY is SQL, in which value counts the rows
    add_rows() {
        sqlite3 large/results.db "INSERT INTO records (boot, from_host, number, type, body)
            SELECT 'i$1', 1, value, '${3:-row}', $2 FROM generate_series(1, $1)"
    }
    copy_model large
    add_rows 2001 "'set.s' || value || '=1'"
    run -2 capped 400 20 pgboot export large
    contains "$output" "large/results.db: the runs have more columns than the limit of 2000"
    add_rows 250000 "'tps=1'"
    run -2 capped 400 20 pgboot export large
    contains "$output" "pass the limit of 250000000 values"
    copy_model large
    add_rows 300 "printf('key=k %030000d=1%s', 0, replace(printf('%130s', ''), ' ', ' ^1=1'))" profile
    run -2 capped 400 20 pgboot export large --format folded
    contains "$output" "stacks come to more than the limit of 1024MB"
}

@test "what is packed otherwise than with gzip is refused with the way to unpack it" {
    xz -0 <"$LOG" >console.xz
    refused_input console.xz "console.xz is in the xz format; pipe \`xz -dc\`"
    printf 'QFI\xfb\0\0\0\3' >disk.qcow2
    refused_input disk.qcow2 "qemu-img convert"
}
