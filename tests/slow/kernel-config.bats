#!/usr/bin/env bats
# The default config, and every option that pgboot names, against the real Kconfig of Debian's
# source packages. Nothing is compiled but Kconfig itself. KERNEL_TREES may name a folder that keeps
# the sources from one run to the next.
# shellcheck disable=SC2016

load ../e2e/helpers
load ../e2e/kernel

VERSIONS=(5.10 6.1 6.12 7.3)
SUITES=(bullseye bookworm trixie trixie-backports)

# apt with lists of its own, for the suites above on this machine's Debian mirror.
own_apt() {
    apt-get -qq -c "$PWD/apt.conf" "$@"
}

prepare_apt() {
    local codename mirror
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $codename" |
        grep -m 1 '/debian/$')
    mkdir -p lists/partial apt-cache empty
    printf "deb [target=Packages signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror %s main\n" \
        "${SUITES[@]}" >sources.list
    printf '%s "%s";\n' Dir::Etc::SourceList "$PWD/sources.list" Dir::Etc::SourceParts "$PWD/empty" \
        Dir::State::Lists "$PWD/lists" Dir::Cache "$PWD/apt-cache" APT::Sandbox::User "$(id -un)" >apt.conf
    echo '#clear APT::Update;' >>apt.conf
    own_apt update
}

# unpack VERSION: leaves what Kconfig needs in VERSION/, and the options of our architectures in VERSION.options.
unpack() {
    own_apt download "linux-source-$1"
    mkdir "$1"
    dpkg-deb --fsys-tarfile "linux-source-$1"_*.deb | tar -xO --wildcards '*/linux-source-*.tar.xz' |
        tar -xJ -C "$1" --strip-components=1 --wildcards --no-wildcards-match-slash '*/Makefile' \
            '*/scripts' '*/arch/x86/Makefile*' '*/arch/arm64/Makefile' \
            --wildcards-match-slash '*/Kconfig*'
    rm "linux-source-$1"_*.deb
    find "$1" -type f -name 'Kconfig*' -not -path '*/scripts/kconfig/*' \
        \( -not -path "$1/arch/*/*" -o -path "$1/arch/x86/*" -o -path "$1/arch/arm64/*" \) \
        -exec sed -nE 's/^\s*(menu)?config\s+(\w+).*/\2/p' {} + | sort -u >"$1.options"
}

setup_file() {
    export TREES=${KERNEL_TREES:-$BATS_FILE_TMPDIR}
    cd "$TREES" || return
    for version in "${VERSIONS[@]}"; do
        [[ -e apt.conf || -e $version.options ]] || prepare_apt
        [[ -e $version.options ]] || unpack "$version"
    done
    cat >no-compile <<'END'
#!/bin/bash
[[ " $* " == *" bzImage "* || " $* " == *" Image "* ]] || exec "$@"
cd pgboot-output && mkdir -p arch/{x86,arm64}/boot
release=$(sed -n 's/^# Linux\S* \(\S*\) Kernel Configuration/\1/p' .config)
[[ " $* " == *" bzImage "* ]] || exec "$TOP/tests/e2e/stand-in-arm64-image.py" "$release" >arch/arm64/boot/Image
"$TOP/tests/e2e/stand-in-bzimage.sh" "$release" .config >arch/x86/boot/bzImage
END
    chmod +x no-compile
}

# configure VERSION [OPTION]...: no option may be dropped or missed. Leaves the file "config".
configure() {
    run -0 pgboot kernel build "$TREES/$1" --wrap "$TREES/no-compile" --name k "${@:2}"
    lacks "$output" "was dropped"
    run -0 pgboot kernel check k
    equals "$output" "k has all that the image needs."
    cp "$(fact k config)" config
}

# has NAME[=VALUE]...
has() {
    for option in "$@"; do
        [[ $option == *=* ]] || option+='=y'
        equals "$(grep "^CONFIG_${option%=*}=" config)" "CONFIG_$option"
    done
}

has_none() {
    for option in "$@"; do
        equals "$(grep "^CONFIG_$option=" config)" ""
    done
}

