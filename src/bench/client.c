#include "bench/client.h"

#include "script/evaluate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_SKIPS_AT_ONCE 1000

static void print_debug(const char *message)
{
    fprintf(stderr, "debug: %s\n", message);
}

struct error *client_open(struct client *client, struct event_loop *loop, int64_t id,
                          struct rng *seeds)
{
    const struct workload *workload = loop->workload;
    *client = (struct client){.loop = loop, .id = id, .context.debug = print_debug};
    client->context.rng.state = rng_next(seeds);
    client->script_rng.state = rng_next(seeds);
    client->context.variables = xcalloc(workload->names.count, sizeof(struct variable));
    workload_set_variables(workload, loop->options, id, client->context.variables);
    session_init(&client->session, loop, client, &client->context);
    loop->running++;
    return loop->options->reconnect ? NULL : session_open(&client->session);
}

/* Begins or ends a wait for the server. */
static void mark_wait(struct client *client)
{
    unsigned waits = atomic_load_explicit(&client->waits, memory_order_relaxed);
    atomic_store_explicit(&client->waits, waits + 1, memory_order_relaxed);
}

static const struct instruction *current(const struct client *client)
{
    return &client->script->script->instructions[client->position];
}

static struct error *locate(const struct client *client, struct error *error)
{
    return script_locate(client->script->script, current(client)->at, error);
}

static struct command_stats *current_stats(const struct client *client)
{
    return &client->loop->stats.commands[client->script->first_instruction + client->position];
}

static void go_to(struct client *client, size_t position)
{
    if (client->loop->options->per_command && client->plan.phase == PHASE_MEASURED) {
        current_stats(client)->count++;
        current_stats(client)->time += (double)(clock_now_ns() - client->command_began);
    }
    client->position = position;
    client->state = CLIENT_RUNNING;
}

static void next_instruction(struct client *client)
{
    go_to(client, client->position + 1);
}

/* Sends what is queued. In a pipeline, sending waits for \endpipeline. */
static struct error *send_queued(struct client *client)
{
    if (client->in_pipeline) {
        next_instruction(client);
        return NULL;
    }
    client->state = CLIENT_QUERYING;
    client->waited = true;
    mark_wait(client);
    return session_send(&client->session);
}

static void wait_until(struct client *client, enum client_state state, int64_t moment)
{
    client->state = state;
    client->waited = true;
    timers_add(&client->loop->timers, moment, client);
}

static struct error *run_sql(struct client *client, const struct instruction *sql)
{
    if (client->in_pipeline && sql->statement.capture != CAPTURE_NONE)
        return locate(client, error_failed("\\gset and \\aset cannot be used in a pipeline"));
    TRY(session_queue(&client->session, client->script, sql, client->in_pipeline));
    return send_queued(client);
}

static struct error *run_pipeline(struct client *client, enum instruction_kind kind)
{
    bool starts = kind == INSTRUCTION_START_PIPELINE;
    if (client->loop->options->protocol == PROTOCOL_SIMPLE)
        return locate(client, error_failed("a pipeline needs -M extended or -M prepared"));
    if (starts == client->in_pipeline)
        return locate(client, error_failed(starts ? "a pipeline is already open"
                                                  : "no pipeline is open; add \\startpipeline"));
    client->in_pipeline = kind != INSTRUCTION_END_PIPELINE;
    if (!starts)
        session_queue_sync(&client->session);
    return send_queued(client);
}

/* Old kernels cannot report a child's exit to an event loop, so the client polls. */
static void poll_shell_later(struct client *client)
{
    int64_t now = clock_now_ns();
    wait_until(client, CLIENT_IN_SHELL,
               now + MIN_OF((now - client->command_began) / 16 + SECOND / 10000, SECOND / 100));
}

static struct error *run_shell(struct client *client, const struct instruction *shell)
{
    struct buf *line = &client->loop->text;
    TRY(evaluate_command(client->script->script, shell, &client->context, line));
    client->command_began = clock_now_ns();
    TRY(locate(client,
               shell_start(&client->shell, buf_text(line), shell->kind == INSTRUCTION_SETSHELL)));
    poll_shell_later(client);
    return NULL;
}

static struct error *poll_shell(struct client *client)
{
    struct shell *shell = &client->shell;
    if (!shell_has_ended(shell)) {
        poll_shell_later(client);
        return NULL;
    }
    if (shell->captures) {
        TRY(evaluate_output(client->script->script, current(client), buf_text(&shell->output),
                            &client->context));
    } else if (shell->child.status != 0) {
        AUTO_FREE char *end = child_describe_end(&shell->child);
        return locate(client, error_failed("the shell command %s", end));
    }
    shell_free(shell);
    next_instruction(client);
    return NULL;
}

