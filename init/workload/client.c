#include "init/workload/client.h"

#include "init/base/job_load.h"
#include "init/base/program.h"
#include "init/base/step.h"
#include "init/base/supervisor_link.h"
#include "init/base/system.h"
#include "init/machine/placement.h"
#include "init/postgres/pooler.h"
#include "init/postgres/server.h"
#include "init/workload/client_pgbench.h"
#include "model/run_columns.h"
#include "model/settings.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define REPORT_PATH "/tmp/report"
#define SCRIPT_PATH "/tmp/workload.sql"
#define LATENCY_LOGS "/tmp/latencies"
#define PROGRESS_PATH "/tmp/progress"

int64_t client_limit_ms(const struct run_settings *settings)
{
    if (settings->timeout_ms != SETTING_UNSET)
        return settings->timeout_ms;
    if (settings->transactions != SETTING_UNSET)
        return settings->warmup_ms + 3600000;
    return settings->warmup_ms + settings->duration_ms + 60000 + 500 * settings->clients;
}

/* The arguments that both programs share. script is NULL for a built-in workload. */
static void add_arguments(const struct run_settings *settings, const char *script,
                          struct strings *argv)
{
    strings_add(argv, settings->driver == DRIVER_PGBENCH ? "pgbench" : "pgboot-bench");
    strings_add_all(argv, "-n", "-M", settings->protocol, NULL);
    strings_add_all(argv, "-h", settings->connection == CONNECTION_TCP ? "127.0.0.1" : "/tmp", "-p",
                    settings->pooler == POOLER_PGBOUNCER ? POOLER_PORT : SERVER_PORT, NULL);
    strings_addf(argv, "--client=%" PRId64, settings->clients);
    strings_addf(argv, "--jobs=%" PRId64, settings->threads);
    strings_add_all(argv, script ? "-f" : "-b", script ? script : settings->workload, NULL);
    /* A built-in workload takes its scale from the rows of pgbench_branches, as in pgbench. */
    if (script)
        strings_addf(argv, "--scale=%" PRId64, settings->scale);
    if (settings->rate > 0)
        strings_addf(argv, "--rate=%.10g", settings->rate);
    FOR_EACH_FIELD (field, settings->text)
        if (text_after(field->name, "var."))
            strings_addf(argv, "--define=%s=%s", field->name + strlen("var."), field->value);
}

static void add_length(const struct run_settings *settings, struct strings *argv)
{
    strings_addf(argv, "--random-seed=%" PRId64, settings->seed);
    if (settings->transactions != SETTING_UNSET)
        strings_addf(argv, "--transactions=%" PRId64, settings->transactions);
    else
        strings_addf(argv, "--time=%.10g", (double)settings->duration_ms / 1e3);
}

static struct error *run_own_client(const struct run_settings *settings, const char *script,
                                    struct fields *result)
{
    AUTO(strings) argv = {0};
    add_arguments(settings, script, &argv);
    add_length(settings, &argv);
    strings_addf(&argv, "--warmup=%.10g", (double)settings->warmup_ms / 1e3);
    /* So that a count has neither a backend's first transactions nor its exit. */
    if (settings->counted && !fields_equal(settings->text, "pgbouncer.pool_mode", "session"))
        strings_addf(&argv, "--warmup-transactions=%" PRId64,
                     settings->cache == CACHE_COLD ? 0 : settings->transactions / 5);
    /* The step's limit applies instead, which the setting "timeout" can change. */
    strings_add_all(&argv, "--timeout=0", "--report=" REPORT_PATH, NULL);
    unlink(REPORT_PATH);
    TRY(program_run(&argv, NULL));

    AUTO(buf) report = {0};
    TRY(file_read(REPORT_PATH, 1 << 16, &report));
    TRY(fields_decode(result, text_trim(report.data)));
    /* In a result, "transactions" is the setting. */
    fields_set(result, run_column_name(COLUMN_TRANSACTIONS_DONE),
               fields_get_or(result, "transactions", ""));
    fields_setf(result, run_column_name(COLUMN_FIRST_TRANSACTION_S), "%.2f",
                supervisor_link_seconds(fields_get_int(result, "started_us", 0)));
    fields_remove(result, "transactions");
    fields_remove(result, "started_us");
    return NULL;
}

