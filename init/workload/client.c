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
#include "init/workload/query.h"
#include "model/mix.h"
#include "model/run_columns.h"
#include "model/setting_files.h"
#include "model/settings.h"
#include "util/file.h"
#include "util/sha256.h"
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
    if (settings->query || settings->transactions != SETTING_UNSET)
        return settings->warmup_ms + 3600000;
    return settings->warmup_ms + settings->duration_ms + 60000 + 500 * settings->clients;
}

static void add_address(const struct run_settings *settings, struct strings *argv)
{
    strings_add_all(argv, "-h", settings->connection == CONNECTION_TCP ? "127.0.0.1" : "/tmp", "-p",
                    settings->pooler == POOLER_PGBOUNCER ? POOLER_PORT : SERVER_PORT, NULL);
}

/* The arguments that both programs share. scripts has those from add_scripts(). */
static void add_arguments(const struct run_settings *settings, const struct strings *scripts,
                          struct strings *argv)
{
    strings_add(argv, settings->driver == DRIVER_PGBENCH ? "pgbench" : "pgboot-bench");
    strings_add_all(argv, "-n", "-M", settings->protocol, NULL);
    add_address(settings, argv);
    strings_addf(argv, "--client=%" PRId64, settings->clients);
    strings_addf(argv, "--jobs=%" PRId64, settings->threads);
    strings_append(argv, scripts);
    if (settings->reconnect)
        strings_add(argv, "--connect");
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

static struct error *run_own_client(const struct run_settings *settings,
                                    const struct strings *scripts, const struct mix *mix,
                                    struct fields *result)
{
    AUTO(strings) argv = {0};
    add_arguments(settings, scripts, &argv);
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
    /* After the line of the whole run, a mix has one for each script. */
    char *cursor = report.data;
    const char *line = text_next_line(&cursor);
    TRY(fields_decode(result, line ? line : ""));
    for (size_t i = 0; i < mix->count && (line = text_next_line(&cursor)); i++) {
        AUTO(fields) outcomes = {0};
        TRY(fields_decode(&outcomes, line));
        mix_add_outcomes(mix->scripts[i].name, &outcomes, result);
    }
    /* In a result, "transactions" is the setting. */
    fields_set(result, run_column_name(COLUMN_TRANSACTIONS_DONE),
               fields_get_or(result, "transactions", ""));
    fields_setf(result, run_column_name(COLUMN_FIRST_TRANSACTION_S), "%.2f",
                supervisor_link_seconds(fields_get_int(result, "started_us", 0)));
    fields_remove(result, "transactions");
    fields_remove(result, "started_us");
    return NULL;
}

struct error *client_take_latency_logs(const char *pattern, struct pgbench_sample *sample)
{
    AUTO(strings) logs = {0};
    struct error *error = NULL;
    system_glob(&logs, pattern);
    for (size_t i = 0; i < logs.count; i++) {
        AUTO(buf) text = {0};
        if (!error && !(error = file_read(logs.items[i], 1 << 30, &text)))
            pgbench_take_log(text.data, sample);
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

static struct error *run_pgbench(const struct run_settings *settings, const struct strings *scripts,
                                 const struct mix *mix, struct fields *result)
{
    AUTO(strings) argv = {0};
    AUTO(buf) output = {0};
    fields_set(result, run_column_name(COLUMN_WARMUP_TRANSACTIONS), "0");
    if (settings->warmup_ms > 0) {
        add_arguments(settings, scripts, &argv);
        strings_addf(&argv, "--time=%" PRId64, settings->warmup_ms / 1000);
        TRY(program_run(&argv, &output));
        TRY(pgbench_take_count(buf_text(&output), COLUMN_WARMUP_TRANSACTIONS, result));
        strings_free(&argv);
        buf_free(&output);
    }
    add_arguments(settings, scripts, &argv);
    add_length(settings, &argv);
    if (!settings->counted) {
        strings_add_all(&argv, "--progress=1", "--log", "--log-prefix=" LATENCY_LOGS, NULL);
        strings_addf(&argv, "--sampling-rate=%.6g", sampling_rate(settings));
    }
    AUTO(txn_series) series = {0};
    AUTO_PTR(error) error = run_with_progress(&argv, &output, &series);
    AUTO(pgbench_sample) sample = {0};
    AUTO_PTR(error) unread = client_take_latency_logs(LATENCY_LOGS "*", &sample);
    if (error || unread)
        return error ? TAKE(error) : TAKE(unread);
    TRY(pgbench_take_metrics(buf_text(&output), &series, &sample, result));
    return pgbench_take_scripts(buf_text(&output), mix, &sample, result);
}

/* The file to give to -f, or NULL if the client has the script built in. */
static struct error *find_script(const struct job *job, const struct run_settings *settings,
                                 const char *name, char **path)
{
    if (!mix_is_builtin(name)) {
        *path = job_load_file_path(job, name);
    } else if (settings->driver == DRIVER_PGBENCH && text_equal(name, "group-clog")) {
        AUTO(strings) argv = {0};
        AUTO(buf) script = {0};
        strings_add_all(&argv, "pgboot-bench", "--show-script", name, NULL);
        TRY(program_run(&argv, &script));
        TRY(file_write(SCRIPT_PATH, script.data, script.length));
        *path = xstrdup(SCRIPT_PATH);
    }
    return NULL;
}

static struct error *add_scripts(const struct job *job, const struct run_settings *settings,
                                 const struct mix *mix, struct strings *arguments)
{
    bool has_builtin = false;
    FOR_EACH (script, mix->scripts, mix->count) {
        AUTO_FREE char *path = NULL;
        TRY(find_script(job, settings, script->name, &path));
        strings_add(arguments, path ? "-f" : "-b");
        strings_addf(arguments, "%s@%" PRId64, path ? path : script->name, script->weight);
        has_builtin |= !path;
    }
    /* A built-in workload takes its scale from the rows of pgbench_branches, as in pgbench. */
    if (!has_builtin)
        strings_addf(arguments, "--scale=%" PRId64, settings->scale);
    return NULL;
}

/* A name is only a label. The host fills in workload_sha256 for a single script. */
static void identify_files(const struct job *job, const struct run_settings *settings,
                           struct fields *facts, struct fields *result)
{
    AUTO(fields) hashes = {0};
    FOR_EACH (file, job->files.items, job->files.count)
        fields_add(&hashes, fields_get_or(file, "name", ""), fields_get_or(file, "sha256", ""));
    FOR_EACH_FIELD (setting, settings->text) {
        AUTO_FREE char *contents = setting_files_rename(setting->name, setting->value, &hashes);
        AUTO_FREE char *fact = xformat("sha256.%s", setting->name);
        if (text_equal(contents, setting->value))
            continue;
        if (!text_equal(setting->name, "workload"))
            fields_set(facts, fact, contents);
        else if (!fields_get(&hashes, setting->value))
            fields_set(result, run_column_name(COLUMN_WORKLOAD_SHA256),
                       sha256_of(contents, strlen(contents)).hex);
    }
}

struct error *client_run(const struct job *job, const struct run_settings *settings,
                         struct knobs *knobs, struct fields *result)
{
    identify_files(job, settings, &knobs->facts, result);
    AUTO(strings) arguments = {0};
    AUTO(placement) placement = {0};
    TRY(placement_pin(&placement, settings->text, "client_cpus", knobs));
    if (settings->query) {
        add_address(settings, &arguments);
        return query_run(job, settings, &arguments, result, &knobs->facts);
    }
    AUTO(mix) mix = mix_parse(settings->workload);
    TRY(add_scripts(job, settings, &mix, &arguments));
    if (settings->driver == DRIVER_PGBENCH)
        return run_pgbench(settings, &arguments, &mix, result);
    return run_own_client(settings, &arguments, &mix, result);
}
