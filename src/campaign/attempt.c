#include "campaign/attempt.h"

#include "box/box.h"
#include "model/run_columns.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* After its first end record the guest resends its records; after the second it shuts down. */
#define REPEAT_TIMEOUT_MS 30000
#define SHUTDOWN_TIMEOUT_MS 200
#define PANIC_TIMEOUT_MS 2000
#define LOG_MAX_BYTES (INT64_C(1) << 30)
/* Console output between two records. A kernel that loops on an oops would fill the host's disk. */
#define NO_RECORD_MAX_BYTES (INT64_C(64) << 20)

static const char *const abort_names[] = {
    [ABORT_INTERRUPTED] = "interrupted",
    [ABORT_STALE_JOB] = "stale-job",
    [ABORT_BAD_JOB] = "bad-job",
    [ABORT_PANIC] = "panic",
    [ABORT_FLOOD] = "flood",
    [ABORT_BOX_FAILED] = "box-failed",
    [ABORT_RESET] = "reset",
    [ABORT_TIMEOUT] = "timeout",
};

static int64_t box_limit_ms(const struct attempt *attempt, const char *name)
{
    return box_ms(attempt->session->driver->box, name);
}

static void observe(void *context, const struct record *record, const struct fields *fields,
                    bool added)
{
    struct attempt *attempt = context;
    attempt->uncommitted |= added;
    if (record->from_host)
        return;
    attempt->reopened = false;
    attempt->bytes_at_record = attempt->bytes;
    attempt->has_boot_record |= text_equal(record->type, "boot");
    attempt->has_result |= text_equal(record->type, "result");
    attempt->end_records += text_equal(record->type, "end");
    if (added && text_equal(record->type, "step")) {
        attempt->limit_s = MIN_OF(fields_get_int(fields, "limit_s", 0), INT32_MAX);
        replace_string(&attempt->step, fields_get_or(fields, "name", ""));
        /* This step follows the result of the run that it names. */
        if (!text_equal(attempt->step, "clean"))
            replace_string(&attempt->running, fields_get(fields, run_column_name(COLUMN_KEY)));
    } else if (added && text_equal(record->type, "result")) {
        free(TAKE(attempt->running));
    } else if (added && text_equal(record->type, "error")) {
        replace_string(&attempt->cause, fields_get(fields, "error"));
    }
    attempt->deadline = deadline_in_ms(attempt->end_records > 1 ? SHUTDOWN_TIMEOUT_MS
                                       : attempt->end_records   ? REPEAT_TIMEOUT_MS
                                                                : attempt->limit_s * 1000 +
                                                                    box_limit_ms(attempt, "grace"));
    if (added)
        attempt->observe(attempt->context, record->type, fields);
}