struct error *client_take_latency_logs(const char *pattern, struct histogram *latencies)
{
    AUTO(strings) logs = {0};
    struct error *error = NULL;
    system_glob(&logs, pattern);
    for (size_t i = 0; i < logs.count; i++) {
        AUTO(buf) text = {0};
        if (!error && !(error = file_read(logs.items[i], 1 << 30, &text)))
            pgbench_take_log(text.data, latencies);
        unlink(logs.items[i]);
    }
    return error_wrap(error, "pgbench's latency samples are incomplete");
}

/* pgbench reports no percentiles, so it logs a sample that is too small to slow it down. */
static double sampling_rate(const struct run_settings *settings)
{
    if (settings->transactions != SETTING_UNSET)
        return MIN_OF(10000.0 / (double)(settings->transactions * settings->clients), 1.0);
    return MIN_OF(500.0 / (double)settings->duration_ms, 0.1);
}

/* Like program_run(), but separates pgbench's progress lines from its error messages. */
static struct error *run_with_progress(const struct strings *argv, struct buf *output,
                                       struct txn_series *series)
{
    AUTO_CLOSE int fd = open(PROGRESS_PATH, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (fd < 0)
        return error_system("cannot write " PROGRESS_PATH);
    struct child_spec spec = {.argv = argv, .dir = "/tmp", .user = POSTGRES_USER, .err_fd = fd};
    AUTO_PTR(error) error = child_run(&spec, step_deadline(), output);
    AUTO(buf) text = {0};
    AUTO(buf) errors = {0};
    AUTO_PTR(error) unread = file_read(PROGRESS_PATH, 1 << 28, &text);
    unlink(PROGRESS_PATH);
    pgbench_split_stderr(text.data, series, &errors);
    return error ? error_failed("%s%s", error->message, buf_text(&errors)) : TAKE(unread);
}

static struct error *run_pgbench(const struct run_settings *settings, const char *script,
                                 struct fields *result)
{
    AUTO(strings) argv = {0};
    AUTO(buf) output = {0};
    fields_set(result, run_column_name(COLUMN_WARMUP_TRANSACTIONS), "0");
    if (settings->warmup_ms > 0) {
        add_arguments(settings, script, &argv);
        strings_addf(&argv, "--time=%" PRId64, settings->warmup_ms / 1000);
        TRY(program_run(&argv, &output));
        TRY(pgbench_take_count(buf_text(&output), COLUMN_WARMUP_TRANSACTIONS, result));
        strings_free(&argv);
        buf_free(&output);
    }
    add_arguments(settings, script, &argv);
    add_length(settings, &argv);
    if (!settings->counted) {
        strings_add_all(&argv, "--progress=1", "--log", "--log-prefix=" LATENCY_LOGS, NULL);
        strings_addf(&argv, "--sampling-rate=%.6g", sampling_rate(settings));
    }
    AUTO(txn_series) series = {0};
    AUTO_PTR(error) error = run_with_progress(&argv, &output, &series);
    AUTO_PTR(histogram) latencies = histogram_new();
    AUTO_PTR(error) unread = client_take_latency_logs(LATENCY_LOGS "*", latencies);
    if (error || unread)
        return error ? TAKE(error) : TAKE(unread);
    return pgbench_take_metrics(buf_text(&output), &series, latencies, result);
}

/* The file to give to -f, or NULL if the client has the workload built in. */
static struct error *find_script(const struct job *job, const struct run_settings *settings,
                                 char **path)
{
    const char *workload = settings->workload;
    if (!text_has_word(setting_find("workload")->words, workload)) {
        *path = job_load_file_path(job, workload);
    } else if (settings->driver == DRIVER_PGBENCH && text_equal(workload, "group-clog")) {
        AUTO(strings) argv = {0};
        AUTO(buf) script = {0};
        strings_add_all(&argv, "pgboot-bench", "--show-script", workload, NULL);
        TRY(program_run(&argv, &script));
        TRY(file_write(SCRIPT_PATH, script.data, script.length));
        *path = xstrdup(SCRIPT_PATH);
    }
    return NULL;
}

struct error *client_run(const struct job *job, const struct run_settings *settings,
                         struct knobs *knobs, struct fields *result)
{
    AUTO_FREE char *script = NULL;
    TRY(find_script(job, settings, &script));
    AUTO(placement) placement = {0};
    TRY(placement_pin(&placement, settings->text, "client_cpus", knobs));
    if (settings->driver == DRIVER_PGBENCH)
        return run_pgbench(settings, script, result);
    return run_own_client(settings, script, result);
}
