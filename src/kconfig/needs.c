#include "kconfig/needs.h"

#include "util/text.h"

const struct kconfig_need kconfig_needs[] = {
    {"X86_64 ARM64", KCONFIG_REQUIRED, NULL, NULL, NULL,
     "the image's programs are for x86-64 or arm64"},
    {"BLK_DEV_INITRD", KCONFIG_REQUIRED, NULL, NULL, NULL, "the kernel cannot load the image"},
    {"RD_GZIP", KCONFIG_REQUIRED, NULL, "2.6.30", NULL, "the kernel cannot unpack the image"},
    {"BINFMT_ELF", KCONFIG_REQUIRED, NULL, NULL, NULL, "init cannot start"},
    {"TTY", KCONFIG_REQUIRED, NULL, "3.9", NULL, "there is no console for the results"},
    {"SERIAL_8250 SERIAL_AMBA_PL011", KCONFIG_REQUIRED, NULL, NULL, NULL,
     "there is no serial port for the results"},
    {"SERIAL_8250_CONSOLE SERIAL_AMBA_PL011_CONSOLE", KCONFIG_REQUIRED, NULL, NULL, NULL,
     "no result reaches the serial port"},
    {"PROC_FS", KCONFIG_REQUIRED, NULL, NULL, NULL, "init cannot read the command line"},
    {"SYSFS", KCONFIG_REQUIRED, NULL, NULL, NULL, "init cannot find CPUs and devices"},
    {"SYSVIPC", KCONFIG_REQUIRED, NULL, NULL, NULL, "PostgreSQL cannot start"},
    {"MULTIUSER", KCONFIG_REQUIRED, NULL, "4.1", NULL,
     "root is the only user, and PostgreSQL refuses it"},
    {"FUTEX", KCONFIG_REQUIRED, NULL, NULL, NULL, "threads and semaphores cannot wait"},
    {"EPOLL", KCONFIG_REQUIRED, NULL, NULL, NULL, "the client cannot wait for its connections"},
    {"POSIX_TIMERS", KCONFIG_REQUIRED, NULL, "4.10", NULL, "PostgreSQL cannot set its time-outs"},
    {"NET", KCONFIG_REQUIRED, NULL, NULL, NULL, "there are no sockets"},
    {"UNIX", KCONFIG_REQUIRED, NULL, NULL, NULL, "clients cannot connect to PostgreSQL"},
    {"TMPFS", KCONFIG_REQUIRED, NULL, NULL, NULL, "init cannot mount a tmpfs for the database"},

    {"SMP", KCONFIG_OPTIONAL, NULL, NULL, NULL, "only one CPU is used"},
    {"SHMEM", KCONFIG_OPTIONAL, NULL, NULL, NULL,
     "shared memory and tmpfs use ramfs, unlike any server"},
    {"INET", KCONFIG_OPTIONAL, "connection=tcp", NULL, NULL, "clients cannot connect through TCP"},
    {"BINFMT_SCRIPT", KCONFIG_OPTIONAL, NULL, "3.10", NULL,
     "scripts that start with #! cannot run"},
    {"PRINTK", KCONFIG_OPTIONAL, NULL, "2.6.12", NULL, "a panic or a warning leaves no message"},
    {"BUG", KCONFIG_OPTIONAL, NULL, "2.6.12", NULL, "the kernel's warnings go unnoticed"},
    {"SIGNALFD", KCONFIG_OPTIONAL, "postgres=default postgres=native", "2.6.22", NULL,
     "native builds of PostgreSQL cannot start; set postgres = portable"},
    {"EVENTFD", KCONFIG_OPTIONAL, NULL, "2.6.22", NULL,
     "imported programs that use eventfd() may fail"},
    {"TIMERFD", KCONFIG_OPTIONAL, NULL, "2.6.25", NULL,
     "imported programs that use timerfd may fail"},
    {"FILE_LOCKING", KCONFIG_OPTIONAL, NULL, "2.6.28", NULL, "programs that lock files fail"},
    {"ADVISE_SYSCALLS", KCONFIG_OPTIONAL, NULL, "3.18", NULL,
     "PostgreSQL cannot prefetch from a disk"},
    {"SYSCTL", KCONFIG_OPTIONAL, NULL, NULL, NULL, "no sysctl can be set or recorded"},
    {"PROC_SYSCTL", KCONFIG_OPTIONAL, NULL, "2.6.19", "7.3",
     "there is no /proc/sys to set sysctls in"},
    {"PCI", KCONFIG_OPTIONAL, NULL, NULL, NULL, "no disk and no watchdog is found"},
    {"ACPI", KCONFIG_OPTIONAL, NULL, NULL, NULL,
     "CPUs may be missed, and the box cannot turn itself off"},
    {"HOTPLUG_CPU", KCONFIG_OPTIONAL, NULL, "2.6.13", NULL,
     "the cpus setting cannot take CPUs offline"},
    {"CPU_ISOLATION", KCONFIG_OPTIONAL, NULL, "4.15", NULL,
     "isolcpus= on the command line does nothing"},
    {"HUGETLBFS", KCONFIG_OPTIONAL, "huge_pages=yes", NULL, NULL,
     "PostgreSQL cannot use huge pages"},
    {"PERF_EVENTS PERF_COUNTERS", KCONFIG_OPTIONAL, "profile=yes", "2.6.31", NULL,
     "a profile cannot use perf events"},
    {"KALLSYMS", KCONFIG_OPTIONAL, NULL, NULL, NULL,
     "a profile cannot name the kernel's functions"},
    {"DEBUG_FS", KCONFIG_OPTIONAL, NULL, "2.6.11", NULL, "the knobs in debugfs cannot be set"},
    {"SCHED_DEBUG", KCONFIG_OPTIONAL, NULL, "2.6.23", "6.15", "most scheduler knobs are missing"},
    {"BLOCK", KCONFIG_OPTIONAL, "storage=disk", "2.6.19", NULL, "no disk can be used"},
    /* Any boot may have a results partition. */
    {"MSDOS_PARTITION", KCONFIG_OPTIONAL, NULL, NULL, NULL,
     "marked partitions in an MBR are not found"},
    {"EFI_PARTITION", KCONFIG_OPTIONAL, NULL, NULL, NULL,
     "marked partitions in a GPT are not found"},
    {"EXT4_FS EXT3_FS", KCONFIG_MODULAR, "filesystem=ext3", NULL, NULL,
     "the database cannot be on ext3"},
    {"EXT4_FS", KCONFIG_MODULAR, "filesystem=ext4", "2.6.28", NULL,
     "the database cannot be on ext4"},
    {"XFS_FS", KCONFIG_MODULAR, "filesystem=xfs", NULL, NULL, "the database cannot be on XFS"},
    {0},
};

