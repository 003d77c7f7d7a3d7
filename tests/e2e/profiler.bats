#!/usr/bin/env bats
# The profiler: on the host against perf, and in a guest as a user meets it.

load helpers

TOOLS=$TOP/output/build/profiler
FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

need_perf_events() {
    run "$TOOLS/record" 100 true
    ((status != 77)) ||
        skip "perf events on all CPUs need root or kernel.perf_event_paranoid <= 0: $output"
}

# figure NAME FILE
figure() {
    sed -n "s/.*\b$1=\([^ ]*\).*/\1/p" "$2"
}

# Turns lines of "NAME SAMPLES" into "NAME PERCENT" for each name, the largest first.
shares() {
    awk '{ sum[$1] += $2; all += $2 } END { for (name in sum) print name, 100 * sum[name] / all }' |
        sort -k2,2gr
}

# samples_of PATTERN FILE
samples_of() {
    grep -E "$1" "$2" | awk '{ sum += $NF } END { print sum + 0 }'
}

@test "the top functions agree with perf's, in processes that live for 20 ms" {
    need_perf_events
    perf record -q -N -a -o probe.data true || skip "perf cannot record here"
    cp "$TOOLS/known-load" "load$$"
    perf record -q -N -a -e cpu-clock -F 997 -o perf.data -- \
        "$TOOLS/record" 100 "./load$$" 200 >all.txt
    grep "^load$$;" all.txt >stacks
    sed 's/.*;//; s/_\[k\]//' stacks | shares >ours
    perf script -i perf.data --comms "load$$" -F comm,ip,sym |
        awk '{ sub(/\..*/, "", $3); print $3, 1 }' | shares >theirs
    paste <(head -n 6 ours) <(head -n 6 theirs)
    equals "$(head -n 2 ours | cut -d ' ' -f 1 | xargs)" "most_of_it some_of_it"
    equals "$(head -n 2 theirs | cut -d ' ' -f 1 | xargs)" "most_of_it some_of_it"
    # Of 2,000 samples, 5 points are more than three standard errors of the difference.
    equals "$(awk '{ gap[$1] += FILENAME == "ours" ? $2 : -$2 }
        END { for (name in gap) if (gap[name] > 5 || gap[name] < -5) print name }' ours theirs)" ''
    (($(samples_of ';main;.*most_of_it ' stacks) > $(samples_of . stacks) / 4))
    (($(samples_of ';main;.*;memset ' stacks) > $(samples_of . stacks) / 20))
    (($(samples_of ';main;.*;vfs_read_\[k\];' stacks) > $(samples_of . stacks) / 20))
}

@test "samples that do not fit into a ring are counted as lost" {
    need_perf_events
    # On one CPU, 5 s of it overflow a ring that is never drained.
    cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
    taskset -c "$cpu" "$TOOLS/record" 600000 "$TOOLS/known-load" 350 >all.txt 2>figures
    cat figures
    (($(figure lost figures) > 0))
    equals "$(samples_of . all.txt)" "$(figure samples figures)"
}

@test "a log alone gives named stacks, which flamegraph.pl takes, also from a resumed folder" {
    pgboot run --set profile=yes --set boots=1 --set duration=2s --set warmup=300ms -o results 2>errors
    equals "$(grep -c 'warning.*profile' errors)" 0
    # Another pgboot, which has no symbols of its own for the folder's image.
    mkdir -p upgraded/output
    ln -s "$TOP/rootfs" "$TOP/scripts" upgraded
    cp "$TOP"/output/{pgboot,manifest.json,initramfs.cpio.gz} upgraded/output
    upgraded/output/pgboot run --set kernel=debian,debian-6.12 -o results
    pgboot collect results/logs/*.log -o collected

    for kernel in debian debian-6.12; do
        pgboot export collected --format folded --where kernel=$kernel >all.txt 2>errors
        equals "$(cat errors)" ''
        equals "$(pgboot export collected --format json | jq -r --arg kernel $kernel '.runs[]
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
    run -2 pgboot export collected --where kernel=debian
}
