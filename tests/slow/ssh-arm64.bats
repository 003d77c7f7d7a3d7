#!/usr/bin/env bats
# An arm64 server with UEFI and ACPI, as the large providers rent them, that only SSH reaches.

load ../e2e/helpers
load ../e2e/guest
load ssh

setup_file() {
    "$TOP/scripts/deps.sh" arm64
    make -C "$TOP" ARCH=arm64
    prepare_machine arm64 debian:bookworm+arm64 debian:trixie+arm64
    start_on_loopback
}

teardown_file() {
    stop_machine
}

@test "pgboot asks the machine for its architecture, and goes from kernel to kernel by kexec" {
    write_box root "stop_services = yes" "cmdline = $EMULATED"
    write_experiment "debian:bookworm, debian:trixie" "duration = 2s"
    run -0 pgboot box check box.ini --no-boot --set kernel=debian:bookworm
    contains "$output" "on aarch64, with systemd"
    # Debian's arm64 kernels have only the older call.
    contains "$output" "kexec_file_load not available"
    contains "$output" "kexec_load: loaded"

    pgboot run x.ini --box box.ini -o results 2>progress
    equals "$(stored_runs)" "debian:bookworm ok, debian:trixie ok"
    equals "$(fact results boot.began | paste -sd ' ')" "distribution previous-boot"
    equals "$(query results 'map(.kernel_release | endswith("-arm64")) | unique[]')" true
    machine_is_back
}
