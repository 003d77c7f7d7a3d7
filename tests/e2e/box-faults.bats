#!/usr/bin/env bats
# What goes wrong around a real box. A script simulates the box and its guest.

load helpers
load guest
load box

campaign() {
    pgboot run --quick --box box.ini -o results "$@"
}

run_summary() {
    query results 'map("\(.round) \(.status) \(.tps)") | join(", ")'
}

@test "a stale job and a guest that resets are noticed, and their results are not kept" {
    write_box "$(actor_console)" "$(actor_power)"
    scenes normal stale reset
    run -0 campaign --set boots=2
    contains "$output" "the box came up with a stale job, on Linux 9.9.9"
    contains "$output" 'the guest reset or powered off in the step "load"'
    equals "$(run_summary)" "1 ok 100, 2 ok 100"
    wait_for grep -q disk lab/history
    equals "$(history_of_box)" "normal stale reset normal disk"
    run -1 pgboot collect results/logs/*.log -o rebuilt
    diff <(pgboot export results) <(pgboot export rebuilt)
}

@test "without a switch a stale job is waited for, and left out" {
    write_box "$(actor_console)"
    scenes normal stale
    serve campaign --set boots=2 2>progress
    campaign=$!
    wait_for grep -q 'reboot it now' progress
    serve "$ACTOR" lab reboots
    wait "$campaign"
    equals "$(run_summary)" "1 ok 100, 2 ok 100"
    grep -aq 'tps=666 .*(not this boot)' results/logs/*.log
}

@test "a console that hangs without closing is reopened" {
    write_box "grace = 3s" "$(actor_console)" "$(actor_power)"
    scenes hang
    run -0 campaign
    equals "$(run_summary)" "1 ok 100"
    equals "$(query results length boots)" 1
}

@test "a switch that has worked is waited for, and one that never has stops the campaign" {
    write_box "$(actor_console)" "$(actor_power)"
    touch lab/broken
    run -1 campaign --set boots=2
    contains "$output" "the outlet does not answer; \`pgboot box check\` tries each part"
    equals "$(query results length)" 0

    wait_for grep -q disk lab/history
    scenes outage
    run -0 pgboot run -o results
    contains "$output" "the outlet does not answer; trying again in 1s"
    equals "$(run_summary)" "1 ok 100, 2 ok 100"
}

@test "a long outage stops the campaign and blames no kernel" {
    write_box "outage_timeout = 2s" "$(actor_console)" "$(actor_power)"
    scenes blackout
    run -1 campaign --set boots=2
    contains "$output" "the box has failed for longer than outage_timeout = 2s"
    equals "$(run_summary)" "1 ok 100"
}

@test "Ctrl-C returns the box to its disk, and a second pgboot cannot use the box" {
    write_box "$(actor_console)" "$(actor_power)"
    scenes mute
    serve pgboot run --quick --box box.ini -o results 2>progress
    wait_for grep -q mute lab/history
    run -2 pgboot run --quick --box box.ini -o other
    contains "$output" "another pgboot is driving the box box7"
    run -2 pgboot pxe --box box.ini --quick
    contains "$output" "another pgboot is driving the box box7"
    kill -TERM "${SERVICES[0]}"
    wait_for grep -q disk lab/history
    contains "$(cat progress)" "interrupted with 1 run to go"
}

@test "Redfish: a slow power-off, a busy service and a changed ETag are tolerated" {
    start_redfish "$ACTOR" --slow-off 2 --busy 2 --edits 1 --action-info --systems 2
    write_box "$(actor_console)" "$REDFISH" "system = Node.1"
    run -0 campaign
    equals "$(run_summary)" "1 ok 100"
    equals "$(grep ^P redfish.log | cut -d ' ' -f 1,3-)" \
        'POST {"ResetType": "ForceOff"} 503
POST {"ResetType": "ForceOff"} 503
POST {"ResetType": "ForceOff"} 202
PATCH {"Boot": {"BootSourceOverrideEnabled": "Once", "BootSourceOverrideTarget": "Pxe", "BootSourceOverrideMode": "Legacy"}} 412
PATCH {"Boot": {"BootSourceOverrideEnabled": "Once", "BootSourceOverrideTarget": "Pxe", "BootSourceOverrideMode": "Legacy"}} 204
POST {"ResetType": "ForceOn"} 204
POST {"ResetType": "ForceOff"} 202
POST {"ResetType": "ForceOn"} 204'
    run -1 grep -raw secret --exclude=box.ini results
}

@test "Redfish: each refusal is named" {
    start_redfish "$ACTOR" --systems 2 --no-override --slow-off 4
    write_box "$(actor_console)" "$REDFISH"
    run -1 pgboot box check box.ini --no-boot
    contains "$output" "[redfish] system must name one of this service's systems: Node.2, Node.1"

    write_box "$(actor_console)" "$REDFISH" "system = Node.1" "[power]" "timeout = 1s"
    run -1 campaign
    contains "$output" "the box is still not off after [power] timeout = 1s"

    write_box "$(actor_console)" "$REDFISH" "system = Node.1" "[power]" "end = off"
    run -1 campaign
    contains "$output" "with 400: The boot source is read-only."
    run -1 grep START redfish.log
    echo "network_boot = no" >>box.ini
    run -0 campaign

    echo wrong >box7.secret
    : >redfish.log
    run -2 pgboot run --quick --box box.ini -o other
    contains "$output" "refuses the user or the password"
    equals "$(grep -ac ' 401$' redfish.log)" 1
}

@test "Redfish: a certificate must be known, unless the box file says otherwise" {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bmc \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out bmc.pem 2>/dev/null
    cat key.pem bmc.pem >both.pem
    start_redfish "$ACTOR" --certificate both.pem
    write_box "$(actor_console)" "$REDFISH"
    run -1 pgboot box check box.ini --no-boot
    contains "$output" "if you trust this certificate, set fingerprint = "
    for line in "ca_file = bmc.pem" "verify = no"; do
        write_box "$(actor_console)" "$REDFISH" "$line"
        run -0 pgboot box check box.ini --no-boot
        contains "$output" "the box is on"
    done
}

@test "a box file's mistakes are named, and its secrets are not shown" {
    write_box "sockets = 2" "disk_serial = S1" "[console]" "kind = serial" "[ipmi]" \
        "password = hunter2" "[redfish]" "url = https://root:hunter2@bmc.example.org" "[pwoer]" "a = b"
    run -2 pgboot plan --box box.ini
    contains "$output" "box.ini:11: password is not allowed here; use password_file or password_env"
    contains "$output" "box.ini:13: url must not contain a user or password"
    contains "$output" "box.ini:15: this line belongs under one of [box], [console], [power]"
    contains "$output" "sockets is for a box of the kind qemu, but this one has kind = pxe"
    [[ $output != *hunter2* ]]

    write_box "disk_serial = S1" "[console]" "kind = serial" "[power]" "kind = ipmi"
    run -2 env -u IPMI_PASSWORD pgboot plan --box box.ini
    contains "$output" "all data on the disk S1 would be lost; confirm with erase = yes"
    contains "$output" "the box file lacks [console] path, which kind = serial needs"
    contains "$output" "no [ipmi] password_file, and the variable IPMI_PASSWORD is not set"
}
