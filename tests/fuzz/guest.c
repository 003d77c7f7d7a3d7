/*
 * What init parses: its job and command line, /proc and /sys, the kernel's log, perf events,
 * partition tables and pgbench's output. The input's first byte chooses.
 */
#include "format/checksums.h"
#include "format/cmdline.h"
#include "init/base/drives.h"
#include "init/base/job_load.h"
#include "init/base/klog.h"
#include "init/base/topology.h"
#include "init/machine/cmdline_check.h"
#include "init/machine/cpu_census.h"
#include "init/machine/machine.h"
#include "init/profiler/profile_events.h"
#include "init/profiler/profile_ticks.h"
#include "init/sampler/sample_totals.h"
#include "init/sampler/sampler_probes.h"
#include "init/sampler/sampler_processes.h"
#include "init/workload/client_pgbench.h"
#include "tests/fuzz/support.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

static void fuzz_job(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO(job) job = {0};
    if (!fuzz_accepts(job_parse(text, &job)))
        return;
    AUTO(buf) first = {0};
    job_format(&job, &first);
    AUTO_FREE char *copy = xstrdup(first.data);
    AUTO(job) again = {0};
    FUZZ_CHECK(fuzz_accepts(job_parse(copy, &again)));
    AUTO(buf) second = {0};
    job_format(&again, &second);
    FUZZ_CHECK(text_equal(first.data, second.data));
}

static void fuzz_cmdline(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO(strings) words = {0};
    strings_split_quoted(&words, text, "\"");
    AUTO(job) job = {0};
    if (fuzz_accepts(job_load(fuzz_path("empty"), &words, &job)))
        FUZZ_CHECK(job.runs.count > 0 && job_load_watchdog_ms(&job) >= 0);
}

/* Gives each of these files under a root the input, and returns the root. */
static const char *plant(const char *root, const char *files, const uint8_t *data, size_t size)
{
    AUTO(strings) names = strings_of_split(files, " ");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *name = xformat("%s/%s", root, names.items[i]);
        fuzz_file(name, data, size);
    }
    return fuzz_path(root);
}

static void fuzz_facts(const uint8_t *data, size_t size)
{
    AUTO(fields) facts = {0};
    machine_read_facts(plant("facts",
                             "proc/stat proc/cpuinfo proc/modules proc/meminfo "
                             "sys/kernel/mm/transparent_hugepage/enabled "
                             "sys/devices/system/cpu/cpu0/topology/physical_package_id",
                             data, size),
                       &facts);
    FUZZ_CHECK(fields_get_int(&facts, "cpu.cores", -1) <= fields_get_int(&facts, "cpu.count", -2));
}

/* The first half of the input is the start of a run, and the second its end. */
static void fuzz_sampler(const uint8_t *data, size_t size)
{
    static const char files[] = "proc/stat proc/meminfo proc/vmstat proc/schedstat proc/interrupts "
                                "proc/loadavg proc/7/stat proc/7/cmdline sys/block/vda/stat";
    const char *root = plant("sampler", files, data, size / 2);
    struct probes probes = {.root = root, .drives = {"vda"}, .online = topology_online(root)};
    AUTO_PTR(processes) processes = processes_new(&(struct watched_pids){root, .postmaster = 1});
    AUTO_PTR(sample_totals) totals = sample_totals_new();
    for (enum moment moment = MOMENT_START; moment <= MOMENT_END; moment++) {
        if (moment == MOMENT_TICK)
            plant("sampler", files, data + size / 2, size - size / 2);
        AUTO(counter_snapshot) snapshot = {.moment = moment};
        probes_read(&probes, &snapshot);
        probes_read_slow(&probes, &snapshot);
        processes_read(processes, &snapshot);
        sample_totals_add(totals, moment, &snapshot);
    }
    AUTO(fields) samples = {0};
    sample_totals_report(totals, &samples);
    FOR_EACH_FIELD (sample, &samples)
        FUZZ_CHECK(!strstr(sample->value, "nan") && !strstr(sample->value, "inf"));
}

