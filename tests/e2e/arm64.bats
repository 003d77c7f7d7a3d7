#!/usr/bin/env bats
# Kernels for arm64 on an x86-64 host, as stand-ins. tests/slow/arm64.bats builds and boots real ones.

load helpers
load kernel
load kernel-packages
load records

RELEASE=6.1.0-9-arm64

arm64_image() {
    "$TOP/tests/e2e/stand-in-arm64-image.py" "$@"
}

arm64_config() {
    whole_config 6.1.0 | sed s/X86_64/ARM64/ | cat - "$TOP/kernel-configs/arm64/required.config"
}

# arm64_module FILE    marks the object of module() as arm64's
arm64_module() {
    module "$1" $RELEASE
    printf '\xb7' | dd of="$1" bs=1 seek=18 conv=notrunc status=none
}

# Gives linux/ an Image, whose release shows what make was told.
add_arm64_to_tree() {
    mkdir linux/arch/arm64 tools
    # shellcheck disable=SC2016
    printf 'Image:\n\tmkdir -p $(O)/arch/arm64/boot\n\t%s 9.1.0-$(ARCH)-$(CROSS_COMPILE) >$(O)/arch/arm64/boot/Image\n' \
        "$TOP/tests/e2e/stand-in-arm64-image.py" >>linux/Makefile
    ln -s "$(command -v gcc)" tools/aarch64-linux-gnu-gcc
    PATH=$PWD/tools:$PATH
}

@test "an Image is one kernel, plain, gzipped or in a decompressor, and a copy of its entry too" {
    for form in plain gzip zboot; do
        arm64_image $RELEASE $form >"$form"
        run -0 pgboot kernel import "$form" --name "$form"
        contains "$output" "is Linux $RELEASE for arm64"
    done
    cp -r "$(dirname "$(fact zboot image)")" entry
    pgboot kernel import entry --name copy
    equals "$(pgboot kernel list --format json | jq -c '[length, (map([.id, .architecture, .compiler]) | unique[][1:])]')" \
        '[4,["arm64","gcc (Stand-in) 1.0"]]'
    cmp plain "$(fact zboot image)"
}

@test "an Image that cannot run, and parts of another architecture, are refused" {
    mkdir -p root/boot
    for form in plain gzip zboot; do
        arm64_image $RELEASE $form | head -c -9 >short
        run -2 pgboot kernel import short
        contains "$output" truncated
    done
    arm64_image $RELEASE big-endian >big
    run -2 pgboot kernel import big
    contains "$output" big-endian

    arm64_image $RELEASE >root/boot/vmlinuz-$RELEASE
    whole_config 6.1.0 >x86.config
    run -2 pgboot kernel import root --config x86.config
    contains "$output" "x86.config is a config for x86-64, but the image is for arm64"
    module root/lib/modules/$RELEASE/kernel/fs/ext4/ext4.ko $RELEASE
    run -2 pgboot kernel import root
    contains "$output" "the module ext4 is for x86-64, but the image is for arm64"
    equals "$(pgboot kernel list --format json)" "[]"
}

@test "a kernel gets the modules and the checks of its architecture" {
    mkdir -p root/boot
    arm64_image $RELEASE >root/boot/vmlinuz-$RELEASE
    arm64_config >root/boot/config-$RELEASE
    for path in fs/ext4/ext4 drivers/watchdog/sbsa_gwdt sound/snd; do
        arm64_module root/lib/modules/$RELEASE/kernel/$path.ko
    done
    pgboot kernel import root --name arm
    equals "$(modules_in arm modules)" "ext4.ko sbsa_gwdt.ko"
    equals "$(pgboot kernel check arm)" "arm has all that the image needs."
    arm64_config | grep -v PL011 >config
    run -0 pgboot kernel check config
    contains "$output" "no result reaches ttyAMA0"
    arm64_config | grep -v SERIAL >config
    run -1 pgboot kernel check config
}

@test "a build is for arm64 if an option, make's ARCH or its config says so" {
    make_tree
    add_arm64_to_tree
    arm64_config >config
    for how in "--architecture aarch64" ARCH=arm64 "--config config"; do
        # shellcheck disable=SC2086
        run -0 pgboot kernel build linux $how --name built
        contains "$output" "built is Linux 9.1.0-arm64-aarch64-linux-gnu- for arm64"
        grep -x CONFIG_SERIAL_AMBA_PL011=y "$(fact built config)"
    done
    run -2 pgboot kernel build linux --config config --architecture x86-64
    contains "$output" "config is for arm64, but"
    run -2 pgboot kernel build linux --architecture riscv
    contains "$output" 'the architecture is x86-64 or arm64, not "riscv"'
}

@test "a campaign has one architecture" {
    arm64_image $RELEASE >Image
    bzimage 6.1.0 >bzImage
    pgboot kernel import Image --name debian+arm64
    pgboot kernel import bzImage --name pc
    run -2 pgboot plan --set kernel=pc,debian+arm64
    contains "$output" 'the kernel "debian+arm64" is for arm64, but the box is x86-64'

    printf '[box]\narchitecture = arm64\naccelerator = kvm\nfirmware = bios\n' >box.ini
    run -2 pgboot plan --box box.ini --set kernel=pc,debian
    contains "$output" 'the kernel "pc" is for x86-64, but the box is arm64'
    lacks "$output" '"debian"'
    contains "$output" "KVM cannot run arm64 on this x86-64 host"
    contains "$output" "arm64 has no BIOS"
}

@test "runs of two architectures are never pooled, even from boxes of one name and size" {
    local number=0 model kernel id
    for model in Xeon Xeon arm64+Neoverse-N1 arm64+Neoverse-N1; do
        for kernel in 6.1 6.2; do
            printf -v id '%012x-0000abcd' $((++number))
            echo "1 $id 1 boot box=qemu set.kernel=$kernel"
            echo "1 $id 2 facts set=0 cpu.model=$model cpu.count=2 memory.MemTotal=1000000"
            echo "1 $id 3 result key=c-$number run=1 status=ok tps=100$number"
            echo "1 $id 4 end status=ok"
        done
    done | seal >console.log
    pgboot collect console.log -o results
    equals "$(pgboot compare results --format json | jq -c '[.comparisons[] | [.cell.box_hardware, .n]] | sort')" \
        '[["2 CPUs; 976 MB; Xeon",[2,2]],["2 CPUs; 976 MB; arm64 Neoverse-N1",[2,2]]]'
}
