#include "bench/tables.h"

#include "common/deadline.h"
#include "common/text.h"
#include "script/value.h"

#include <stdio.h>

#define ALL_TABLES "pgbench_accounts, pgbench_branches, pgbench_history, pgbench_tellers"

enum {
    COPY_CHUNK_BYTES = 64 << 10
};

/* The tables that are filled. A row is its number, its branch's, and a balance of 0. */
static const struct filled_table {
    const char *name;
    const char *key;
    int64_t rows_per_branch; /* a branch's own row has no second column for it */
    const char *row_end;     /* the filler is blank for accounts, and else NULL */
} filled_tables[] = {
    {"pgbench_branches", "bid", 1, "\t0\t\\N\n"},
    {"pgbench_tellers", "tid", 10, "\t0\t\\N\n"},
    {"pgbench_accounts", "aid", 100000, "\t0\t\n"},
};

struct load {
    PGconn *connection;
    const struct tables_options *options;
    int64_t scale;
};

static struct error *drop_tables(const struct load *load)
{
    /* A table that is not there yet is not worth a notice. */
    return connection_run(load->connection, "BEGIN; SET LOCAL client_min_messages = warning; "
                                            "DROP TABLE IF EXISTS " ALL_TABLES "; COMMIT");
}

static struct error *create_tables(const struct load *load)
{
    const char *create = load->options->unlogged ? "CREATE UNLOGGED TABLE" : "CREATE TABLE";
    /* Where pgbench changes over: a little before the 21,475 at which an int would overflow. */
    const char *aid = load->scale >= 20000 ? "bigint" : "int";
    return connection_run(
        load->connection,
        "%s pgbench_history (tid int, bid int, aid %s, delta int, mtime timestamp, filler char(22));"
        "%s pgbench_tellers (tid int NOT NULL, bid int, tbalance int, filler char(84))"
        " WITH (fillfactor = 100);"
        "%s pgbench_accounts (aid %s NOT NULL, bid int, abalance int, filler char(84))"
        " WITH (fillfactor = 100);"
        "%s pgbench_branches (bid int NOT NULL, bbalance int, filler char(88))"
        " WITH (fillfactor = 100)",
        create, aid, create, create, aid, create);
}

static bool send_rows(const struct load *load, const struct filled_table *table)
{
    AUTO(buf) rows = {0};
    AUTO(buf) rest = {0};
    int64_t number = 0;
    for (int64_t branch = 1; branch <= load->scale; branch++) {
        buf_truncate(&rest, 0);
        if (table->rows_per_branch > 1) {
            buf_add_char(&rest, '\t');
            value_format(INT_VALUE(branch), &rest);
        }
        buf_add_text(&rest, table->row_end);
        for (int64_t i = 0; i < table->rows_per_branch; i++) {
            value_format(INT_VALUE(++number), &rows);
            buf_add(&rows, rest.data, rest.length);
            if (rows.length < COPY_CHUNK_BYTES)
                continue;
            if (PQputCopyData(load->connection, rows.data, (int)rows.length) != 1)
                return false;
            buf_truncate(&rows, 0);
        }
    }
    return PQputCopyData(load->connection, buf_text(&rows), (int)rows.length) == 1;
}

static struct error *fill_table(const struct load *load, const struct filled_table *table)
{
    AUTO_FREE char *copy = xformat("COPY %s FROM STDIN WITH (FREEZE)", table->name);
    TRY(connection_query(load->connection, copy, PGRES_COPY_IN, NULL));
    bool done = send_rows(load, table) && PQputCopyEnd(load->connection, NULL) == 1;
    AUTO_PTR(pg_result) result = PQgetResult(load->connection);
    if (!done || PQresultStatus(result) != PGRES_COMMAND_OK)
        return error_wrap(connection_error(PQerrorMessage(load->connection)), "cannot fill %s",
                          table->name);
    return NULL;
}

