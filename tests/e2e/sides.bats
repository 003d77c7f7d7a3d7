#!/usr/bin/env bats
# Which side is the baseline, which runs are never pooled, and what is said to differ.

load helpers
load records
load tables

VERDICTS=$TOP/tests/data/verdicts
SIDES='[.comparisons[] | .baseline, .candidate, .verdict] | join(" ")'
XEON='cpu.model=Xeon cpu.count=2 memory.MemTotal=1000000'

# boot NUMBER FIELDS FACTS [RESULT]...    the records of one boot; NUMBER is its place in time
boot() {
    local id result number=2
    id=$(printf '%012x-0000abcd' "$1")
    echo "1 $id 1 boot box=qemu set.workload=select-only set.scale=10 set.duration=30s $2"
    echo "1 $id 2 facts set=0 $3"
    for result in "${@:4}"; do
        number=$((number + 1))
        [[ $result == facts* ]] || result="result key=c-$1-$number run=1 status=ok $result"
        echo "1 $id $number $result"
    done
    echo "1 $id $((number + 1)) end status=ok"
}

# into FOLDER    stores the records on stdin
into() {
    seal >"$1.log"
    pgboot collect "$1.log" -o "$1"
}

# rows NAME TPS    three boots
rows() {
    printf '%s\n' "$1,1,$2" "$1,2,$(($2 + 2))" "$1,3,$(($2 - 2))"
}

text_of() {
    pgboot "$@" 2>/dev/null | tr -s '\n ' ' '
}

@test "of two names with one version, the first in the file is the baseline" {
    equals "$(ask "$VERDICTS/baseline-by-alphabet.csv" '.comparisons[] | [.baseline, (100 * .change | round), .verdict]')" \
        '["6.1-stock",-50,"slower"]'
    run -3 pgboot compare "$VERDICTS/baseline-by-alphabet.csv" --fail-on-regression
}

@test "imports and arguments count in their order" {
    { echo kernel,boot,tps && rows upstream 1000; } >u.csv
    { echo kernel,boot,tps && rows mine 500; } >m.csv
    equals "$(ask u.csv "$SIDES" m.csv)" "upstream mine slower"
    equals "$(ask m.csv "$SIDES" u.csv)" "mine upstream faster"
    pgboot import u.csv -o one
    pgboot import m.csv -o one
    equals "$(ask one "$SIDES")" "upstream mine slower"
    pgboot import m.csv u.csv -o two
    equals "$(ask two "$SIDES")" "mine upstream faster"
}

@test "a campaign and its export follow the experiment, and a log without its order the boots" {
    for round in 1 2 3; do
        boot "${round}0" set.kernel=mine "$XEON" "tps=50$round"
        boot "${round}1" set.kernel=upstream "$XEON" "tps=100$round"
    done | into results
    equals "$(ask results "$SIDES")" "mine upstream faster"
    printf '[matrix]\nkernel = upstream, mine\n' >results/experiment.ini
    equals "$(ask results "($SIDES), .warnings")" $'upstream mine slower\n[]'
    pgboot export results >runs.csv
    equals "$(ask runs.csv "($SIDES), .warnings")" $'upstream mine slower\n[]'
}

@test "a console log has its experiment's order" {
    for round in 1 2 3; do
        boot "${round}0" "set.kernel=mine listed.2.kernel=mine" "$XEON" "tps=50$round"
        boot "${round}1" set.kernel=upstream "$XEON" "tps=100$round"
    done | into results
    equals "$(ask results "$SIDES")" "upstream mine slower"
    pgboot export results >from-log.csv
    printf '[matrix]\nkernel = upstream, mine\n' >results/experiment.ini
    pgboot export results | diff - from-log.csv
}

@test "a row without a value is no side, but a setting left unset is one" {
    equals "$(ask "$VERDICTS/empty-kernel-cell.csv" "$SIDES")" "6.1 6.2 slower"
    run -3 pgboot compare "$VERDICTS/empty-kernel-cell.csv" --fail-on-regression
    contains "$output" "Left out 1 run without a value for kernel"
    printf '%s\n' boot,governor,tps 1,,5 2,powersave,9 3,ondemand,8 >gap.csv
    equals "$(ask gap.csv "$SIDES")" "powersave ondemand unsure"

    for round in 1 2 3; do
        boot "${round}0" "set.kernel=6.1 set.cmdline=foo" "$XEON" "tps=50$round"
        boot "${round}1" set.kernel=6.1 "$XEON" "tps=100$round"
    done | into results
    equals "$(ask results '[.by, (.comparisons[] | .candidate, .verdict)]')" '["cmdline","foo","slower"]'
    pgboot export results >runs.csv
    equals "$(ask runs.csv '[.by, (.comparisons[] | .candidate, .verdict)]')" '["cmdline","foo","slower"]'
}

# machine FIRST_BOOT FACTS TPS    two rounds of two kernels
machine() {
    for round in 1 2; do
        boot "$1${round}0" set.kernel=6.1 "$2" "tps=$3$round"
        boot "$1${round}1" set.kernel=6.2 "$2" "tps=$3$round"
    done
}

