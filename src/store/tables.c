#include "store/tables.h"

#include "format/record.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

const struct column boot_columns[] = {
    {.name = "boot"},
    {.name = "kernel"},
    {.name = "cmdline"},
    {.name = "round", .numeric = true},
    {.name = "status"},
    {.name = "planned", .numeric = true},
    {.name = "results", .numeric = true},
    {.name = "lost"},
    {.name = "kernel_release"},
    {.name = "compiler"},
    {.name = "image_sha256"},
    {.name = "kernel_sha256"},
    {.name = "config_sha256"},
    {.name = "box"},
    {.name = "accelerator"},
    {.name = "emulated"},
    {.name = "error"},
    {.name = "server_log"},
    {.name = "pooler_log"},
    {.name = "console"},
    {.name = "device"},
    {.name = "date"},
    {0},
};

const struct column fact_columns[] = {
    {.name = "boot"}, {.name = "set", .numeric = true}, {.name = "name"}, {.name = "value"}, {0},
};

const struct column sample_columns[] = {
    {.name = "boot"}, {.name = "key"}, {.name = "name"}, {.name = "value", .numeric = true}, {0},
};

const struct column profile_columns[] = {
    {.name = "boot"}, {.name = "key"}, {.name = "stack"}, {.name = "samples", .numeric = true}, {0},
};

const char *tables_column_of(const char *field, bool imported, bool *setting)
{
    const char *name = text_after(field, RECORD_ASKED);
    name = name ? name : text_after(field, RECORD_DERIVED);
    *setting = name;
    name = name ? name : field;
    if (!*name || text_equal(name, RESULT_SET_SOURCE))
        return NULL;
    /* Imports may use any name. A guest's outcomes must be built-in, and its settings must not. */
    bool reserved = column_find(run_columns, name) || column_find_of_script(name);
    return imported || reserved != *setting ? name : NULL;
}

struct gap_finder {
    int64_t last[2]; /* record numbers: the guest's and the host's */
    struct strings lost;
};

static struct error *note_gap(void *context, sqlite3_stmt *row)
{
    struct gap_finder *reader = context;
    bool from_host = sqlite3_column_int(row, 0);
    int64_t number = sqlite3_column_int(row, 1);
    const char *mark = from_host ? "h" : "";
    int64_t first = reader->last[from_host] + 1;
    if (first == number - 1)
        strings_addf(&reader->lost, "%s%" PRId64, mark, first);
    else if (first < number)
        strings_addf(&reader->lost, "%s%" PRId64 "-%" PRId64, mark, first, number - 1);
    reader->last[from_host] = number;
    return NULL;
}

static struct error *take_boot_record(void *context, sqlite3_stmt *row)
{
    struct fields *boot = context;
    const char *type = database_text(row, 0);
    AUTO_FREE char *body = xstrdup(database_text(row, 1));
    struct field field;
    for (char *cursor = body; fields_next(&cursor, &field);) {
        const char *setting = text_after(field.name, RECORD_ASKED);
        const char *name = setting ? setting : field.name;
        /* The status says whether the guest reached its end; an error's cause is in "error". */
        if (column_find(boot_columns, name) &&
            (text_equal(type, "end") || !text_equal(name, "status") ||
             text_equal(field.value, BOOT_INTERRUPTED)))
            fields_set(boot, name, field.value);
    }
    /* 1.0.0 logged the console command's complaint, which may repeat a password. */
    if (text_after(fields_get_or(boot, "error", ""), "the box failed (the console is down"))
        fields_set(boot, "error", "the box failed (the console is down)");
    return NULL;
}

/* Sets the field that the statement's only column is named after. */
static struct error *take_value(void *boot, sqlite3_stmt *row)
{
    fields_set(boot, sqlite3_column_name(row, 0), database_text(row, 0));
    return NULL;
}

/*
 * The console is the evidence that a boot died. One that a campaign started, and so has a date, has
 * not died if the campaign was stopped or has not given up on it, unless its kernel had panicked.
 */
static struct error *add_console(struct database *database, const char *id, struct fields *boot)
{
    bool interrupted = fields_equal(boot, "status", BOOT_INTERRUPTED);
    if (!interrupted && !fields_equal(boot, "status", BOOT_NEVER_ENDED))
        return NULL;
    TRY(database_query(database, "SELECT quote AS console FROM consoles WHERE boot = ?",
                       (const char *[]){id, NULL}, take_value, boot));
    if (strstr(fields_get_or(boot, "console", ""), "Kernel panic"))
        fields_set(boot, "status", BOOT_NEVER_ENDED);
    else if (interrupted || (fields_get(boot, "date") && !fields_get(boot, "error")))
        fields_remove(boot, "console");
    return NULL;
}

struct error *tables_read_boot(struct database *database, const char *id, struct fields *boot)
{
    const char *values[] = {id, NULL};
    fields_set(boot, "boot", id);
    fields_set(boot, "status", BOOT_NEVER_ENDED);
    static const char *const types[] = {"boot", "error", "end"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        TRY(database_query(database,
                           "SELECT type, body FROM records WHERE type = ? AND boot = ? "
                           "ORDER BY from_host, number",
                           (const char *[]){types[i], id, NULL}, take_boot_record, boot));
    TRY(database_query(database,
                       "SELECT count(*) AS results FROM records "
                       "WHERE type = 'result' AND boot = ? AND from_host = 0",
                       values, take_value, boot));
    struct gap_finder reader = {0};
    struct error *error = database_query(
        database, "SELECT from_host, number FROM records WHERE boot = ? ORDER BY from_host, number",
        values, note_gap, &reader);
    AUTO_FREE char *lost = strings_join(&reader.lost, " ");
    strings_free(&reader.lost);
    TRY(error);
    if (*lost)
        fields_set(boot, "lost", lost);
    return add_console(database, id, boot);
}

/* Where a query's rows go: to boots or to results. */
struct table_reader {
    struct database *database;
    struct dataframe *boots;
    struct result_set *results;
};

static struct error *take_boot(void *context, sqlite3_stmt *row)
{
    const struct table_reader *reader = context;
    AUTO(fields) boot = {0};
    if (text_after(database_text(row, 0), IMPORT_PREFIX))
        return NULL;
    TRY(tables_read_boot(reader->database, database_text(row, 0), &boot));
    dataframe_add_fields(reader->boots, &boot);
    return NULL;
}

struct error *tables_read_boots(struct database *database, struct dataframe *boots)
{
    return database_query(database, "SELECT DISTINCT boot FROM records ORDER BY boot", NULL,
                          take_boot, &(struct table_reader){database, .boots = boots});
}

static struct error *take_record(void *context, sqlite3_stmt *row)
{
    const struct table_reader *reader = context;
    struct result_set *results = reader->results;
    AUTO_FREE char *body = xstrdup(database_text(row, 2));
    char *rest = body;
    struct field first;
    if (fields_next(&rest, &first))
        result_set_add_record(results, database_text(row, 0), database_text(row, 1), first.value,
                              rest);
    if (results->stack_bytes > (size_t)TABLES_MAX_STACK_MB << 20)
        return error_input("%s: the profiles' stacks exceed the limit of %dMB",
                           database_path(reader->database), TABLES_MAX_STACK_MB);
    return NULL;
}

struct error *tables_read_records(struct database *database, const char *type,
                                  struct result_set *results)
{
    return database_query(database,
                          "SELECT boot, type, body FROM records WHERE type = ? "
                          "ORDER BY boot, from_host, number",
                          (const char *[]){type, NULL}, take_record,
                          &(struct table_reader){database, .results = results});
}
