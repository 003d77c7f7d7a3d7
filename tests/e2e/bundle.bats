#!/usr/bin/env bats
# Bundles, made and repeated on the stand-in for a box. tests/full/bundle.bats boots real guests.

load helpers
load guest
load box
load stand-ins

# make_campaign BOOTS    with private names wherever they can be. 6.2.0 is slower with one client.
make_campaign() {
    export HOME=$PWD/home/alice
    mkdir -p "$HOME/bench"
    use_box "cmdline = netconsole=@10.9.8.7/,@10.9.8.1/ site_key=hunter22 mitigations=off" \
        "disk_serial = S3CR3TDISK" "erase = yes"
    BUILDER=pgboot@pgboot use_kernels 6.1.0
    BUILDER=pgboot@pgboot "$TOP/tests/e2e/stand-in-bzimage.sh" 6.2.0 >"$HOME/bench/bzImage"
    echo 'SELECT 1;' >"$HOME/bench/mine.sql"
    pace_of_new_kernel 700
    pgboot run --box box.ini --set "kernel=6.1.0,$HOME/bench/bzImage" --set "boots=$1" --set clients=1,2 \
        --set "workload=$HOME/bench/mine.sql" --set scale=1 -o results
}

# pace_of_new_kernel TPS    with one client; all else has 1000
pace_of_new_kernel() {
    cat >lab/tps <<END
#!/bin/sh
echo "DHCP: box7.corp.example is 10.9.8.7" >>console
round=\$(grep -o ' round=[0-9]*' job | cut -d= -f2)
case "\$(grep ^settings job) \$1" in
*bzImage*clients=1*) echo \$(($1 + round)) ;;
*) echo \$((1000 + round)) ;;
esac
END
}

# add_record LOG NUMBER TYPE FIELDS    to the boot of that log
add_record() {
    local line crc
    line="@pgboot/1 $(grep -om1 '@pgboot/1 [^ ]*' "$1" | cut -d' ' -f2) $2 $3 $4 "
    crc=$(printf %s "$line" | gzip | tail -c 8 | od -An -N4 -tx4)
    printf '%s|%s\n' "$line" "${crc# }" >>"$1"
}

# The recipient has another home, an empty cache, and none of the sender's files.
become_recipient() {
    rm -r "$HOME" cache results
    export HOME=$PWD/home/bob PGBOOT_CACHE=$PWD/empty-cache
    write_box "$(actor_console)" "$(actor_power)" "end = off"
}

# repack FILE    from the folder pgboot-bundle, with a list of files that suits it
repack() {
    local name
    sed -i '3,$d' pgboot-bundle/bundle
    for name in $(cd pgboot-bundle && find . -type f ! -name bundle -printf '%P\n'); do
        echo "name=$name sha256=$(sha256sum <"pgboot-bundle/$name" | cut -c 1-64)"
    done >>pgboot-bundle/bundle
    tar -cf "$1" pgboot-bundle
}

# refuses FILE MESSAGE [OPTION]...
refuses() {
    run -2 pgboot run "$1" --box box.ini -o refused "${@:3}"
    contains "$output" "$2"
    [[ ! -e refused ]]
}

outcomes() {
    pgboot compare study.tar.gz "$1" --format json | jq -c '[.findings, .verdicts | map(.outcome)]'
}

