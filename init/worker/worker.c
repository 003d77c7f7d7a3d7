#include "init/worker/worker.h"

#include "format/record.h"
#include "init/base/guest_status.h"
#include "init/base/job_load.h"
#include "init/base/lowmem.h"
#include "init/base/program.h"
#include "init/base/step.h"
#include "init/base/supervisor_link.h"
#include "init/base/system.h"
#include "init/base/topology.h"
#include "init/counter/counter.h"
#include "init/counter/fixed_state.h"
#include "init/machine/placement.h"
#include "init/postgres/dataset.h"
#include "init/postgres/pooler.h"
#include "init/profiler/profiler.h"
#include "init/sampler/pg_poller.h"
#include "init/sampler/sampler.h"
#include "init/worker/health.h"
#include "init/worker/shell.h"
#include "init/worker/testbed.h"
#include "init/workload/client.h"
#include "model/run_columns.h"
#include "model/settings.h"
#include "model/sizing.h"
#include "util/crc32.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define SAMPLER_CONNECTION                                                                         \
    "host=/tmp port=" SERVER_PORT " user=postgres dbname=postgres connect_timeout=10 "             \
    "application_name=pgboot-sampler"

struct worker {
    struct testbed testbed;
    struct health health;
    /* The signature of the last settings whose setup failed. Further runs with it are not tried. */
    char *failed_setup;
    struct fields failed_setup_outcome;
    struct code_map code; /* in a counted boot */
    struct child random_feeder;
};

/* The run in progress. */
struct current_run {
    const char *key; /* NULL in a boot without a job */
    bool profiled;
    bool counted;
    struct fields setting_text;
    struct run_settings settings; /* points into setting_text */
    struct fields metrics;
    struct fields result;
    struct fields samples;
    struct rows profile;
    struct knobs knobs; /* those that last for this run only */
    struct child pooler;
    struct klog log;
};

static void current_run_free(struct current_run *run)
{
    fields_free(&run->setting_text);
    fields_free(&run->metrics);
    fields_free(&run->result);
    fields_free(&run->samples);
    rows_free(&run->profile);
    knobs_free(&run->knobs);
    child_free(&run->pooler);
    klog_free(&run->log);
}

static int count_cpus(void)
{
    struct cpulist online = topology_online("");
    return MAX_OF(cpulist_count(&online), 1);
}

/* Resolves the sizes that are "auto". They depend on the box, and not on this run's tuning. */
static void resolve_sizes(const struct worker *worker, struct current_run *run)
{
    AUTO(fields) derived = {0};
    sizing_derive(&worker->testbed.job->boot, &run->setting_text, worker->testbed.server.box_cpus,
                  system_memory("", "MemTotal") * 1024, &derived);
    fields_merge_prefixed(&run->result, RECORD_DERIVED, &derived);
    fields_merge(&run->setting_text, &derived);
}

/* Resolves "auto", "2*cpus" and the like. That needs the CPUs that tuning has left online. */
static void derive_settings(struct current_run *run)
{
    AUTO(fields) derived = {0};
    settings_derive(&run->setting_text, count_cpus(), &derived);
    fields_merge_prefixed(&run->result, RECORD_DERIVED, &derived);
    FOR_EACH_FIELD (field, &derived)
        settings_put(&run->setting_text, field->name, field->value);
    run->settings = run_settings_parse(&run->setting_text);

    /* Counted runs must all do the same transactions, however fast they are. */
    if (run->counted) {
        run->settings.counted = true;
        run->settings.warmup_ms = 0;
        return;
    }
    /* Each run gets its own seed, or it would find its rows cached by the previous run. */
    AUTO_FREE char *name =
        xformat("%" PRId64 " %s %s", run->settings.seed, run->key ? run->key : "",
                fields_get_or(&run->result, run_column_name(COLUMN_REPEAT), ""));
    run->settings.seed = crc32_add(0, name, strlen(name));
}

/* What the sampler and the profiler watch, and when. It points into the testbed. */
static struct sampler_plan make_sampler_plan(const struct testbed *testbed,
                                             const struct current_run *run)
{
    const struct run_settings *settings = &run->settings;
    struct sampler_plan plan = {
        .pids = {"", getpid(), testbed->server.child.pid, .pooler = run->pooler.pid},
        /* Clients that reconnect need never be connected all at once. */
        .clients = settings->reconnect ? 1 : settings->clients,
        /* pgbench warms up in an earlier process than the one that is watched. */
        .warmup_ms = settings->driver == DRIVER_PGBENCH ? 0 : settings->warmup_ms,
        .duration_ms = MAX_OF(settings->duration_ms, 0),
    };
    AUTO(fields) facts = {0};
    fields_merge(&facts, &run->knobs.facts);
    fields_set(&facts, "pg.max_connections",
               fields_get_or(&testbed->server.facts, "pg.max_connections", "0"));
    if (pg_poller_has_room(settings, &facts) && !lowmem_applies(testbed->job))
        plan.connection = SAMPLER_CONNECTION;
    for (size_t i = 0; i < COUNT_OF(plan.drives); i++)
        if (testbed->storage.volumes[i].on_disk)
            plan.drives[i] = testbed->storage.volumes[i].disk.drive;
    return plan;
}