static struct error *fill_tables(const struct load *load)
{
    /* FREEZE needs the table to have been emptied in the same transaction. */
    TRY(connection_run(load->connection, "BEGIN; TRUNCATE " ALL_TABLES));
    for (size_t i = 0; i < COUNT_OF(filled_tables); i++)
        TRY(fill_table(load, &filled_tables[i]));
    return connection_run(load->connection, "COMMIT");
}

static struct error *vacuum_tables(const struct load *load)
{
    for (size_t i = 0; i < COUNT_OF(filled_tables); i++)
        TRY(connection_run(load->connection, "VACUUM ANALYZE %s", filled_tables[i].name));
    return connection_run(load->connection, "VACUUM ANALYZE pgbench_history");
}

static struct error *add_keys(const struct load *load)
{
    for (size_t i = 0; i < COUNT_OF(filled_tables); i++)
        TRY(connection_run(load->connection, "ALTER TABLE %s ADD PRIMARY KEY (%s)",
                           filled_tables[i].name, filled_tables[i].key));
    return NULL;
}

struct error *tables_load(const struct options *options, const struct tables_options *wanted)
{
    static const struct {
        const char *name;
        struct error *(*run)(const struct load *load);
    } steps[] = {
        {"drop tables", drop_tables},
        {"create tables", create_tables},
        {"client-side generate", fill_tables},
        {"vacuum", vacuum_tables},
        {"primary keys", add_keys},
    };
    AUTO_PTR(pg_conn) connection = NULL;
    TRY(connection_open(options, &connection));
    struct load load = {connection, wanted, MAX_OF(wanted->scale, 1)};
    AUTO(strings) times = {0};
    int64_t began_us = clock_now_us();
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i].run == vacuum_tables && wanted->no_vacuum)
            continue;
        fprintf(stderr, "%s...\n", steps[i].name);
        int64_t step_us = clock_now_us();
        TRY(steps[i].run(&load));
        strings_addf(&times, "%s %.2f s", steps[i].name, (double)(clock_now_us() - step_us) / 1e6);
    }
    AUTO_FREE char *list = strings_join(&times, ", ");
    fprintf(stderr, "done in %.2f s (%s).\n", (double)(clock_now_us() - began_us) / 1e6, list);
    return NULL;
}

struct error *tables_read_scale(PGconn *connection, int64_t *scale)
{
    AUTO_PTR(pg_result) result = NULL;
    struct error *error = connection_query(connection, "SELECT count(*) FROM pgbench_branches",
                                           PGRES_TUPLES_OK, &result);
    if (!error && (!text_to_int(PQgetvalue(result, 0, 0), scale) || *scale < 1))
        error = error_failed("pgbench_branches is empty");
    return error_wrap(error, "the built-in workloads need the tables of pgboot-bench -i in \"%s\"",
                      PQdb(connection));
}

struct error *tables_read_partitions(PGconn *connection, const char **method, int64_t *count)
{
    *method = NULL;
    *count = 0;
    if (PQserverVersion(connection) < 100000)
        return NULL;
    AUTO_PTR(pg_result) result = NULL;
    TRY(connection_query(connection,
                         "SELECT partstrat, (SELECT count(*) FROM pg_catalog.pg_inherits "
                         "WHERE inhparent = partrelid) FROM pg_catalog.pg_partitioned_table "
                         "WHERE partrelid = pg_catalog.to_regclass('pgbench_accounts')",
                         PGRES_TUPLES_OK, &result));
    if (PQntuples(result) == 1 && text_to_int(PQgetvalue(result, 0, 1), count)) {
        char strategy = *PQgetvalue(result, 0, 0);
        *method = strategy == 'r' ? "range" : strategy == 'h' ? "hash" : "list";
    }
    return NULL;
}

struct error *tables_tidy(PGconn *connection)
{
    TRY(connection_run(connection, "VACUUM pgbench_branches"));
    TRY(connection_run(connection, "VACUUM pgbench_tellers"));
    return connection_run(connection, "TRUNCATE pgbench_history");
}
