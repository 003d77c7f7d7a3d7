#!/usr/bin/env bats
# A server whose IPv6 address is on a bridge, on a VLAN, on a bond. The network is a namespace.

load ../e2e/helpers
load ../e2e/guest
load ssh

setup_file() {
    prepare_machine amd64 debian:bookworm
}

teardown_file() {
    stop_machine
    [[ ! -e $LAB/switch.pid ]] || kill "$(<"$LAB/switch.pid")"
}

@test "box check boots a machine with a bond, a VLAN, a bridge and IPv6" {
    unshare --net "$TOP/tests/box/vlan.py" tap0 "$LAB/switch" "$LAB/cards" 3>&- &
    echo $! >"$LAB/switch.pid"
    INSIDE=(nsenter "--net=/proc/$!/ns/net")
    wait_for test -S "$LAB/switch"
    "${INSIDE[@]}" ip address add fd00:7::2/64 dev tap0 nodad
    "${INSIDE[@]}" ip link set tap0 up
    reach_machine fd00:7::15 22
    start_machine stacked \
        -netdev "dgram,id=switch,local.type=unix,local.path=$LAB/cards,remote.type=unix,remote.path=$LAB/switch" \
        -netdev hubport,id=uplink,hubid=0,netdev=switch \
        -netdev hubport,id=first,hubid=0 -device virtio-net,netdev=first \
        -netdev hubport,id=second,hubid=0 -device virtio-net,netdev=second

    write_box root "stop_services = yes" "cmdline = $EMULATED"
    run -0 "${INSIDE[@]}" pgboot box check box.ini --set kernel=debian:bookworm
    contains "$output" "fd00:7::15 on br7, through virtio_net, bonding, 8021q, ipv6"
    contains "$output" "benchmark     ok"
    machine_is_back
}
