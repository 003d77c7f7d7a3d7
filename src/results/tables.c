#include "results/tables.h"

#include "common/record.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>

const struct column run_columns[] = {
    {"boot", false},
    {"status", false},
    {"tps", true},
    {"latency_p50_ms", true},
    {"latency_p99_ms", true},
    {"kernel_release", false},
    {"image_sha256", false},
    {"emulated", false},
    {"round", true},
    {"run", true},
    {"latency_mean_ms", true},
    {"latency_p95_ms", true},
    {"latency_p999_ms", true},
    {"latency_max_ms", true},
    {"seconds", true},
    {"transactions_done", true},
    {"warmup_transactions", true},
    {"history_rows", true},
    {"balanced", false},
    {"client_cpu_seconds", true},
    {"first_transaction_s", true},
    {"data_disk_read_mb_per_s", true},
    {"data_disk_fsyncs_per_s", true},
    {"wal_disk_read_mb_per_s", true},
    {"wal_disk_fsyncs_per_s", true},
    {"profile_samples", true},
    {"profile_lost", true},
    {"taint", true},
    {"not_applied", false},
    {"derived", false},
    {"error", false},
    {"box", false},
    {"accelerator", false},
    {"kernel_sha256", false},
    {"postgres_sha256", false},
    {"workload_sha256", false},
    {"facts", false},
    {"key", false},
    {0},
};

const struct column boot_columns[] = {
    {"boot", false},          {"kernel", false},       {"cmdline", false},
    {"round", true},          {"status", false},       {"planned", true},
    {"results", true},        {"lost", false},         {"kernel_release", false},
    {"compiler", false},      {"image_sha256", false}, {"kernel_sha256", false},
    {"config_sha256", false}, {"box", false},          {"accelerator", false},
    {"emulated", false},      {"error", false},        {"server_log", false},
    {"pooler_log", false},    {"console", false},      {0},
};

const struct column fact_columns[] = {
    {"boot", false}, {"set", true}, {"name", false}, {"value", false}, {0},
};

const struct column profile_columns[] = {
    {"boot", false}, {"key", false}, {"stack", false}, {"samples", true}, {0},
};

static void copy_columns(const struct column *columns, const struct fields *from, struct fields *to)
{
    for (; columns->name; columns++)
        if (fields_get(from, columns->name))
            fields_set(to, columns->name, fields_get(from, columns->name));
}

static void copy_hash(const struct fields *boot, const char *kind, const char *setting,
                      struct fields *run)
{
    AUTO_FREE char *source = xformat("%s.%s", kind, fields_get_or(run, setting, ""));
    AUTO_FREE char *column = xformat("%s_sha256", setting);
    if (fields_get(boot, source))
        fields_set(run, column, fields_get(boot, source));
}

void tables_make_run(const struct fields *boot, const struct fields *result, struct fields *run)
{
    fields_merge_stripped(run, RECORD_ASKED, boot);
    fields_merge_stripped(run, RECORD_ASKED, result);

    /* A setting shows the value that was used, and "derived" what had been asked for. */
    AUTO(fields) used = {0};
    AUTO(strings) asked = {0};
    fields_merge_stripped(&used, RECORD_DERIVED, result);
    FOR_EACH_FIELD (field, &used) {
        strings_addf(&asked, "%s=%s", field->name, fields_get_or(run, field->name, ""));
        fields_set(run, field->name, field->value);
    }
    AUTO_FREE char *derived = strings_join(&asked, " ");
    fields_set(run, "derived", derived);
    copy_columns(run_columns, boot, run);
    copy_columns(run_columns, result, run);
    copy_hash(boot, "postgres", "postgres", run);
    copy_hash(boot, "file", "workload", run);
}

struct run_reader {
    struct rows *runs;
    struct fields boot;
};

static struct error *take_run_record(void *context, sqlite3_stmt *row)
{
    struct run_reader *reader = context;
    AUTO(fields) fields = {0};
    TRY(fields_decode(&fields, database_text(row, 2)));
    bool same_boot = fields_equal(&reader->boot, "boot", database_text(row, 0));
    if (text_equal(database_text(row, 1), "boot")) {
        if (!same_boot)
            fields_free(&reader->boot);
        fields_merge(&reader->boot, &fields);
        fields_set(&reader->boot, "boot", database_text(row, 0));
    } else if (same_boot) { /* Without its boot record a figure has no meaning, and is lost. */
        tables_make_run(&reader->boot, &fields, rows_add(reader->runs));
    }
    return NULL;
}

/* Whether the result r comes from a guest, and its boot record has arrived too. */
#define REPORTED(r)                                                                                \
    "(NOT " r ".from_host AND EXISTS (SELECT 1 FROM records b WHERE b.boot = " r ".boot"           \
    " AND b.type = 'boot'))"

struct error *tables_read_runs(struct database *database, struct rows *runs)
{
    struct run_reader reader = {.runs = runs};
    struct error *error = database_query(
        database,
        "SELECT boot, type, body FROM records r WHERE type = 'boot' OR type = 'result' AND NOT ("
        "  from_host AND EXISTS (SELECT 1 FROM records o WHERE o.run = r.run"
        "    AND (o.from_host AND o.id <> r.id AND o.boot > r.boot OR " REPORTED(
            "o") ")))"
                 "ORDER BY boot, type, from_host, number",
        NULL, take_run_record, &reader);
    fields_free(&reader.boot);
    return error;
}

