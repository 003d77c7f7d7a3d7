# For tests that boot a guest, with plain QEMU or through pgboot, and read its results.
# shellcheck shell=bash

export IMAGE=$TOP/output/initramfs.cpio.gz

# kernel_path NAME FIELD    where FIELD is image, config, modules or release
kernel_path() {
    pgboot kernel list --format json |
        jq -er --arg name "$1" --arg field "$2" '.[] | select(.name == $name) | .[$field]'
}

# boot_plain INITRAMFS CMDLINE [QEMU_OPTION]...    prints the console of Debian's kernel
boot_plain() {
    local initramfs=$1 cmdline=$2
    shift 2
    timeout 600 qemu-system-x86_64 -accel tcg -display none -serial stdio -no-reboot -nic none \
        -m 512 -kernel "$(kernel_path debian image)" -initrd "$initramfs" \
        -append "console=ttyS0 no_timer_check panic=1 $cmdline" "$@" </dev/null
}

# query RESULTS JQ_FILTER [TABLE]    applies the filter to the array of the table's rows
query() {
    local table=${3:-runs}
    pgboot export "$1" --format json --table "$table" | jq -r ".$table | $2"
}

# fact RESULTS NAME    prints the different values that a fact had
fact() {
    query "$1" "map(select(.name == \"$2\").value) | unique | .[]" facts
}

# meddling COMMANDS    prints a --set that has root run them in the guest, beside init
meddling() {
    local inner="rdinit=/bin/sh -- -c \"($1) >/dev/null 2>&1 & exec /init\""
    printf 'cmdline="%s"' "${inner//\"/\"\"}"
}