has_what_servers_run() {
    has NR_CPUS=8192 NODES_SHIFT=10 CPUMASK_OFFSTACK X86_X2APIC IRQ_REMAP INTEL_IDLE \
        X86_INTEL_PSTATE CPU_FREQ_DEFAULT_GOV_PERFORMANCE SCHEDSTATS SCHED_AUTOGROUP NUMA_BALANCING \
        TRANSPARENT_HUGEPAGE_ALWAYS CPU_MITIGATIONS HZ=250
    has_none DEBUG_PREEMPT X86_DEBUG_FPU RCU_TRACE GCC_PLUGINS
}

@test "5.10 gets upstream's defaults and a server's drivers" {
    configure 5.10
    has_what_servers_run
    has PREEMPT_NONE RETPOLINE
}

@test "so do 6.1 and 6.12, with the options that are new in them" {
    for version in 6.1 6.12; do
        configure $version
        has_what_servers_run
        has PREEMPT_NONE PREEMPT_DYNAMIC SCHED_CLUSTER X86_AMD_PSTATE
    done
}

@test "so does 7.3, whose preemption is lazy" {
    configure 7.3
    has_what_servers_run
    has PREEMPT_LAZY PREEMPT_DYNAMIC SCHED_CLUSTER SCHED_CACHE X86_AMD_PSTATE MITIGATION_RETPOLINE
}

@test "so does arm64, in every version" {
    for version in "${VERSIONS[@]}"; do
        configure "$version" --architecture arm64
        has ARM64 NR_CPUS=1024 ACPI_NUMA ACPI_CPPC_CPUFREQ ARM_SBSA_WATCHDOG VIRTIO_BLK
    done
}

@test "every pin takes effect, and leaves new features alone" {
    for version in 5.10 7.3; do
        configure $version --oldest-kernel 2.6.9
        has HZ=1000 TRANSPARENT_HUGEPAGE_MADVISE X86_ACPI_CPUFREQ NUMA_BALANCING NR_CPUS=8192
        has_none INTEL_IDLE X86_INTEL_PSTATE X86_AMD_PSTATE NUMA_BALANCING_DEFAULT_ENABLED SCHEDSTATS
    done
    has SCHED_CACHE SCHED_CLUSTER
}

@test "a fragment can still limit the CPUs, and the shipped ones work over allnoconfig" {
    echo CONFIG_NR_CPUS=64 >small
    configure 7.3 --fragment small
    has NR_CPUS=64
    configure 7.3 --config allnoconfig --fragment required --fragment qemu --fragment servers \
        --fragment performance
    has NUMA_BALANCING NR_CPUS=8192
}

# not_in VERSION: passes on the names, which may have wildcards, that it does not define.
not_in() {
    sort -u | while read -r name; do
        grep -qx "${name//\*/.*}" "$TREES/$1.options" || echo "$name"
    done
}

@test "the options in messages and in the manual exist" {
    grep -rhoE '\bCONFIG_[A-Z0-9_]+' "$TOP"/{init,src,docs,experiments} | sed s/CONFIG_// |
        grep -vx -e PATH -e NAME >names
    grep -qx SYSVIPC names
    equals "$(not_in 7.3 <names)" ""
}

@test "the options in fragments and tables exist, or are listed as retired" {
    {
        grep -ohE '\bCONFIG_\w+' "$TOP"/kernel-configs/{,arm64/}*.config | sed s/CONFIG_//
        grep -ohE '"[A-Z0-9_* ]+"' "$TOP"/src/kconfig/{needs,diff}.c | tr -d '"' | tr ' ' '\n' |
            grep -vx -e '' -e HAVE_ -e _HAS_ -e IOMMU -e '[0-9]*'
    } | not_in 7.3 >named
    grep -v '^#' "$TOP/tests/slow/retired-options.txt" >retired
    diff named <(cut -d ' ' -f 2- retired | tr ' ' '\n' | sort)
    for version in 5.10 6.1 6.12; do
        equals "$(sed -n "s/^$version //p" retired | tr ' ' '\n' | not_in $version)" ""
    done
}
