#!/usr/bin/env bats
# `pgboot pxe --interface`: dnsmasq as the boot server, beside a network's own DHCP server.

load helpers
load netboot

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    AS_ROOT=(env "PATH=$PATH:/usr/sbin" unshare --net --pid --fork --kill-child --mount-proc)
    ((EUID == 0)) || AS_ROOT=(sudo -n "${AS_ROOT[@]}")
    "${AS_ROOT[@]}" ip tuntap add trial mode tap || skip "no network namespace with a tap device"
    mkdir root
}

# boots_from_dnsmasq FIRMWARE LOADER [stranger|http]
boots_from_dnsmasq() {
    local url=()
    [[ ${3-} != http ]] || url=(--url http://192.0.2.2:8080)
    pgboot pxe --root root --mac "$MAC" --firmware "$1" --loader "$2" "${url[@]}" \
        --after reboot --set boots=2 --set cmdline=no_timer_check
    "${AS_ROOT[@]}" "$TOP/tests/e2e/pxe-network.sh" "$@" 3>&-
    grep "DHCPACK.* $MAC" site.log
    equals "$(cat listeners.log)" ''
    [[ ${3-} != http ]] || equals "$(grep -o 'GET /pgboot/[^ ]*' http.log | sort -u | wc -l)" 4
    run -0 pgboot pxe --root root --mac "$MAC" --list
    contains "$output" 'go on with --serve or --boot 2'
}

@test "PXELINUX boots the box; another machine gets an address from the site, and nothing from us" {
    boots_from_dnsmasq bios pxelinux stranger
    contains "$(cat stranger.log)" 'net0: 192.0.2.1'
    contains "$(cat stranger.log)" 'Nothing to boot'
    contains "$(cat dnsmasq.log)" '52:54:00:00:00:02 proxy-ignored'
    contains "$(cat dnsmasq.log)" 'pxelinux.0 not found for 192.0.2.1'
    [[ ! -s stranger.0 ]]
}

@test "GRUB under BIOS" {
    boots_from_dnsmasq bios grub
}

@test "iPXE under UEFI, with the large files over HTTP" {
    boots_from_dnsmasq uefi ipxe http
}
