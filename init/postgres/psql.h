/* Runs the user's psql scripts, in a folder with the files that were carried into the guest. */
#pragma once

#include "format/job.h"
#include "model/run_settings.h"
#include "util/child.h"

#define PSQL_LOG "/tmp/psql.log"
/* The database, for work that is not measured: a production server's time limit would end it. */
#define PSQL_UNLIMITED "dbname=postgres options=--statement_timeout=0"

/* Makes a folder anew, in which psql and the server may write. */
struct error *psql_make_folder(const char *path);
/*
 * Puts links to the carried files and to this script into PSQL_FOLDER. The server, whose
 * COPY starts from the cluster, gets links to the carried files there. instead has, by name, the
 * paths of texts that take a file's place.
 */
struct error *psql_place_files(const struct job *job, const struct run_settings *settings,
                               const char *script, const struct fields *instead);

/* Adds psql, with the data's variables. With for_run, also with those of var.NAME. */
void psql_add_command(const struct run_settings *settings, bool for_run, struct strings *argv);
/* Starts it in PSQL_FOLDER, with its messages in PSQL_LOG. The two fds are as in child_spec. */
struct error *psql_start(const struct strings *argv, int in_fd, int out_fd, struct child *child);
/* Waits for its end within the step's deadline, and fails unless it exits with 0. */
struct error *psql_wait(struct child *child);
/*
 * The first error in a log of psql, with its file, line and details, or NULL. Errors from files in
 * the folder ignored do not count; it may be NULL.
 */
struct error *psql_find_error(const char *log, const char *ignored);

/* All of that, for the script of schema, setup or before. */
struct error *psql_run(const struct job *job, const struct run_settings *settings,
                       const char *setting);
