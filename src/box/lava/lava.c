/* A lab of machines behind a LAVA server: each boot is a job, and its log is the console. */
#include "box/kind.h"
#include "box/lava/lava_api.h"
#include "box/lava/lava_job.h"
#include "box/lava/lava_log.h"
#include "box/netboot/boot_root.h"
#include "box/netboot/netboot.h"
#include "box/response.h"
#include "box/secret.h"
#include "box/trust.h"
#include "host/notice.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

struct running_job {
    int64_t id;   /* 0 until it is submitted */
    char *folder; /* of its files, under the boot root */
    struct lava_status status;
    struct lava_log log;
    struct deadline next_poll;
    char *last_error;        /* why the last poll failed, or NULL */
    struct deadline give_up; /* when to stop retrying after that error */
};

static void complete(struct box *box, const char *oldest_kernel)
{
    const char *type = fields_get(&box->values, "lava.device_type");
    /* LAVA's device types boot PCs through iPXE, and other servers through GRUB. */
    bool is_pc = box_architecture(box)->has_bios;
    const char *loader = is_pc ? "ipxe" : "grub";
    box_default(box, "lava.method",
                text_has_word("qemu qemu-aarch64", type ? type : "") ? "qemu" : loader);
    if (type)
        box_default(box, "name", type);
    if (lava_is_qemu(box)) {
        box_default(box, "cpus", "2");
        box_default(box, "memory", "2GB");
        /* On a busy worker a PC's timer ticks late, and the kernel's check of it panics. */
        bool ancient = kernel_is_before(oldest_kernel, "2.6.32");
        if (is_pc)
            box_default(box, "cmdline", ancient ? "noapic" : "no_timer_check");
    }
    real_complete(box, oldest_kernel);
}

static void check(const struct box *box, const char *oldest_kernel, struct strings *problems)
{
    real_check(box, oldest_kernel, problems);
    box_require(box, "lava.url lava.device_type root url", "kind = lava", problems);
    boot_root_check(fields_get(&box->values, "root"), problems);
    box_add_problem(problems, menu_check_url(NULL, fields_get(&box->values, "url")));
    if (!lava_is_qemu(box))
        box_forbid(box, "lava.kvm", "method = qemu", problems);
    secret_check(box, "lava.token", problems);
    trust_check(box, "lava", problems);
}

static void check_boot(const struct box *box, const char *release, const char *cmdline,
                       struct strings *problems)
{
    box_add_problem(problems, lava_check_cmdline(box, cmdline, box_cmdline_max(release)));
}

static bool try_parts(const struct box *box, const char *work_dir, part_reporter *report)
{
    (void)work_dir;
    AUTO(lava_server) server = {0};
    AUTO_PTR(error) error = lava_connect(&server, box);
    report("server", !error, error ? error->message : "accepts the token, and has the device type");
    return !error;
}

static struct error *open_box(struct driver *driver)
{
    struct lava_server *server = driver->state = xcalloc(1, sizeof(*server));
    driver->lanes = (int)fields_get_int(&driver->box->values, "lava.jobs", 1);
    /* The lab's power switch may be unable to start a machine that has powered itself off. */
    driver->after = "halt";
    TRY(lava_connect(server, driver->box));
    AUTO_PTR(error) error = lava_is_qemu(driver->box) ? NULL : lava_learn_network(server);
    if (error && !interrupted())
        notice_warning("the loader will try DHCP on every network card, since %s", error->message);
    return NULL;
}

static struct error *close_box(struct driver *driver)
{
    lava_server_free(driver->state);
    free(driver->state);
    return NULL;
}

/* The name depends on work_dir, so a resumed campaign removes the files that a killed one left. */
static char *job_folder(const struct launch *launch)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof(host) - 1);
    AUTO_FREE char *lane = realpath(launch->work_dir, NULL);
    struct sha256 hash = sha256_start();
    sha256_add_text(&hash, host);
    sha256_add_text(&hash, lane ? lane : launch->work_dir);
    return xformat(NETBOOT_FOLDER "/lava-%.*s", BOOT_ROOT_NAME_LENGTH, sha256_finish(&hash).hex);
}

/* Copies the kernel and the joined initramfs (LAVA takes only one) to the root; adds their URLs. */
static struct error *publish(const struct box *box, const struct launch *launch,
                             struct running_job *job, struct lava_boot *boot, struct strings *urls)
{
    AUTO_FREE char *relative = job_folder(launch);
    job->folder = path_resolve(fields_get(&box->values, "root"), relative);
    AUTO(strings) names = {0};
    TRY(boot_root_prune(job->folder, &names));
    AUTO_FREE char *initramfs = NULL;
    TRY(launch_join(launch, &initramfs));
    const char *paths[] = {launch->kernel, initramfs};
    struct lava_file *files[] = {&boot->kernel, &boot->initramfs};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        TRY(boot_root_add(job->folder, paths[i], false, &names));
        TRY(sha256_of_file(paths[i], &files[i]->sha256));
        strings_addf(urls, "%s/%s/%s", fields_get(&box->values, "url"), relative, names.items[i]);
        files[i]->url = urls->items[i];
    }
    return NULL;
}

