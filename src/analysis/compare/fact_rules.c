#include "analysis/compare/fact_rules.h"

#include "model/hardware.h"
#include "util/text.h"

#include <fnmatch.h>
#include <string.h>

/* The first row with a matching pattern applies. Differences are listed in the rows' order. */
static const struct {
    const char *topic;
    enum weight weight;
    const char *patterns;
    double tolerance;
} fact_rules[] = {
    /* Identities, counters, and limits that the kernel computes from its free memory. */
    {"", WEIGHT_VOLATILE,
     "kernel.version kernel.config_gz_sha256 *.kernel.version *.osrelease *.random.* "
     "*.hostname *.domainname sysctl.*_key sysctl.*secret* "
     "*.boot_id *.kernel.threads-max *.fs.file-max *.tcp_mem *.udp_mem *_reserve_kbytes "
     "*.bpf_jit_limit *.perf_event_max_sample_rate *.bootloader_* *.sched_domain.* *.pty.* "
     "*.cap_last_cap *_next_id *.spl.* pg.server_version_num pg.shared_memory_size* "
     "pg.*_file pg.data_directory pg.application_name disk.*.device",
     0},
    /* explain/plan_changes.h compares these. */
    {"", WEIGHT_VOLATILE, "plan.*", 0},
    {"image", WEIGHT_CRITICAL, "image_sha256", 0},
    {"hardware", WEIGHT_CRITICAL,
     "box box_hardware accelerator pin emulated cpu.model cpu.count cpu.cores cpu.sockets dmi.product",
     0},
    {"hardware", WEIGHT_CRITICAL, "memory.MemTotal", HARDWARE_MEMORY_TOLERANCE},
    {"setting", WEIGHT_CRITICAL, FACT_RULE_SETTING, 0},
    {"build", WEIGHT_CRITICAL, "kernel_sha256 postgres_sha256 workload_sha256 sha256.* pg.variant",
     0},
    {"setting", WEIGHT_MATTERS, "not_applied", 0},
    {"kernel", WEIGHT_MATTERS, "kernel.*_warning kernel.cmdline kernel.preempt kernel_release", 0},
    {"clock", WEIGHT_MATTERS, "clock.source clock.vdso clock.resolution_ns", 0},
    {"clock", WEIGHT_MATTERS, "clock.read_ns", 3},
    {"hardware", WEIGHT_MATTERS,
     "cpu.microcode cpu.stepping cpu.smt cpu.isolated numa.* dmi.* cpufreq.* cpuidle.* qemu", 0},
    {"compiler", WEIGHT_MATTERS, "compiler", 0},
    {"kernel config", WEIGHT_MATTERS, FACT_RULE_CONFIG, 0},
    {"huge pages", WEIGHT_MATTERS, "thp.* memory.Huge*", 0},
    {"server", WEIGHT_MATTERS,
     "pg.server_version pg.shared_buffers pg.huge_pages pg.fsync pg.synchronous_commit "
     "pg.full_page_writes pg.wal_level pg.wal_buffers pg.wal_sync_method pg.wal_compression "
     "pg.*_wal_size pg.checkpoint_* pg.commit_delay pg.autovacuum pg.max_connections pg.work_mem "
     "pg.*_flush_after pg.data_checksums pg.wal_segment_size pg.debug_assertions pg.*block_size pg.jit pg.io_method "
     "pg.*shared_memory_type pg.*preload_libraries pg.update_process_title pg.track_*_timing "
     "pg.default_transaction_isolation pg.log_statement pg.log_min_duration_statement pg.ssl",
     0},
    {"pooler", WEIGHT_MATTERS, "pgbouncer.*", 0},
    {"storage", WEIGHT_MATTERS, "storage.* disk.*", 0},
    {"scheduler", WEIGHT_MATTERS, "sched.*", 0},
    {"sysctl", WEIGHT_MATTERS,
     "sysctl.kernel.sched_*_ns sysctl.kernel.sched_migration_cost sysctl.kernel.sched_autogroup* "
     "sysctl.kernel.sched_child_runs_first sysctl.kernel.sched_schedstats "
     "sysctl.kernel.numa_balancing sysctl.kernel.timer_migration sysctl.kernel.nmi_watchdog "
     "sysctl.vm.dirty_* sysctl.vm.zone_reclaim_mode sysctl.vm.swappiness sysctl.vm.nr_hugepages "
     "sysctl.vm.overcommit_memory sysctl.net.core.busy_* sysctl.net.ipv4.tcp_congestion_control "
     "sysctl.net.ipv4.tcp_autocorking sysctl.net.ipv4.tcp_low_latency",
     0},
    {"setting", WEIGHT_MATTERS, "knob.*", 0},
    {"mitigation", WEIGHT_MATTERS, "mitigation.*", 0},
    {"hardware", WEIGHT_OTHER, "cpu.*", 0},
    {"server", WEIGHT_OTHER, "pg.*", 0},
    {"sysctl", WEIGHT_OTHER, "sysctl.vm.min_free_kbytes sysctl.net.ipv4.tcp_?mem", 1.15},
    {"sysctl", WEIGHT_OTHER, "sysctl.*", 0},
    {"kernel", WEIGHT_OTHER, "*", 0},
};

