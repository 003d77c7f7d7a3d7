#include "results/database.h"

#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>

#define APPLICATION_ID 0x70676274 /* "pgbt" */

/* migrations[n] takes a database from user_version n to n + 1. A released one never changes. */
static const char *const migrations[] = {
    "CREATE TABLE records ("
    "  id INTEGER PRIMARY KEY, boot TEXT NOT NULL, from_host INTEGER NOT NULL,"
    "  number INTEGER NOT NULL, type TEXT NOT NULL, run TEXT, body TEXT NOT NULL,"
    "  UNIQUE (boot, from_host, number));"
    "CREATE INDEX records_by_run ON records (run) WHERE run IS NOT NULL;"
    "CREATE TABLE consoles (boot TEXT PRIMARY KEY, quote TEXT NOT NULL);",
    "CREATE INDEX records_by_type ON records (type, boot, from_host, number);",
};

struct database {
    sqlite3 *handle;
    char *path;
    struct prepared {
        const char *sql;
        sqlite3_stmt *statement;
    } * prepared;
    size_t prepared_count;
};

static struct error *failure(const struct database *database)
{
    int code = sqlite3_errcode(database->handle);
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT)
        return error_input("%s: %s; move it away, and `pgboot collect` rebuilds it from the logs",
                           database->path, sqlite3_errmsg(database->handle));
    return error_failed("%s: %s", database->path, sqlite3_errmsg(database->handle));
}

static struct error *execute(struct database *database, const char *sql)
{
    return sqlite3_exec(database->handle, sql, NULL, NULL, NULL) ? failure(database) : NULL;
}

static struct error *prepare(struct database *database, const char *sql, sqlite3_stmt **statement)
{
    for (size_t i = 0; i < database->prepared_count && !*statement; i++)
        if (database->prepared[i].sql == sql)
            *statement = database->prepared[i].statement;
    if (*statement)
        return NULL;
    if (sqlite3_prepare_v2(database->handle, sql, -1, statement, NULL) != SQLITE_OK)
        return failure(database);
    *ARRAY_PUSH(database->prepared, database->prepared_count) = (struct prepared){sql, *statement};
    return NULL;
}

struct error *database_query(struct database *database, const char *sql, const char *const *values,
                             row_handler *on_row, void *context)
{
    sqlite3_stmt *statement = NULL;
    TRY(prepare(database, sql, &statement));
    for (int i = 0; values && values[i]; i++)
        sqlite3_bind_text(statement, i + 1, values[i], -1, SQLITE_STATIC);
    struct error *error = NULL;
    for (int state; !error && (state = sqlite3_step(statement)) != SQLITE_DONE;) {
        if (state != SQLITE_ROW)
            error = failure(database);
        else if (on_row)
            error = on_row(context, statement);
    }
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return error;
}

static struct error *set_found(void *found, sqlite3_stmt *row)
{
    (void)row;
    *(bool *)found = true;
    return NULL;
}

struct error *database_exists(struct database *database, const char *sql, const char *value,
                              bool *found)
{
    *found = false;
    return database_query(database, sql, (const char *[]){value, NULL}, set_found, found);
}

struct error *database_change(struct database *database, const char *sql, const char *const *values,
                              bool *changed)
{
    if (sqlite3_get_autocommit(database->handle))
        TRY(execute(database, "BEGIN IMMEDIATE"));
    TRY(database_query(database, sql, values, NULL, NULL));
    if (changed)
        *changed = sqlite3_changes(database->handle) > 0;
    return NULL;
}

struct error *database_commit(struct database *database)
{
    return sqlite3_get_autocommit(database->handle) ? NULL : execute(database, "COMMIT");
}

const char *database_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static struct error *take_header(void *context, sqlite3_stmt *row)
{
    for (int i = 0; i < 3; i++)
        ((int *)context)[i] = sqlite3_column_int(row, i);
    return NULL;
}

static struct error *read_version(struct database *database, size_t *version)
{
    int header[3] = {0};
    TRY(database_query(database,
                       "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
                       "FROM pragma_user_version, pragma_application_id",
                       NULL, take_header, header));
    *version = (size_t)header[0];
    if (header[1] != APPLICATION_ID && (header[1] || header[2]))
        return error_input("%s is another program's database", database->path);
    if (*version > COUNT_OF(migrations))
        return error_input("%s has format %d, which needs a newer pgboot", database->path,
                           header[0]);
    return NULL;
}

static struct error *migrate(struct database *database)
{
    size_t version = 0;
    TRY(read_version(database, &version));
    if (version == COUNT_OF(migrations))
        return NULL;
    /* Another process may have done it before the lock was ours. */
    TRY(execute(database, "BEGIN IMMEDIATE"));
    TRY(read_version(database, &version));
    for (; version < COUNT_OF(migrations); version++)
        TRY(execute(database, migrations[version]));
    AUTO_FREE char *stamp =
        xformat("PRAGMA application_id = %d; PRAGMA user_version = %zu", APPLICATION_ID, version);
    TRY(execute(database, stamp));
    return database_commit(database);
}

static struct error *attach(struct database *database, const char *folder, bool create)
{
    /* SQLite may take a name that starts with "file:" for a URI. */
    database->path = xformat("%s%s/results.db", text_after(folder, "file:") ? "./" : "", folder);
    if (create)
        TRY(dir_create(folder));
    else if (!file_exists(database->path))
        return error_input("%s is not a results folder: it has no results.db", folder);
    /* Where the file is write-protected, SQLite opens it for reading. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(database->path, &database->handle, flags, NULL) != SQLITE_OK)
        return failure(database);
    sqlite3_busy_timeout(database->handle, 60000);
    return NULL;
}

struct error *database_open(const char *folder, bool create, struct database **database)
{
    AUTO_PTR(database) opened = xcalloc(1, sizeof(*opened));
    TRY(attach(opened, folder, create));
    TRY(migrate(opened));
    *database = TAKE(opened);
    return NULL;
}

static struct error *copy_to_memory(const struct database *from, struct database *copy)
{
    copy->path = xstrdup(from->path);
    if (sqlite3_open(":memory:", &copy->handle) != SQLITE_OK)
        return failure(copy);
    sqlite3_backup *backup = sqlite3_backup_init(copy->handle, "main", from->handle, "main");
    if (!backup)
        return failure(copy);
    sqlite3_backup_step(backup, -1);
    return sqlite3_backup_finish(backup) == SQLITE_OK ? NULL : failure(copy);
}

struct error *database_open_snapshot(const char *folder, struct database **database)
{
    AUTO_PTR(database) opened = xcalloc(1, sizeof(*opened));
    size_t version = 0;
    TRY(attach(opened, folder, false));
    TRY(execute(opened, "BEGIN"));
    TRY(read_version(opened, &version));
    if (version == COUNT_OF(migrations)) {
        *database = TAKE(opened);
        return NULL;
    }
    AUTO_PTR(database) copy = xcalloc(1, sizeof(*copy));
    TRY(copy_to_memory(opened, copy));
    TRY(migrate(copy));
    *database = TAKE(copy);
    return NULL;
}

void database_free(struct database *database)
{
    for (size_t i = 0; i < database->prepared_count; i++)
        sqlite3_finalize(database->prepared[i].statement);
    sqlite3_close(database->handle);
    free(database->prepared);
    free(database->path);
    free(database);
}
