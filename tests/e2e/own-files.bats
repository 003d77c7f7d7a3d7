#!/usr/bin/env bats
# An edit of a results folder's experiment.ini or box.ini is judged like any other change.

load helpers
load guest
load box

# refuses FILE SED_SCRIPT MESSAGE
refuses() {
    cp "results/$1" saved.ini
    sed -i "$2" "results/$1"
    run -2 pgboot run -o results
    contains "$output" "$3"
    cp saved.ini "results/$1"
}

@test "only additions are allowed in the copies, also after a crash" {
    write_box "$(actor_console)" "$(actor_power)" "end = off"
    pgboot run --box box.ini --set clients=1,2 --set duration=1s --set boots=1 -o results
    refuses experiment.ini 's/^duration.*/duration = 3s/' "duration was 1s, and is now 3s"
    refuses experiment.ini 's/^clients.*/clients = 1, 4/' "clients was 1, 2, and is now 1, 4"
    refuses box.ini 's/^name.*/&\ncmdline = nosmt/' "the box's cmdline was absent, and is now nosmt"
    refuses box.ini 's/ttyS0/ttyS1/' "the box's console.device was ttyS0,115200"

    cp results/campaign before-the-crash
    sed -i 's/^boots.*/boots=2 # more/; s/$/\r/; 1s/^/\xef\xbb\xbf/' results/{experiment,box}.ini
    run -0 pgboot run -o results
    contains "$output" "2 of 4 runs are done"
    refuses experiment.ini 's/^boots.*/boots = 1/' "boots was 2, and is now 1"
    cp before-the-crash results/campaign
    run -0 pgboot run -o results
    contains "$output" "4 of 4 runs are done"
}

@test "the copies of 1.0.0 are compared with the runs that it recorded" {
    export PGBOOT_CACHE=$PWD/cache
    tar -xf "$TOP/tests/data/formats/1.0.0/half-done.tar.xz"
    pgboot kernel import bzImage
    sed -i "s|/tmp/tmp\.[^/]*|$PWD|" results/box.ini
    refuses experiment.ini 's/^duration.*/duration = 3s/' "no longer has the settings of 12 runs"
    refuses experiment.ini 's/^runs.*/runs = 1/' "no longer has the settings of 5 runs"
    refuses box.ini 's/box7/box8/' "the box's name was box7, and is now box8"
    equals "$(history_of_box)" ""
}
