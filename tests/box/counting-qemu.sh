#!/usr/bin/env bash
# A stand-in for a counting QEMU and its guest. A kernel's release ends in the instructions of its
# function "varying", and a transaction takes 100,000 more. With 0 the kernel panics.
set -eu
[[ $1 != --version ]] || exec echo "QEMU emulator version 7.2.0"
while [[ $1 != -initrd ]]; do shift; done
# The job is the last archive, and a small one.
tail -c 65536 "$2" >end
start=$(LC_ALL=C grep -aobP '\x1f\x8b\x08\0{5}' end | tail -n 1 | cut -d: -f1)
job=$(tail -c "+$((start + 1))" end | gzip -dc | cpio -i --quiet --to-stdout '*job/job')
release=$(grep -o 'expected_release=[^ ]*' <<<"$job" | cut -d= -f2)
varying=${release##*-}
((varying)) || exec echo "Kernel panic - not syncing: planted" >console

records() {
    local run
    echo "$(grep '^boot ' <<<"$job") kernel_release=$release$(sed -n 's/^settings//p' <<<"$job" | sed 's/ / set./g')"
    sed -n 's/^run //p' <<<"$job" | while read -r run; do
        echo "profile ${run%% *} server;main=100000 server;varying_%5Bk%5D=$varying"
        echo "result $run status=ok transactions_done=1 instructions_per_tx=$((100000 + varying))" \
            "kernel_instructions_per_tx=$varying user_instructions_per_tx=100000"
    done
    echo "end status=ok"
}

# shellcheck source=tests/e2e/records.bash
source "$TOP/tests/e2e/records.bash"
boot=$(grep -o 'launch=[0-9a-f]*' <<<"$job" | cut -d= -f2)-00000001
records | awk -v boot="$boot" '{ print 1, boot, NR, $0 }' | seal >console
