/* The table of runs, from a folder's records. A campaign may have 100,000, so none allocates. */
#include "results/tables.h"

#include "common/record.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* Whether the result r comes from a guest, and its boot record has arrived too. */
#define REPORTED(r)                                                                                \
    "(NOT " r ".from_host AND EXISTS (SELECT 1 FROM records b WHERE b.boot = " r ".boot"           \
    " AND b.type = 'boot'))"

struct cell {
    struct frame_column *column;
    uint32_t code;
};

struct run_reader {
    struct database *database;
    struct frame *runs;
    struct buf body;
    struct buf derived;
    struct pool names;             /* of fields */
    struct frame_column **targets; /* by their codes; NULL for a field that has no column */

    /* What the runs of the current boot share. */
    struct buf boot;
    bool booted;
    struct cell *shared;
    size_t shared_count;
    struct fields builds;
    struct fields files;
};

static void forget_boot(struct run_reader *reader)
{
    free(TAKE(reader->shared));
    reader->shared_count = 0;
    reader->booted = false;
    fields_free(&reader->builds);
    fields_free(&reader->files);
}

static void run_reader_free(struct run_reader *reader)
{
    forget_boot(reader);
    buf_free(&reader->body);
    buf_free(&reader->derived);
    buf_free(&reader->boot);
    pool_free(&reader->names);
    free(reader->targets);
}

/* An imported row has outcomes of any name; a guest's are those of run_columns. */
static struct frame_column *target(struct run_reader *reader, const char *name, bool imported)
{
    size_t known = reader->names.count;
    uint32_t code = pool_add(&reader->names, name, strlen(name));
    if (code <= known)
        return code ? reader->targets[code - 1] : NULL;
    const char *setting = text_after(name, RECORD_ASKED);
    setting = setting ? setting : text_after(name, RECORD_DERIVED);
    struct frame_column *column = NULL;
    if (setting && *setting) {
        column = frame_column(reader->runs, setting);
        column->setting = true;
    } else if (imported || tables_find_column(run_columns, name)) {
        column = frame_column(reader->runs, name);
    }
    *ARRAY_PUSH(reader->targets, known) = column;
    return column;
}

static char *copy_body(struct run_reader *reader, const char *body)
{
    buf_truncate(&reader->body, 0);
    buf_add_text(&reader->body, body);
    return reader->body.data;
}

static void share(struct run_reader *reader, const char *name, const char *value)
{
    struct frame_column *column = target(reader, name, false);
    if (column)
        *ARRAY_PUSH(reader->shared, reader->shared_count) =
            (struct cell){column, frame_intern(column, value, strlen(value))};
}

static struct error *take_boot(void *context, sqlite3_stmt *row)
{
    struct run_reader *reader = context;
    AUTO_FREE char *body = xstrdup(database_text(row, 0));
    struct field field;
    for (char *cursor = body; fields_next(&cursor, &field);) {
        if (text_after(field.name, "postgres."))
            fields_set(&reader->builds, text_after(field.name, "postgres."), field.value);
        else if (text_after(field.name, "file."))
            fields_set(&reader->files, text_after(field.name, "file."), field.value);
        else
            share(reader, field.name, field.value);
    }
    share(reader, "boot", reader->boot.data);
    reader->booted = true;
    return NULL;
}

static struct error *enter_boot(struct run_reader *reader, const char *boot)
{
    if (text_equal(buf_text(&reader->boot), boot))
        return NULL;
    forget_boot(reader);
    buf_truncate(&reader->boot, 0);
    buf_add_text(&reader->boot, boot);
    return database_query(reader->database,
                          "SELECT body FROM records WHERE type = 'boot' AND boot = ? "
                          "ORDER BY from_host, number",
                          (const char *[]){boot, NULL}, take_boot, reader);
}

static void set_hash(struct frame *runs, size_t row, const struct fields *hashes,
                     const char *setting, const char *column)
{
    const char *hash = hashes->count ? fields_get(hashes, frame_get(runs, setting, row)) : NULL;
    if (hash)
        frame_set(frame_column(runs, column), row, hash);
}

/* A setting shows the value that was used, and "derived" what had been asked for. */
static void note_derived(struct buf *derived, const struct frame_column *column, size_t row)
{
    if (derived->length)
        buf_add_char(derived, ' ');
    buf_add_text(derived, column->name);
    buf_add_char(derived, '=');
    buf_add_text(derived, frame_text(column, row));
}

static struct error *take_result(void *context, sqlite3_stmt *record)
{
    struct run_reader *reader = context;
    TRY(enter_boot(reader, database_text(record, 0)));
    if (!reader->booted) /* Without its boot record a figure has no meaning, and is lost. */
        return NULL;
    size_t row = frame_add_row(reader->runs);
    for (size_t i = 0; i < reader->shared_count; i++)
        frame_set_code(reader->shared[i].column, row, reader->shared[i].code);
    buf_truncate(&reader->derived, 0);
    struct field field;
    for (char *cursor = copy_body(reader, database_text(record, 1));
         cursor && fields_next(&cursor, &field);) {
        struct frame_column *column = target(reader, field.name, false);
        if (column && column->setting && text_after(field.name, RECORD_DERIVED))
            note_derived(&reader->derived, column, row);
        if (column)
            frame_set(column, row, field.value);
    }
    frame_set(frame_column(reader->runs, "derived"), row, buf_text(&reader->derived));
    set_hash(reader->runs, row, &reader->builds, "postgres", "postgres_sha256");
    set_hash(reader->runs, row, &reader->files, "workload", "workload_sha256");
    return NULL;
}

static struct error *read_measured(struct database *database, struct frame *runs)
{
    AUTO(run_reader) reader = {.database = database, .runs = runs};
    return database_query(
        database,
        "SELECT boot, body FROM records r WHERE type = 'result' AND NOT (from_host AND EXISTS ("
        "  SELECT 1 FROM records o WHERE o.run = r.run"
        "  AND (o.from_host AND o.id <> r.id AND o.boot > r.boot OR " REPORTED(
            "o") ")))"
                 "ORDER BY boot, from_host, number",
        NULL, take_result, &reader);
}

static struct error *take_imported(void *context, sqlite3_stmt *record)
{
    struct run_reader *reader = context;
    size_t row = frame_add_row(reader->runs);
    struct field field;
    for (char *cursor = copy_body(reader, database_text(record, 0));
         cursor && fields_next(&cursor, &field);) {
        struct frame_column *column = target(reader, field.name, true);
        if (column)
            frame_set(column, row, field.value);
    }
    return NULL;
}

struct error *tables_read_all_runs(struct database *database, struct frame *runs)
{
    TRY(read_measured(database, runs));
    AUTO(run_reader) reader = {.runs = runs};
    return database_query(
        database, "SELECT body FROM records WHERE type = 'row' ORDER BY boot, from_host, number",
        NULL, take_imported, &reader);
}

struct error *tables_read_runs(struct database *database, struct rows *runs)
{
    AUTO(frame) frame = {0};
    TRY(read_measured(database, &frame));
    for (size_t row = 0; row < frame.rows; row++)
        frame_get_row(&frame, row, rows_add(runs));
    return NULL;
}

struct error *tables_has_run(struct database *database, const char *key, bool *found)
{
    return database_exists(database, "SELECT 1 FROM records r WHERE run = ? AND " REPORTED("r"),
                           key, found);
}
