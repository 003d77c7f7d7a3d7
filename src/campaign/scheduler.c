#include "campaign/scheduler.h"

#include "box/qemu_count.h"
#include "campaign/attempt.h"
#include "experiment/run_key.h"
#include "host/notice.h"
#include "host/resources.h"
#include "model/run_columns.h"
#include "model/settings.h"
#include "store/tables.h"
#include "util/file.h"
#include "util/intern.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TICK_MS 250
#define OUTAGE_PAUSE_MIN_MS 1000
#define OUTAGE_PAUSE_MAX_MS 60000
/* What QEMU needs besides its guest's memory, mostly for translated code. */
#define QEMU_OWN_MEMORY (INT64_C(256) << 20)

/* A planned boot and its current attempt. A run is open until it has a result. */
struct boot_task {
    struct scheduler *scheduler;
    const struct planned_boot *boot;
    int lane;
    char *signature;    /* of its kernel and command line */
    struct intern keys; /* of its runs; a key's code is its run's index plus 1 */
    bool *open;         /* by run */
    size_t open_count;
    int failures; /* attempts in a row that failed without adding a result */
    bool attempted;
    struct deadline not_before;

    /* The current attempt, if attempt.payload is set. */
    struct payload payload;
    struct box_session session;
    struct attempt attempt;
    size_t open_before;
};

static void release_attempt(struct boot_task *task)
{
    box_session_free(&task->session);
    if (task->attempt.payload)
        attempt_free(&task->attempt);
    payload_free(&task->payload);
    task->attempt = (struct attempt){0};
    task->payload = (struct payload){0};
}

static void boot_task_free(struct boot_task *task)
{
    release_attempt(task);
    intern_free(&task->keys);
    free(task->open);
    free(task->signature);
}

static struct error *boot_task_start(struct boot_task *task, struct scheduler *scheduler,
                                     const struct planned_boot *boot, int lane)
{
    boot_task_free(task);
    *task = (struct boot_task){.scheduler = scheduler, .boot = boot, .lane = lane};
    task->signature = settings_signature(&boot->runs[0].cell->settings, SCOPE_BOOT);
    task->open = xcalloc(boot->run_count, sizeof(bool));
    const char *campaign_id = results_dir_campaign_id(scheduler->folder);
    for (size_t i = 0; i < boot->run_count; i++) {
        bool found = false;
        AUTO_FREE char *key = run_key_format(run_key_of(campaign_id, boot->round, &boot->runs[i]));
        intern_add(&task->keys, key, strlen(key));
        TRY(tables_has_run(scheduler->database, key, &found));
        task->open[i] = !found;
        task->open_count += !found;
    }
    /* Otherwise a resumed campaign could give up on a kernel that has booted before. */
    if (task->open_count < boot->run_count)
        strings_add_once(&scheduler->booted, task->signature);
    return NULL;
}

/* The index of the run with this key, or the count of runs. */
static size_t find_run(const struct boot_task *task, const char *key)
{
    uint32_t code = key ? intern_find(&task->keys, key, strlen(key)) : 0;
    return code ? code - 1 : task->keys.count;
}

static void close_run(struct boot_task *task, size_t run, enum run_status status)
{
    if (run == task->keys.count || !task->open[run])
        return;
    task->open[run] = false;
    task->open_count--;
    progress_done(&task->scheduler->progress, task->lane, run,
                  run_status_use(status) != USE_FAILED);
}