/* From the sampler's means: transparent huge pages in bytes, and reserved ones by number. */
static void add_huge_page_memory(struct current_run *run)
{
    double bytes = 0;
    double pages = 0;
    bool transparent = text_to_double(fields_get_or(&run->samples, "memory.thp", ""), &bytes);
    bool reserved = text_to_double(fields_get_or(&run->samples, "memory.huge_pages", ""), &pages);
    if (transparent || reserved)
        fields_setf(&run->metrics, run_column_name(COLUMN_IN_HUGE_PAGES_MB), "%.0f",
                    (bytes / 1024 + pages * (double)system_memory("", "Hugepagesize")) / 1024);
}

static struct error *time_client(struct worker *worker, struct current_run *run)
{
    const struct job *job = worker->testbed.job;
    struct sampler_plan plan = make_sampler_plan(&worker->testbed, run);
    AUTO(sampler) sampler = {0};
    sampler_start(&sampler, &plan);
    step_start_within(STEP_RUN, client_limit_ms(&run->settings));
    AUTO(child) profiler = {0};
    if (run->profiled)
        TRY(profiler_start(&profiler, &plan));
    struct error *error = client_run(job, &run->settings, &run->knobs, &run->metrics);
    if (!error)
        sampler_finish(&sampler, &run->metrics, &run->samples);
    add_huge_page_memory(run);
    if (!error && run->profiled)
        error = profiler_finish(&profiler, &run->profile, &run->metrics);
    return error;
}

/* Without the sampler, whose own work would be counted. */
static struct error *count_client(struct worker *worker, struct current_run *run)
{
    step_start(STEP_SYMBOLS);
    struct error *error = counter_begin(&worker->code, &run->settings);
    if (!error) {
        step_start_within(STEP_RUN, client_limit_ms(&run->settings) + FIXED_STATE_SETTLE_MS);
        fixed_state_settle();
        error = client_run(worker->testbed.job, &run->settings, &run->knobs, &run->metrics);
    }
    return counter_end(&worker->code, error, &run->metrics, &run->profile);
}

static struct error *measure(struct worker *worker, struct current_run *run)
{
    TRY(testbed_run_before(&worker->testbed, &run->settings));
    TRY(pooler_start(&run->pooler, &run->settings, &run->knobs));
    klog_read(&run->log);
    health_before_run(&worker->health, &run->log, &run->knobs.facts);
    klog_free(&run->log);
    struct error *error = run->counted ? count_client(worker, run) : time_client(worker, run);
    klog_read(&run->log);
    health_after_run(&worker->health, &run->log);
    TRY(error);
    if (child_wait(&worker->testbed.server.child, deadline_in_ms(0)))
        return error_failed("the server exited during the run");
    return dataset_check(&run->settings, &run->metrics);
}

/* Reports the error with the server's log, and sets status and error in outcome. */
static void report_failure(struct worker *worker, struct current_run *run,
                           const struct error *error, struct fields *outcome)
{
    struct symptoms symptoms = {
        .step = step_current(), .error = error, .late = deadline_passed(step_deadline())};
    /* The postmaster follows a crashed backend a moment later. */
    struct child *server = &worker->testbed.server.child;
    bool was_up = server->pid || symptoms.step == STEP_RUN;
    symptoms.server_died = was_up && child_wait(server, deadline_in_ms(2000));
    klog_read(&run->log);
    AUTO(fields) record = {0};
    if (run->key)
        fields_set(&record, "key", run->key);
    if (was_up || symptoms.step == STEP_START)
        program_add_log_tail(SERVER_LOG, "server_log", &record);
    if (run->pooler.pid || symptoms.step == STEP_POOLER)
        program_add_log_tail(POOLER_LOG, "pooler_log", &record);
    symptoms.server_log = fields_get_or(&record, "server_log", "");
    symptoms.out_of_memory = run->log.out_of_memory;
    symptoms.full = storage_full(&worker->testbed.storage);
    AUTO(fields) diagnosis = {0};
    health_diagnose(&symptoms, &diagnosis);
    fields_merge(outcome, &diagnosis);
    fields_merge(&record, &diagnosis);
    supervisor_link_send("error", &record);
}

