#include "init/workload/query.h"

#include "format/psql_script.h"
#include "init/base/counter_link.h"
#include "init/base/job_load.h"
#include "init/base/step.h"
#include "init/base/supervisor_link.h"
#include "init/postgres/psql.h"
#include "init/workload/query_plans.h"
#include "model/run_columns.h"
#include "model/setting_files.h"
#include "util/file.h"
#include "util/text.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define DRIVER_PATH QUERY_PLANS_FOLDER "/start.sql"
#define SCRIPT_MAX_BYTES (1 << 30)

/* It runs only while psql does the user's work, and so does the counter of a counted run. */
struct query_clock {
    int64_t first_us;   /* when it was first started */
    int64_t started_us; /* 0 while it stands */
    int64_t elapsed_us;
};

static void start_clock(struct query_clock *clock)
{
    clock->started_us = clock_now_us();
    clock->first_us = clock->first_us ? clock->first_us : clock->started_us;
    counter_link_ask(COUNTER_START);
}

static void stop_clock(struct query_clock *clock)
{
    counter_link_ask(COUNTER_STOP);
    clock->elapsed_us += clock_now_us() - clock->started_us;
    clock->started_us = 0;
}

static void report_clock(const struct query_clock *clock, struct fields *result)
{
    double us = (double)clock->elapsed_us;
    fields_setf(result, run_column_name(COLUMN_ELAPSED), "%.3f", us / 1e3);
    fields_setf(result, run_column_name(COLUMN_SECONDS), "%.6f", us / 1e6);
    fields_set(result, run_column_name(COLUMN_TRANSACTIONS_DONE), "1");
    fields_setf(result, run_column_name(COLUMN_FIRST_TRANSACTION_S), "%.2f",
                supervisor_link_seconds(clock->first_us));
}

/* Writes texts that also take plans, for the script and those it includes, and lists their paths.
 */
static struct error *instrument(const struct job *job, const struct run_settings *settings,
                                struct query_plans *plans, struct fields *paths)
{
    AUTO(strings) carried = {0};
    AUTO(strings) scripts = STRINGS(settings->query);
    setting_files_list("files", settings->files ? settings->files : "", &carried);
    for (size_t i = 0; i < scripts.count; i++) {
        const char *name = scripts.items[i];
        AUTO_FREE char *path = job_load_file_path(job, name);
        AUTO(buf) text = {0};
        TRY(file_read(path, SCRIPT_MAX_BYTES, &text));
        AUTO(psql_script) script = psql_script_scan(buf_text(&text));
        FOR_EACH (file, script.files, script.file_count) {
            const char *found = psql_script_find(&carried, name, file);
            if (found && file->use <= PSQL_INCLUDE_RELATIVE)
                strings_add_once(&scripts, found);
        }
        AUTO(buf) changed = {0};
        TRY(query_plans_add(plans, name, buf_text(&text), &script, &changed));
        fields_setf(paths, name, QUERY_PLANS_FOLDER "/script-%zu", i);
        TRY(file_write(fields_get(paths, name), buf_text(&changed), changed.length));
    }
    return NULL;
}

/* At each of psql's prompts, the clock starts or stops before psql may go on. */
static void answer_prompts(int socket, struct query_clock *clock)
{
    AUTO(buf) output = {0};
    while (!deadline_passed(step_deadline())) {
        struct pollfd input = {socket, .events = POLLIN};
        if (poll(&input, 1, deadline_left_ms(step_deadline(), 60000)) <= 0)
            continue;
        char piece[4096];
        ssize_t length = read(socket, piece, sizeof(piece));
        if (length <= 0)
            return;
        buf_add(&output, piece, (size_t)length);
        buf_drop(&output, output.length - MIN_OF(output.length, strlen(QUERY_PROMPT_TEXT)));
        if (!text_equal(output.data, QUERY_PROMPT_TEXT))
            continue;
        (clock->started_us ? stop_clock : start_clock)(clock);
        buf_truncate(&output, 0);
        send(socket, "\n", 1, MSG_NOSIGNAL);
    }
}

static struct error *run_psql(const struct strings *argv, struct query_clock *clock)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return error_system("cannot create a Unix socket");
    AUTO_CLOSE int socket = ends[0];
    AUTO(child) psql = {0};
    struct error *error = psql_start(argv, ends[1], ends[1], &psql);
    close(ends[1]);
    TRY(error);
    answer_prompts(socket, clock);
    AUTO_PTR(error) failure = psql_wait(&psql);
    /* Also after status 0: the script may have turned ON_ERROR_STOP off. */
    TRY(psql.pid ? NULL : psql_find_error(PSQL_LOG, QUERY_PLANS_FOLDER));
    return TAKE(failure);
}

struct error *query_run(const struct job *job, const struct run_settings *settings,
                        const struct strings *address, struct fields *result, struct fields *facts)
{
    AUTO(query_plans) plans = {.folder = QUERY_PLANS_FOLDER};
    AUTO(fields) instrumented = {0};
    TRY(psql_make_folder(plans.folder));
    TRY(instrument(job, settings, &plans, &instrumented));
    TRY(psql_place_files(job, settings, settings->query, &instrumented));
    TRY(file_write(DRIVER_PATH, QUERY_PROMPT, strlen(QUERY_PROMPT)));

    AUTO(strings) argv = {0};
    psql_add_command(settings, true, &argv);
    strings_append(&argv, address);
    strings_add(&argv, "--file=" DRIVER_PATH);
    strings_addf(&argv, "--file=./%s", psql_script_place(settings->query));
    strings_add(&argv, "--file=" DRIVER_PATH);
    struct query_clock clock = {0};
    TRY(error_wrap(run_psql(&argv, &clock), "query %s", settings->query));
    if (clock.started_us || !clock.first_us)
        return error_failed("query %s: psql did not report its end", settings->query);
    report_clock(&clock, result);
    query_plans_collect(&plans, facts);
    return NULL;
}
