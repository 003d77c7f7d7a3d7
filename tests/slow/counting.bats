#!/usr/bin/env bats
# How well counts repeat over five boots on this host as it is, and five when it is overloaded.

load ../e2e/helpers
load ../e2e/guest

teardown() {
    [[ -z ${SPINNERS-} ]] || kill "${SPINNERS[@]}"
}

# check_spread WORKLOAD PERCENT    from the least count of ten boots to the greatest
check_spread() {
    local run=(pgboot run --count --set "workload=$1" --set clients=4 --set boots=5)
    pgboot kernel fetch debian
    "${run[@]}" -o quiet
    SPINNERS=()
    for ((i = 0; i < 2 * $(nproc); i++)); do
        sha256sum /dev/zero 3>&- &
        SPINNERS+=($!)
    done
    "${run[@]}" -o overloaded

    # A boot's count is the mean of its runs.
    counts=$(for folder in quiet overloaded; do
        query $folder 'group_by(.boot)[] | map(.instructions_per_tx) | add / length'
    done)
    spread=$(jq -s '(max / min - 1) * 100' <<<"$counts")
    echo "# ${counts//$'\n'/ }; spread $spread%" >&3
    equals "$(jq -s length <<<"$counts") $(jq -n "$spread <= $2")" "10 true"
}

@test "select-only repeats within 0.05%" {
    check_spread select-only 0.05
}

@test "tpcb-like repeats within 0.1%" {
    check_spread tpcb-like 0.1
}
