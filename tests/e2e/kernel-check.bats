#!/usr/bin/env bats
# pgboot kernel check, of one config and of two.

load helpers
load kernel

@test "what stops the image is named with its consequence, and the status is 1" {
    whole_config 6.1.0 >good
    run -0 pgboot kernel check good
    equals "$output" "good has all that the image needs."
    grep -v -e SYSVIPC -e HUGETLBFS good >bad
    run -1 pgboot kernel check bad
    contains "$output" $'The image cannot run:\n  no CONFIG_SYSVIPC: PostgreSQL cannot start'
    contains "$output" $'Limitations:\n  no CONFIG_HUGETLBFS'
}

@test "a kernel is checked by name or path, with the modules that it came with" {
    whole_config 6.1.0 | sed 's/XFS_FS=y/XFS_FS=m/' >inside
    bzimage 6.1.0 inside >image
    pgboot kernel import image --name k
    for kernel in k image; do
        run -0 pgboot kernel check $kernel
        contains "$output" "CONFIG_XFS_FS is a module, and the kernel came without modules"
    done
    bzimage 6.1.0 >bare
    run -2 pgboot kernel check bare
    contains "$output" "import it again with --config"
}

@test "a config is read as people save it" {
    whole_config 6.1.0 | grep -v SYSVIPC >plain
    gzip <plain >packed
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' plain; } >windows
    iconv -t UTF-16 plain >wide
    for file in packed windows wide; do
        run -0 pgboot kernel check plain $file
        equals "$output" "The configs are the same."
    done
    run -1 pgboot kernel check <(cat plain)
    contains "$output" "no CONFIG_SYSVIPC"
}

@test "a fragment, a bad line and a missing file are bad input" {
    run -2 pgboot kernel check "$TOP/kernel-configs/qemu.config"
    contains "$output" "not a complete config"
    printf 'CONFIG_MMU=y\nCONFIG_SMP=yes\n' >typo
    run -2 pgboot kernel check typo
    contains "$output" "typo:2: the value yes"
    run -2 pgboot kernel check absent
    contains "$output" 'no kernel "absent"'
}

@test "a packaging config and a config that was cut short get no verdict" {
    whole_config 6.1.0 | head -n 3 >cut.config
    bzimage 6.1.0 >image
    for config in "$TOP/tests/data/import/config-wrong-verdict.config" cut.config; do
        run -2 pgboot kernel check "$config"
        contains "$output" "not a complete config"
        run -2 pgboot kernel import image --config "$config"
        contains "$output" "not a complete config"
    done
}

@test "complete configs of 2.6.9 and of another architecture get their verdicts" {
    whole_config 2.6.9 | sed 's/INIT_ENV.*/RWSEM_GENERIC_SPINLOCK=y/; s/HAS_IOMEM/CRC32/' >old
    pgboot kernel check old
    whole_config 6.1.0 | sed s/X86_64/RISCV/ >riscv
    run -1 pgboot kernel check riscv
    contains "$output" "no CONFIG_X86_64"
}

@test "of two configs, the differences that affect performance come first" {
    printf '%s\n' CONFIG_AAA=y CONFIG_HZ=250 CONFIG_SAME=y "# CONFIG_GONE is not set" >a
    printf '%s\n' CONFIG_AAA=m CONFIG_HZ=1000 CONFIG_SAME=y CONFIG_SCHED_AUTOGROUP=y >b
    run -0 pgboot kernel check a b
    equals "$output" "a -> b

Known to affect performance (2):
  timer tick  HZ               250 -> 1000
  scheduler   SCHED_AUTOGROUP  absent -> y

Other differences (1):
  AAA  y -> m"
}