@test "boxes of one name are told apart by their hardware" {
    machine 1 "$XEON dmi.product=R640" 100 | into first
    n=1
    for other in "${XEON/count=2/count=1}" "${XEON/Xeon/EPYC}" "${XEON}0" "$XEON dmi.product=R740"; do
        n=$((n + 1))
        machine $n "$other" 50 | into "other$n"
        equals "$(ask first '[.comparisons[].n]' "other$n")" '[[2,2],[2,2]]'
    done
    pgboot collect first.log other2.log -o both
    pgboot export both >both.csv
    equals "$(ask both.csv '[.comparisons[].cell.box_hardware]')" \
        '["1 CPU; 976 MB; Xeon","2 CPUs; 976 MB; Xeon; R640"]'

    machine 9 "${XEON/1000000/960000} cpu.flags=fpu" 100 | into same
    equals "$(ask first '[.comparisons[].n]' same)" '[[4,4]]'
}

@test "a difference belongs to the configurations that have it" {
    for round in 1 2; do
        boot "${round}0" "set.kernel=6.1" "$XEON kernel.preempt=none" "tps=100$round"
        boot "${round}1" "set.kernel=6.2" "$XEON kernel.preempt=lazy" "tps=100$round"
        boot "${round}2" "set.kernel=6.1 set.cmdline=lazy" "$XEON kernel.preempt=lazy" "tps=100$round"
        boot "${round}3" "set.kernel=6.2 set.cmdline=lazy" "$XEON kernel.preempt=lazy" "tps=100$round"
    done | into results
    equals "$(ask results '[.differences[] | .name, .values, .where]')" \
        '["kernel.preempt",["none","lazy"],"cmdline=(none)"]'
    contains "$(text_of explain results --where cmdline=)" "kernel.preempt: none -> lazy"
    contains "$(text_of explain results --where cmdline=lazy)" "Nothing else that was recorded differs"
}

@test "a side that leaves the setting unset cannot lose all its runs and pass" {
    for round in 1 2 3; do
        boot "${round}0" "set.kernel=6.1" "$XEON" "error=crash" | sed 's/run=1 status=ok/run=1 status=server-crashed/'
        boot "${round}1" "set.kernel=6.1 set.cmdline=quiet" "$XEON" "tps=100$round"
        boot "${round}2" "set.kernel=6.1 set.cmdline=nosmt" "$XEON" "tps=100$round"
    done | into results
    run -1 pgboot compare results --by cmdline --fail-on-regression
    contains "$output" "There are no results for the cmdline (none)."
}

@test "sides that ran one after the other are pointed out, with every kernel option" {
    for round in 1 2; do
        boot "1$round" "set.kernel=6.2 config_sha256=bb" "$XEON" "tps=100$round"
        boot "2$round" "set.kernel=6.1 config_sha256=aa" "$XEON" "tps=100$round"
    done | into results
    mkdir -p results/objects
    seq -f CONFIG_DRIVER_%g=y 150 >results/objects/aa
    seq -f CONFIG_DRIVER_%g=m 150 >results/objects/bb
    contains "$(ask results '.warnings[]')" "did not run interleaved: 6.2 before 6.1."
    equals "$(ask results '[.differences[] | select(.values == ["y", "m"])] | length')" 150
}

@test "the text opens with what was run, as far as it is recorded" {
    for kernel in 1 2; do
        boot $kernel "set.kernel=6.$kernel set.postgres=default" "$XEON" \
            "facts set=1 pg.server_version=15.18" "tps=100 facts=1"
    done | into results
    opening="Workload: select-only. PostgreSQL: 15.18. Scale: 10. Duration: 30s. Machine: 2 CPUs; 976 MB; Xeon."
    contains "$(text_of compare results)" "-- $opening"
    contains "$(text_of explain results)" "-- $opening"
    printf '%s\n' kernel,scale,transactions,tps 6.1,5,100,9 6.2,5,100,9 >table.csv
    text=$(text_of compare table.csv)
    contains "$text" "-- Scale: 5. Duration: 100 transactions per client. "
    [[ $text != *Workload* && $text != *PostgreSQL* && $text != *Machine* ]]
}

@test "a comparison of PostgreSQL builds names the kernel that they ran on" {
    printf '%s\n' postgres,kernel,tps master,6.1.7,9 patched,6.1.7,9 >table.csv
    contains "$(text_of compare table.csv)" "PostgreSQL: master and patched. Kernel: 6.1.7."
}

@test "explain says when there are too few boots" {
    for n in 1 2 3 4; do
        boot $n "set.kernel=6.$((n % 2))" "$XEON" "tps=$((n * n))00 transactions_done=1000 seconds=1" |
            sed "\$s/ 4 end/ 4 samples key=c-$n-3 seconds=1 cpus=2 cpu.user=1\n1 $(printf %012x $n)-0000abcd 5 end/"
    done | into results
    contains "$(text_of explain results)" "too few boots to tell whether the throughput differs"
}
