#include "campaign/box_check.h"

#include "campaign/attempt.h"
#include "host/notice.h"
#include "host/paths.h"
#include "host/workdir.h"
#include "model/run_columns.h"
#include "preflight/box_reader.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

#define TICK_MS 250
#define LOG_NAME "box-check.log"

static bool is_garbled(const struct trial_console *seen)
{
    size_t odd = 0;
    for (size_t i = 0; i < seen->length; i++)
        odd += seen->console[i] == '\0' || (unsigned char)seen->console[i] > '~';
    /* Firmware draws its menus with such bytes, but uses fewer. */
    return odd * 3 > seen->length;
}

const char *box_check_diagnose(const struct trial_console *seen, const char **advice)
{
    static const char banner[] = "Linux version ";
    if (memmem(seen->console, seen->length, banner, strlen(banner))) {
        *advice =
            "the kernel starts, but does not reach pgboot's init; try another with --set kernel=";
        return "kernel";
    }
    if (is_garbled(seen)) {
        *advice = "the console shows only noise: the baud rate in [console] device is wrong";
        return "console";
    }
    if (seen->powered_off) {
        *advice = "the box powered itself off, as it does after a job, but the kernel was never "
                  "seen: [console] device names another port than this console shows";
        return "console";
    }
    if (!seen->length) {
        *advice = "the console showed nothing: it or the power switch belongs to another box, or "
                  "[console] device is wrong and the firmware does not use this port";
        return "console";
    }
    *advice = "the console works, but no kernel appeared on it: check mac, root, loader and the "
              "box's boot order, and then [console] device";
    return "network boot";
}

struct trial_boot {
    part_reporter *report;
    struct fields guest; /* its boot record and the machine's facts */
    struct fields result;
};

static void trial_boot_free(struct trial_boot *trial)
{
    fields_free(&trial->guest);
    fields_free(&trial->result);
}

static void observe(void *context, const char *type, const struct fields *fields)
{
    struct trial_boot *trial = context;
    if (text_equal(type, "boot") || (text_equal(type, "facts") && fields_equal(fields, "set", "0")))
        fields_merge(&trial->guest, fields);
    if (text_equal(type, "result"))
        fields_merge(&trial->result, fields);
}

static struct error *diagnose_no_record(const struct trial_boot *trial,
                                        const struct attempt *attempt, const struct box *box)
{
    AUTO(buf) log = {0};
    TRY(file_read(attempt->log_path, 1 << 30, &log));
    /* The host's own records follow what the console showed. */
    struct trial_console seen = {buf_text(&log), MIN_OF(log.length, (size_t)attempt->bytes),
                                 attempt->session->closed};
    const char *advice = NULL;
    const char *part = box_check_diagnose(&seen, &advice);
    bool wiring = box_kind(box)->is_user_wired &&
                  (attempt->aborted == ABORT_TIMEOUT || attempt->aborted == ABORT_RESET ||
                   attempt->aborted == ABORT_PANIC);
    AUTO_FREE char *text =
        xformat("%s%s%s", wiring ? advice : "", wiring ? "\n" : "", attempt->cause);
    trial->report(wiring ? part : attempt->filter.refusal ? "network boot" : "boot", false, text);
    return error_failed("the box did not boot");
}

static struct error *check_run(const struct trial_boot *trial, const struct attempt *attempt,
                               const struct box *box)
{
    const struct fields *guest = &trial->guest;
    AUTO_FREE char *machine = xformat(
        "Linux %s, %s CPUs, %" PRId64 "MB of memory, watchdog: %s",
        fields_get_or(guest, run_column_name(COLUMN_KERNEL_RELEASE), "?"),
        fields_get_or(guest, "cpu.count", "?"), fields_get_int(guest, "memory.MemTotal", 0) >> 10,
        fields_get_or(guest, "watchdog.name", "none"));
    trial->report("boot", true, machine);
    if (fields_get(&box->values, "cpus") && fields_get(guest, "cpu.count") &&
        !fields_equal(guest, "cpu.count", fields_get(&box->values, "cpus")))
        notice_warning("the box file says cpus = %d", box_cpus(box));
    if (attempt->collector.scanner.damaged)
        notice_warning("%" PRId64
                       " records arrived damaged; a few do no harm, since the guest resends them",
                       attempt->collector.scanner.damaged);
    const char *status = fields_get(&trial->result, run_column_name(COLUMN_STATUS));
    bool ran =
        status && run_status_use(run_status_parse(status)) != USE_FAILED && attempt->end_records;
    trial->report("benchmark", ran,
                  ran ? "ran, and its result arrived"
                      : fields_get_or(&trial->result, run_column_name(COLUMN_ERROR),
                                      attempt->cause ? attempt->cause : "its result was lost"));
    return ran ? NULL : error_failed("the box booted, but the benchmark failed");
}

