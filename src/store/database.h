/* results.db as a file: its schema, statements and transactions. */
#pragma once

#include "util/error.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

struct database;

/*
 * These four refuse a folder in another format version, and a database that is damaged or belongs
 * to another program, without writing a byte.
 */

/* Opens the database of a results folder; create makes both where they are missing. */
struct error *database_open(const char *folder, bool create, struct database **database);
/* Opens it only for reading. All queries see the same state of it. A missing one reads as empty. */
struct error *database_open_snapshot(const char *folder, struct database **database);
/* Opens a temporary one without records in its place, and leaves the file alone. */
struct error *database_open_empty(const char *folder, struct database **database);
/* For a caller that writes other files before it opens it. The folder need not exist. */
struct error *database_check(const char *folder);

/* Turns a snapshot into a temporary copy, which may be changed. */
struct error *database_make_private(struct database *database);
/* Keeps other writers out until database_commit(). */
struct error *database_lock(struct database *database);

/* After input was refused: removes the file and folders that opening created, if still empty. */
void database_abandon(struct database *database);
/* Rolls back what was not committed. */
void database_free(struct database *database);
DEFINE_AUTO_PTR(database)

/*
 * Runs one statement, which must be a literal, since its address is the key of a cache. values
 * ends with NULL; they are bound as text, and columns convert them. on_row may be NULL.
 */
typedef struct error *row_handler(void *context, sqlite3_stmt *row);
struct error *database_query(struct database *database, const char *sql, const char *const *values,
                             row_handler *on_row, void *context);
/* Runs such a statement, with one value or NULL. *number is unchanged if it returns no row. */
struct error *database_number(struct database *database, const char *sql, const char *value,
                              int64_t *number);
/* Runs a statement that writes, in a transaction that lasts until database_commit(). */
struct error *database_change(struct database *database, const char *sql, const char *const *values,
                              bool *changed);
struct error *database_commit(struct database *database);

/* For errors. */
const char *database_path(const struct database *database);
/* A column of a row; "" for NULL. It lasts until the handler returns. */
const char *database_text(sqlite3_stmt *row, int column);