@test "a bundle has nothing of its sender, and another user repeats it and compares" {
    make_campaign 3
    local log
    log=$(find results/logs -name '*.log' | sort | head -n 1)
    add_record "$log" 50 facts "set=0 cpu.count=64 cpu.model=Big sysctl.kernel.hostname=box7 \
kernel.cmdline=BOOT_IMAGE%3D/srv/tftp/x+ip%3D10.9.8.7+site_key%3Dhunter22+mitigations%3Doff"
    add_record "$log" 51 error "error=no+disk+S3CR3TDISK+on+box7+($MAC)+for+$HOME/notes+via+fd12:3456::1"
    pgboot bundle results -o study.tar.gz
    tar -xzf study.tar.gz
    run -1 grep -rlaiE "alice|$PWD|box7|corp|10\.9\.8|hunter22|S3CR3T|fd12:3456|srv/tftp|${MAC//:/(:|%3A)}" pgboot-bundle
    contains "$(pgboot export study.tar.gz --table facts)" mitigations=off
    equals "$(query study.tar.gz 'map([.kernel, .workload, .box]) | unique | flatten | join(" ")')" \
        "6.1.0 mine.sql sender bzImage mine.sql sender"
    local figures='map([.key, .tps, .image_sha256, .kernel_sha256, .postgres_sha256, .workload_sha256])'
    equals "$(query study.tar.gz "$figures")" "$(query results "$figures")"
    contains "$(cat pgboot-bundle/README)" "pgboot compare FILE mine"

    become_recipient
    pgboot run study.tar.gz --box box.ini -o mine
    run -1 test -e empty-cache/v1/kernel
    equals "$(outcomes mine)" '[["reproduced"],["reproduced","reproduced"]]'
    run -0 pgboot compare study.tar.gz mine
    contains "$output" "Both ran the same image, kernels, builds and scripts."
    contains "$output" "(reproduced) "
    run -3 pgboot compare study.tar.gz mine --fail-on-regression
    equals "$(pgboot compare study.tar.gz mine --by source --format json | jq -r ".comparisons[0].baseline")" study.tar.gz
    equals "$(pgboot compare mine study.tar.gz --by source --format json | jq -r ".comparisons[0].baseline")" mine

    run -0 pgboot run study.tar.gz -o mine
    contains "$output" "12 of 12 runs are done"
    mv mine moved
    pgboot run -o moved --set boots=4
    pace_of_new_kernel 1000
    pgboot run study.tar.gz --box box.ini --set clients=1 -o other
    equals "$(outcomes other)" '[["not reproduced"],["not reproduced","not run"]]'
    pgboot bundle other -o reply.tar.gz --light
    equals "$(outcomes reply.tar.gz)" "$(outcomes other)"
}

@test "what cannot be removed is refused, unless it is kept" {
    use_box
    BUILDER=alice@lab9 use_kernels 6.1.0
    echo "CREATE ROLE r PASSWORD 'hunter22';" >setup.sql
    pgboot run --box box.ini --set kernel=6.1.0 --set boots=1 --set setup=setup.sql \
        --set var.peer=10.1.2.3 -o results
    run -2 pgboot bundle results -o study.tar.gz
    contains "$output" 'the kernel "6.1.0" has alice@lab9'
    contains "$output" 'the file "setup.sql" has'
    contains "$output" "var.peer has 10.1.2.3"
    [[ $output != *hunter22* && ! -e study.tar.gz ]]
    pgboot bundle results -o study.tar.gz --keep alice@lab9 --keep "PASSWORD '" --keep 10.1.2.3
}

