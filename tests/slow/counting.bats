#!/usr/bin/env bats
# How well counts repeat from boot to boot, on this host as it is and when it is overloaded.

load ../e2e/helpers
load ../e2e/guest

teardown() {
    [[ -z ${SPINNERS-} ]] || kill "${SPINNERS[@]}"
}

# count FOLDER BOOTS    the workloads run in a shuffled order
count() {
    pgboot run --count --set workload=select-only,tpcb-like --set clients=4 --set "boots=$2" -o "$1"
}

# check_spread WORKLOAD PERCENT    from the least count to the greatest
check_spread() {
    local counts spread
    counts=$(for folder in quiet overloaded; do
        query $folder ".[] | select(.workload == \"$1\" and .status == \"ok\").instructions_per_tx"
    done)
    spread=$(jq -s '(max / min - 1) * 100' <<<"$counts")
    echo "# $1: ${counts//$'\n'/ }; spread $spread%" >&3
    equals "$(jq -s length <<<"$counts") $(jq -n "$spread <= $2")" "10 true"
}

@test "five boots, and five more on an overloaded host, agree within 0.05% and 0.1%" {
    pgboot kernel fetch debian
    count quiet 5
    SPINNERS=()
    for ((i = 0; i < 2 * $(nproc); i++)); do
        sha256sum /dev/zero 3>&- &
        SPINNERS+=($!)
    done
    count overloaded 5
    check_spread select-only 0.05
    check_spread tpcb-like 0.1
}
