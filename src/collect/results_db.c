#include "collect/results_db.h"

#include "collect/input.h"
#include "host/notice.h"
#include "host/shell_word.h"
#include "model/run_columns.h"
#include "util/crc32.h"
#include "util/file.h"
#include "util/printable.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

/* A record, or a line of a crashed boot's console, as the database has it. */
struct stored {
    int64_t id;     /* its row */
    uint32_t crc;   /* of a record's type, run and body */
    bool is_record; /* otherwise a console line */
    bool confirmed; /* a log has the same */
    uint32_t rival; /* a log, counted from 1, that has another record in its place; or 0 */
};

/* The comparison of a database with the logs. */
struct audit {
    struct intern names;   /* "BOOT NUMBER" of each record, and the text of each console line */
    struct stored *stored; /* by name code */
    size_t count;
    struct strings logs;
    bool *reread; /* by log: it has what the database lacks */
    uint32_t log; /* the one that is being read */
    bool live;    /* another pgboot is adding the logs' newest records itself */
    struct collector reader;
    struct buf scratch;
};

static void audit_free(struct audit *audit)
{
    intern_free(&audit->names);
    free(audit->stored);
    strings_free(&audit->logs);
    free(audit->reread);
    collector_free(&audit->reader);
    buf_free(&audit->scratch);
}

static const char *name_record(struct audit *audit, const char *boot, int64_t from_host,
                               int64_t number)
{
    buf_truncate(&audit->scratch, 0);
    buf_printf(&audit->scratch, "%s %s%" PRId64, boot,
               from_host == 1 ? "h"
               : from_host    ? "?"
                              : "",
               number);
    return audit->scratch.data;
}

static uint32_t crc_of(const char *type, const char *run, const char *body)
{
    uint32_t crc = crc32_add(0, type, strlen(type) + 1);
    return crc32_add(run ? crc32_add(crc, run, strlen(run) + 1) : crc, body, strlen(body));
}

static void remember(struct audit *audit, const char *name, struct stored stored)
{
    if (intern_add(&audit->names, name, strlen(name)) > audit->count)
        *ARRAY_PUSH(audit->stored, audit->count) = stored;
}

static struct stored *find(const struct audit *audit, const char *name)
{
    uint32_t code = intern_find(&audit->names, name, strlen(name));
    return code ? &audit->stored[code - 1] : NULL;
}

static struct error *take_stored_record(void *audit, sqlite3_stmt *row)
{
    const char *name = name_record(audit, database_text(row, 1), sqlite3_column_int64(row, 2),
                                   sqlite3_column_int64(row, 3));
    uint32_t crc = crc_of(database_text(row, 4), (const char *)sqlite3_column_text(row, 5),
                          database_text(row, 6));
    remember(audit, name,
             (struct stored){.id = sqlite3_column_int64(row, 0), .crc = crc, .is_record = true});
    return NULL;
}

static struct error *take_stored_console(void *audit, sqlite3_stmt *row)
{
    AUTO_FREE char *quote = xstrdup(database_text(row, 0));
    for (char *rest = quote, *line; (line = text_next_line(&rest));)
        remember(audit, line, (struct stored){0});
    return NULL;
}

static const char *run_of(struct audit *audit, const struct record *record)
{
    if (!text_equal(record->type, "result"))
        return NULL;
    buf_truncate(&audit->scratch, 0);
    buf_add_text(&audit->scratch, record->body);
    struct field field;
    for (char *cursor = audit->scratch.data; fields_next(&cursor, &field);)
        if (text_equal(field.name, run_column_name(COLUMN_KEY)))
            return field.value;
    return NULL;
}

static struct error *take_logged_record(void *context, const struct record *record)
{
    struct audit *audit = context;
    audit->reader.repeated++;
    struct stored *stored =
        find(audit, name_record(audit, record->boot, record->from_host, record->number));
    if (stored && !stored->confirmed)
        stored->confirmed =
            stored->crc == crc_of(record->type, run_of(audit, record), record->body);
    if (stored ? stored->confirmed : audit->live || audit->reread[audit->log])
        return NULL;
    AUTO(fields) fields = {0};
    AUTO_PTR(error) malformed = fields_decode(&fields, record->body); /* is never stored */
    if (!malformed && stored)
        stored->rival = audit->log + 1;
    else if (!malformed)
        audit->reread[audit->log] = true;
    return NULL;
}

