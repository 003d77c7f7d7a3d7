#!/usr/bin/env bats
# The defaults that grow with the box. Nothing boots.

load helpers
load guest
load box
load stand-ins

LARGE=("cpus = 384" "memory = 768GB")
WRITES=(--set kernel=6.1.0 --set workload=tpcb-like)

# chosen [ARGUMENT]...
chosen() {
    pgboot plan --box box.ini --set kernel=6.1.0 --format json "$@" >plan.json 2>plan.errors
    jq -r '.problems + (.chosen | to_entries | map("\(.key)=\(.value.value)")) | join(" ")' plan.json
}

@test "384 CPUs get a scale for their clients, buffers for that scale, and 90 seconds" {
    use_box "${LARGE[@]}"
    use_kernels 6.1.0
    equals "$(chosen --set workload=select-only,tpcb-like --set 'clients=1,2*cpus')" \
        "scale=768 duration=1min warmup=30s pg.shared_buffers=14464MB"
    # Each of the 5 boots has 4 runs, and loads 768 units twice.
    equals "$(jq '.seconds > 5 * (4 * 90 + 2 * 100)' plan.json)" true
    run -0 pgboot plan --box box.ini "${WRITES[@]}"
    grep -qE '^  scale = 768 +; up to 768 clients may write' <<<"$output"
    equals "$(chosen)" "duration=1min warmup=30s"
    equals "$(chosen --set scale=10,300)" "duration=1min warmup=30s pg.shared_buffers=5632MB"
    contains "$(chosen "${WRITES[@]}" --set cpus=8,32)" "scale=64 "
}

@test "what the experiment states stays, and so does a smoke test" {
    use_box "${LARGE[@]}"
    use_kernels 6.1.0
    equals "$(chosen "${WRITES[@]}" --set scale=1 --set duration=10s --set warmup=auto)" ""
    equals "$(chosen "${WRITES[@]}" --set pg.shared_buffers=1GB --set duration=4s)" "scale=768 warmup=2s"
    equals "$(chosen "${WRITES[@]}" --quick)" ""
    equals "$(chosen --set transactions=100)" ""
    equals "$(chosen --set cache=cold,warm)" "duration=1min warmup=long"
    equals "$(chosen --set cache=cold)" "duration=1min"
    echo "CREATE TABLE mine ();" >schema.sql
    echo "TRUNCATE mine;" >mine.sql
    equals "$(chosen --set schema=schema.sql --set workload=mine.sql)" "duration=1min warmup=30s"
}

@test "memory and disk limit the sizes" {
    use_box "cpus = 384" "memory = 16GB" "disk = 4GB"
    use_kernels 6.1.0
    equals "$(chosen "${WRITES[@]}" --set transactions=1)" "scale=182 pg.shared_buffers=3456MB"
    contains "$(jq -r .chosen.scale.reason plan.json)" "the most that fits the box"
    contains "$(chosen "${WRITES[@]}" --set storage=disk)" "scale=113 "
    equals "$(chosen --set scale=500 --set clients=1 --set transactions=1)" "pg.shared_buffers=1280MB"
    contains "$(jq -r '.chosen[].reason' plan.json)" "less than the data"
}

@test "max_connections has room for the most clients, unless they go through the pooler" {
    use_box "cpus = 96" "memory = 192GB"
    use_kernels 6.1.0
    equals "$(chosen --set clients=8,1024 --set transactions=1)" "pg.max_connections=1034"
    equals "$(chosen --set clients=8,1024 --set transactions=1 --set pooler=pgbouncer)" ""
}

@test "KVM measures for a minute, but emulation and make run stay quick" {
    use_box
    use_kernels 6.1.0
    printf '[box]\ncpus = 1\naccelerator = tcg\n' >box.ini
    equals "$(chosen "${WRITES[@]}")" "scale=2"
    printf '[box]\ncpus = 1\naccelerator = kvm\n' >box.ini
    equals "$(chosen)" "duration=1min warmup=30s"
    read -ra arguments < <(sed -n 's|.*\./pgboot run \(.*\) \\$|\1|p' "$TOP/Makefile")
    equals "$(chosen "${arguments[@]}")" ""
    (($(jq .seconds plan.json) < 20))
}

@test "a campaign stores its choices, and keeps them when it grows" {
    use_box "${LARGE[@]}"
    use_kernels 6.1.0 6.12.0
    run -0 pgboot run --box box.ini "${WRITES[@]}" --set boots=1 -o results
    contains "$output" "chosen for this box: scale=768 duration=1min"
    grep -qx 'pg.shared_buffers = 14464MB' results/experiment.ini
    pgboot run --set boots=2 -o results
    pgboot run --box box.ini "${WRITES[@]}" --set boots=2 --set kernel=6.1.0,6.12.0 -o results
    equals "$(query results 'map("\(.scale) \(.duration) \(.warmup) \(.["pg.shared_buffers"])") |
        "\(length): \(unique | join(", "))"')" "4: 768 1min 30s 14464MB"
    run -2 pgboot run --set scale=1 -o results
    contains "$output" "scale was 768, and is now 1"
}

@test "for a box of unknown size, all jobs have the same demand and the guests choose" {
    use_box
    use_kernels 6.1.0 6.12.0
    sets=(--set "kernel=6.1.0,6.12.0" --set workload=tpcb-like --set 'clients=200,2*cpus' --set boots=1)
    pgboot run --box box.ini "${sets[@]}" -o results
    equals "$(in_jobs scale) $(in_jobs pg.shared_buffers) $(in_jobs pg.max_connections)" "auto auto auto"
    equals "$(in_jobs demand.clients.fixed) $(in_jobs demand.clients.per_1000_cpus)" "200 2000"

    mkdir root
    pgboot pxe --root root --mac "$MAC" "${sets[@]}"
    find root -type f | while read -r file; do
        gzip -dc "$file" 2>/dev/null | cpio -i --quiet --to-stdout '*job/job' 2>/dev/null || true
    done >lab/jobs
    equals "$(in_jobs scale) $(in_jobs duration) $(in_jobs demand.clients.fixed)" "auto 1min 200"
}

@test "a bisection keeps the sizes of its first boots when it goes on with one configuration" {
    use_box
    use_kernels 4.1.0 4.2.0 4.3.0
    run -1 pgboot bisect --box box.ini --set kernel=4.1.0,4.2.0,4.3.0 --set workload=tpcb-like \
        --set clients=8,64 --by kernel --good 4.1.0 --bad 4.3.0 --max-boots 7 -o results
    equals "$(query results length)" 13
    equals "$(grep -c '^boot .* demand.clients.fixed=64 ' lab/jobs)" 13
    equals "$(in_jobs scale) $(in_jobs duration)" "auto 1min"
}

@test "a campaign of 1.0.0 keeps scale 1 and its image, however often it resumes" {
    use_campaign_of_1_0
    image=$(grep -o 'name=image sha256=[0-9a-f]*' results/campaign | cut -d= -f3)
    pgboot run experiment.ini --box box.ini -o results
    pgboot run experiment.ini --box box.ini --set boots=4 -o results
    equals "$(grep -c '^pgboot-job' lab/jobs) $(query results length)" "20 32"
    equals "$(in_jobs scale) $(in_jobs image_sha256)" "1 $image"
}
