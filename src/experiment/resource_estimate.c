#include "experiment/resource_estimate.h"

#include "model/initdb_options.h"
#include "model/settings.h"
#include "util/cpulist.h"
#include "util/text.h"

#include <inttypes.h>

#define MB (INT64_C(1) << 20)
#define GB (1024 * MB)
/* A kernel, the unpacked image and an empty cluster. */
#define BASE_MEMORY (128 * MB)
#define BASE_DISK (64 * MB)
#define EMULATION_SLOWDOWN 8
#define PROBLEMS_MAX 100

const struct fields *resource_estimate_settings(const struct cell *cell, struct fields *merged)
{
    if (!cell->conf)
        return &cell->settings;
    fields_merge(merged, cell->conf);
    fields_merge(merged, &cell->settings);
    return merged;
}

/*
 * The configuration's settings, with the numbers that the guest will derive for "auto" and such.
 * Its text has the lines of pg_conf too, for which it may point into merged.
 */
static struct run_settings resolve(const struct cell *cell, int box_cpus, struct fields *merged)
{
    struct run_settings settings = cell->typed;
    settings.text = resource_estimate_settings(cell, merged);
    struct cpulist list;
    int online = cpulist_parse_request(&list, settings.cpus);
    AUTO(fields) text = {0};
    settings_derive(&cell->settings, online ? online : box_cpus, &text);
    struct run_settings derived = run_settings_parse(&text);
    if (derived.clients != SETTING_UNSET)
        settings.clients = derived.clients;
    if (settings.scale == SETTING_UNSET)
        settings.scale = cell->writes ? settings.clients : 1;
    if (derived.warmup_ms != SETTING_UNSET)
        settings.warmup_ms = derived.warmup_ms;
    if (settings.query || settings.transactions != SETTING_UNSET)
        settings.duration_ms = 0;
    return settings;
}

static int64_t round_up(int64_t bytes)
{
    return (bytes + 256 * MB - 1) / (256 * MB) * (256 * MB);
}

struct capacity resource_estimate_capacity(const struct plan *plan, int cpus)
{
    struct capacity wanted = {.cpus = cpus, .memory = GB};
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(fields) merged = {0};
        struct run_settings settings = resolve(&plan->cells[i], cpus, &merged);
        bool on_disk = settings.storage == STORAGE_DISK;
        /* The size of a user's own schema is unknown, so this has to do for it too. */
        int64_t tables = sizing_table_bytes(settings.scale, settings.fillfactor);
        /* The WAL exceeds max_wal_size while a checkpoint runs. An index build spills to disk. */
        int64_t wal = settings_get_pg_bytes(settings.text, "pg.max_wal_size", MB, GB) * 3 / 2;
        if (!plan->cells[i].writes)
            wal = MIN_OF(wal, tables);
        if (settings.initdb)
            wal = MAX_OF(wal, initdb_options_least_wal(settings.initdb) * 3 / 2);
        int64_t data = tables * 3 / 2 + BASE_DISK;
        if (settings.wal_disk)
            wanted.wal_disk = MAX_OF(wanted.wal_disk, round_up(wal + GB));
        else
            data += wal;
        if (on_disk)
            wanted.disk = MAX_OF(wanted.disk, round_up(data + GB));
        int64_t buffers = settings_get_shared_buffers(settings.text);
        if (fields_equal(settings.text, "pg.shared_buffers", SIZING_AUTO))
            buffers += tables;
        int64_t memory =
            4 * BASE_MEMORY + (on_disk ? 0 : data) + buffers / 10 * 12 + settings.clients * 4 * MB;
        wanted.memory = MAX_OF(wanted.memory, round_up(memory));
    }
    return wanted;
}

PRINTF_LIKE(2, 3) static void add_problem(struct strings *problems, const char *format, ...)
{
    AUTO_FREE char *text = FORMAT_ARGUMENTS(format);
    if (problems->count < PROBLEMS_MAX)
        strings_add_once(problems, text);
}

