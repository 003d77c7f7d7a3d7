#include "bench/client.h"

#include "common/text.h"
#include "script/evaluate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const struct script *current_script(const struct client *client)
{
    return client->loop->workload->scripts[client->script].script;
}

static const struct instruction *current_instruction(const struct client *client)
{
    return &current_script(client)->instructions[client->position];
}

static size_t instruction_number(const struct client *client)
{
    return client->loop->workload->scripts[client->script].first_instruction + client->position;
}

static struct error *blame_instruction(const struct client *client, struct error *error)
{
    return source_blame(&current_script(client)->source, current_instruction(client)->at, error);
}

static struct error *connection_lost(const struct client *client)
{
    const char *cause = client->farewell ? client->farewell : PQerrorMessage(client->connection);
    return error_wrap(connection_error(cause), "the connection failed");
}

/* Notices are kept for the end: printing them would disturb the measurement. */
static void keep_notice(void *context, const PGresult *notice)
{
    struct client *client = context;
    struct tally *tally = &client->loop->tally;
    if (text_equal(PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED), "FATAL") ||
        text_equal(PQresultErrorField(notice, PG_DIAG_SEVERITY), "FATAL"))
        replace_string(&client->farewell, PQresultErrorMessage(notice));
    else if (tally->notices++ == 0)
        tally->first_notice = xstrdup(PQresultErrorMessage(notice));
}

static void print_debug(const char *message)
{
    fprintf(stderr, "debug: %s\n", message);
}

struct error *client_open(struct client *client, struct loop *loop, int64_t id, struct rng *seeds)
{
    const struct workload *workload = loop->workload;
    *client = (struct client){.loop = loop, .id = id, .scope.debug = print_debug};
    client->scope.rng.state = rng_next(seeds);
    client->script_rng.state = rng_next(seeds);
    client->scope.variables = xcalloc(workload->names->count, sizeof(struct variable));
    client->prepared = xcalloc(workload->instructions, sizeof(bool));
    workload_set_variables(workload, loop->options, id, client->scope.variables);

    TRY(connection_open(loop->options, &client->connection));
    PQsetNoticeReceiver(client->connection, keep_notice, client);
    if (PQsetnonblocking(client->connection, true) != 0)
        return connection_lost(client);
    loop->running++;
    return poller_add(&loop->poller, PQsocket(client->connection), client);
}

static struct error *flush(struct client *client)
{
    int left = PQflush(client->connection);
    /* After a failed write libpq may close the socket and still report success. */
    if (left < 0 || PQstatus(client->connection) != CONNECTION_OK)
        return connection_lost(client);
    if (client->sending == (left > 0))
        return NULL;
    client->sending = left > 0;
    return poller_watch_output(&client->loop->poller, PQsocket(client->connection), client,
                               client->sending);
}

/* A statement is prepared when it is first met, since an earlier one may create its table. */
static int send_prepared(struct client *client, const struct statement *statement)
{
    struct buf *name = &client->loop->text;
    size_t number = instruction_number(client);
    buf_truncate(name, 0);
    buf_add(name, "P_", 2);
    value_format(INT_VALUE((int64_t)number), name);
    if (client->prepared[number])
        return PQsendQueryPrepared(client->connection, name->data, (int)statement->count,
                                   client->loop->parameters, NULL, NULL, 0);
    client->prepared[number] = true;
    client->state = CLIENT_PREPARING;
    return PQsendPrepare(client->connection, name->data, statement->with_parameters,
                         (int)statement->count, NULL);
}

static struct error *send_statement(struct client *client, const struct instruction *sql)
{
    struct loop *loop = client->loop;
    const struct statement *statement = &sql->statement;
    int sent = 0;
    client->state = CLIENT_QUERYING;
    if (loop->options->protocol == PROTOCOL_SIMPLE) {
        evaluate_text(statement, &client->scope, &loop->text);
        sent = PQsendQuery(client->connection, loop->text.data);
    } else {
        TRY(evaluate_parameters(current_script(client), sql, &client->scope, loop->parameters));
        sent =
            loop->options->protocol == PROTOCOL_PREPARED
                ? send_prepared(client, statement)
                : PQsendQueryParams(client->connection, statement->with_parameters,
                                    (int)statement->count, NULL, loop->parameters, NULL, NULL, 0);
    }
    return blame_instruction(client, sent ? flush(client) : connection_lost(client));
}

static struct error *run_instruction(struct client *client)
{
    const struct instruction *instruction = current_instruction(client);
    if (instruction->kind == INSTRUCTION_SET) {
        client->position++;
        return evaluate_set(current_script(client), instruction, &client->scope);
    }
    client->waited = true;
    if (instruction->kind == INSTRUCTION_SQL)
        return send_statement(client, instruction);
    int64_t nanoseconds = 0;
    TRY(evaluate_sleep(current_script(client), instruction, &client->scope, &nanoseconds));
    client->position++;
    client->state = CLIENT_SLEEPING;
    timers_add(&client->loop->timers, clock_now_ns() + nanoseconds, client);
    return NULL;
}

