#include "init/sampler/sampler_probes.h"

#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CPU_DIR "%s/sys/devices/system/cpu/cpu%d/"
/* Reading a CPU's frequency can interrupt it, so only a few are read each second, in turn. */
#define FREQUENCIES_AT_ONCE 4
#define ALL_COLUMNS (-1)
#define SECTOR 512
#define KB 1024

/*
 * A number on the line that starts with a word; a final "*" matches several lines. Rows with one
 * name add up, which also covers what was renamed. Columns count from 0, after the word.
 */
struct probe {
    const char *word;
    int column;
    const char *name;
    double scale; /* 0 for 1 */
    enum value_kind kind;
};

static const struct probe stat_probes[] = {
    {"cpu", 0, .name = "cpu.user", CLOCK_TICK_S},
    {"cpu", 1, .name = "cpu.user", CLOCK_TICK_S},
    {"cpu", 2, .name = "cpu.system", CLOCK_TICK_S},
    {"cpu", 3, .name = "cpu.idle", CLOCK_TICK_S},
    {"cpu", 4, .name = "cpu.iowait", CLOCK_TICK_S},
    {"cpu", 5, .name = "cpu.irq", CLOCK_TICK_S},
    {"cpu", 6, .name = "cpu.softirq", CLOCK_TICK_S},
    {"cpu", 7, .name = "cpu.steal", CLOCK_TICK_S},
    {"intr", .name = "interrupts"},
    {"ctxt", .name = "context_switches"},
    {"processes", .name = "forks"},
    {"procs_running", .name = "runnable", .kind = VALUE_GAUGE},
    {"procs_blocked", .name = "blocked", .kind = VALUE_GAUGE},
    {0},
};

static const struct probe schedstat_probes[] = {
    {"cpu*", 7, .name = "scheduler_delay", 1e-9},
    {0},
};

static const struct probe interrupt_probes[] = {
    {"RES:", ALL_COLUMNS, .name = "interrupts.reschedule"},
    {"CAL:", ALL_COLUMNS, .name = "interrupts.call"},
    {"TLB:", ALL_COLUMNS, .name = "interrupts.tlb"},
    /* On arm64, whose TLBs need no interrupt. */
    {"IPI0:", ALL_COLUMNS, .name = "interrupts.reschedule"},
    {"IPI1:", ALL_COLUMNS, .name = "interrupts.call"},
    {0},
};

static const struct probe vmstat_probes[] = {
    {"pgfault", .name = "faults"},
    {"pgmajfault", .name = "major_faults"},
    {"pswpin", .name = "swapped_pages"},
    {"pswpout", .name = "swapped_pages"},
    {"allocstall*", .name = "reclaim_stalls"},
    {"compact_stall", .name = "compaction_stalls"},
    {"numa_local", .name = "numa.local_pages"},
    {"numa_other", .name = "numa.remote_pages"},
    {"numa_hint_faults", .name = "numa.hint_faults"},
    {"numa_pages_migrated", .name = "numa.migrated_pages"},
    {"thp_fault_alloc", .name = "thp.faults"},
    {"thp_collapse_alloc", .name = "thp.collapses"},
    {"thp_split", .name = "thp.splits"},
    {"thp_split_page", .name = "thp.splits"},
    {0},
};

static const struct probe meminfo_probes[] = {
    {"Dirty:", 0, "memory.dirty", KB, VALUE_GAUGE},
    {"PageTables:", 0, "memory.page_tables", KB, VALUE_GAUGE},
    {"AnonHugePages:", 0, "memory.thp", KB, VALUE_GAUGE},
    {"ShmemHugePages:", 0, "memory.thp", KB, VALUE_GAUGE},
    {"HugePages_Total:", 0, "memory.huge_pages", 1, VALUE_GAUGE},
    {"HugePages_Free:", 0, "memory.huge_pages", -1, VALUE_GAUGE},
    {0},
};

/* Of /sys/block/DRIVE/stat, whose one line has no word. */
static const struct probe disk_probes[] = {
    {"", 0, .name = "reads"},
    {"", 2, .name = "read_bytes", SECTOR},
    {"", 3, .name = "wait", 1e-3},
    {"", 4, .name = "writes"},
    {"", 7, .name = "wait", 1e-3},
    {"", 6, .name = "written_bytes", SECTOR},
    {"", 9, .name = "busy", 1e-3},
    {"", 15, .name = "flushes"},
    {0},
};