static struct error *take_logged_text(void *audit, const char *line)
{
    struct stored *stored = find(audit, line);
    if (stored && !stored->is_record)
        stored->confirmed = true;
    return NULL;
}

static struct error *list_logs(const char *folder, struct strings *logs)
{
    AUTO_FREE char *parent = path_resolve(folder, "logs");
    AUTO(strings) names = {0};
    if (dir_exists(parent))
        TRY(error_as_input(dir_list(parent, &names)));
    for (size_t i = 0; i < names.count; i++)
        if (text_ends_with(names.items[i], ".log") || text_ends_with(names.items[i], ".log.gz"))
            strings_add_owned(logs, path_resolve(parent, names.items[i]));
    return NULL;
}

static struct error *read_log(const char *path, struct collector *collector)
{
    TRY(error_as_input(file_require_regular(path)));
    return input_collect(path, &(struct input_options){.to_end = true}, collector);
}

/* The database comes first: writers add to the logs first, so they have all that it had then. */
static struct error *compare_with_logs(struct audit *audit, const char *folder,
                                       struct database *database)
{
    TRY(database_query(database, "SELECT id, boot, from_host, number, type, run, body FROM records",
                       NULL, take_stored_record, audit));
    TRY(database_query(database, "SELECT quote FROM consoles", NULL, take_stored_console, audit));
    TRY(list_logs(folder, &audit->logs));
    audit->reread = xcalloc(audit->logs.count + 1, sizeof(*audit->reread));
    audit->reader.scanner = (struct scanner){
        .on_record = take_logged_record, .on_text = take_logged_text, .context = audit};
    for (audit->log = 0; audit->log < audit->logs.count; audit->log++)
        TRY(read_log(audit->logs.items[audit->log], &audit->reader));
    return NULL;
}

/* Such a record may be a damaged one, or the last copy of a good one. Only the user can know. */
static struct error *refuse_unlogged(const struct audit *audit, const char *folder)
{
    size_t count = 0;
    const char *first = NULL;
    for (uint32_t i = 0; i < audit->count; i++) {
        const struct stored *stored = &audit->stored[i];
        if (stored->is_record && !stored->confirmed && !stored->rival && !count++)
            first = intern_text(&audit->names, i + 1);
    }
    if (!count)
        return NULL;
    AUTO_FREE char *shown = printable_line(first);
    AUTO_FREE char *word = shell_word(folder);
    return error_input("%s/results.db has %zu record%s that no log in %s/logs has, such as \"%s\": "
                       "it is damaged, or a log is damaged or missing. Restore the logs; or move "
                       "results.db away to use only the logs; or trust it with `pgboot collect "
                       "%s/results.db -o NEW`",
                       folder, count, text_plural(count), folder, shown, word);
}

/* Marks the logs that must be read again, and says whether there are any. */
static bool plan_repair(struct audit *audit)
{
    bool all = false;
    for (size_t i = 0; i < audit->count; i++) {
        const struct stored *stored = &audit->stored[i];
        if (!stored->confirmed && stored->rival)
            audit->reread[stored->rival - 1] = true;
        all |= !stored->confirmed && !stored->is_record && !audit->live;
    }
    if (all)
        memset(audit->reread, true, audit->logs.count);
    return memchr(audit->reread, true, audit->logs.count);
}

