#!/usr/bin/env bats
# A kernel's id does not depend on the host's depmod, but a campaign keeps an id that did.

load helpers
load kernel
load kernel-packages
load box
load stand-ins

# Puts first in the PATH a depmod that writes one more index, as Debian 13's does.
use_newer_depmod() {
    mkdir bin
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n"%s" "$@" && echo >"$4/lib/modules/$5/modules.weakdep"\n' "$TOP/output/depmod" >bin/depmod
    chmod +x bin/depmod
    PATH=$PWD/bin:$PATH
}

@test "a kernel has one id whatever depmod the host has" {
    installed root 5.4.9
    use_box
    pgboot kernel import root --name before
    use_newer_depmod
    pgboot kernel import root --name after
    equals "$(fact after id)" "$(fact before id)"
}

@test "a campaign resumes with a lost kernel that the host's depmod had indexed" {
    installed root 5.4.9
    use_box
    use_newer_depmod
    mkdir -p former/output
    ln -s "$TOP/rootfs" former
    ln -s "$TOP"/output/*.{json,gz} "$PWD/bin/depmod" former/output
    cp "$TOP/output/pgboot" former/output
    former/output/pgboot run --box box.ini --set "kernel=$PWD/root" --set boots=1 -o results
    rm -r cache/v1/kernel

    pgboot run --set boots=2 -o results
    pgboot kernel import root --name now
    run -0 pgboot export results --format json
    equals "$(jq -c '[(.runs | length), (.runs | map(.kernel_sha256) | unique | length)]' <<<"$output")" '[2,1]'
    lacks "$output" "$(fact now id)"
}
