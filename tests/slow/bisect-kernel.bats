#!/usr/bin/env bats
# Bisections of Debian's source of Linux 6.1, with real builds and boots.

load ../e2e/helpers
load ../e2e/history

setup_file() {
    export TREE=${PLANTED_KERNEL:-$BATS_FILE_TMPDIR/linux}
    [[ -d $TREE ]] || "$TOP/tests/slow/planted-kernel.sh" "$TREE"
}

write_experiment() {
    printf '%s\n' "[run]" "kernel = small" "clients = 1" "duration = 1s" "[kernel small]" \
        "source = base" "git = $TREE" "$@" >x.ini
}

@test "a slowdown planted in the source is found" {
    in_tree checkout -q base
    plant_history init/main.c sed -i 's/IS_ENABLED(CONFIG_UNIX_PLANTED_DELAY)/true/' net/unix/af_unix.c
    write_experiment "config = allnoconfig" "fragment = required" \
        "fragment = $TOP/tests/slow/small.config"
    pgboot bisect x.ini --by kernel --git "$TREE" --good good --bad bad -o results >mail
    cat mail >&3
    contains "$(cat mail)" "#regzbot introduced: $CULPRIT"
}

@test "a config option that slows it is found" {
    pgboot kernel build base --git "$TREE" --config allnoconfig --fragment required \
        --fragment "$TOP/tests/slow/small.config" --name bisect-good
    config=$(pgboot kernel list bisect-good --format json | jq -r '.[0].config')
    sed -E 's/^# (CONFIG_(UNIX_PLANTED_DELAY|UNIX_DIAG|SYN_COOKIES|BINFMT_MISC|CRC7|CRC8)) is not set/\1=y/' \
        "$config" >bad.config
    write_experiment
    pgboot bisect x.ini --by config --good bisect-good --bad bad.config -o results >mail
    cat mail >&3
    contains "$(cat mail)" "- CONFIG_UNIX_PLANTED_DELAY=y (was n)"
    contains "$(cat mail)" "The search over 6 options"
}
