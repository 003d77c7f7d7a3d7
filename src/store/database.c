#include "store/database.h"

#include "store/campaign_file.h"
#include "util/file.h"
#include "util/text.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define APPLICATION_ID 0x70676274 /* "pgbt" */
/* pgboot writes no value that is longer than a record. */
#define VALUE_MAX_BYTES (1 << 20)
#define REBUILD_HINT "move it away, and pgboot rebuilds it from the logs"

#define FORMAT_VERSION 2
/* The tables of that version. db is "main" or "temp". */
#define SCHEMA(db)                                                                                 \
    "CREATE TABLE " db ".records ("                                                                \
    "  id INTEGER PRIMARY KEY, boot TEXT NOT NULL, from_host INTEGER NOT NULL,"                    \
    "  number INTEGER NOT NULL, type TEXT NOT NULL, run TEXT, body TEXT NOT NULL,"                 \
    "  UNIQUE (boot, from_host, number));"                                                         \
    "CREATE INDEX " db ".records_by_run ON records (run) WHERE run IS NOT NULL;"                   \
    "CREATE TABLE " db ".consoles (boot TEXT PRIMARY KEY, quote TEXT NOT NULL);"                   \
    "CREATE INDEX " db ".records_by_type ON records (type, boot, from_host, number);"

struct database {
    sqlite3 *handle;
    char *path;
    struct strings created; /* by opening it: the file, then its parent folders */
    struct prepared {
        const char *sql;
        sqlite3_stmt *statement;
    } * prepared;
    size_t prepared_count;
};

static struct error *damaged(const struct database *database, const char *cause)
{
    return error_input("%s is damaged (%s); " REBUILD_HINT, database->path, cause);
}

static struct error *failure(const struct database *database)
{
    int code = sqlite3_errcode(database->handle);
    const char *cause = sqlite3_errmsg(database->handle);
    /* Our statements are valid, so SQLITE_ERROR means that the schema was altered. */
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT || code == SQLITE_TOOBIG ||
        code == SQLITE_ERROR)
        return damaged(database, cause);
    return error_failed("%s: %s", database->path, cause);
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

static struct error *set_number(void *number, sqlite3_stmt *row)
{
    *(int64_t *)number = sqlite3_column_int64(row, 0);
    return NULL;
}

struct error *database_number(struct database *database, const char *sql, const char *value,
                              int64_t *number)
{
    return database_query(database, sql, (const char *[]){value, NULL}, set_number, number);
}

struct error *database_lock(struct database *database)
{
    return sqlite3_get_autocommit(database->handle) ? execute(database, "BEGIN IMMEDIATE") : NULL;
}

struct error *database_change(struct database *database, const char *sql, const char *const *values,
                              bool *changed)
{
    TRY(database_lock(database));
    TRY(database_query(database, sql, values, NULL, NULL));
    if (changed)
        *changed = sqlite3_changes(database->handle) > 0;
    return NULL;
}

struct error *database_commit(struct database *database)
{
    return sqlite3_get_autocommit(database->handle) ? NULL : execute(database, "COMMIT");
}

const char *database_path(const struct database *database)
{
    return database->path;
}

const char *database_text(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

static struct error *check_version(const struct database *database, uint32_t version)
{
    if (version > FORMAT_VERSION)
        return error_input("%s has format %u, which needs a newer pgboot", database->path, version);
    if (version < FORMAT_VERSION)
        return error_input("%s has format %u, which is older than pgboot 1.0.0; " REBUILD_HINT,
                           database->path, version);
    return NULL;
}

/* Whether the file has no tables yet. If it has, their version must be ours. */
static struct error *is_empty(struct database *database, bool *empty)
{
    int64_t version = 0;
    TRY(database_number(database, "PRAGMA user_version", NULL, &version));
    *empty = version == 0;
    return *empty ? NULL : check_version(database, (uint32_t)version);
}

/*
 * Runs before any statement, since that would replay a journal or WAL. It reads through SQLite's
 * own descriptor, because closing a second one would drop this process's locks on the file.
 */
static struct error *check_header(struct database *database)
{
    struct {
        char magic[60];
        uint32_t user_version, vacuum_mode, application_id;
    } header;
    sqlite3_file *file = NULL;
    sqlite3_int64 size = 0;
    sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (file->pMethods->xFileSize(file, &size) != SQLITE_OK || size == 0)
        return NULL;
    if (file->pMethods->xRead(file, &header, sizeof(header), 0) != SQLITE_OK ||
        memcmp(header.magic, "SQLite format 3", 16) != 0)
        return damaged(database, "it is not an SQLite file");
    if (be32toh(header.application_id) != APPLICATION_ID)
        return error_input("%s is another program's database", database->path);
    return check_version(database, be32toh(header.user_version));
}

static struct error *take_check_result(void *database, sqlite3_stmt *row)
{
    const char *result = database_text(row, 0);
    return text_equal(result, "ok") ? NULL : damaged(database, text_last_lines(result, 1));
}

/* A damaged index would hide or swap records without any error. */
static struct error *check_pages(struct database *database)
{
    return database_query(database, "PRAGMA integrity_check(1)", NULL, take_check_result, database);
}

static struct error *create_tables(struct database *database)
{
    bool empty = false;
    TRY(is_empty(database, &empty));
    if (!empty)
        return NULL;
    /* Another process may have created them before we got the lock. */
    TRY(execute(database, "BEGIN IMMEDIATE"));
    TRY(is_empty(database, &empty));
    AUTO_FREE char *sql =
        xformat(SCHEMA("main") "PRAGMA application_id = %d; PRAGMA user_version = %d",
                APPLICATION_ID, FORMAT_VERSION);
    if (empty)
        TRY(execute(database, sql));
    return database_commit(database);
}

static char *path_in(const char *folder)
{
    /* SQLite may take a name that starts with "file:" for a URI. */
    return xformat("%s%s/results.db", text_after(folder, "file:") ? "./" : "", folder);
}

static struct error *create_folder(struct database *database, const char *folder)
{
    AUTO_FREE char *missing = xstrdup(database->path);
    while (!file_exists(missing) && !strings_contain(&database->created, missing)) {
        strings_add_owned(&database->created, missing);
        missing = path_parent(missing);
    }
    return dir_create(folder);
}

/* The name "" makes a temporary database, which is in memory while it is small. */
static struct error *open_handle(struct database *database, const char *name, bool create)
{
    /* Where the file is write-protected, SQLite opens it for reading. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(name, &database->handle, flags, NULL) != SQLITE_OK)
        return failure(database);
    sqlite3_busy_timeout(database->handle, 60000);
    /* The file may come from anyone, and a view or trigger in it could run forever. */
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, VALUE_MAX_BYTES);
    return NULL;
}

