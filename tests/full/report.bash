# Made-up results for the tests of `pgboot report`, and what those tests share.
# shellcheck shell=bash

HOSTILE='</script><b>'

# record BOOT NUMBER TYPE FIELD...    The checksum is the one that gzip writes.
record() {
    local line="@pgboot/1 $* "
    echo "$line|$(printf %s "$line" | gzip | tail -c 8 | od -An -N4 -tx4 | tr -d ' ')"
}

# The console of an emulated boot.    made_up_boot NUMBER KERNEL TPS GOVERNOR SAMPLES_IN_SPIN
made_up_boot() {
    local id=00000000000$1-0000000$1 number=2 clients tps
    record "$id" 1 boot "set.kernel=$2" set.workload=select-only emulated=yes planned=3 "round=$1" \
        "kernel_sha256=$(sha256sum <<<"$2" | cut -c -64)"
    record "$id" 2 facts set=0 cpu.model=Made-up cpu.count=2 "cpufreq.governor=$4" \
        pg.server_version=17.2 "sched.features=PLACE_LAG+RUN_TO_PARITY+TTWU_QUEUE+HRTICK_$3+SIS_UTIL"
    for clients in 1 4; do
        tps=$((($3 + $1) * clients))
        record "$id" $((++number)) samples "key=k-$1-$clients" seconds=4 cpus=2 cpu.user=4 \
            "cpu.system=$(($5 / 40))" "cpu.idle=$((4 - $5 / 40))" timeline.step_s=1 \
            timeline.idle_percent=10,,30,20
        record "$id" $((++number)) result "key=k-$1-$clients" run=1 status=ok facts=0 "set.clients=$clients" \
            "tps=$tps" seconds=4 "timeline=$tps+$((tps + 9))+$((tps - 9))+$tps" \
            "latency_p50_ms=0.5$1" "latency_p99_ms=2.$1"
    done
    record "$id" 7 profile "key=p-$1" 'postgres;main;ExecScan=60' "postgres;main;spin<i>=$5" \
        'postgres;main=20'
    record "$id" 8 result "key=p-$1" run=2 status=profile set.clients=4 tps=1
    record "$id" 9 end status=ok
}

# Writes results.html: two kernels with profiles, and a boot that panicked.
make_report() {
    local boot
    for boot in 1 2 3; do
        made_up_boot "$boot" 4.2.8 1000 performance 20 >"$boot.log"
        made_up_boot $((boot + 3)) "$HOSTILE" 700 powersave 120 >"$((boot + 3)).log"
    done
    {
        record 000000000007-00000007 1 boot set.kernel=4.2.8 emulated=yes planned=3
        echo 'Kernel panic - not syncing: <img src=x>'
    } >7.log
    run -1 pgboot collect ./*.log -o results
    printf '[matrix]\nkernel = 4.2.8, %s\n' "$HOSTILE" >results/experiment.ini
    printf '[box]\nkind = pxe\n[ipmi]\nhost = bmc.example.org\n' >results/box.ini
    pgboot report results --baseline 4.2.8 --note 'Made up & <u>unreal</u>' -o results.html
}

open_report() {
    cp "$BATS_FILE_TMPDIR/results.html" .
    browser_open results.html "$@"
}

# The page logged nothing, asked for nothing but itself, and drew no unknown number.
page_is_valid() {
    equals "$(browser_messages)" ""
    equals "$(browser_requests | sed '/^data:/d; /^blob:/d; s|^file:.*/||')" "$1"
    equals "$(page '/NaN|undefined|Infinity/.exec(all("main")[0].outerHTML)')" null
    equals "$(page 'document.documentElement.scrollWidth <= innerWidth')" true
}