static struct error *start(struct box_session *session, const struct launch *launch)
{
    const struct box *box = session->driver->box;
    struct running_job *job = session->state = xcalloc(1, sizeof(*job));
    const struct lava_server *server = session->driver->state;
    struct lava_boot boot = {
        .cmdline = launch->cmdline, .limit_s = launch->limit_s, .network = server->network};
    AUTO(strings) urls = {0};
    TRY(publish(box, launch, job, &boot, &urls));
    AUTO_FREE char *definition = lava_job_format(box, &boot);
    TRY(lava_submit(server, definition, &job->id));
    notice("submitted %s/scheduler/job/%" PRId64, fields_get(&box->values, "lava.url"), job->id);
    session->queued = true;
    return NULL;
}

/* Gets the state before the log: if the job has finished by then, the log is complete. */
static struct error *poll_job(struct box_session *session, struct buf *data)
{
    const struct lava_server *server = session->driver->state;
    struct running_job *job = session->state;
    TRY(lava_get_status(server, job->id, &job->status));
    session->queued = job->status.state == LAVA_QUEUED;
    if (session->queued)
        return NULL;
    replace_string(&session->device, job->status.device);
    AUTO(buf) text = {0};
    bool more = false;
    TRY(lava_get_log(server, job->id, job->log.lines, &text, &more));
    lava_log_feed(&job->log, buf_text(&text), text.length, data);
    session->closed = !more && job->status.state == LAVA_FINISHED;
    return NULL;
}

static void read_console(struct box_session *session, int wait_ms, struct buf *data)
{
    const struct box *box = session->driver->box;
    struct running_job *job = session->state;
    clock_sleep_ms(deadline_left_ms(job->next_poll, wait_ms));
    if (!deadline_passed(job->next_poll) || interrupted())
        return;
    AUTO_PTR(error) error = poll_job(session, data);
    job->next_poll = deadline_in_ms(box_ms(box, "lava.poll"));
    if (error && !job->last_error && !interrupted()) {
        notice_warning("%s; retrying while job %" PRId64 " continues", error->message, job->id);
        job->give_up = deadline_in_ms(box_ms(box, "outage_timeout"));
    }
    replace_string(&job->last_error, error ? error->message : NULL);
    /* The guest may be fine and the server keeps its log, so suspend the guest's timeout. */
    if (error) {
        session->queued = true;
        session->closed = deadline_passed(job->give_up);
    }
}

/* The log can lag behind the console, so poll again at once. */
static void reopen(struct box_session *session)
{
    ((struct running_job *)session->state)->next_poll = deadline_in_ms(0);
}

static bool is_lab_failure(const struct box *box, const struct running_job *job)
{
    const char *type = job->log.error_type ? job->log.error_type : "";
    /* QEMU ends when its guest resets. */
    if (job->log.has_output && lava_is_qemu(box) && text_equal(job->log.error, "Connection closed"))
        return false;
    return !job->log.has_output || text_equal(job->status.health, "Canceled") ||
           text_has_word("Infrastructure Configuration Bug Canceled", type);
}

static struct error *outcome(struct box_session *session)
{
    const struct running_job *job = session->state;
    if (job->last_error)
        return error_failed("%s", job->last_error);
    if (!session->closed)
        return job->log.has_output
                   ? NULL
                   : error_failed("LAVA job %" PRId64 " shows no console output", job->id);
    if (!is_lab_failure(session->driver->box, job))
        return NULL;
    AUTO_FREE char *quote = response_quote(job->log.error);
    return error_failed("LAVA job %" PRId64 " ended as %s%s", job->id, job->status.health, quote);
}

static void stop(struct box_session *session)
{
    AUTO_FREE struct running_job *job = session->state;
    /* If the guest is done, let the job finish, so that the lab shows it as complete. */
    bool over = job->log.ended || job->status.state == LAVA_FINISHED;
    AUTO_PTR(error) error = job->id && !over ? lava_cancel(session->driver->state, job->id) : NULL;
    if (error)
        notice_warning("please cancel job %" PRId64 " yourself: %s", job->id, error->message);
    if (job->folder)
        error_ignore(boot_root_prune(job->folder, &(struct strings){0}), "they are only copies");
    free(job->folder);
    free(job->last_error);
    free(job->status.health);
    free(job->status.device);
    lava_log_free(&job->log);
}

const struct box_kind lava_kind = {
    .name = "lava",
    .key_groups = KEYS_COMMON | KEYS_REAL | KEYS_LAVA,
    .complete = complete,
    .check = check,
    .check_boot = check_boot,
    .try_parts = try_parts,
    .open = open_box,
    .close = close_box,
    .start = start,
    .read = read_console,
    .reopen = reopen,
    .outcome = outcome,
    .stop = stop,
};