/* Each CPU has these files; all of them add up to "throttlings". */
static const char *const throttle_files[] = {
    "thermal_throttle/core_throttle_count",
    "thermal_throttle/package_throttle_count",
    "thermal_throttle/count",
};

/* Reads the next whole number of a line. */
static bool next_number(const char **cursor, double *value)
{
    *cursor += strspn(*cursor, " \t");
    if (!isdigit((unsigned char)**cursor))
        return false;
    char *end = NULL;
    *value = (double)strtoull(*cursor, &end, 10);
    *cursor = end;
    return true;
}

static bool take_column(const char *numbers, int column, double *value)
{
    int count = 0;
    *value = 0;
    for (double number; next_number(&numbers, &number); count++) {
        *value = column == ALL_COLUMNS ? *value + number : number;
        if (count == column)
            return true;
    }
    return column == ALL_COLUMNS && count > 0;
}

/* What follows the line's first word, if that matches. */
static const char *after_word(const char *line, const char *word)
{
    if (!*word)
        return line;
    size_t length = strcspn(word, "*");
    if (*line != *word || strncmp(line, word, length) != 0)
        return NULL;
    size_t rest = strcspn(line + length, " \t");
    return rest == 0 || word[length] ? line + length + rest : NULL;
}

static void apply(const struct probe *probes, const char *prefix, const char *line,
                  struct counter_snapshot *snapshot)
{
    line += strspn(line, " ");
    for (const struct probe *probe = probes; probe->name; probe++) {
        const char *numbers = after_word(line, probe->word);
        double value = 0;
        if (!numbers || !take_column(numbers, probe->column, &value))
            continue;
        char name[VALUE_NAME_BYTES];
        snprintf(name, sizeof(name), "%s%s", prefix, probe->name);
        counter_snapshot_add(snapshot, name, probe->kind,
                             probe->scale ? value * probe->scale : value);
    }
}

static void add_cpu_times(const char *line, struct counter_snapshot *snapshot)
{
    const char *numbers = text_after(line, "cpu");
    double number = 0;
    if (!numbers || *numbers == ' ' || !next_number(&numbers, &number))
        return;
    if (number >= CPULIST_MAX) {
        strings_add_once(&snapshot->errors, "the machine has more CPUs than pgboot can list");
        return;
    }
    /* Later columns count a guest's time again, which "user" already has. */
    double ticks[8] = {0};
    struct cpu_times *cpu = ARRAY_PUSH(snapshot->cpus, snapshot->cpu_count);
    for (size_t i = 0; i < COUNT_OF(ticks) && next_number(&numbers, &ticks[i]); i++)
        cpu->all += ticks[i];
    cpu->number = (int)number;
    cpu->user = ticks[0] + ticks[1];
    cpu->kernel = ticks[2] + ticks[5] + ticks[6];
}

/* Before version 15 (Linux 2.6.30) the file does not say whether it counts jiffies or ns. */
static bool has_known_unit(const char *schedstat)
{
    const char *rest = text_after(schedstat, "version");
    double version = 0;
    return rest && next_number(&rest, &version) && version >= 15;
}

/* When a file is read. */
enum pace {
    PACE_EACH_SECOND,
    PACE_EDGES,
    PACE_SLOW, /* at the edges, after all else */
};

static const struct proc_file {
    const char *path;
    const struct probe *probes;
    enum pace pace;
    bool (*is_usable)(const char *first_line);
    void (*at_edges)(const char *line, struct counter_snapshot *snapshot);
} proc_files[] = {
    {"stat", stat_probes, PACE_EACH_SECOND, .at_edges = add_cpu_times},
    {"meminfo", meminfo_probes, .pace = PACE_EACH_SECOND},
    {"vmstat", vmstat_probes, .pace = PACE_EDGES},
    {"schedstat", schedstat_probes, PACE_SLOW, .is_usable = has_known_unit},
    {"interrupts", interrupt_probes, .pace = PACE_SLOW},
};

struct proc_reader {
    const struct proc_file *file;
    struct counter_snapshot *snapshot;
    size_t lines;
    bool usable;
};

