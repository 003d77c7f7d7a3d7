#!/usr/bin/env bats
# The ways in which vendors' Redfish services differ, as tests/box/redfish.py plays them.

load helpers
load box

# describe_box 'OPTION...' [LINE]...    the lines are for [box]
describe_box() {
    local options
    read -ra options <<<"$1"
    start_redfish "$ACTOR" "${options[@]}"
    write_box "${@:2}" "$(actor_console)" "$REDFISH" "[power]" "end = off"
    rm -rf results
}

# These take the same arguments. The first stops the campaign once the box has started.
start_with() {
    describe_box "$@"
    serve pgboot run --quick --box box.ini -o results
    wait_for grep START redfish.log
    kill -TERM "${SERVICES[-1]}"
    wait "${SERVICES[-1]}" || equals $? 1
}
run_with() {
    describe_box "$@"
    pgboot run --quick --box box.ini -o results
}

# The status of each PATCH, and how the system then started.
overrides() {
    awk '$1 == "PATCH" { print $NF } $1 == "START" { print $2, $3 }' redfish.log | xargs
}

@test "the mode is kept where a request would reset it, and only the box file changes it" {
    start_with '--resets-mode --mode UEFI' 'loader = ipxe'
    equals "$(overrides)" '204 Pxe UEFI'
    start_with '--mode Legacy' 'loader = ipxe' 'firmware = uefi'
    equals "$(overrides)" '204 Pxe UEFI'
    run_with '--mode UEFI' 'firmware = bios'
    equals "$(overrides)" '204 Pxe Legacy'
    describe_box '--mode UEFI'
    run -2 pgboot run --quick --box box.ini -o results
    contains "$output" 'the BMC boots the box by UEFI; set firmware = uefi'
    equals "$(overrides)" ''
}

@test "a property that is refused is left out, unless it has to change" {
    start_with '--fixed-mode 400 --refuses-once --mode UEFI' 'loader = grub' 'firmware = uefi'
    equals "$(overrides)" '400 204 Pxe UEFI'
    run_with '--mode absent' 'firmware = bios'
    equals "$(overrides)" '400 204 Pxe absent'
    describe_box '--fixed-mode 200' 'loader = grub' 'firmware = uefi'
    run -1 pgboot run --quick --box box.ini -o results
    contains "$output" 'its mode is Legacy, and firmware asks for UEFI'
    equals "$(overrides)" 200
}

@test "the override goes to the resource that takes it, with an ETag that is accepted" {
    run_with '--settings boot --etag weak'
    equals "$(overrides)" '412 204 Pxe Legacy'
    run_with '--settings other --etag unmatched'
    equals "$(overrides)" '412 412 204 Pxe Legacy'
}

@test "a box whose override is accepted and ignored is not switched on" {
    describe_box --ignores-override
    run -1 pgboot run --quick --box box.ini -o results
    contains "$output" 'Redfish accepted it, but /redfish/v1/Systems/Node.1 does not show it'
    equals "$(overrides)" 204
}

# certificate NAME    as from a factory, without the BMC's address; prints its fingerprint
certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=factory \
        -keyout - -out "$1.pem" >"$1.both" 2>/dev/null
    cat "$1.pem" >>"$1.both"
    openssl x509 -in "$1.pem" -noout -fingerprint -sha256
}

# check_with LINE...    for [redfish]
check_with() {
    write_box "$(actor_console)" "$REDFISH" "$@"
    pgboot box check box.ini --no-boot
}

@test "a factory certificate is pinned, and a server with another one is sent nothing" {
    local printed pin other address
    printed=$(certificate bmc) other=$(certificate other)
    pin=${printed#*=} other=${other#*=}
    start_redfish "$ACTOR" --certificate bmc.both
    run -1 check_with
    contains "$output" "if you trust this certificate, set fingerprint = ${pin,,}"
    run -1 check_with 'ca_file = bmc.pem'
    contains "$output" "replace ca_file with fingerprint = ${pin,,}"
    run -1 check_with "fingerprint = $other"
    contains "$output" "has another certificate than the box file names"
    equals "$(cat redfish.log)" ''
    for form in "$printed" "${pin//:/}" "${pin//:/ }"; do
        run -0 check_with "fingerprint = $form"
    done

    address=https://127.0.0.1:$(<redfish.port)
    mv redfish.log first.log
    cp first.log before.log
    start_redfish "$ACTOR" --certificate other.both --redirect "$address"
    run -1 check_with "fingerprint = $other"
    contains "$output" "has another certificate than the box file names"
    cmp before.log first.log

    run -2 check_with "fingerprint = ${pin:3}"
    contains "$output" "fingerprint takes a certificate's SHA-256"
    run -2 check_with "fingerprint = $pin" 'verify = no'
    contains "$output" '[redfish] fingerprint replaces verify = no'
    REDFISH=${REDFISH/https/http} run -2 check_with "fingerprint = $pin"
    contains "$output" 'fingerprint needs a url that starts with https://'
}
