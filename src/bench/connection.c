#include "bench/connection.h"

#include "common/text.h"

struct error *connection_error(const char *message)
{
    AUTO_FREE char *copy = xstrdup(message);
    return error_failed("%s", text_trim(copy));
}

/* libpq keeps the SQLSTATE of a refused connection to itself, so the words must do. */
static bool lacks_slots(const char *message)
{
    static const char *const signs[] = {"too many clients", "connection slots", NULL};
    return text_find_any(message, signs) != NULL;
}

struct error *connection_open(const struct options *options, PGconn **connection)
{
    /* As in pgbench, a connection string in dbname overrides what stands before it. */
    const char *const names[] = {"host", "port", "user", "dbname", "fallback_application_name",
                                 NULL};
    const char *const values[] = {options->host,     options->port,  options->user,
                                  options->database, "pgboot-bench", NULL};
    AUTO_PTR(pg_conn) opened = PQconnectdbParams(names, values, true);
    if (PQstatus(opened) == CONNECTION_OK) {
        *connection = TAKE(opened);
        return NULL;
    }
    struct error *error = connection_error(PQerrorMessage(opened));
    if (lacks_slots(error->message))
        return error_wrap(error, "no connection slot is left; raise the server's max_connections "
                                 "or use fewer clients");
    if (PQconnectionNeedsPassword(opened))
        return error_wrap(error, "give the password in PGPASSWORD or ~/.pgpass");
    return error;
}

struct error *connection_query(PGconn *connection, const char *sql, ExecStatusType expected,
                               PGresult **result)
{
    AUTO_PTR(pg_result) answer = PQexec(connection, sql);
    if (PQresultStatus(answer) != expected)
        return error_wrap(connection_error(PQerrorMessage(connection)), "\"%s\" failed", sql);
    if (result)
        *result = TAKE(answer);
    return NULL;
}

struct error *connection_run(PGconn *connection, const char *format, ...)
{
    AUTO(buf) sql = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&sql, format, args);
    va_end(args);
    return connection_query(connection, buf_text(&sql), PGRES_COMMAND_OK, NULL);
}