static void check_client(const struct run_settings *settings, const struct capacity *box,
                         struct strings *problems)
{
    bool pooled = settings->pooler == POOLER_PGBOUNCER;
    const char *limit = pooled ? "pgbouncer.max_client_conn" : "pg.max_connections";
    int64_t slots = fields_get_int(settings->text, limit,
                                   pooled ? INT64_MAX : settings_default_connections(box->cpus));
    if (settings->clients > slots && (box->cpus || fields_get(settings->text, limit)) &&
        !fields_equal(settings->text, limit, SIZING_AUTO))
        add_problem(problems,
                    "%" PRId64 " clients need more than the %" PRId64 " connections of %s",
                    settings->clients, slots, limit);
    if (pooled && text_equal(settings->protocol, "prepared") &&
        !fields_equal(settings->text, "pgbouncer.pool_mode", "session"))
        add_problem(problems, "protocol = prepared needs pgbouncer.pool_mode = session: this "
                              "PgBouncer does not carry prepared statements between transactions");
    if (settings->driver == DRIVER_PGBENCH && settings->duration_ms % 1000 != 0) {
        AUTO_FREE char *duration = text_from_duration(settings->duration_ms);
        add_problem(problems, "driver = pgbench needs a duration in whole seconds, not %s",
                    duration);
    }
}

static void check_cpus(const struct fields *settings, const struct capacity *box,
                       struct strings *problems)
{
    static const char *const names[] = {"cpus", "client_cpus", "server_cpus", "pooler_cpus"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = fields_get(settings, names[i]);
        struct cpulist list;
        if (!value || !box->cpus || settings_is_optional(settings, names[i]))
            continue;
        int count = 0;
        if (text_equal(names[i], "cpus"))
            count = cpulist_parse_request(&list, value);
        else
            cpulist_parse(&list, value);
        if (MAX_OF(count, cpulist_last(&list) + 1) > box->cpus)
            add_problem(problems, "%s = %s, but the box has %d CPUs", names[i], value, box->cpus);
    }
}

static void check_size(const char *what, const struct run_settings *settings, int64_t needed,
                       int64_t present, struct strings *problems)
{
    if (present && needed > present)
        add_problem(problems,
                    "scale %" PRId64 " on %s needs at least %" PRId64
                    "MB of %s, but the box has %" PRId64 "MB",
                    settings->scale, fields_get(settings->text, "storage"), needed / MB, what,
                    present / MB);
}

/* Lower bounds only: a run that passes may still run out of space, and then reports that. */
static void check_sizes(const struct run_settings *settings, const struct capacity *box,
                        struct strings *problems)
{
    bool on_disk = settings->storage == STORAGE_DISK;
    bool sized = !settings->schema && !fields_equal(settings->text, "scale", SIZING_AUTO);
    int64_t data = sized ? sizing_table_bytes(settings->scale, settings->fillfactor) : 0;
    int64_t buffers = settings_get_shared_buffers(settings->text);
    if (!settings->huge_pages && buffers <= box->memory)
        buffers = MIN_OF(buffers, data); /* The rest is never touched. */
    check_size("memory, with its shared_buffers", settings,
               BASE_MEMORY + buffers + (on_disk ? 0 : data), box->memory, problems);
    if (on_disk)
        check_size("disk", settings, BASE_DISK + data, box->disk, problems);
}

static void check_wal(const struct run_settings *settings, struct strings *problems)
{
    static const char *const names[] = {"pg.min_wal_size", "pg.max_wal_size"};
    int64_t least = initdb_options_least_wal(settings->initdb);
    for (size_t i = 0; settings->initdb && i < COUNT_OF(names); i++)
        if (settings_get_pg_bytes(settings->text, names[i], MB, least) < least)
            add_problem(problems, "%s must be at least %" PRId64 "MB, which is two WAL segments",
                        names[i], least / MB);
}