static void observe(void *context, const char *type, const struct fields *fields)
{
    struct boot_task *task = context;
    struct progress *progress = &task->scheduler->progress;
    if (!type)
        return;
    /* At once, since another lane may be about to give up on the same kernel. */
    if (text_equal(type, "boot"))
        strings_add_once(&task->scheduler->booted, task->signature);
    size_t run = find_run(task, fields_get(fields, run_column_name(COLUMN_KEY)));
    const struct cell *cell = run < task->keys.count ? task->boot->runs[run].cell : NULL;
    if (text_equal(type, "step"))
        progress_step(progress, task->lane, cell, fields_get_or(fields, "name", ""));
    if (text_equal(type, "partition") && !fields_equal(fields, "status", "ok"))
        notice_warning("%s", fields_get_or(fields, "text", "the results partition has failed"));
    if (!text_equal(type, "result") || !cell)
        return;
    AUTO_FREE char *described =
        progress_describe_cell(&task->scheduler->resolved->experiment, cell);
    const char *name = fields_get_or(fields, run_column_name(COLUMN_STATUS), "?");
    enum run_status status = run_status_parse(name);
    close_run(task, run, status);
    if (status != RUN_OK && status != RUN_PROFILE)
        notice_warning("%s: %s: %s", described, name,
                       fields_get_or(fields, run_column_name(COLUMN_ERROR), ""));
}

