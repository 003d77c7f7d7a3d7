/* pgbench's four tables: loading them, and getting them ready for a run. */
#ifndef PGBOOT_BENCH_TABLES_H
#define PGBOOT_BENCH_TABLES_H

#include "bench/connection.h"

/* Drops, creates and fills them, vacuums them and adds their keys. Tells stderr of each step. */
struct error *tables_load(const struct options *options);
/* The scale at which they were loaded. */
struct error *tables_read_scale(PGconn *connection, int64_t *scale);
/* Vacuums the small tables and empties the history. */
struct error *tables_tidy(PGconn *connection);

#endif