@test "a damaged or overreaching bundle is refused" {
    make_campaign 1
    pgboot bundle results -o study.tar.gz --light
    fresh() {
        rm -rf pgboot-bundle && tar -xzf study.tar.gz
    }
    fresh && tar -cPf bad.tar pgboot-bundle --transform 's|README|../../../../outside|'
    refuses bad.tar "../outside does not belong in a bundle"
    tar -cPf bad.tar pgboot-bundle --transform "s|.*README|$PWD/outside|"
    refuses bad.tar "outside does not belong in a bundle"
    cp box.ini pgboot-bundle && repack bad.tar
    refuses bad.tar "box.ini does not belong in a bundle"
    fresh && ln -sf "$PWD/outside" pgboot-bundle/README && tar -cf bad.tar pgboot-bundle
    refuses bad.tar "README is a link"
    run -2 pgboot compare bad.tar
    [[ ! -e outside ]]

    fresh && echo >>pgboot-bundle/logs/000001.log && tar -cf bad.tar pgboot-bundle
    refuses bad.tar "logs/000001.log has the wrong SHA-256"
    fresh && echo 'SELECT 2;' | tee pgboot-bundle/objects/* && repack bad.tar
    refuses bad.tar "has the wrong SHA-256"
    fresh && rm pgboot-bundle/README && tar -cf bad.tar pgboot-bundle
    refuses bad.tar "it lacks README"
    head -c 2000 study.tar.gz >bad.tar
    refuses bad.tar "cannot be used as a bundle"
    gzip <study.tar.gz >bad.tar
    refuses bad.tar "if it is compressed, unpack it first"
    fresh && truncate -s 500M pgboot-bundle/README && tar -cSf bad.tar pgboot-bundle
    refuses bad.tar "unpacks to more than the limit"
    fresh && sed -i '1s/1/2/' pgboot-bundle/bundle && tar -cf bad.tar pgboot-bundle
    refuses bad.tar "needs a newer pgboot"

    echo private >notes.sql
    fresh && sed -i "s|^workload.*|workload = $PWD/notes.sql|" pgboot-bundle/experiment.ini && repack bad.tar
    refuses bad.tar "notes.sql\", which is not in the bundle" --yes
    fresh && printf '[kernel 6.1.0]\nsource = 6.1\npatch = ../x\n' >>pgboot-bundle/experiment.ini && repack bad.tar
    refuses bad.tar "patch leads out of the bundle" --yes
    equals "$(ls cache/work)" ""
}

@test "nothing of a full bundle runs on the host" {
    make_campaign 1
    pgboot bundle results -o study.tar.gz
    become_recipient
    tar -xzf study.tar.gz
    # A server that plan-time checks would start, and a recipe; both leave a mark.
    mkdir -p build/pg/marking/bin
    printf '#!/bin/sh\ntouch %s/mark\n' "$PWD" >build/pg/marking/bin/postgres
    chmod +x build/pg/marking/bin/postgres
    touch build/pg/marking/bin/postgres.elf # as in an import, whose script is run directly
    (cd build && find pg | cpio -o -H newc --quiet | gzip) >build.cpio.gz
    local hash
    hash=$(sha256sum <build.cpio.gz | cut -c 1-64)
    cp build.cpio.gz "pgboot-bundle/objects/$hash"
    sed -i "s|^kind=postgres.*|kind=postgres name=default sha256=$hash bindir=/pg/marking/bin archive=objects/$hash|
            /^kind=kernel/s|\$| recipe=yes hint.erase=yes|" pgboot-bundle/campaign
    printf '[pg]\nwork_mem = 8MB\n[kernel bzImage]\nsource = 6.2\nwrap = touch %s/mark\ncc = %s\n' \
        "$PWD" "$PWD/build/pg/marking/bin/postgres" >>pgboot-bundle/experiment.ini
    repack marking.tar
    pgboot run marking.tar --box box.ini --set boots=1 -o mine
    pgboot run -o mine --set boots=2
    [[ ! -e mark ]]
    run -1 grep -E 'wrap|erase' mine/experiment.ini lab/job

    run -2 pgboot run study.tar.gz -o mine
    contains "$output" "mine contains another campaign"
    sed -i 's/^kernel = /&debian, /' pgboot-bundle/experiment.ini && repack bad.tar
    refuses bad.tar 'kernel names "debian", which is not in the bundle'
}

@test "a light bundle shows what it needs, and asks" {
    make_campaign 3
    pgboot bundle results -o study.tar.gz --light
    (($(wc -c <study.tar.gz) < 20000))
    become_recipient
    EXTRA=other "$TOP/tests/e2e/stand-in-bzimage.sh" 6.2.0 >other-kernel
    BUILDER=pgboot@pgboot use_kernels 6.1.0
    refuses study.tar.gz "--with bzImage=PATH"
    refuses study.tar.gz "add --yes" --with bzImage=other-kernel
    contains "$output" "kernel = 6.1.0"
    local command="pgboot run study.tar.gz --box box.ini --with bzImage=other-kernel -o mine"
    run -1 script -qec "$command" /dev/null <<<n
    [[ ! -e mine ]]
    run -0 script -qec "$command" /dev/null <<<y
    contains "$output" 'the kernel "bzImage" is'
    equals "$(pgboot compare study.tar.gz mine --format json |
        jq -c '[.same_bytes, (.differences | map(.name)), .findings[0].outcome]')" \
        '[false,["SHA-256 of bzImage"],"reproduced"]'
}

@test "a results folder's own experiment.ini finds its scripts" {
    use_box
    use_kernels 6.1.0
    mkdir study
    echo 'SELECT 1;' >study/mine.sql
    printf '[run]\nkernel = 6.1.0\nboots = 1\nworkload = mine.sql\n' >study/study.ini
    pgboot run study/study.ini --box box.ini -o results
    rm -r study
    pgboot plan results/experiment.ini --box box.ini
    pgboot run results/experiment.ini --box box.ini -o again
    equals "$(query again '.[0].workload_sha256')" "$(query results '.[0].workload_sha256')"
    rm -r results
    pgboot run -o again --set boots=2
}