static void fuzz_klog(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    AUTO(klog) log = {0};
    klog_scan(&log, text);
    FUZZ_CHECK(!log.lines == !log.last);

    /* The same bytes as a log, a command line and ACPI's table of CPUs. */
    AUTO_FREE char *whole = fuzz_text(data, size);
    AUTO_FREE char *cmdline = xstrndup(whole, 200);
    AUTO(fields) parameters = {0};
    AUTO(fields) facts = {0};
    AUTO(fields) problems = {0};
    const char *root = plant("boot", "proc/1/environ sys/firmware/acpi/tables/APIC", data, size);
    cmdline_parse(cmdline, &parameters);
    cpu_census_add_facts(root, whole, &facts);
    cmdline_check_boot(&parameters, &(struct cmdline_evidence){root, &facts, &facts, whole},
                       &problems);
    FUZZ_CHECK(problems.count <= parameters.count);
}

static void fold(struct profile_tree *tree)
{
    AUTO(rows) records = {0};
    profile_tree_fold(tree, 4096, &records);
    FUZZ_CHECK(!tree->samples == !records.count);
}

/* The input is a ring of perf events, and also what /proc says of process 1. */
static void fuzz_events(const uint8_t *data, size_t size)
{
    static union {
        struct perf_event_mmap_page header;
        char bytes[65 * 4096];
    } page;
    size = MIN_OF(size, sizeof(page) / 2);
    /* A path in an event could lead out of the root. */
    if (memmem(data, size, "..", 2))
        return;
    memcpy(page.bytes + 4096, data, size);
    page.header.data_tail = 0;
    page.header.data_head = size;
    AUTO(profile_tree) tree = {0};
    AUTO_PTR(profile)
    profile = profile_new(plant("events", "proc/1/stat proc/1/maps", data, size), &tree);
    struct event_ring ring = {.page = &page.header};
    struct events events = {.counting = true, .rings = &ring, .ring_count = 1};
    events.all_timed = size % 2;
    events_drain(&events, profile, true);
    FUZZ_CHECK(events.queued == 0);
    free(events.queue);
    memset(page.bytes + 4096, 0, size);
    fold(&tree);
}

static void fuzz_ticks(const uint8_t *data, size_t size)
{
    const char *root = plant("ticks", "proc/profile proc/kallsyms proc/stat", data, size);
    AUTO(ticks) before = {0};
    AUTO(ticks) after = {0};
    FUZZ_CHECK(fuzz_accepts(ticks_read(root, &after)));
    ticks_read_times(root, &after);
    AUTO_FREE char *zeros = xcalloc(size + 1, 1);
    buf_add(&before.buckets, zeros, size);
    AUTO(profile_tree) tree = {0};
    ticks_add(root, &before, &after, &tree);
    fold(&tree);
}

static void fuzz_partition_table(const uint8_t *data, size_t size)
{
    AUTO_CLOSE int fd = open(fuzz_file("disk", data, size), O_RDONLY | O_CLOEXEC);
    FUZZ_CHECK(!drives_contain_results(fd) || memmem(data, size, "pgboot", 6));
}

static void fuzz_pgbench(const uint8_t *data, size_t size)
{
    AUTO_FREE char *output = fuzz_text(data, size);
    AUTO_FREE char *errors = xstrdup(output);
    AUTO_FREE char *log = xstrdup(output);
    AUTO(txn_series) series = {0};
    AUTO(buf) messages = {0};
    pgbench_split_stderr(errors, &series, &messages);
    AUTO(pgbench_sample) sample = {0};
    pgbench_take_log(log, &sample);
    AUTO(fields) result = {0};
    if (fuzz_accepts(pgbench_take_metrics(output, &series, &sample, &result)))
        FUZZ_CHECK(fields_get(&result, "tps"));
    AUTO(mix) mix = mix_parse("a@9+b@1");
    if (fuzz_accepts(pgbench_take_scripts(output, &mix, &sample, &result)))
        FUZZ_CHECK(fields_get(&result, "script.b.tps"));
}

static void fuzz_checksums(const uint8_t *data, size_t size)
{
    /* Its paths must stay under the root, also when they are escaped. */
    if (memchr(data, '.', size) || memchr(data, '%', size))
        return;
    plant("archive", CHECKSUMS_DIR "/job", data, size);
    fuzz_accepts(checksums_verify(fuzz_path("archive/"), "job"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const parsers[])(const uint8_t *, size_t) = {
        fuzz_job,    fuzz_cmdline, fuzz_facts,           fuzz_sampler, fuzz_klog,
        fuzz_events, fuzz_ticks,   fuzz_partition_table, fuzz_pgbench, fuzz_checksums,
    };
    if (size > 0 && data[0] >= '0' && data[0] - '0' < (int)COUNT_OF(parsers))
        parsers[data[0] - '0'](data + 1, size - 1);
    return 0;
}