/* The facts that each setting is meant to change, besides its name after "knob." or "sha256.". */
static const char *const axis_facts[][2] = {
    {"kernel", "kernel_release kernel_sha256"},
    {"kernel_release", "kernel kernel_sha256"},
    {"kernel_sha256", "kernel kernel_release"},
    {"box_hardware", "cpu.* memory.MemTotal dmi.* numa.*"},
    {"cmdline", "kernel.cmdline"},
    {"postgres", "postgres_sha256 pg.server_version"},
    {"postgres_sha256", "postgres pg.server_version"},
    {"workload", "workload_sha256"},
    {"workload_sha256", "workload"},
    {"initdb", "pg.data_checksums pg.wal_segment_size pg.lc_* pg.*_encoding"},
    {"pooler", "pgbouncer.* knob.pgbouncer.*"},
    {"storage", "storage.* disk.* filesystem"},
    {"filesystem", "storage.*"},
    {"mount_options", "storage.data storage.wal"},
    {"wal_disk", "storage.wal disk.wal.*"},
    {"io_scheduler", "disk.*.scheduler"},
    {"read_ahead", "disk.*.read_ahead_kb"},
    {"huge_pages", "pg.huge_pages"},
    {"connection", "pg.listen_addresses pgbouncer.listen_addr"},
    {"smt", "knob.cpus cpus"},
};

/* The facts of a boot that no longer hold in a run that applies the setting. */
static const char *const replaced_facts[][2] = {
    {"preempt", "kernel.preempt"},
    {"governor", "cpufreq.governor"},
    {"energy_performance_preference", "cpufreq.energy_performance_preference"},
    {"transparent_huge_pages", "thp.enabled thp.shmem"},
};

static bool matches(const char *patterns, const char *name)
{
    char pattern[80];
    while (*patterns) {
        size_t length = strcspn(patterns, " ");
        *(char *)mempcpy(pattern, patterns, MIN_OF(length, sizeof(pattern) - 1)) = '\0';
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        patterns += length + strspn(patterns + length, " ");
    }
    return false;
}

struct fact_rule fact_rule_of(const char *name)
{
    size_t row = 0;
    while (row + 1 < COUNT_OF(fact_rules) && !matches(fact_rules[row].patterns, name))
        row++;
    return (struct fact_rule){fact_rules[row].topic, fact_rules[row].weight, row,
                              fact_rules[row].tolerance};
}

bool fact_rule_is_axis(const char *name, const char *by)
{
    const char *knob = text_after(name, "knob.");
    if (text_equal(knob ? knob : name, by) || text_equal(text_after(name, "sha256."), by))
        return true;
    for (size_t i = 0; i < COUNT_OF(axis_facts); i++)
        if (text_equal(axis_facts[i][0], by))
            return matches(axis_facts[i][1], name);
    return false;
}

char *fact_rule_replacing_knob(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(replaced_facts); i++)
        if (text_has_word(replaced_facts[i][1], name))
            return xformat("knob.%s", replaced_facts[i][0]);
    return text_after(name, "sysctl.") ? xformat("knob.%s", name) : NULL;
}

char *fact_rule_stable_value(const char *name, const char *value)
{
    /* A warning's text has addresses and times, so only its presence is compared. */
    if (text_ends_with(name, "_warning") && text_after(name, "kernel."))
        return xstrdup("yes");
    const char *volatile_words = text_equal(name, "kernel.cmdline")
                                     ? "pgboot.* initrd=* BOOT_IMAGE=* BOOTIF=*"
                                 : text_after(name, "storage.") ? "size=* nr_inodes=*"
                                                                : NULL;
    if (!volatile_words)
        return xstrdup(value);
    const char *separator = text_after(name, "storage.") ? "," : " ";
    AUTO(strings) words = {0};
    AUTO(strings) kept = {0};
    strings_split(&words, value, separator);
    for (size_t i = 0; i < words.count; i++)
        if (!matches(volatile_words, words.items[i]))
            strings_add(&kept, words.items[i]);
    return strings_join(&kept, separator);
}
