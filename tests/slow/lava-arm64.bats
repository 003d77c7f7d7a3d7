#!/usr/bin/env bats
# A LAVA job for arm64, on the mock lab's QEMU virt.

load ../e2e/helpers
load ../e2e/guest
load ../full/lava

setup_file() {
    "$TOP/scripts/deps.sh" arm64
    make -C "$TOP" ARCH=arm64
}

@test "the kernel makes the job an arm64 one, and it runs" {
    write_box 'device_type = qemu'
    run -0 pgboot run --quick --box box.ini --set kernel=debian+arm64 -o results
    equals "$(jq -r .context.arch job-1.json)" arm64
    equals "$(query results 'map("\(.status) \(.emulated)") | unique | join(", ")')" 'ok yes'
    contains "$(fact results kernel.cmdline)" 'console=ttyAMA0,115200 '
}