/* A client that stops hangs up at once: behind a pooler, others may be waiting for its server. */
static void stop(struct client *client)
{
    PQfinish(TAKE(client->connection));
    client->state = CLIENT_STOPPED;
    client->loop->running--;
}

static void begin_turn(struct client *client, int64_t now)
{
    struct tally *tally = &client->loop->tally;
    if (client->turn.kind == TURN_STOP) {
        stop(client);
        return;
    }
    if (client->turn.kind == TURN_MEASURED) {
        tally->total_lag += (double)(now - client->turn.due);
        tally->most_lag = MAX_OF(tally->most_lag, now - client->turn.due);
    }
    tally->first_start = MIN_OF(tally->first_start, now);
    client->script = workload_choose(client->loop->workload, &client->script_rng);
    client->position = 0;
    client->waited = false;
    client->state = CLIENT_RUNNING;
}

/* With yield, the thread's other clients get to go first. */
static void take_turn(struct client *client, int64_t now, bool yield)
{
    client->turn = schedule_next(&client->loop->schedule, now, client->measured);
    if (client->turn.due <= now && !yield) {
        begin_turn(client, now);
        return;
    }
    client->state = CLIENT_DUE;
    timers_add(&client->loop->timers, MAX_OF(client->turn.due, now), client);
}

static struct error *end_transaction(struct client *client)
{
    if (PQtransactionStatus(client->connection) != PQTRANS_IDLE)
        return error_failed("%s ends inside a transaction; add END or COMMIT",
                            current_script(client)->source.name);
    /* Under LISTEN they would pile up. */
    for (PGnotify *notify; (notify = PQnotifies(client->connection));)
        PQfreemem(notify);

    /* One reading serves this end and the next start: on old kernels each is a system call. */
    int64_t now = clock_now_ns();
    struct tally *tally = &client->loop->tally;
    if (client->turn.kind == TURN_MEASURED) {
        histogram_add(tally->latencies[client->script], now - client->turn.due);
        client->measured++;
    } else {
        tally->warmup_transactions++;
    }
    tally->last_end = now;
    take_turn(client, now, !client->waited);
    return NULL;
}

static struct error *advance(struct client *client)
{
    while (client->state == CLIENT_RUNNING) {
        bool at_end = client->position == current_script(client)->count;
        TRY(at_end ? end_transaction(client) : run_instruction(client));
    }
    return NULL;
}

static struct error *check_result(const PGresult *result)
{
    switch (PQresultStatus(result)) {
    case PGRES_COMMAND_OK:
    case PGRES_TUPLES_OK:
    case PGRES_EMPTY_QUERY:
        return NULL;
    case PGRES_COPY_IN:
    case PGRES_COPY_OUT:
    case PGRES_COPY_BOTH:
        return error_failed("a script cannot COPY from or to the client");
    default:
        return connection_error(PQresultErrorMessage(result));
    }
}

static struct error *read_results(struct client *client)
{
    while (!PQisBusy(client->connection)) {
        AUTO_PTR(pg_result) result = PQgetResult(client->connection);
        if (!result) {
            client->position += client->state == CLIENT_QUERYING;
            client->state = CLIENT_RUNNING;
            return advance(client);
        }
        TRY(blame_instruction(client, check_result(result)));
    }
    return NULL;
}

static struct error *serve_socket(struct client *client)
{
    bool awaited = client->state == CLIENT_QUERYING || client->state == CLIENT_PREPARING;
    if (!PQconsumeInput(client->connection))
        return awaited ? blame_instruction(client, connection_lost(client))
                       : connection_lost(client);
    if (client->sending)
        TRY(flush(client));
    if (awaited)
        return read_results(client);
    /* Nothing was asked for, so this only passes a notice on. */
    PQisBusy(client->connection);
    return NULL;
}

static struct error *blame_client(const struct client *client, struct error *error)
{
    return error ? error_wrap(error, "client %" PRId64, client->id) : NULL;
}

struct error *client_on_socket(struct client *client)
{
    return blame_client(client, serve_socket(client));
}

struct error *client_on_timer(struct client *client)
{
    if (client->state == CLIENT_FREE)
        take_turn(client, clock_now_ns(), false);
    else if (client->state == CLIENT_DUE)
        begin_turn(client, clock_now_ns());
    else
        client->state = CLIENT_RUNNING;
    return blame_client(client, advance(client));
}

void client_free(struct client *client)
{
    if (!client->loop)
        return;
    PQfinish(client->connection);
    for (size_t slot = 0; slot < client->loop->workload->names->count; slot++)
        variable_free(&client->scope.variables[slot]);
    free(client->scope.variables);
    free(client->prepared);
    free(client->farewell);
}
