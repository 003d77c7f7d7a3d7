#include "bench/command.h"

#include "script/evaluate.h"

#include <inttypes.h>
#include <stdio.h>

static const struct instruction *current(const struct client *client)
{
    return &client->script->script->instructions[client->position];
}

static struct error *blame(const struct client *client, struct error *error)
{
    return source_blame(&client->script->script->source, current(client)->at, error);
}

struct command_tally *command_tally(const struct client *client)
{
    return &client->loop->tally.commands[client->script->first_instruction + client->position];
}

static void go_to(struct client *client, size_t position)
{
    if (client->loop->options->per_command && client->turn.kind == TURN_MEASURED) {
        command_tally(client)->count++;
        command_tally(client)->time += (double)(clock_now_ns() - client->command_began);
    }
    client->position = position;
    client->state = CLIENT_RUNNING;
}

void command_finish(struct client *client)
{
    go_to(client, client->position + 1);
}

static struct error *ask_server(struct client *client)
{
    client->state = CLIENT_QUERYING;
    client->waited = true;
    command_mark_wait(client);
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
        return blame(client, error_failed("\\gset and \\aset cannot be used in a pipeline"));
    TRY(session_queue(&client->session, client->script, sql, client->in_pipeline));
    if (!client->in_pipeline)
        return ask_server(client);
    command_finish(client);
    return NULL;
}

static struct error *run_pipeline(struct client *client, enum instruction_kind kind)
{
    bool starts = kind == INSTRUCTION_START_PIPELINE;
    if (client->loop->options->protocol == PROTOCOL_SIMPLE)
        return blame(client, error_failed("a pipeline needs -M extended or -M prepared"));
    if (starts == client->in_pipeline)
        return blame(client, error_failed(starts ? "a pipeline is open already"
                                                 : "no pipeline is open; add \\startpipeline"));
    client->in_pipeline = kind != INSTRUCTION_END_PIPELINE;
    if (!starts)
        session_queue_sync(&client->session);
    if (!client->in_pipeline)
        return ask_server(client);
    command_finish(client);
    return NULL;
}

/* No call that all kernels have tells an event loop of a child's end, so the client looks. */
static void look_later(struct client *client)
{
    int64_t now = clock_now_ns();
    wait_until(client, CLIENT_IN_SHELL,
               now + MIN_OF((now - client->command_began) / 16 + SECOND / 10000, SECOND / 100));
}

static struct error *run_shell(struct client *client, const struct instruction *shell)
{
    struct buf *line = &client->loop->text;
    TRY(evaluate_command(client->script->script, shell, &client->scope, line));
    client->command_began = clock_now_ns();
    TRY(blame(client,
              shell_start(&client->shell, buf_text(line), shell->kind == INSTRUCTION_SETSHELL)));
    look_later(client);
    return NULL;
}

struct error *command_check_shell(struct client *client)
{
    struct shell *shell = &client->shell;
    if (!shell_has_ended(shell)) {
        look_later(client);
        return NULL;
    }
    if (shell->captures) {
        TRY(evaluate_output(client->script->script, current(client), buf_text(&shell->output),
                            &client->scope));
    } else if (shell->child.status != 0) {
        AUTO_FREE char *end = child_describe_end(&shell->child);
        return blame(client, error_failed("the shell command %s", end));
    }
    shell_free(shell);
    command_finish(client);
    return NULL;
}

struct error *command_run(struct client *client)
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
        TRY(evaluate_set(script, instruction, &client->scope));
        break;
    case INSTRUCTION_BRANCH:
        TRY(evaluate_branch(script, instruction, &client->scope, &next));
        break;
    case INSTRUCTION_SLEEP:
        TRY(evaluate_sleep(script, instruction, &client->scope, &nanoseconds));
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