static void take_line(void *context, const char *line)
{
    struct proc_reader *reader = context;
    const struct proc_file *file = reader->file;
    if (reader->lines++ == 0)
        reader->usable = !file->is_usable || file->is_usable(line);
    if (!reader->usable)
        return;
    apply(file->probes, "", line, reader->snapshot);
    if (file->at_edges && reader->snapshot->moment != MOMENT_TICK)
        file->at_edges(line, reader->snapshot);
}

static void read_proc_files(const char *root, enum pace pace, struct counter_snapshot *snapshot)
{
    FOR_EACH (file, proc_files, COUNT_OF(proc_files)) {
        if (file->pace != pace)
            continue;
        AUTO_FREE char *path = xformat("%s/proc/%s", root, file->path);
        size_t values = snapshot->count;
        size_t cpus = snapshot->cpu_count;
        struct proc_reader reader = {.file = file, .snapshot = snapshot};
        AUTO_PTR(error) error = file_stream_lines(path, take_line, &reader);
        if (!error || error->errnum == ENOENT)
            continue;
        /* Sums over a part of the file would be wrong. */
        snapshot->count = values;
        snapshot->cpu_count = cpus;
        strings_add(&snapshot->errors, error->message);
    }
}

static void read_disks(const struct probes *probes, struct counter_snapshot *snapshot)
{
    static const char *const prefixes[] = {"data_disk.", "wal_disk."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!probes->drives[i] || (i > 0 && text_equal(probes->drives[i], probes->drives[0])))
            continue;
        AUTO_FREE char *line =
            file_read_value("%s/sys/block/%s/stat", probes->root, probes->drives[i]);
        if (line)
            apply(disk_probes, prefixes[i], line, snapshot);
    }
}

static bool read_cpu_file(const struct probes *probes, int cpu, const char *path, double *value)
{
    AUTO_FREE char *text = file_read_value(CPU_DIR "%s", probes->root, cpu, path);
    return text && take_column(text, 0, value);
}

static void read_frequency(struct probes *probes, struct counter_snapshot *snapshot)
{
    int span = cpulist_last(&probes->online) + 1;
    double sum_khz = 0;
    int found = 0;
    for (int left = MIN_OF(cpulist_count(&probes->online), FREQUENCIES_AT_ONCE); left > 0;) {
        int cpu = probes->next_cpu;
        probes->next_cpu = (cpu + 1) % span;
        if (!cpulist_has(&probes->online, cpu))
            continue;
        left--;
        double khz = 0;
        found += read_cpu_file(probes, cpu, "cpufreq/scaling_cur_freq", &khz);
        sum_khz += khz;
    }
    if (found)
        counter_snapshot_add(snapshot, "mhz", VALUE_GAUGE, sum_khz / found / 1000);
}

static void read_throttlings(const struct probes *probes, struct counter_snapshot *snapshot)
{
    for (size_t i = 0; i < COUNT_OF(throttle_files); i++) {
        for (int cpu = cpulist_last(&probes->online); cpu >= 0; cpu--) {
            double value = 0;
            if (!cpulist_has(&probes->online, cpu))
                continue;
            if (!read_cpu_file(probes, cpu, throttle_files[i], &value))
                break;
            counter_snapshot_add(snapshot, "throttlings", VALUE_COUNTER, value);
        }
    }
}

void probes_read(struct probes *probes, struct counter_snapshot *snapshot)
{
    read_disks(probes, snapshot);
    read_proc_files(probes->root, PACE_EACH_SECOND, snapshot);
    if (snapshot->moment != MOMENT_TICK)
        read_proc_files(probes->root, PACE_EDGES, snapshot);
    /* The reader itself is running. */
    const struct counter_value *runnable = counter_snapshot_find(snapshot, "runnable");
    if (runnable && runnable->value >= 1)
        counter_snapshot_add(snapshot, "runnable", VALUE_GAUGE, -1);
    read_frequency(probes, snapshot);
}

void probes_read_slow(const struct probes *probes, struct counter_snapshot *snapshot)
{
    if (snapshot->moment == MOMENT_TICK)
        return;
    read_throttlings(probes, snapshot);
    read_proc_files(probes->root, PACE_SLOW, snapshot);
}