struct error *attempt_open(struct attempt *attempt, const char *logs)
{
    attempt->log_path =
        xformat("%s/%s.log", logs, fields_get(&attempt->payload->job.boot, "launch"));
    attempt->log = open(attempt->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (attempt->log < 0)
        return error_system("cannot write %s", attempt->log_path);
    attempt->collector =
        (struct collector){.database = attempt->database, .observe = observe, .context = attempt};
    return collector_begin(&attempt->collector);
}

void attempt_watch(struct attempt *attempt, struct box_session *session)
{
    attempt->session = session;
    attempt->filter =
        (struct boot_filter){.launch = fields_get(&attempt->payload->job.boot, "launch"),
                             .previous = attempt->previous,
                             .tolerated = !session->driver->can_reset,
                             .other_limit_s = -1};
    attempt->deadline = deadline_in_ms(box_limit_ms(attempt, "boot_timeout"));
}

/* The log is written first, so the database never contains a record that the logs lack. */
static struct error *append_to_log(struct attempt *attempt, const void *data, size_t length)
{
    TRY(fd_write(attempt->log, attempt->log_path, data, length));
    return collector_feed(&attempt->collector, attempt->log_path, data, length);
}

static struct error *commit(struct attempt *attempt)
{
    attempt->uncommitted = false;
    if (fdatasync(attempt->log) != 0)
        return error_system("cannot write %s", attempt->log_path);
    return collector_commit(&attempt->collector);
}

static struct error *add_record(struct attempt *attempt, const char *type,
                                const struct fields *fields)
{
    AUTO(buf) body = {0};
    AUTO(buf) line = {0};
    fields_encode(fields, &body);
    buf_add_char(&line, '\n');
    record_format(
        &(struct record){attempt->host_boot, true, ++attempt->host_records, type, buf_text(&body)},
        &line);
    buf_add_char(&line, '\n');
    return append_to_log(attempt, line.data, line.length);
}

/* The guest may never have echoed the job, and cannot know a lab's name for its machine. */
static struct error *describe_boot(struct attempt *attempt)
{
    const struct job *job = &attempt->payload->job;
    if (attempt->host_boot)
        return NULL;
    attempt->host_boot = attempt->filter.boot
                             ? xstrdup(attempt->filter.boot)
                             : record_new_boot_id(fields_get(&job->boot, "launch"));
    AUTO(fields) boot = {0};
    job_describe(job, &boot);
    const char *accelerator = fields_get(&boot, run_column_name(COLUMN_ACCELERATOR));
    if (accelerator)
        fields_set(&boot, run_column_name(COLUMN_EMULATED),
                   text_equal(accelerator, "kvm") ? "no" : "yes");
    /* A guest refuses to run on any other release. */
    if (attempt->has_result)
        fields_set(&boot, run_column_name(COLUMN_KERNEL_RELEASE),
                   attempt->payload->kernel->release);
    if (attempt->session && attempt->session->device)
        fields_set(&boot, run_column_name(COLUMN_DEVICE), attempt->session->device);
    return add_record(attempt, "boot", &boot);
}

static struct error *add_host_record(struct attempt *attempt, const char *type,
                                     const struct fields *fields)
{
    TRY(describe_boot(attempt));
    TRY(add_record(attempt, type, fields));
    return commit(attempt);
}

static struct error *report_early_end(struct attempt *attempt, enum attempt_abort why,
                                      const char *what)
{
    TRY(scanner_finish(&attempt->collector.scanner));
    bool explained = interrupted() || attempt->filter.refusal || attempt->filter.restarted;
    AUTO_FREE char *quote =
        explained ? xstrdup("") : crash_excerpt_quote(&attempt->collector.excerpt);
    AUTO_FREE char *lines = crash_excerpt_indent(quote);
    AUTO_FREE char *when = attempt->step             ? xformat(" in the step \"%s\"", attempt->step)
                           : attempt->filter.refusal ? xstrdup("")
                                                     : xstrdup(" before init started");
    const char *shown = *quote                        ? "; the console shows:"
                        : explained || attempt->bytes ? ""
                                                      : "; the console showed nothing at all";
    AUTO(fields) record = {0};
    fields_set(&record, "status", abort_names[why]);
    /* A console command or a lab may repeat a password in its complaint, so that is only shown. */
    bool private = why == ABORT_BOX_FAILED && !box_is_virtual(attempt->session->driver->box);
    fields_setf(&record, "error", "%s%s", private ? "the box failed" : what, when);
    attempt->aborted = why;
    free(attempt->cause);
    attempt->cause = xformat("%s%s%s%s", what, when, shown, lines);
    return add_host_record(attempt, "error", &record);
}

static const char *exceeded_limit(const struct attempt *attempt)
{
    if (attempt->bytes - attempt->bytes_at_record >= NO_RECORD_MAX_BYTES)
        return "the console exceeded the limit of 64MB without a record";
    return attempt->bytes >= LOG_MAX_BYTES ? "the console exceeded the limit of 1GB" : NULL;
}

static struct error *conclude(struct attempt *attempt)
{
    const struct boot_filter *filter = &attempt->filter;
    attempt->over = true;
    /* Results need a boot record, and every copy of the guest's may have been damaged. */
    if (attempt->end_records && !attempt->has_boot_record)
        TRY(describe_boot(attempt));
    if (attempt->end_records)
        return commit(attempt);
    if (interrupted())
        return report_early_end(attempt, ABORT_INTERRUPTED, "pgboot was interrupted");
    if (filter->refusal)
        return report_early_end(attempt, filter->stale ? ABORT_STALE_JOB : ABORT_BAD_JOB,
                                filter->refusal);
    if (attempt->panicked)
        return report_early_end(attempt, ABORT_PANIC, "the kernel panicked");
    if (exceeded_limit(attempt))
        return report_early_end(attempt, ABORT_FLOOD, exceeded_limit(attempt));
    AUTO_PTR(error) error = filter->restarted ? NULL : box_session_outcome(attempt->session);
    if (error) {
        AUTO_FREE char *what = xformat("the box failed (%s)", error->message);
        return report_early_end(attempt, ABORT_BOX_FAILED, what);
    }
    if (filter->restarted || attempt->session->closed)
        return report_early_end(attempt, ABORT_RESET, "the guest reset or powered off");
    return report_early_end(attempt, ABORT_TIMEOUT, "the guest missed its deadline");
}

static struct error *take_console(struct attempt *attempt, const struct buf *piece)
{
    struct boot_filter *filter = &attempt->filter;
    AUTO(buf) passed = {0};
    attempt->bytes += (int64_t)piece->length;
    TRY(error_wrap(boot_filter_feed(filter, piece->data, piece->length, &passed), "the console"));
    TRY(append_to_log(attempt, buf_text(&passed), passed.length));
    /* Only between two lines, so that it does not split one of the guest's records. */
    if (filter->boot && attempt->session->device && piece->data[piece->length - 1] == '\n')
        TRY(describe_boot(attempt));