static struct error *set_found(void *found, sqlite3_stmt *row)
{
    (void)row;
    *(bool *)found = true;
    return NULL;
}

struct error *tables_has_run(struct database *database, const char *key, bool *found)
{
    *found = false;
    return database_query(database, "SELECT 1 FROM records r WHERE run = ? AND " REPORTED("r"),
                          (const char *[]){key, NULL}, set_found, found);
}

struct boot_reader {
    struct fields *boot;
    int64_t last[2]; /* the guest's number and the host's */
    int64_t results;
    struct strings lost;
};

static void note_gap(struct boot_reader *reader, bool from_host, int64_t number)
{
    const char *mark = from_host ? "h" : "";
    int64_t first = reader->last[from_host] + 1;
    if (first == number - 1)
        strings_addf(&reader->lost, "%s%" PRId64, mark, first);
    else if (first < number)
        strings_addf(&reader->lost, "%s%" PRId64 "-%" PRId64, mark, first, number - 1);
    reader->last[from_host] = number;
}

static struct error *take_boot_record(void *context, sqlite3_stmt *row)
{
    struct boot_reader *reader = context;
    bool from_host = sqlite3_column_int(row, 0);
    const char *type = database_text(row, 2);
    note_gap(reader, from_host, sqlite3_column_int64(row, 1));
    reader->results += !from_host && text_equal(type, "result");
    if (!text_has_word("boot error end", type))
        return NULL;

    AUTO(fields) fields = {0};
    TRY(fields_decode(&fields, database_text(row, 3)));
    if (text_equal(type, "boot")) {
        AUTO(fields) settings = {0};
        fields_merge_stripped(&settings, RECORD_ASKED, &fields);
        copy_columns(boot_columns, &settings, reader->boot);
    }
    /* The status says whether the guest reached its end; the cause of an error is in "error". */
    if (!text_equal(type, "end"))
        fields_remove(&fields, "status");
    copy_columns(boot_columns, &fields, reader->boot);
    return NULL;
}

static struct error *take_quote(void *boot, sqlite3_stmt *row)
{
    fields_set(boot, "console", database_text(row, 0));
    return NULL;
}

struct error *tables_read_boot(struct database *database, const char *id, struct fields *boot)
{
    const char *values[] = {id, NULL};
    struct boot_reader reader = {.boot = boot};
    fields_set(boot, "boot", id);
    fields_set(boot, "status", BOOT_NEVER_ENDED);
    struct error *error = database_query(database,
                                         "SELECT from_host, number, type, body FROM records "
                                         "WHERE boot = ? ORDER BY from_host, number",
                                         values, take_boot_record, &reader);
    AUTO_FREE char *lost = strings_join(&reader.lost, " ");
    strings_free(&reader.lost);
    TRY(error);
    fields_setf(boot, "results", "%" PRId64, reader.results);
    if (*lost)
        fields_set(boot, "lost", lost);
    if (!fields_equal(boot, "status", BOOT_NEVER_ENDED))
        return NULL;
    return database_query(database, "SELECT quote FROM consoles WHERE boot = ?", values, take_quote,
                          boot);
}

struct boots_reader {
    struct database *database;
    struct rows *boots;
};

static struct error *take_boot(void *context, sqlite3_stmt *row)
{
    const struct boots_reader *reader = context;
    return tables_read_boot(reader->database, database_text(row, 0), rows_add(reader->boots));
}

struct error *tables_read_boots(struct database *database, struct rows *boots)
{
    return database_query(database, "SELECT DISTINCT boot FROM records ORDER BY boot", NULL,
                          take_boot, &(struct boots_reader){database, boots});
}

struct list_reader {
    const struct column *columns;
    struct rows *rows;
};

/* A list's record has a first field that says whose it is, and then a field for each item. */
static struct error *take_list(void *context, sqlite3_stmt *record)
{
    const struct list_reader *reader = context;
    AUTO(fields) fields = {0};
    TRY(fields_decode(&fields, database_text(record, 1)));
    for (size_t i = 1; i < fields.count; i++) {
        const char *values[] = {database_text(record, 0), fields.items[0].value,
                                fields.items[i].name, fields.items[i].value};
        struct fields *row = rows_add(reader->rows);
        for (size_t c = 0; c < COUNT_OF(values); c++)
            fields_add(row, reader->columns[c].name, values[c]);
    }
    return NULL;
}

static struct error *read_lists(struct database *database, const char *type,
                                struct list_reader reader)
{
    return database_query(database,
                          "SELECT boot, body FROM records WHERE type = ? "
                          "ORDER BY boot, from_host, number",
                          (const char *[]){type, NULL}, take_list, &reader);
}

struct error *tables_read_facts(struct database *database, struct rows *facts)
{
    return read_lists(database, "facts", (struct list_reader){fact_columns, facts});
}

struct error *tables_read_profiles(struct database *database, struct rows *profiles)
{
    return read_lists(database, "profile", (struct list_reader){profile_columns, profiles});
}