/* Leaves the client running at the next instruction, or in a state that waits. */
static struct error *run_instruction(struct client *client)
{
    const struct options *options = client->loop->options;
    const struct script *script = client->script->script;
    const struct instruction *instruction = current(client);
    size_t next = client->position + 1;
    int64_t nanoseconds = 0;
    if (options->debug)
        fprintf(stderr, "pgboot-bench: client %" PRId64 " executing %s\n", client->id,
                instruction->title);
    if (options->per_command)
        client->command_began = clock_now_ns();
    switch (instruction->kind) {
    case INSTRUCTION_SQL:
        return run_sql(client, instruction);
    case INSTRUCTION_SET:
        TRY(evaluate_set(script, instruction, &client->context));
        break;
    case INSTRUCTION_BRANCH:
        TRY(evaluate_branch(script, instruction, &client->context, &next));
        break;
    case INSTRUCTION_SLEEP:
        TRY(evaluate_sleep(script, instruction, &client->context, &nanoseconds));
        wait_until(client, CLIENT_SLEEPING, clock_now_ns() + nanoseconds);
        return NULL;
    case INSTRUCTION_SHELL:
    case INSTRUCTION_SETSHELL:
        return run_shell(client, instruction);
    case INSTRUCTION_START_PIPELINE:
    case INSTRUCTION_SYNC_PIPELINE:
    case INSTRUCTION_END_PIPELINE:
        return run_pipeline(client, instruction->kind);
    }
    go_to(client, next);
    return NULL;
}

static struct error *record(struct client *client, enum txn_outcome outcome, int64_t now)
{
    struct event_loop *loop = client->loop;
    const struct options *options = loop->options;
    loop->stats.last_end = now;
    if (client->plan.phase != PHASE_MEASURED) {
        loop->stats.warmup_transactions += outcome == TXN_DONE;
        client->warmups++;
        return NULL;
    }
    struct txn_result txn = {.outcome = outcome,
                             .client = client->id,
                             .number = ++client->measured,
                             .script = (size_t)(client->script - loop->workload->scripts),
                             .at = now,
                             .retries = client->retries};
    if (outcome == TXN_DONE) {
        txn.latency = now - client->plan.due;
        txn.lag = client->began - client->plan.due;
        txn.late = options->latency_limit_ns && txn.latency > options->latency_limit_ns;
        client->done++;
    }
    client->last_end = now;
    thread_stats_add(&loop->stats, &txn, loop->schedule.measure_from);
    if (options->progress_ns) {
        pthread_mutex_lock(&loop->recent_lock);
        counts_add(&loop->recent, &txn);
        pthread_mutex_unlock(&loop->recent_lock);
    }
    return options->log ? log_add(&loop->log, &txn) : NULL;
}

static void begin_try(struct client *client)
{
    client->position = 0;
    client->state = CLIENT_RUNNING;
}

static void count_connecting(struct client *client, int64_t connections, int64_t time)
{
    if (client->plan.phase != PHASE_MEASURED)
        return;
    client->loop->stats.connections += connections;
    client->loop->stats.connect_time += time;
}

static struct error *continue_connecting(struct client *client)
{
    bool open = false;
    TRY(session_connect(&client->session, &open));
    if (!open)
        return NULL;
    mark_wait(client);
    int64_t now = clock_now_ns();
    count_connecting(client, 1, now - client->began);
    /* As in pgbench, connecting is part of the latency only where it delays a scheduled start. */
    client->began = now;
    if (client->loop->options->rate == 0)
        client->plan.due = now;
    begin_try(client);
    return NULL;
}

static struct error *begin_transaction(struct client *client, int64_t now)
{
    struct event_loop *loop = client->loop;
    if (client->plan.phase == PHASE_STOP) {
        /* Disconnect at once: behind a pooler, other clients may be waiting for this session. */
        if (loop->options->warmup_transactions < 0)
            session_close(&client->session);
        client->state = CLIENT_STOPPED;
        loop->running--;
        return NULL;
    }
    if (!loop->measuring && client->plan.phase == PHASE_MEASURED) {
        loop->measuring = true;
        loop->cpu_before = clock_thread_ns();
    }
    loop->stats.first_start = MIN_OF(loop->stats.first_start, now);
    client->began = now;
    client->rng_before = client->context.rng;
    client->waited = loop->options->reconnect;
    if (!loop->options->reconnect) {
        begin_try(client);
        return NULL;
    }
    client->state = CLIENT_CONNECTING;
    mark_wait(client);
    return continue_connecting(client);
}

static bool is_past_limit(const struct client *client, int64_t now)
{
    int64_t limit = client->loop->options->latency_limit_ns;
    return limit && now - client->plan.due > limit;
}

/* With yield, the thread's other clients run first. */
static struct error *schedule_transaction(struct client *client, int64_t now, bool yield)
{
    struct event_loop *loop = client->loop;
    client->retries = 0;
    for (int skips = 0; skips < MAX_SKIPS_AT_ONCE; skips++) {
        client->plan = schedule_next(&loop->schedule, now,
                                     loop->warming_up ? client->warmups : client->measured);
        client->script =
            &loop->workload->scripts[workload_choose(loop->workload, &client->script_rng)];
        if (client->plan.phase != PHASE_STOP && is_past_limit(client, now)) {
            TRY(record(client, TXN_SKIPPED, now));
            continue;
        }
        if (client->plan.due <= now && !yield)
            return begin_transaction(client, now);
        client->state = CLIENT_SCHEDULED;
        timers_add(&loop->timers, MAX_OF(client->plan.due, now), client);
        return NULL;
    }
    client->state = CLIENT_IDLE;
    timers_add(&loop->timers, now, client);
    return NULL;
}