static void close_handle(struct database *database)
{
    for (size_t i = 0; i < database->prepared_count; i++)
        sqlite3_finalize(database->prepared[i].statement);
    sqlite3_close(database->handle);
    free(database->prepared);
}

static struct error *open_file(struct database *database, const char *folder, bool create)
{
    struct stat info;
    database->path = path_in(folder);
    if (!*folder)
        return error_input("the name of the results folder is empty");
    TRY(campaign_file_check(folder));
    if (stat(database->path, &info) == 0) {
        if (!S_ISREG(info.st_mode))
            return damaged(database, "it is not a regular file");
    } else if (create) {
        TRY(create_folder(database, folder));
    } else {
        return open_handle(database, "", true);
    }
    TRY(open_handle(database, database->path, create));
    return check_header(database);
}

struct error *database_open(const char *folder, bool create, struct database **database)
{
    AUTO_PTR(database) opened = xcalloc(1, sizeof(*opened));
    TRY(open_file(opened, folder, create));
    TRY(check_pages(opened));
    TRY(create_tables(opened));
    *database = TAKE(opened);
    return NULL;
}

struct error *database_check(const char *folder)
{
    AUTO_FREE char *path = path_in(folder);
    if (!file_exists(path))
        return campaign_file_check(folder);
    AUTO_PTR(database) opened = xcalloc(1, sizeof(*opened));
    TRY(open_file(opened, folder, false));
    return check_pages(opened);
}

void database_abandon(struct database *database)
{
    int64_t used = 0;
    if (!database->created.count)
        return;
    /* The lock keeps out another process that has opened it meanwhile. */
    sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    AUTO_PTR(error) error = execute(database, "BEGIN IMMEDIATE");
    if (!error)
        error = database_number(database, "SELECT 1 FROM records LIMIT 1", NULL, &used);
    for (size_t i = 0; !error && !used && i < database->created.count; i++)
        remove(database->created.items[i]);
}

struct error *database_open_snapshot(const char *folder, struct database **database)
{
    AUTO_PTR(database) opened = xcalloc(1, sizeof(*opened));
    bool empty = false;
    TRY(open_file(opened, folder, false));
    TRY(execute(opened, "BEGIN"));
    TRY(is_empty(opened, &empty));
    TRY(check_pages(opened));
    /* It is missing, or its writer has only just created it. It reads as having no records. */
    if (empty)
        TRY(execute(opened, SCHEMA("temp")));
    *database = TAKE(opened);
    return NULL;
}

struct error *database_open_empty(const char *folder, struct database **database)
{
    AUTO_PTR(database) opened = xcalloc(1, sizeof(*opened));
    opened->path = path_in(folder);
    TRY(campaign_file_check(folder));
    TRY(open_handle(opened, "", true));
    TRY(create_tables(opened));
    *database = TAKE(opened);
    return NULL;
}

struct error *database_make_private(struct database *database)
{
    struct database shared = *database;
    database->prepared = NULL;
    database->prepared_count = 0;
    struct error *error = open_handle(database, "", true);
    sqlite3_backup *copy =
        error ? NULL : sqlite3_backup_init(database->handle, "main", shared.handle, "main");
    int state = copy ? sqlite3_backup_step(copy, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(copy);
    close_handle(&shared);
    if (!error && state != SQLITE_DONE)
        error = error_failed("cannot make a temporary copy of %s: %s", database->path,
                             sqlite3_errstr(state));
    return error ? error : create_tables(database);
}

void database_free(struct database *database)
{
    close_handle(database);
    strings_free(&database->created);
    free(database->path);
    free(database);
}