/* A setting that has no effect in any configuration is taken for a mistake. */
static void check_unused(const struct plan *plan, struct strings *problems)
{
    bool any_disk = false;
    bool any_pooler = false;
    bool any_partitions = false;
    bool any_psql = false;
    for (size_t i = 0; i < plan->cell_count; i++) {
        any_disk |= run_settings_use_disks(&plan->cells[i].typed);
        any_pooler |= plan->cells[i].typed.pooler == POOLER_PGBOUNCER;
        const struct run_settings *typed = &plan->cells[i].typed;
        any_partitions |= typed->partitions > 0 && !typed->schema;
        any_psql |= typed->schema || typed->setup || typed->before || typed->query;
    }
    for (size_t i = 0; i < plan->cell_count; i++) {
        const struct fields *settings = &plan->cells[i].settings;
        FOR_EACH_FIELD (field, settings) {
            const char *need = NULL;
            if (!any_disk && text_has_word("filesystem io_scheduler read_ahead", field->name))
                need = "storage = disk";
            if (!any_pooler &&
                (text_after(field->name, "pgbouncer.") || text_equal(field->name, "pooler_cpus")))
                need = "pooler = pgbouncer";
            if (!any_partitions && text_equal(field->name, "partition_method"))
                need = "partitions of pgbench's tables";
            if (!any_psql && text_equal(field->name, "files"))
                need = "a psql script in schema, setup, before or query";
            if (need && !settings_is_optional(settings, field->name))
                add_problem(problems, "%s has no effect without %s", field->name, need);
        }
    }
}

void resource_estimate_check(const struct plan *plan, const struct capacity *box,
                             struct strings *problems)
{
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(fields) merged = {0};
        struct run_settings settings = resolve(&plan->cells[i], MAX_OF(box->cpus, 1), &merged);
        check_client(&settings, box, problems);
        check_cpus(settings.text, box, problems);
        check_sizes(&settings, box, problems);
        check_wal(&settings, problems);
    }
    check_unused(plan, problems);
}

/* Each counted run loads its data. A fifth more transactions are its warm-up. */
static double counting_seconds(const struct cell *cell, const struct run_settings *settings,
                               bool boots)
{
    double transactions =
        1.2 * (double)MAX_OF(settings->transactions, 0) * (double)settings->clients;
    return (boots ? 10 : 0) + 3 + 4 * (double)settings->scale +
           transactions / (cell->writes ? 80 : 500);
}

struct cost resource_estimate_cost(const struct planned_boot *boot, size_t run, int cpus,
                                   bool emulated)
{
    AUTO(fields) merged = {0};
    struct run_settings settings = resolve(boot->runs[run].cell, cpus, &merged);
    if (boot->runs[run].cell->typed.counted)
        return (struct cost){0, counting_seconds(boot->runs[run].cell, &settings, run == 0)};
    double transactions = (double)MAX_OF(settings.transactions, 0) * (double)settings.clients;
    double overhead = 0.1 + transactions / 5000;
    /* What a query takes is unknown; this is about one pass over the data. */
    if (settings.query)
        overhead += 0.1 * (double)settings.scale;
    if (boot->runs[run].loads && settings.initdb)
        overhead += 1;
    if (run == 0)
        overhead += 1;
    if (boot->runs[run].loads)
        overhead += 0.25 + 0.15 * (double)settings.scale;
    return (struct cost){(double)(settings.duration_ms + settings.warmup_ms) / 1000,
                         overhead * (emulated ? EMULATION_SLOWDOWN : 1)};
}

double resource_estimate_seconds(const struct plan *plan, int cpus, bool emulated)
{
    double seconds = 0;
    for (size_t b = 0; b < plan->boot_count; b++) {
        for (size_t run = 0; run < plan->boots[b].run_count; run++) {
            struct cost cost = resource_estimate_cost(&plan->boots[b], run, cpus, emulated);
            seconds += cost.measured + cost.overhead;
        }
    }
    return seconds;
}
