#include "init/machine/machine.h"

#include "init/base/knobs.h"
#include "init/base/system.h"
#include "init/base/topology.h"
#include "init/machine/processor.h"
#include "model/run_columns.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/sha256.h"
#include "util/text.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <time.h>

/* Enough for a list of every other CPU of the largest box. */
#define FACT_MAX 12000

/* If the path has a "*", the text that it matched is appended to the name. */
static const struct {
    const char *name;
    const char *path;
} probes[] = {
    {"kernel.version", "/proc/version"}, /* with the compiler */
    {"kernel.cmdline", "/proc/cmdline"},
    {"clock.source", "/sys/devices/system/clocksource/clocksource0/current_clocksource"},
    {"cpu.smt", "/sys/devices/system/cpu/smt/control"},
    {"cpu.isolated", "/sys/devices/system/cpu/isolated"},
    {"cpufreq.driver", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_driver"},
    {"cpufreq.governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"},
    {"cpufreq.energy_performance_preference",
     "/sys/devices/system/cpu/cpu0/cpufreq/energy_performance_preference"},
    {"cpufreq.max_khz", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_max_freq"},
    {"cpufreq.boost", "/sys/devices/system/cpu/cpufreq/boost"},
    {"cpufreq.no_turbo", "/sys/devices/system/cpu/intel_pstate/no_turbo"},
    {"cpuidle.driver", "/sys/devices/system/cpu/cpuidle/current_driver"},
    {"cpuidle.governor", "/sys/devices/system/cpu/cpuidle/current_governor_ro"},
    {"mitigation.", "/sys/devices/system/cpu/vulnerabilities/*"},
    {"numa.cpus.", "/sys/devices/system/node/node*/cpulist"},
    {"thp.enabled", "/sys/kernel/mm/transparent_hugepage/enabled"},
    {"thp.defrag", "/sys/kernel/mm/transparent_hugepage/defrag"},
    {"thp.shmem", "/sys/kernel/mm/transparent_hugepage/shmem_enabled"},
    {"sched.", "/sys/kernel/debug/sched/*_ns"},
    {"sched.features", "/sys/kernel/debug/sched_features"},
    {"sched.features", "/sys/kernel/debug/sched/features"},
    {"dmi.vendor", "/sys/class/dmi/id/sys_vendor"},
    {"dmi.product", "/sys/class/dmi/id/product_name"},
    {"dmi.bios", "/sys/class/dmi/id/bios_version"},
    {"sysctl.kernel.", "/proc/sys/kernel/*"},
    {"sysctl.vm.", "/proc/sys/vm/*"},
    {"sysctl.fs.", "/proc/sys/fs/*"},
    {"sysctl.net.core.", "/proc/sys/net/core/*"},
    {"sysctl.net.ipv4.tcp_", "/proc/sys/net/ipv4/tcp_*"},
    {"sysctl.net.unix.", "/proc/sys/net/unix/*"},
};

/* Counters, keys and triggers, which are not settings. */
static const char *const skipped_files[] = {
    "*-nr", "*-state", "*_key", "*/ns_last_pid", "*/stat_refresh", "*/cad_pid", "*/tainted",
};

void machine_identify(struct fields *boot)
{
    struct utsname names;
    if (uname(&names) == 0)
        fields_set(boot, run_column_name(COLUMN_KERNEL_RELEASE), names.release);
    bool emulated =
        processor_is_emulated() || fields_equal(boot, run_column_name(COLUMN_ACCELERATOR), "tcg");
    fields_set(boot, run_column_name(COLUMN_EMULATED), emulated ? "yes" : "no");
}

static bool is_skipped(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(skipped_files); i++)
        if (fnmatch(skipped_files[i], path, 0) == 0)
            return true;
    return false;
}

static void read_probe(const char *name, const char *pattern, struct fields *facts)
{
    AUTO(strings) found = {0};
    system_glob(&found, pattern);
    size_t star = strcspn(pattern, "*");
    for (size_t i = 0; i < found.count; i++) {
        const char *path = found.items[i];
        AUTO_FREE char *value = is_skipped(path) ? NULL : knob_read(path);
        AUTO_FREE char *full = xformat("%s%.*s", name, (int)strcspn(path + star, "/"), path + star);
        if (value && *value && strlen(value) <= FACT_MAX)
            fields_add(facts, full, value);
    }
}

static void read_cpus(const char *root, struct fields *facts)
{
    processor_read_facts(root, facts);
    AUTO(topology) topology = topology_read(root);
    struct cpulist sockets = {0};
    size_t cores = 0;
    for (size_t i = 0; i < topology.count; i++) {
        cpulist_add(&sockets, topology.cpus[i].socket);
        cores += topology.cpus[i].thread == 0;
    }
    fields_setf(facts, "cpu.count", "%zu", topology.count);
    fields_setf(facts, "cpu.cores", "%zu", cores);
    fields_setf(facts, "cpu.sockets", "%d", cpulist_count(&sockets));
}

static void read_kernel(const char *root, struct fields *facts)
{
    AUTO_FREE char *config = xformat("%s/proc/config.gz", root);
    struct digest digest;
    AUTO_PTR(error) absent = sha256_of_file(config, &digest);
    if (!absent)
        fields_set(facts, "kernel.config_gz_sha256", digest.hex);

    AUTO_FREE char *text = file_read_value("%s/proc/modules", root);
    AUTO(strings) names = {0};
    char *cursor = text;
    for (const char *line; (line = text_next_line(&cursor));)
        strings_add_owned(&names, xstrndup(line, strcspn(line, " ")));
    strings_sort(&names);
    AUTO_FREE char *modules = strings_join(&names, " ");
    if (*modules)
        fields_set(facts, "kernel.modules", modules);
}

void machine_read_facts(const char *root, struct fields *facts)
{
    static const char *const memory_lines[] = {"MemTotal", "HugePages_Total", "Hugepagesize"};
    read_cpus(root, facts);
    read_kernel(root, facts);
    for (size_t i = 0; i < COUNT_OF(memory_lines); i++) {
        AUTO_FREE char *name = xformat("memory.%s", memory_lines[i]);
        int64_t amount = system_memory(root, memory_lines[i]);
        if (amount >= 0)
            fields_setf(facts, name, "%" PRId64, amount);
    }
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        AUTO_FREE char *pattern = xformat("%s%s", root, probes[i].path);
        read_probe(probes[i].name, pattern, facts);
    }
}

void machine_measure_clock(struct fields *facts)
{
    int64_t start = clock_now_us();
    int64_t now = start;
    int64_t reads = 0;
    for (; now - start < 10000 && reads < 10000000; reads++)
        now = clock_now_us();
    fields_setf(facts, "clock.read_ns", "%" PRId64, (now - start) * 1000 / MAX_OF(reads, 1));
    struct timespec resolution;
    if (clock_getres(CLOCK_MONOTONIC, &resolution) == 0)
        fields_setf(facts, "clock.resolution_ns", "%ld", resolution.tv_nsec);
    fields_set(facts, "clock.vdso", getauxval(AT_SYSINFO_EHDR) ? "yes" : "no");
}
