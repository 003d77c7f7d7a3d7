#!/usr/bin/env bats
# A profiled campaign, to which another pgboot adds a second kernel.

load helpers
load guest
load stacks

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export RESULTS=$PWD/results SECOND=debian:trixie
    [[ $(kernel_path debian release) != 6.12.* ]] || SECOND=debian:bookworm
    pgboot run --set profile=yes --set boots=1 --set duration=2s --set warmup=300ms -o results 2>errors
    # Another pgboot, which has another image and no symbols for the folder's.
    mkdir -p upgraded/output
    ln -s "$TOP/rootfs" "$TOP/scripts" upgraded
    cp "$TOP"/output/{pgboot,manifest.json} upgraded/output
    echo "another image" >upgraded/output/initramfs.cpio.gz
    upgraded/output/pgboot run --set kernel=debian,$SECOND -o results
}

@test "another kernel is added to the campaign, with the image that it began with" {
    equals "$(query "$RESULTS" 'map(select(.status == "ok").kernel_release) | join(" ")')" \
        "$(kernel_path debian release) $(kernel_path "$SECOND" release)"
    equals "$(query "$RESULTS" 'map(.image_sha256) | unique | length')" 1
    equals "$(query "$RESULTS" length boots)" 2
}

@test "a log alone gives named stacks, which flamegraph.pl takes, also from a resumed folder" {
    equals "$(grep -c 'warning.*profile' "$BATS_FILE_TMPDIR/errors")" 0
    pgboot collect "$RESULTS"/logs/*.log -o collected

    for kernel in debian "$SECOND"; do
        pgboot export collected --format folded --where "kernel=$kernel" >all.txt 2>errors
        equals "$(cat errors)" ''
        equals "$(pgboot export collected --format json | jq -r --arg kernel "$kernel" '.runs[]
            | select(.kernel == $kernel and .status == "profile")
            | "\(.profile_samples) \(.profile_event | test("^(cpu-clock|cycles)$"))"')" \
            "$(samples_of . all.txt) true"
        # Static functions of the server, then libc, then the kernel.
        grep -Eq '^postgres;.*;PostgresMain;exec_simple_query;' all.txt
        grep -Eq '^postgres;.*;internal_flush;.*;(send|sendto|sccp|__syscall_cp[a-z_]*);.*do_syscall_64_\[k\]' all.txt
        grep -Eq '^pgboot-bench;.*;[a-z_]+;.*do_syscall_64_\[k\]' all.txt
        (($(samples_of '\[(unknown|postgres|kernel)\](_\[k\])? ' all.txt) < $(samples_of . all.txt) / 20))
    done
    perl "$FLAMEGRAPH" all.txt >flames.svg 2>errors
    equals "$(cat errors)" ''
    grep -q '>PostgresMain (' flames.svg

    run -0 pgboot export collected --format folded
    contains "$output" "differ in kernel"
    run -2 pgboot export collected --format folded --where kernel=4.3
    contains "$output" "they have debian"
    run -2 pgboot export collected --format folded --table runs
}
