#!/usr/bin/env bats
# Builds the image, PostgreSQL and Linux for arm64 on an x86-64 host, and boots them under QEMU.

load ../e2e/helpers
load ../e2e/guest

QUICK=(--set boots=1 --set scale=1 --set duration=2s --set warmup=300ms)

setup_file() {
    "$TOP/scripts/deps.sh" arm64
    make -C "$TOP" ARCH=arm64
    pgboot kernel fetch debian+arm64
    cd "$BATS_FILE_TMPDIR" || return
    printf '[box]\narchitecture = arm64\n' >box.ini
    export BOX=$PWD/box.ini
}

@test "Debian's kernel runs the three workloads on a disk, with facts, samples and profiles" {
    pgboot run --box "$BOX" "${QUICK[@]}" --set workload=select-only,tpcb-like,group-clog \
        --set storage=disk --set profile=yes -o results
    equals "$(query results 'map(select(.status == "ok" and .tps > 0).workload) | sort | join(" ")')" \
        "group-clog select-only tpcb-like"
    equals "$(query results 'map("\(.kernel_release) \(.emulated)") | unique[]')" \
        "$(kernel_path debian+arm64 release) yes"
    equals "$(fact results cpu.model)" "arm64 Neoverse-N1"
    pgboot export results --table samples | grep -q interrupts.reschedule
    pgboot export results --format folded --where workload=select-only >stacks
    grep -Eq '^postgres;.*;PostgresMain;exec_simple_query;' stacks
    grep -Eq '^pgboot-bench;.*;[a-z_]+;.*el0_svc[a-z_]*_\[k\]' stacks
}

@test "it runs counted" {
    pgboot run --count --set kernel=debian+arm64 --set transactions=300 -o results
    equals "$(query results 'map(.status == "ok" and .kernel_instructions_per_tx > 1000 and
        .server_instructions_per_tx > 10000) | unique[]')" true
    pgboot export results --format folded | grep -q '^server;cpu_switch_to_\[k\] '
}

@test "a kernel and a PostgreSQL that pgboot builds for the box run, with PgBouncer and pgbench" {
    cat >study.ini <<END
[run]
kernel = small
postgres = own
pooler = pgbouncer
[matrix]
driver = pgboot-bench, pgbench
[kernel small]
source = $(printf '%s\n' /usr/src/linux-source-*.tar.xz | sort -V | head -n 1)
config = allnoconfig
fragment = required
fragment = $TOP/tests/slow/small.config
[postgres own]
source = default
END
    pgboot run study.ini --box "$BOX" "${QUICK[@]}" -o results
    equals "$(query results 'map(.status) | join(" ")')" "ok ok"
}

@test "the image is reproducible" {
    make -C "$TOP" ARCH=arm64 check-reproducible
}
