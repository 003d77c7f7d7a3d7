#!/usr/bin/env bats
# `pgboot run` on a box of the kind lava, against tests/box/lava.py.

load ../e2e/helpers
load ../e2e/guest
load lava

@test "two boots run at once, past a flaky proxy, and each result names its device" {
    write_box 'device_type = qemu' 'kvm = no'
    touch flaky
    run -0 pgboot run --box box.ini --set boots=2 --set duration=1s --set clients=1 \
        --set "cmdline?=\"a='b c'\"" -o results
    contains "$output" 'with 502; retrying while job'
    equals "$(query results 'map("\(.device) \(.status) \(.emulated)") | sort | join(", ")')" \
        'qemu-01 ok yes, qemu-02 ok yes'
    contains "$(fact results kernel.cmdline)" " a='b c'"
    equals "$(grep -m 2 -E 'POST|logs' calls.log | cut -d ' ' -f 1 | xargs)" 'POST POST'
    run -1 grep cancel calls.log
    run -1 grep -r "$LAVA_TOKEN" results job-1.json
    equals "$(find root -mindepth 1)" ''
}

@test "LAVA's validator accepts the job of each method, and Ctrl-C cancels it" {
    local method number=0 cancels_by=POST
    touch busy
    echo "$LAVA_TOKEN" >token
    for method in qemu ipxe grub; do
        write_box 'device_type = x86' "method = $method" 'tags = big, numa' 'token_file = token'
        LAVA_TOKEN=wrong pgboot run --box box.ini --set boots=1 -o "$method" 3>&- &
        number=$((number + 1))
        wait_for grep "GET /api/v0.2/jobs/$number/" calls.log
        kill -INT $!
        wait $! || equals $? 1
        grep "$cancels_by /api/v0.2/jobs/$number/cancel/ 200" calls.log
        touch old
        cancels_by=GET
        /usr/bin/python3 /usr/share/lava-common/lava-schema.py job --strict "job-$number.json"
        equals "$(jq -c '[.actions[1].boot.method, .tags]' "job-$number.json")" \
            "[\"$method\",[\"big\",\"numa\"]]"
    done
    equals "$(find root -mindepth 1)" ''
}

@test "iPXE boots a job through the network card that the lab names" {
    write_box 'device_type = x86' 'tags = big, numa' '[box]' 'cmdline = no_timer_check'
    # shellcheck disable=SC2016
    run -0 pgboot run --quick --box box.ini --set 'cmdline?="a=$b ; #c"' -o results
    equals "$(jq -r '.actions[1].boot.commands[0]' job-1.json)" 'dhcp net1'
    equals "$(query results 'map(.status) | unique | join(" ")')" ok
    # shellcheck disable=SC2016
    contains "$(fact results kernel.cmdline)" ' a=$b ; #c'
}

@test "devices that differ in their boot_interface are named, and every card is tried" {
    write_box 'device_type = x86' 'tags = big'
    touch no-power
    run -1 pgboot run --quick --box box.ini -o results
    contains "$output" 'sets up the network of x86-01 and x86-02 differently'
    equals "$(jq -r '.actions[1].boot.commands[0]' job-1.json)" dhcp
}

@test "a broken lab is named, however long its log, and no kernel is blamed" {
    write_box 'device_type = qemu' 'jobs = 1'
    touch no-power
    echo 9000 1000 >chatty
    run -1 pgboot run --box box.ini --set boots=1 -o results
    contains "$output" 'LAVA job 1 ended as Incomplete: Unable to reboot'
    [[ $output != *'does not boot'* ]]
}

@test "a line of the log that is beyond the limit is named" {
    write_box 'device_type = qemu' 'jobs = 1' '[box]' 'outage_timeout = 1ms'
    touch no-power
    echo 1 5000000 >chatty
    run -1 pgboot run --box box.ini --set boots=1 -o results
    contains "$output" 'line 2 of the log of LAVA job 1 is longer than the limit of 4MB'
}

@test "a wrong token, device type, tag or box file is bad input" {
    write_box 'device_type = qemu'
    LAVA_TOKEN=wrong-secret run -2 pgboot run --box box.ini -o wrong-token
    contains "$output" 'Invalid token'
    [[ $output != *wrong-secret* ]]
    write_box 'device_type = big box'
    run -2 pgboot run --box box.ini -o wrong-type
    contains "$output" 'no device type "big box"'
    write_box 'device_type = x86' 'tags = big, nuam'
    run -2 pgboot run --box box.ini -o wrong-tag
    contains "$output" 'no tag "nuam"'
    write_box
    run -2 env -u LAVA_TOKEN pgboot run --box box.ini -o incomplete
    contains "$output" 'lacks [lava] device_type'
    contains "$output" 'LAVA_TOKEN is not set'
    run -1 grep POST calls.log
}