static void report_facts_and_samples(const struct worker *worker, struct current_run *run)
{
    const struct testbed *testbed = &worker->testbed;
    AUTO(fields) facts = {0};
    storage_add_facts(&testbed->storage, &facts);
    fields_merge(&facts, &testbed->knobs.facts);
    fields_merge(&facts, &run->knobs.facts);
    const char *key = run->key ? run->key : "";
    size_t own = supervisor_link_send_facts(&facts);
    fields_setf(&run->result, run_column_name(COLUMN_FACTS), "%zu,%zu",
                supervisor_link_send_facts(&testbed->server.facts), own);
    supervisor_link_send_list("samples", "key", key, &run->samples);
    profiler_report(key, &run->profile);
    fields_setf(&run->result, run_column_name(COLUMN_TAINT), "%" PRId64, worker->health.taint);
    fields_merge(&run->result, &testbed->storage.metrics);

    for (size_t i = 0; i < testbed->knobs.skipped.count; i++)
        strings_add_once(&run->knobs.skipped, testbed->knobs.skipped.items[i]);
    AUTO_FREE char *skipped = strings_join(&run->knobs.skipped, " ");
    if (*skipped)
        fields_set(&run->result, run_column_name(COLUMN_NOT_APPLIED), skipped);
}

/* A counted run starts from nothing, so that earlier runs make no difference to it. */
static struct error *prepare(struct worker *worker, const struct current_run *run)
{
    if (run->counted) {
        TRY(testbed_discard(&worker->testbed));
        TRY(fixed_state_restore(&worker->random_feeder));
    }
    return testbed_prepare(&worker->testbed, &run->settings);
}

static void perform_run(struct worker *worker, struct current_run *run)
{
    AUTO_FREE char *signature = settings_signature(&run->setting_text, SCOPE_SERVER);
    bool failed_setup = text_equal(worker->failed_setup, signature);
    AUTO_PTR(error) error = failed_setup ? NULL : prepare(worker, run);
    derive_settings(run);
    if (error) {
        report_failure(worker, run, error, &worker->failed_setup_outcome);
        replace_string(&worker->failed_setup, signature);
    }
    if (failed_setup || error) {
        fields_merge(&run->result, &worker->failed_setup_outcome);
    } else if ((error = measure(worker, run))) {
        report_failure(worker, run, error, &run->result);
    } else {
        const struct health *health = &worker->health;
        enum run_status status =
            health->status == RUN_OK && run->profiled ? RUN_PROFILE : health->status;
        fields_set(&run->result, run_column_name(COLUMN_STATUS), run_status_name(status));
        fields_merge(&run->result, &run->metrics);
        if (health->cause)
            fields_set(&run->result, run_column_name(COLUMN_ERROR), health->cause);
        report_facts_and_samples(worker, run);
    }
    child_free(&run->pooler);
    /* A machine that cannot be restored is not this run's fault: it is left to the next boot. */
    if (!worker->testbed.unusable)
        supervisor_link_send("result", &run->result);
    if (error)
        testbed_reset(&worker->testbed);
}

static bool check_boot(const struct job *job)
{
    step_start(STEP_CHECK);
    return guest_status_check(GUEST_BAD_INITRAMFS, job_load_check_archives("", job)) &&
           guest_status_check(GUEST_UNFIT_KERNEL, system_prepare());
}

bool worker_run(const struct job *job, const char *terminal)
{
    static struct worker worker;
    worker.testbed.job = job;
    worker.testbed.server = (struct server){
        .job = job, .box_cpus = count_cpus(), .default_nodes = placement_default_nodes("")};
    storage_read_job(&worker.testbed.storage, &job->boot);
    if (!check_boot(job))
        return false;
    survey_take(&worker.testbed.survey, job);
    for (size_t i = 0; i < job->runs.count && !worker.testbed.unusable; i++) {
        const struct fields *row = &job->runs.items[i];
        AUTO(current_run) run = {.key = fields_get(row, run_column_name(COLUMN_KEY)),
                                 .profiled = fields_equal(row, run_column_name(COLUMN_REPEAT), "0"),
                                 .counted = job_is_counted(job)};
        job_run_settings(job, row, &run.setting_text);
        resolve_sizes(&worker, &run);
        run.settings = run_settings_parse(&run.setting_text);
        if (fields_equal(&job->boot, "shell", "yes"))
            return guest_status_check(GUEST_SETUP_FAILED,
                                      testbed_prepare(&worker.testbed, &run.settings)) &&
                   guest_status_check(GUEST_SETUP_FAILED, shell_run(terminal));
        fields_merge(&run.result, row);
        step_set_run(run.key);
        perform_run(&worker, &run);
    }
    step_set_run(NULL);
    step_start(STEP_FINISH);
    server_kill(&worker.testbed.server);
    return !worker.testbed.unusable;
}
