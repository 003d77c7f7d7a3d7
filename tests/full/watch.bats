#!/usr/bin/env bats
# The rarer paths of `pgboot watch`. The box, its guest, the kernels and the mailer are stand-ins.
# shellcheck disable=SC2154

load ../e2e/helpers
load ../e2e/kernel
load ../e2e/kernel-packages
load ../e2e/guest
load ../e2e/box
load ../e2e/history
load ../e2e/stand-in-speeds
load ../e2e/watch
load browser

teardown_file() {
    [[ ! -e $BATS_FILE_TMPDIR/browser ]] || kill -KILL -- "-$(<"$BATS_FILE_TMPDIR/browser")" || true
}

names() {
    find dir/candidates -mindepth 1 -maxdepth 1 -printf '%f\n' | sort | cut -d- -f2- | xargs
}

@test "a rebased branch is bisected from the merge base, in the configuration that changed" {
    make_tree
    use_watch
    sed -i 's/^clients = 8/[matrix]\nclients = 1, 8/' x.ini
    in_tree checkout -q -b next
    base=$(in_tree rev-parse HEAD)
    release old 1000
    run -0 watch --git linux --branch next
    in_tree reset -q --hard "$base"
    add_commit "Change nothing"
    echo 800 >linux/tps
    add_commit $'Run <b>slowly</b> \xc3\xa9'
    culprit=$(in_tree rev-parse HEAD)
    release new 800

    # The mailer outlives a pgboot that is killed, so the mail is neither lost nor repeated.
    printf '#!/bin/sh\ntouch sending\nuntil [ -e go ]; do sleep 0.1; done\ncat >>mails\n' >mailer
    serve pgboot watch x.ini -o dir --box box.ini --notify ./mailer --to list@example.org \
        --git linux --branch next 2>first
    wait_for test -e sending
    kill -KILL "${SERVICES[0]}"
    touch go
    wait_for flock -n dir/lock true
    run -0 watch --git linux --branch next
    equals "$(grep -c ^Message-ID mails)" 1
    contains "$(headers Subject)" "bisected to ${culprit:0:12}"
    contains "$(mail_text)" "--good $base"
    contains "$(mail_text)" "--set clients=8"
    equals "$(query dir/candidates/0002-*/bisection 'map(.clients) | unique | join(" ")')" 8

    browser_start
    echo "$BROWSER_DRIVER" >"$BATS_FILE_TMPDIR/browser"
    browser_open dir/index.html 390
    equals "$(page 'all("h2").map(h => h.textContent).join("|")')" "News|clients=1|clients=8"
    equals "$(page 'document.documentElement.scrollWidth')" "$(page 'document.documentElement.clientWidth')"
    equals "$(page 'all("svg a").map(a => a.querySelector("text").textContent).join()')" "-20%"
    page 'all("svg a")[0].dispatchEvent(new MouseEvent("click"))' >/dev/null
    shows_mail() { [[ $(page document.body.innerText) == *$'Run <b>slowly</b> \xc3\xa9'* ]]; }
    wait_for shows_mail
    browser_stop
}

@test "tags are taken in the order of their history, and an older line is left out" {
    make_tree
    use_watch
    printf '[kernel v6.1]\nsource = nowhere\n' >>x.ini
    in_tree tag v2.6.11-tree 'HEAD^{tree}'
    release v6.0 1000
    release v6.1 1000
    # Neither their names nor their dates give the order of these.
    release v-zulu 1000
    release 'v-<alpha>' 1000
    in_tree tag v-same
    run -0 watch --git linux --tags 'v*' --since v6.0
    in_tree checkout -q v6.0
    release v6.0.1 500
    run -0 watch --git linux --tags 'v*'
    equals "$(names)" "v6.0 v6.1 v-zulu v-_alpha_"
}

@test "a box that fails blames no candidate, and neither does a first version that never worked" {
    use_watch
    drop 5.1.0 0
    run -1 --separate-stderr watch --folder drop
    equals "$(states)" pending
    drop 5.2.0 1000
    run -1 watch --folder drop
    equals "$(states)" "failed measured"

    drop 5.3.0 900
    touch lab/dead
    run -1 watch --folder drop
    rm lab/dead
    mv lab/speeds speeds
    sed 's/ .*/ 0/' speeds >lab/speeds
    run -1 --separate-stderr watch --folder drop
    contains "$stderr" "neither 5.3.0@"
    equals "$(states)" "failed measured pending"
    mv speeds lab/speeds
    run -3 watch --folder drop
    contains "$(mail_text)" "regression of -10% against 5.2.0@"
    run -2 --separate-stderr watch --git . --branch HEAD
    contains "$stderr" "has source = folder, and this call has git"
}