static struct error *watch(const struct resolved_plan *resolved, struct attempt *attempt,
                           struct trial_boot *trial)
{
    while (!attempt->over)
        TRY(attempt_poll(attempt, TICK_MS));
    if (interrupted())
        return error_failed("interrupted");
    struct error *failure = attempt->filter.boot
                                ? check_run(trial, attempt, &resolved->box)
                                : diagnose_no_record(trial, attempt, &resolved->box);
    AUTO_FREE char *copy = paths_cache(LOG_NAME);
    AUTO_PTR(error) copy_error = failure ? file_copy(attempt->log_path, copy) : NULL;
    if (failure && !copy_error)
        notice("the whole console output is in %s", copy);
    return failure;
}

static struct error *try_boot(const struct resolved_plan *resolved, const char *work_dir,
                              part_reporter *report)
{
    AUTO(driver) driver = {0};
    AUTO(payload) payload = {0};
    AUTO(box_session) session = {0};
    AUTO_PTR(database) database = NULL;
    TRY(database_open(work_dir, true, &database));
    TRY(driver_open(&driver, &resolved->box, work_dir));
    TRY(payload_pack_first_run(&payload, resolved, "check", driver.after, work_dir));
    notice("booting %s, for up to boot_timeout = %s", payload.kernel->name,
           fields_get(&resolved->box.values, "boot_timeout"));
    struct launch launch = payload_launch(&payload);
    AUTO_PTR(error) error = box_session_start(&session, &driver, &launch);
    if (error) {
        report("start", false, error->message);
        return error_failed("the box could not be started");
    }
    AUTO(trial_boot) trial = {.report = report};
    AUTO(attempt) attempt = {.payload = &payload,
                             .database = database,
                             .observe = observe,
                             .context = &trial,
                             .log = -1};
    TRY(attempt_open(&attempt, work_dir));
    attempt_watch(&attempt, &session);
    return watch(resolved, &attempt, &trial);
}

static struct error *try_launch(const struct resolved_plan *resolved, const char *work_dir,
                                part_reporter *report, bool *ok)
{
    AUTO(payload) payload = {0};
    TRY(payload_pack_first_run(&payload, resolved, "check", "reboot", work_dir));
    struct launch launch = payload_launch(&payload);
    *ok = box_kind(&resolved->box)->try_launch(&resolved->box, &launch, report);
    return NULL;
}

struct error *box_check_run(const struct run_options *options, bool boot, part_reporter *report)
{
    AUTO(resolved_plan) resolved = {0};
    interrupt_catch();
    box_read(&resolved.box, options->box, options->encoding, &resolved.diagnostics.problems);
    bool needs_launch = box_kind(&resolved.box)->try_launch;
    if (boot || needs_launch) {
        struct run_options rest = *options;
        rest.box = NULL;
        preflight_plan(&resolved, &rest, NULL);
        TRY(preflight_complete(&resolved));
    } else {
        box_complete(&resolved.box, NULL);
        box_check(&resolved.box, NULL, &resolved.diagnostics.problems);
        TRY(preflight_report(&resolved));
    }
    AUTO_FREE char *kind = xformat("kind = %s", fields_get(&resolved.box.values, "kind"));
    report("box file", true, kind);
    AUTO(workdir) work = {0};
    TRY(workdir_open(&work));
    bool ok = box_try_parts(&resolved.box, work.path, report);
    if (needs_launch)
        TRY(try_launch(&resolved, work.path, report, &ok));
    if (!ok)
        return error_failed("a part of the box has failed");
    if (!boot)
        return NULL;
    return try_boot(&resolved, work.path, report);
}