static struct error *finish_transaction(struct client *client, int64_t now)
{
    if (client->loop->options->reconnect) {
        session_close(&client->session);
        int64_t before = now;
        now = clock_now_ns();
        count_connecting(client, 0, now - before);
    }
    return schedule_transaction(client, now, !client->waited);
}

static struct error *end_script(struct client *client)
{
    const char *name = client->script->script->name;
    if (client->in_pipeline)
        return error_failed("%s ends inside a pipeline; add \\endpipeline", name);
    if (client->session.status != 'I')
        return error_failed("%s ends inside a transaction; add END or COMMIT", name);
    /* The next start reuses this time, since on old kernels reading the clock is a system call. */
    int64_t now = clock_now_ns();
    TRY(record(client, TXN_DONE, now));
    return finish_transaction(client, now);
}

static void print_failure(const struct client *client, bool again)
{
    AUTO(buf) max = {0};
    if (client->loop->options->max_tries)
        buf_printf(&max, "/%" PRId64, client->loop->options->max_tries);
    fprintf(stderr,
            "pgboot-bench: client %" PRId64 " got an error: %s\n"
            "pgboot-bench: client %" PRId64 " %s (try %" PRId64 "%s)\n",
            client->id, client->session.error_text, client->id,
            again ? "repeats the transaction after the error" : "ends the failed transaction",
            client->retries + 1, buf_text(&max));
}

/* After a serialization failure or a deadlock, once the transaction has been rolled back. */
static struct error *retry_or_fail(struct client *client)
{
    struct event_loop *loop = client->loop;
    int64_t now = clock_now_ns();
    enum txn_outcome outcome = client->session.outcome;
    client->session.outcome = TXN_DONE;
    bool again = client->retries + 1 != loop->options->max_tries && !is_past_limit(client, now);
    /* If only the end of the run prevents a retry, it counts as neither failed nor done. */
    if (again && now >= loop->schedule.end) {
        client->plan.phase = PHASE_STOP;
        return begin_transaction(client, now);
    }
    if (loop->options->verbose_errors)
        print_failure(client, again);
    if (client->plan.phase == PHASE_MEASURED) {
        current_stats(client)->retries += again;
        current_stats(client)->failures += !again;
    }
    if (again) {
        client->retries++;
        client->context.rng = client->rng_before;
        begin_try(client);
        return NULL;
    }
    if (!loop->stats.first_failure)
        loop->stats.first_failure = TAKE(client->session.error_text);
    TRY(record(client, outcome, now));
    return finish_transaction(client, now);
}

static struct error *end_round_trip(struct client *client)
{
    struct session *session = &client->session;
    mark_wait(client);
    if (session->outcome == TXN_DONE) {
        next_instruction(client);
        return NULL;
    }
    if (session->status == 'I')
        return retry_or_fail(client);
    if (client->state == CLIENT_ROLLING_BACK)
        return error_failed("ROLLBACK did not end the failed transaction");
    client->state = CLIENT_ROLLING_BACK;
    mark_wait(client);
    session_queue_rollback(session);
    return session_send(session);
}

static struct error *serve_socket(struct client *client)
{
    if (client->state == CLIENT_CONNECTING)
        return continue_connecting(client);
    TRY(session_serve(&client->session));
    bool querying = client->state == CLIENT_QUERYING || client->state == CLIENT_ROLLING_BACK;
    return querying && !client->session.awaited ? end_round_trip(client) : NULL;
}

static struct error *serve_timer(struct client *client)
{
    switch (client->state) {
    case CLIENT_IDLE:
        return schedule_transaction(client, clock_now_ns(), false);
    case CLIENT_SCHEDULED:
        return begin_transaction(client, clock_now_ns());
    case CLIENT_IN_SHELL:
        return poll_shell(client);
    default:
        next_instruction(client);
        return NULL;
    }
}

/* Runs instructions until the client has to wait, unless the previous step failed. */
static struct error *advance(struct client *client, struct error *error)
{
    while (!error && client->state == CLIENT_RUNNING)
        error = client->position == client->script->script->count ? end_script(client)
                                                                  : run_instruction(client);
    return error ? error_wrap(error, "client %" PRId64, client->id) : NULL;
}

struct error *client_on_socket(struct client *client)
{
    return advance(client, serve_socket(client));
}

struct error *client_on_timer(struct client *client)
{
    return advance(client, serve_timer(client));
}

void client_resume(struct client *client)
{
    client->state = CLIENT_IDLE;
    client->loop->running++;
}

void client_free(struct client *client)
{
    if (!client->loop)
        return;
    session_free(&client->session);
    shell_free(&client->shell);
    for (size_t slot = 0; slot < client->loop->workload->names.count; slot++)
        variable_free(&client->context.variables[slot]);
    free(client->context.variables);
}