@test "a last good version that stops working gets a second call, and is then replaced" {
    use_watch
    drop 5.1.0 1000
    run -0 watch --folder drop
    : >lab/speeds
    drop 5.2.0 1000
    run -1 --separate-stderr watch --folder drop
    contains "$stderr" "so the next call tries it once more"
    run -1 watch --folder drop
    drop 5.3.0 1100
    run -4 watch --folder drop
    contains "$(mail_text)" "improvement of +10% against 5.2.0@"
}

@test "packages: one kernel from two, no headers, no repeat, no latecomer, and the user's own stay" {
    use_watch
    mkdir drop
    for each in 5.4.9-2 5.4.9-10 5.4.9-3; do
        installed "$each" "$each"
        split_kernel "$each" "$each"
        package binary "linux-binary-${each}_1_amd64.deb"
        package modules "linux-modules-${each}_1_amd64.deb"
        cp "linux-binary-${each}_1_amd64.deb" "linux-headers-${each}_1_amd64.deb"
        echo "$each 1000" >>lab/speeds
    done
    pgboot kernel import linux-{binary,modules}-5.4.9-10_* --name mine
    mv ./*-5.4.9-{2,10}_* drop
    run -0 watch --folder drop
    test -s "$(echo dir/kernels/5.4.9-10@*/modules.cpio.gz)"
    before=$(boots_so_far)
    touch drop/*
    mv ./*-5.4.9-3_* drop
    run -0 --separate-stderr watch --folder drop
    contains "$stderr" "it is older than 5.4.9-10@"
    equals "$(states) $(boots_so_far)" "measured measured ignored $before"
    # The first version, which is the anchor, and the user's.
    equals "$(pgboot kernel list --format json | jq -r 'map(.release) | sort | join(" ")')" \
        "5.4.9-10 5.4.9-2"
    pgboot kernel list mine
}

@test "without --notify, news that a killed call has found is told by the next" {
    use_watch
    drop 5.1.0 1000
    drop 5.2.0 900
    drop 5.3.0 900
    command=(pgboot watch x.ini -o dir --box box.ini --folder drop)
    serve "${command[@]}" 2>first
    wait_for grep 'measuring 5.3.0' first
    kill -KILL "${SERVICES[0]}"
    wait_for flock -n dir/lock true
    run -3 --separate-stderr "${command[@]}"
    contains "$output" "Subject: [REGRESSION] PostgreSQL tps -10% with Linux 5.2.0@"
    run -0 --separate-stderr "${command[@]}"
    equals "$output" ""
}

@test "an experiment that changes in the middle of a candidate starts that candidate anew" {
    use_watch
    drop 5.1.0 1000
    echo 0.3 >lab/pace
    serve pgboot watch x.ini -o dir --box box.ini --folder drop 2>first
    wait_for grep -rq ' result ' dir/candidates
    kill -TERM "${SERVICES[0]}"
    wait "${SERVICES[0]}" || true
    rm lab/pace
    run -0 --separate-stderr watch --folder drop --set clients=4
    contains "$stderr" "anew: clients was 8, and is now 4"
}

@test "the shipped service and the cron line call pgboot alike, and systemd accepts the units" {
    make_tree
    use_watch
    in_tree tag v1
    mkdir pgboot-watch bin
    cp x.ini pgboot-watch/study.ini
    # They get the stand-in box and the stand-in mailer, and log to a file.
    printf '#!/bin/sh\necho "$*" >>%s/calls\nexec %s "$@" --box %s/box.ini --notify %s/mailer\n' \
        "$PWD" "$TOP/output/pgboot" "$PWD" "$PWD" >bin/pgboot
    printf '#!/bin/sh\ncat >%s/log\n' "$PWD" >bin/logger
    chmod +x bin/*
    units=$TOP/experiments/watch
    HOME=$PWD PATH=$PWD/bin:$PATH sh -c "$(tail -n 1 "$units/crontab" | cut -d' ' -f6-)"
    contains "$(cat log)" "v1: this is the first version"
    equals "$(sed -z 's/ \\\n  */ /' "$units/pgboot-watch.service" |
        sed -n "s|%h|$PWD|; s|/usr/sbin/||; s|\"||g; s|^ExecStart=.*env pgboot ||p")" "$(cat calls)"
    run -0 systemd-analyze verify "$units"/pgboot-watch.{service,timer}
    equals "$output" ""
}