/* A console's lines stay unless the logs give others. */
static struct error *repair(const struct audit *audit, struct database *database, int64_t *added)
{
    for (size_t i = 0; i < audit->count; i++) {
        if (audit->stored[i].confirmed || !audit->stored[i].is_record)
            continue;
        AUTO_FREE char *id = xformat("%" PRId64, audit->stored[i].id);
        TRY(database_change(database, "DELETE FROM records WHERE id = ?",
                            (const char *[]){id, NULL}, NULL));
    }
    AUTO(collector) collector = {.database = database};
    TRY(collector_begin(&collector));
    for (size_t i = 0; i < audit->logs.count; i++)
        if (audit->reread[i])
            TRY(read_log(audit->logs.items[i], &collector));
    *added = collector.added;
    return collector_commit(&collector);
}

bool results_db_is_live(const char *folder)
{
    AUTO_FREE char *path = path_resolve(folder, "lock");
    AUTO_CLOSE int lock = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static struct error *collect_logs(const char *folder, struct database *database)
{
    AUTO(strings) logs = {0};
    TRY(list_logs(folder, &logs));
    AUTO(collector) collector = {.database = database};
    TRY(collector_begin(&collector));
    for (size_t i = 0; i < logs.count; i++)
        TRY(read_log(logs.items[i], &collector));
    return collector_commit(&collector);
}

struct error *results_db_create(const char *folder)
{
    AUTO_PTR(database) database = NULL;
    TRY(database_open(folder, true, &database));
    return collect_logs(folder, database);
}

/* A reader of results.db would keep the campaign from committing, and from reading its console. */
static struct error *read_live(const char *folder, struct database **database)
{
    AUTO_PTR(database) opened = NULL;
    TRY(database_open_empty(folder, &opened));
    TRY(collect_logs(folder, opened));
    *database = TAKE(opened);
    return NULL;
}

static struct error *synchronize(const char *folder, enum results_db_use use,
                                 struct database *database)
{
    bool reading = use == RESULTS_DB_READ;
    /* A campaign acts on the records that are new to the database, so nobody may add them first. */
    AUTO(audit) audit = {.live = use == RESULTS_DB_WRITE && results_db_is_live(folder)};
    if (!reading)
        TRY(database_lock(database));
    TRY(compare_with_logs(&audit, folder, database));
    TRY(refuse_unlogged(&audit, folder));
    if (!plan_repair(&audit)) {
        if (reading && !file_exists(database_path(database)))
            return error_input("%s is not a results folder: it has no results.db", folder);
        return reading ? NULL : database_commit(database);
    }
    int64_t added = 0;
    if (reading)
        TRY(database_make_private(database));
    TRY(repair(&audit, database, &added));
    if (added)
        notice("%s: %" PRId64 " record%s missing or wrong, and taken from the logs",
               database_path(database), added, added == 1 ? " was" : "s were");
    return NULL;
}

struct error *results_db_open(const char *folder, enum results_db_use use,
                              struct database **database)
{
    if (use == RESULTS_DB_READ && results_db_is_live(folder))
        return read_live(folder, database);
    AUTO_PTR(database) opened = NULL;
    TRY(use == RESULTS_DB_READ ? database_open_snapshot(folder, &opened)
                               : database_open(folder, true, &opened));
    struct error *error = synchronize(folder, use, opened);
    if (error)
        database_abandon(opened);
    else
        *database = TAKE(opened);
    return error;
}

static struct error *feed_row(void *collector, sqlite3_stmt *row)
{
    AUTO(buf) line = {0};
    struct record record = {database_text(row, 0), sqlite3_column_int(row, 1),
                            sqlite3_column_int64(row, 2), database_text(row, 3),
                            database_text(row, 4)};
    if (*record.type)
        record_format(&record, &line);
    else
        buf_add_text(&line, record.body);
    buf_add_char(&line, '\n');
    return collector_feed(collector, "results.db", line.data, line.length);
}

struct error *results_db_salvage(const char *folder, struct collector *collector)
{
    AUTO_PTR(database) database = NULL;
    TRY(database_open_snapshot(folder, &database));
    TRY(database_query(database,
                       "SELECT boot, from_host, number, type, body FROM records UNION ALL "
                       "SELECT boot, 2, 0, '', quote FROM consoles ORDER BY 1, 2, 3",
                       NULL, feed_row, collector));
    return collector_end_input(collector);
}