static void plan_open_runs(struct boot_task *task)
{
    struct planned_boot rest = {.round = task->boot->round};
    for (size_t i = 0; i < task->boot->run_count; i++)
        if (task->open[i])
            *ARRAY_PUSH(rest.runs, rest.run_count) = task->boot->runs[i];
    const struct scheduler *scheduler = task->scheduler;
    payload_plan(&task->payload, scheduler->resolved, results_dir_campaign_id(scheduler->folder),
                 &rest, scheduler->driver.after);
    free(rest.runs);
    char date[sizeof("2000-01-01T00:00:00Z")];
    strftime(date, sizeof(date), "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    fields_set(&task->payload.job.boot, run_column_name(COLUMN_DATE), date);
}

/* Fails the open runs of the attempt's job; only the one with this key, unless it is NULL. */
static struct error *give_up(struct boot_task *task, const char *only, enum run_status status,
                             const char *cause)
{
    const struct rows *runs = &task->payload.job.runs;
    for (size_t i = 0; i < runs->count; i++) {
        const char *key = fields_get(&runs->items[i], run_column_name(COLUMN_KEY));
        size_t run = find_run(task, key);
        if (!task->open[run] || (only && !text_equal(only, key)))
            continue;
        TRY(attempt_fail_run(&task->attempt, &runs->items[i], status, cause));
        close_run(task, run, status);
    }
    return NULL;
}

/*
 * The box failed, not the kernel. If it has booted before, wait for it: controllers restart and
 * networks come back. Otherwise it is probably misconfigured, so fail while the user is watching.
 */
static struct error *wait_out_outage(struct boot_task *task, struct error *failure)
{
    AUTO_PTR(error) error = failure;
    struct scheduler *scheduler = task->scheduler;
    const struct box *box = &scheduler->resolved->box;
    if (interrupted())
        return NULL;
    if (error->kind == ERROR_INPUT || box_is_virtual(box))
        return TAKE(error);
    if (!scheduler->booted.count)
        return error_failed("%s; `pgboot box check` tries each part of the box", error->message);
    if (!scheduler->outage_since_us)
        scheduler->outage_since_us = clock_now_us();
    int64_t lasted_ms = (clock_now_us() - scheduler->outage_since_us) / 1000;
    if (lasted_ms >= box_ms(box, "outage_timeout"))
        return error_wrap(TAKE(error), "the box has failed for longer than outage_timeout = %s",
                          fields_get(&box->values, "outage_timeout"));
    int64_t pause_ms = MIN_OF(MAX_OF(lasted_ms, OUTAGE_PAUSE_MIN_MS), OUTAGE_PAUSE_MAX_MS);
    AUTO_FREE char *pause = text_from_span(pause_ms / 1000);
    notice_warning("%s; trying again in %s", error->message, pause);
    task->not_before = deadline_in_ms(pause_ms);
    return NULL;
}

static struct error *open_log(struct boot_task *task)
{
    task->attempt = (struct attempt){.payload = &task->payload,
                                     .database = task->scheduler->database,
                                     .previous = task->scheduler->last_boot,
                                     .observe = observe,
                                     .context = task,
                                     .log = -1};
    return attempt_open(&task->attempt, task->scheduler->folder->logs);
}

/* Sets attempt.session if the box has started. */
static struct error *begin_attempt(struct boot_task *task)
{
    struct scheduler *scheduler = task->scheduler;
    plan_open_runs(task);
    const char *unbootable = fields_get(&scheduler->unbootable, task->signature);
    if (unbootable) {
        TRY(open_log(task));
        return give_up(task, NULL, RUN_BOOT_FAILED, unbootable);
    }
    size_t first_open = 0;
    while (!task->open[first_open])
        first_open++;
    progress_attempt(&scheduler->progress, task->lane, first_open, task->attempted);
    task->attempted = true;
    AUTO_FREE char *work_dir = xformat("%s/%d", scheduler->folder->work, task->lane);
    TRY(dir_create(work_dir));
    TRY(payload_pack(&task->payload, scheduler->resolved, scheduler->image, work_dir));
    struct launch launch = payload_launch(&task->payload);
    struct error *failure = box_session_start(&task->session, &scheduler->driver, &launch);
    if (failure)
        return wait_out_outage(task, failure);
    TRY(open_log(task));
    attempt_watch(&task->attempt, &task->session);
    task->open_before = task->open_count;
    return NULL;
}

/* Decides whether the runs that are still open get another attempt. */
static struct error *finish_attempt(struct boot_task *task)
{
    struct scheduler *scheduler = task->scheduler;
    const struct attempt *attempt = &task->attempt;
    const struct box *box = &scheduler->resolved->box;
    const struct run_settings *settings = task->payload.settings;
    const char *cmdline = settings->cmdline ? settings->cmdline : "";
    AUTO_FREE char *kernel = xformat("%s%s%s", settings->kernel, *cmdline ? " with " : "", cmdline);
    if (attempt->filter.boot)
        strings_add_once(&scheduler->booted, task->signature);
    if (task->open_count < task->open_before)
        scheduler->outage_since_us = task->failures = 0;
    if (task->open_count == 0 || interrupted())
        return NULL;

    const char *cause =
        attempt->cause ? attempt->cause : "the boot ended without all of its results";
    if (attempt->aborted == ABORT_BOX_FAILED && !box_is_virtual(box))
        return wait_out_outage(task, error_failed("%s", cause));
    scheduler->outage_since_us = 0;
    notice_warning("kernel %s: %s", kernel, cause);
    if (++task->failures < fields_get_int(&box->values, "attempts", 1))
        return NULL;
    task->failures = 0;
    if (!strings_contain(&scheduler->booted, task->signature) && !attempt->filter.stale) {
        notice_warning("kernel %s does not boot; its runs are recorded as failed", kernel);
        fields_set(&scheduler->unbootable, task->signature, cause);
    }
    size_t running = find_run(task, attempt->running);
    if (running < task->keys.count && task->open[running])
        return give_up(task, attempt->running, RUN_GUEST_DIED, cause);
    return give_up(task, NULL, RUN_BOOT_FAILED, cause);
}

/* Sets *heard if the console had anything to say. */
static struct error *advance(struct boot_task *task, int wait_ms, bool *heard)
{
    struct scheduler *scheduler = task->scheduler;
    if (task->attempt.session) {
        int64_t bytes = task->attempt.bytes;
        TRY(attempt_poll(&task->attempt, wait_ms));
        *heard |= task->attempt.bytes > bytes;
        if (!task->attempt.over)
            return NULL;
        TRY(finish_attempt(task));
        /* Only a box with one console can show the end of one boot in the log of the next. */
        if (scheduler->driver.lanes == 1 && task->attempt.filter.boot)
            replace_string(&scheduler->last_boot, task->attempt.filter.boot);
    } else if (deadline_passed(task->not_before)) {
        TRY(begin_attempt(task));
        if (task->attempt.session)
            return NULL;
    } else {
        clock_sleep_ms(wait_ms);
    }
    release_attempt(task);
    return NULL;
}

/* The boots to do, and a lane for each that the box can run at a time. */
struct boot_queue {
    const struct planned_boot *boots;
    size_t count;
    size_t next;
    struct boot_task *tasks; /* by lane */
    struct progress_lane *shown;
    int lanes;
};

static void boot_queue_free(struct boot_queue *queue)
{
    for (int i = 0; i < queue->lanes; i++)
        boot_task_free(&queue->tasks[i]);
    free(queue->tasks);
    free(queue->shown);
}

static bool is_under_way(const struct boot_task *task)
{
    return task->attempt.session || (task->open_count && !interrupted());
}

/* Gives an idle lane the next boot that has open runs, if there is one. */
static struct error *refill(struct scheduler *scheduler, struct boot_queue *queue, int lane)
{
    struct boot_task *task = &queue->tasks[lane];
    if (is_under_way(task) || interrupted())
        return NULL;
    while (!task->open_count && queue->next < queue->count)
        TRY(boot_task_start(task, scheduler, &queue->boots[queue->next++], lane));
    if (task->open_count || queue->shown[lane].boot)
        progress_boot(&scheduler->progress, lane, task->open_count ? task->boot : NULL);
    return NULL;
}

static struct error *run_lanes(struct scheduler *scheduler, struct boot_queue *queue)
{
    bool heard = false;
    for (bool busy = true; busy;) {
        /* While one console talks, waiting for the quiet ones would hold up its guest. */
        int wait_ms = heard && queue->lanes > 1 ? 0 : MAX_OF(TICK_MS / queue->lanes, 1);
        busy = heard = false;
        for (int lane = 0; lane < queue->lanes; lane++) {
            TRY(refill(scheduler, queue, lane));
            if (!is_under_way(&queue->tasks[lane]))
                continue;
            busy = true;
            TRY(advance(&queue->tasks[lane], wait_ms, &heard));
        }
        progress_tick(&scheduler->progress);
    }
    return NULL;
}

/* The host's load does not change a count, so counted boots run side by side. */
static void widen_driver(struct scheduler *scheduler)
{
    const struct box *box = &scheduler->resolved->box;
    if (!box_counts(box))
        return;
    struct resources host = resources_read("");
    host.cpus = scheduler->jobs ? scheduler->jobs : host.cpus;
    int lanes = resources_fit(host, box_size(box, "memory") + QEMU_OWN_MEMORY);
    scheduler->driver.lanes = lanes;
    if (lanes < host.cpus && (size_t)lanes < scheduler->progress.boots_left)
        notice("the host's free memory has room for %d boot%s at a time", lanes,
               text_plural((size_t)lanes));
}

struct error *scheduler_run(struct scheduler *scheduler, const struct planned_boot *boots,
                            size_t count)
{
    if (!scheduler->progress.runs_left)
        return NULL;
    if (!scheduler->driver.box)
        TRY(driver_open(&scheduler->driver, &scheduler->resolved->box, scheduler->folder->work));
    widen_driver(scheduler);
    size_t lanes = MIN_OF((size_t)scheduler->driver.lanes, scheduler->progress.boots_left);
    AUTO(boot_queue) queue = {.boots = boots,
                              .count = count,
                              .tasks = xcalloc(lanes, sizeof(*queue.tasks)),
                              .shown = xcalloc(lanes, sizeof(*queue.shown)),
                              .lanes = (int)lanes};
    progress_start(&scheduler->progress, scheduler->folder->path, queue.shown, queue.lanes);
    struct error *error = run_lanes(scheduler, &queue);
    progress_stop(&scheduler->progress);
    return error;
}

struct error *scheduler_expect(struct scheduler *scheduler, const struct planned_boot *boots,
                               size_t count)
{
    for (size_t b = 0; b < count; b++) {
        AUTO(boot_task) task = {0};
        TRY(boot_task_start(&task, scheduler, &boots[b], 0));
        for (size_t i = 0; i < boots[b].run_count; i++)
            if (task.open[i])
                progress_expect(&scheduler->progress, &boots[b], i);
    }
    return NULL;
}

void scheduler_free(struct scheduler *scheduler)
{
    driver_free(&scheduler->driver);
    strings_free(&scheduler->booted);
    fields_free(&scheduler->unbootable);
    free(TAKE(scheduler->last_boot));
}
