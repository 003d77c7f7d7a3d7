# For tests of a box of the kind lava: each has a lab of its own, played by tests/box/lava.py.
# shellcheck shell=bash

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export LAVA_TOKEN=the-secret-token no_proxy=127.0.0.1
    mkdir root
    setsid "$TOP/tests/box/lava.py" "$LAVA_TOKEN" 3>&- &
    SERVER=$!
    wait_for test -s port
}

teardown() {
    kill -- -"$SERVER"
}

# write_box LINE...    for [lava]
write_box() {
    local address
    address=http://127.0.0.1:$(cat port)
    printf '%s\n' '[box]' 'kind = lava' 'root = root' "url = $address" 'cpus = 1' 'memory = 512MB' \
        '[lava]' "url = $address" 'poll = 200ms' "$@" >box.ini
}
