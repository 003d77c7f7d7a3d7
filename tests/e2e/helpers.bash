# What every end-to-end test needs. Tests work in a scratch folder, with output/ on the PATH.
# shellcheck shell=bash

bats_require_minimum_version 1.5.0

TOP=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export TOP PATH="$TOP/output:$PATH"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# contains TEXT WORDS
contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected "%s" in:\n%s\n' "$2" "$1" >&2
        return 1
    }
}

# equals FOUND EXPECTED
equals() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\nfound:    %s\n' "$2" "$1" >&2
        return 1
    }
}

# wait_for COMMAND...    tries it until it succeeds, for up to five minutes
wait_for() {
    local tries
    for ((tries = 0; tries < 3000; tries++)); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    echo "waited in vain for: $*" >&2
    return 1
}

# kill_at TEXT COMMAND...    kills the command as soon as a line of its stderr starts with that
kill_at() {
    "${@:2}" >/dev/null 2>killed.log 3>&- &
    local pid=$!
    until grep -qs "^$1" killed.log; do
        kill -0 "$pid" || { cat killed.log && return 1; }
        sleep 0.5
    done
    kill -KILL "$pid"
    wait "$pid" || true
}

is_gone() {
    [[ ! -e /proc/$1 ]] || grep -q '^State:.*zombie' "/proc/$1/status"
}

# capped MEGABYTES SECONDS COMMAND...    with that much address space and CPU time
capped() (
    ulimit -v $(($1 * 1024)) -t "$2"
    shift 2
    "$@"
)