const struct kconfig_need kconfig_needs_of_arm64[] = {
    {"SERIAL_AMBA_PL011_CONSOLE", KCONFIG_OPTIONAL, NULL, NULL, NULL,
     "no result reaches ttyAMA0, the serial port of QEMU and of most servers"},
    {"PCI_HOST_GENERIC", KCONFIG_MODULAR, NULL, "4.1", NULL, "no disk is found under QEMU"},
    {"EFI", KCONFIG_OPTIONAL, NULL, "3.16", NULL, "no server's firmware can start it"},
    {0},
};

const struct architecture *kconfig_architecture(const struct kconfig *config)
{
    FOR_EACH (architecture, architectures, ARCHITECTURE_COUNT)
        if (kconfig_enabled(config, architecture->kernel_option))
            return architecture;
    return NULL;
}

/* Debug options that slow the kernel so much that the results say little about a normal build. */
static const char *const debug_options[] = {
    "KASAN",      "KCSAN",         "KMSAN",          "KMEMCHECK",        "LOCKDEP",
    "DEBUG_SLAB", "SLUB_DEBUG_ON", "DEBUG_KMEMLEAK", "GCOV_PROFILE_ALL", "KCOV_INSTRUMENT_ALL",
};

/* An option is absent from a config if its version lacks it, but also if it is hidden. */
static bool version_has(const char *version, const struct kconfig_need *need)
{
    if (!version)
        return !need->since && !need->until;
    return (!need->since || !kconfig_is_before(version, need->since)) &&
           (!need->until || kconfig_is_before(version, need->until));
}

static void check_need(const struct kconfig *config, bool has_modules,
                       const struct kconfig_need *need, struct strings *findings)
{
    AUTO(strings) names = strings_of_split(need->options, " ");
    const char *module = NULL;
    const char *unset = NULL;
    for (size_t i = names.count; i-- > 0;) {
        const char *value = kconfig_get(config, names.items[i]);
        if (text_equal(value, "y"))
            return;
        if (text_equal(value, "m"))
            module = names.items[i];
        else if (value)
            unset = names.items[i];
    }
    if (module && need->level != KCONFIG_MODULAR)
        strings_addf(findings, "CONFIG_%s is a module, but must be built in: %s", module,
                     need->consequence);
    else if (module && !has_modules)
        strings_addf(findings, "CONFIG_%s is a module, and the kernel came without modules: %s",
                     module, need->consequence);
    else if (!module && names.count && (unset || version_has(config->version, need)))
        strings_addf(findings, "no CONFIG_%s: %s", unset ? unset : names.items[0],
                     need->consequence);
}

static bool uses_any(const struct strings *uses, const char *settings)
{
    for (size_t i = 0; i < uses->count; i++)
        if (text_has_word(settings, uses->items[i]))
            return true;
    return false;
}

/* Such a kernel has the release and the banner of one that is built today. */
static bool has_fragments_of_1_0(const struct kconfig *config)
{
    return text_equal(kconfig_get(config, "NR_CPUS"), "255") &&
           text_equal(kconfig_get(config, "MAXSMP"), "n") &&
           text_equal(kconfig_get(config, "CGROUPS"), "n");
}

void kconfig_check(const struct kconfig *config, bool has_modules, const struct strings *uses,
                   struct strings *problems, struct strings *warnings)
{
    for (const struct kconfig_need *need = kconfig_needs; need->options; need++) {
        const char *use = uses ? need->setting : NULL;
        if (!use || uses_any(uses, use))
            check_need(config, has_modules, need,
                       use || need->level == KCONFIG_REQUIRED ? problems : warnings);
    }
    if (kconfig_architecture(config) == ARCHITECTURE_ARM64)
        for (const struct kconfig_need *need = kconfig_needs_of_arm64; need->options; need++)
            check_need(config, has_modules, need, warnings);
    for (size_t i = 0; i < COUNT_OF(debug_options); i++)
        if (kconfig_enabled(config, debug_options[i]))
            strings_addf(warnings, "CONFIG_%s is on: this debug option distorts every measurement",
                         debug_options[i]);
    if (has_fragments_of_1_0(config))
        strings_add(warnings, "its config is that of pgboot 1.0.0, with at most 255 CPUs and "
                              "without upstream's defaults; build it again");
}
