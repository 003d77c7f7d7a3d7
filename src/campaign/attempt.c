#include "campaign/attempt.h"

#include "common/file.h"
#include "common/interrupt.h"
#include "common/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Beyond a step's limit: init's own grace, and the time for the records that follow. */
#define SILENCE_GRACE_MS 45000
/* After the first end record the guest repeats itself; after the second it only shuts down. */
#define REPEAT_PATIENCE_MS 30000
#define SHUTDOWN_PATIENCE_MS 200
#define PANIC_PATIENCE_MS 5000
#define TICK_MS 250
#define LOG_MAX_BYTES (INT64_C(1) << 30)

static void observe(void *context, const struct record *record, const struct fields *fields,
                    bool added)
{
    struct attempt *attempt = context;
    attempt->uncommitted |= added;
    if (record->from_host)
        return;
    attempt->spoke = true;
    replace_string(&attempt->boot, record->boot);
    attempt->ends += text_equal(record->type, "end");
    if (added && text_equal(record->type, "step")) {
        attempt->limit_s = MIN_OF(fields_get_int(fields, "limit_s", 0), INT32_MAX);
        replace_string(&attempt->step, fields_get_or(fields, "name", ""));
        /* Cleaning up follows a result. */
        if (!text_equal(attempt->step, "clean"))
            replace_string(&attempt->running, fields_get(fields, "key"));
    } else if (added && text_equal(record->type, "result")) {
        free(TAKE(attempt->running));
    } else if (added && text_equal(record->type, "error")) {
        replace_string(&attempt->cause, fields_get(fields, "error"));
    }
    attempt->deadline =
        deadline_in_ms(attempt->ends > 1 ? SHUTDOWN_PATIENCE_MS
                       : attempt->ends   ? REPEAT_PATIENCE_MS
                                         : attempt->limit_s * 1000 + SILENCE_GRACE_MS);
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

/* The log first: the database must never know more than the logs. */
static struct error *take(struct attempt *attempt, const void *data, size_t length)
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
        &(struct record){attempt->boot, true, ++attempt->host_records, type, buf_text(&body)},
        &line);
    buf_add_char(&line, '\n');
    return take(attempt, line.data, line.length);
}

/* The guest may never have echoed the job, so the host's first record does. */
static struct error *add_host_record(struct attempt *attempt, const char *type,
                                     const struct fields *fields)
{
    const struct job *job = &attempt->payload->job;
    if (!attempt->boot)
        attempt->boot = record_new_boot_id(fields_get(&job->boot, "launch"));
    if (attempt->host_records == 0) {
        AUTO(fields) boot = {0};
        job_describe(job, &boot);
        fields_set(&boot, "emulated", fields_equal(&boot, "accelerator", "tcg") ? "yes" : "no");
        TRY(add_record(attempt, "boot", &boot));
    }
    TRY(add_record(attempt, type, fields));
    return commit(attempt);
}

static struct error *report_early_end(struct attempt *attempt, const char *status, const char *what)
{
    TRY(scanner_finish(&attempt->collector.scanner));
    AUTO_FREE char *quote =
        interrupted() ? xstrdup("") : evidence_quote(&attempt->collector.evidence);
    AUTO_FREE char *lines = evidence_indent(quote);
    AUTO_FREE char *when =
        attempt->step ? xformat("in the step \"%s\"", attempt->step) : xstrdup("before init spoke");
    AUTO(fields) record = {0};
    fields_set(&record, "status", status);
    fields_setf(&record, "error", "%s %s", what, when);
    free(attempt->cause);
    attempt->cause = xformat("%s %s%s%s", what, when, *quote ? "; the console shows:" : "", lines);
    return add_host_record(attempt, "error", &record);
}

static struct error *conclude(struct attempt *attempt, struct session *session, bool closed)
{
    if (attempt->ends)
        return commit(attempt);
    if (interrupted())
        return report_early_end(attempt, "interrupted", "pgboot was interrupted");
    if (attempt->collector.evidence.panic)
        return report_early_end(attempt, "panic", "the kernel panicked");
    AUTO_PTR(error) error = session_outcome(session);
    if (error) {
        AUTO_FREE char *what = xformat("the box failed (%s)", error->message);
        return report_early_end(attempt, "box-failed", what);
    }
    if (closed)
        return report_early_end(attempt, "reset", "the guest reset or powered off");
    return report_early_end(attempt, "timeout", "the guest passed its deadline");
}

struct error *attempt_watch(struct attempt *attempt, struct session *session,
                            int64_t boot_timeout_ms)
{
    attempt->deadline = deadline_in_ms(boot_timeout_ms);
    bool closed = false;
    bool panicked = false;
    for (int64_t bytes = 0; !closed && !interrupted() && bytes < LOG_MAX_BYTES;) {
        bool late = deadline_passed(attempt->deadline);
        AUTO(buf) piece = {0};
        session_read(session, deadline_left_ms(attempt->deadline, TICK_MS), &piece);
        closed = session->closed;
        if (piece.length) {
            TRY(take(attempt, piece.data, piece.length));
            bytes += (int64_t)piece.length;
        } else if (attempt->uncommitted) {
            TRY(commit(attempt));
        } else {
            attempt->observe(attempt->context, NULL, NULL);
        }
        /* Judged after the read, in case it was the host that stood still. */
        if (late && deadline_passed(attempt->deadline))
            break;
        /* An early panic comes before the kernel can reboot. */
        if (!panicked && attempt->collector.evidence.panic)
            attempt->deadline = deadline_in_ms(PANIC_PATIENCE_MS);
        panicked = attempt->collector.evidence.panic;
    }
    return conclude(attempt, session, closed);
}

struct error *attempt_fail_run(struct attempt *attempt, const struct fields *run,
                               const char *status, const char *cause)
{
    AUTO(fields) result = {0};
    fields_merge(&result, run);
    fields_set(&result, "status", status);
    fields_set(&result, "error", cause);
    return add_host_record(attempt, "result", &result);
}

void attempt_free(struct attempt *attempt)
{
    auto_close(&attempt->log);
    collector_free(&attempt->collector);
    free(attempt->boot);
    free(attempt->running);
    free(attempt->cause);
    free(attempt->log_path);
    free(attempt->step);
}