    /* A box that cannot be reset starts our job once its current job has ended. */
    if (filter->other_boot && filter->other_limit_s >= 0)
        attempt->deadline =
            deadline_in_ms(filter->other_limit_s * 1000 + box_limit_ms(attempt, "boot_timeout"));
    filter->other_limit_s = -1;
    /* After an early panic the kernel cannot reboot, so do not wait for that. */
    if (!attempt->panicked && attempt->collector.excerpt.panic && !filter->other_boot) {
        attempt->panicked = true;
        attempt->deadline = deadline_in_ms(PANIC_TIMEOUT_MS);
    }
    return NULL;
}

/* The console may hang while the guest is fine. Then a record arrives after the next run. */
static bool reopen_console(struct attempt *attempt)
{
    if (attempt->reopened || attempt->end_records || attempt->panicked ||
        !box_session_reopen(attempt->session))
        return false;
    attempt->reopened = true;
    attempt->deadline =
        deadline_in_ms(attempt->payload->longest_run_ms + box_limit_ms(attempt, "grace"));
    return true;
}

struct error *attempt_poll(struct attempt *attempt, int wait_ms)
{
    struct box_session *session = attempt->session;
    if (session->queued)
        attempt->deadline = deadline_in_ms(box_limit_ms(attempt, "boot_timeout"));
    bool late = deadline_passed(attempt->deadline);
    AUTO(buf) piece = {0};
    box_session_read(session, deadline_left_ms(attempt->deadline, wait_ms), &piece);
    attempt->deadline.at_us += session->starved_us;
    session->starved_us = 0;
    if (piece.length)
        TRY(take_console(attempt, &piece));
    /* Lanes share a transaction: another's commit must not come before this log's sync. */
    if (attempt->uncommitted && (!piece.length || session->driver->lanes > 1))
        TRY(commit(attempt));
    else if (!piece.length)
        attempt->observe(attempt->context, NULL, NULL);

    bool ended = session->closed || attempt->filter.restarted || attempt->filter.refusal;
    if (ended || interrupted() || exceeded_limit(attempt))
        return conclude(attempt);
    /* Checked again after the read, in case the host was suspended and records were waiting. */
    if (late && deadline_passed(attempt->deadline) && !reopen_console(attempt))
        return conclude(attempt);
    return NULL;
}

struct error *attempt_fail_run(struct attempt *attempt, const struct fields *run,
                               enum run_status status, const char *cause)
{
    AUTO(fields) result = {0};
    fields_merge(&result, run);
    fields_set(&result, run_column_name(COLUMN_STATUS), run_status_name(status));
    fields_set(&result, run_column_name(COLUMN_ERROR), cause);
    return add_host_record(attempt, "result", &result);
}

void attempt_free(struct attempt *attempt)
{
    auto_close(&attempt->log);
    collector_free(&attempt->collector);
    boot_filter_free(&attempt->filter);
    free(attempt->host_boot);
    free(attempt->running);
    free(attempt->cause);
    free(attempt->log_path);
    free(attempt->step);
}
