#!/usr/bin/env bats
# One user's bundle, repeated by another who has no cache and no network, on real guests.

load ../e2e/helpers
load ../e2e/guest

as_stranger() {
    unshare --net setpriv --reuid=nobody --regid=nogroup --clear-groups \
        env -i PATH="$PWD/pgboot:/usr/bin:/bin" HOME="$PWD/home" pgboot "$@"
}

teardown() {
    rm -rf "${THEIRS:-}"
}

@test "another user repeats a counted comparison with the same bytes, and reproduces it" {
    printf '\\set id random(1, 100000)\nSELECT abalance FROM pgbench_accounts WHERE aid = :id;\n' >mine.sql
    pgboot run --count --set "workload=$PWD/mine.sql" --set protocol=simple,prepared \
        --set transactions=100 --set scale=1 -o results
    THEIRS=$(mktemp -d)
    pgboot bundle results -o "$THEIRS/study.tar.gz"
    local hashes='map([.image_sha256, .kernel_sha256, .postgres_sha256, .workload_sha256]) | unique'
    equals "$(tar -xzOf "$THEIRS/study.tar.gz" --exclude objects | grep -acE "$PWD|$HOME/")" 0
    local sent
    sent=$(query results "$hashes")

    # Their pgboot has no image of its own.
    cd "$THEIRS"
    mkdir pgboot home
    cp "$TOP"/output/{pgboot,counter-*.so} pgboot
    chown -R nobody .
    as_stranger run study.tar.gz --count -o mine
    equals "$(query mine "$hashes")" "$sent"
    run -0 as_stranger compare study.tar.gz mine --format json
    equals "$(jq -c '[.same_bytes, (.verdicts | map([.original.verdict, .outcome]))]' <<<"$output")" \
        '[true,[["faster","reproduced"]]]'
    # What a bundle leaves out is no difference.
    run -0 as_stranger compare study.tar.gz mine --by source
    [[ $output != *sysctl.* ]]
}
