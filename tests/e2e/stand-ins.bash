# For tests of what pgboot chooses. The box and the kernels are stand-ins, in a cache of their own.
# shellcheck shell=bash

# use_box LINE...    The box appends each job that it gets to lab/jobs, once for each run.
# shellcheck disable=SC2120
use_box() {
    export PGBOOT_CACHE=$PWD/cache
    write_box "attempts = 1" "$@" "$(actor_console)" "$(actor_power)" "end = off"
    printf '#!/bin/sh\ncat job >>jobs\necho 100\n' >lab/tps
    chmod +x lab/tps
}

use_counting_qemu() {
    mkdir bin
    ln -s "$TOP/tests/box/counting-qemu.sh" bin/qemu-system-x86_64
    export PGBOOT_CACHE=$PWD/cache PATH=$PWD/bin:$PATH
}

# use_kernels RELEASE...    imports them under their releases
use_kernels() {
    local release
    for release in "$@"; do
        "$TOP/tests/e2e/stand-in-bzimage.sh" "$release" >bzImage
        pgboot kernel import bzImage >/dev/null 2>&1
    done
}

# in_jobs NAME    prints the different values that a field had in those jobs
in_jobs() {
    grep -oE " (set\.)?$1=[^ ]*" lab/jobs | cut -d= -f2 | sort -u | xargs
}

# use_campaign_of_1_0    half done, with a writing workload on a disk and no scale
use_campaign_of_1_0() {
    use_box
    ln -s "$ACTOR" lab/actor.sh
    tar -xf "$TOP/tests/data/formats/1.0.0/half-done.tar.xz"
    pgboot kernel import bzImage >/dev/null 2>&1
}
