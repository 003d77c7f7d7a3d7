#include "init/pid1/supervisor.h"

#include "init/base/step.h"
#include "init/base/watchdog.h"
#include "init/pid1/console.h"
#include "init/pid1/partition_writer.h"
#include "init/ssh/host_link.h"
#include "util/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The worker enforces a step's limit itself; this much later it counts as stuck. */
#define GRACE_MS 20000
#define ARM_POLL_MS 50

struct watch {
    struct record_log *records;
    int fd;
    struct child worker;
    struct buf pending;
    struct fields step; /* the latest */
    bool run_begins;    /* once the worker is answered */
    struct deadline deadline;
};

static void watch_free(struct watch *watch)
{
    auto_close(&watch->fd);
    buf_free(&watch->pending);
    fields_free(&watch->step);
}

static void send_facts(struct record_log *records, void (*add)(struct fields *facts))
{
    AUTO(fields) facts = {0};
    fields_set(&facts, "set", "0");
    add(&facts);
    if (facts.count > 1)
        record_log_add(records, "facts", &facts);
}

/* PID 1 does all its output here, while the worker waits, and so never during a measurement. */
static void flush_output(struct watch *watch)
{
    send_facts(watch->records, watchdog_arm);
    console_drain();
    size_t lines = watch->records->lines.count;
    partition_writer_sync(watch->records);
    if (watch->records->lines.count > lines)
        console_drain();
}

static void take_line(struct watch *watch, char *line)
{
    char *body = strchr(line, ' ');
    if (!body) {
        flush_output(watch);
        int64_t limit_ms = fields_get_int(&watch->step, "limit_s", 0) * 1000;
        if (watch->run_begins)
            host_link_fall_silent(limit_ms);
        watch->run_begins = false;
        watch->deadline = deadline_in_ms(limit_ms + GRACE_MS);
        send(watch->fd, "", 1, MSG_NOSIGNAL);
        return;
    }
    *body++ = '\0';
    AUTO(fields) fields = {0};
    error_ignore(fields_decode(&fields, body), "the worker encoded it");
    record_log_add(watch->records, line, &fields);
    if (text_equal(line, "step")) {
        fields_free(&watch->step);
        fields_merge(&watch->step, &fields);
        watch->run_begins = fields_equal(&fields, "name", step_name(STEP_RUN));
    }
}

/* False once the worker has closed its end. */
static bool take_input(struct watch *watch)
{
    char piece[4096];
    ssize_t length = read(watch->fd, piece, sizeof(piece));
    if (length <= 0)
        return length < 0 && errno == EINTR;
    buf_add(&watch->pending, piece, (size_t)length);
    char *line = watch->pending.data;
    for (char *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        take_line(watch, line);
    }
    buf_drop(&watch->pending, (size_t)(line - watch->pending.data));
    return true;
}

static void reap(struct watch *watch)
{
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        if (pid == watch->worker.pid)
            watch->worker = (struct child){.status = status};
}

static enum guest_status give_up(const struct watch *watch, enum guest_status status,
                                 const char *what)
{
    AUTO(fields) record = {0};
    if (fields_get(&watch->step, "key"))
        fields_set(&record, "key", fields_get(&watch->step, "key"));
    AUTO_FREE char *message = xformat("init's worker %s in the step \"%s\"", what,
                                      fields_get_or(&watch->step, "name", "start"));
    guest_status_describe(status, message, &record);
    record_log_add(watch->records, "error", &record);
    return status;
}

/*
 * Returns the milliseconds until the next call. A driver stops the watchdog that ran through a
 * kexec, so that is armed again at once: the next driver may hang the kernel.
 */
static int tend_watchdog(const struct watch *watch)
{
    if (!host_link_is_open() || !fields_equal(&watch->step, "name", step_name(STEP_DRIVERS)))
        return watchdog_feed();
    send_facts(watch->records, watchdog_arm);
    watchdog_feed();
    return ARM_POLL_MS;
}

static void wake_up(int number)
{
    (void)number;
}

enum guest_status supervisor_run(struct record_log *records, child_work *work, void *context)
{
    AUTO(watch) watch = {.records = records, .fd = -1, .deadline = deadline_in_ms(GRACE_MS)};
    send_facts(records, host_link_add_facts);
    AUTO_PTR(error) error = child_fork(&watch.worker, work, context, &watch.fd);
    if (error && (error->errnum == ENOMEM || error->errnum == EAGAIN))
        return give_up(&watch, GUEST_OUT_OF_MEMORY, "could not be started");
    if (error)
        return give_up(&watch, GUEST_UNFIT_KERNEL, "needs Unix sockets (CONFIG_UNIX)");

    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake_up, .sa_flags = SA_RESTART}, NULL);
    for (bool open = true; open || watch.worker.pid; reap(&watch)) {
        if (deadline_passed(watch.deadline))
            return give_up(&watch, GUEST_TIMEOUT, "is stuck past its deadline");
        if (host_link_stop_cause())
            return give_up(&watch, GUEST_TIMEOUT, host_link_stop_cause());
        struct pollfd input = {.fd = open ? watch.fd : -1, .events = POLLIN};
        int wait_ms = deadline_left_ms(watch.deadline, open ? tend_watchdog(&watch) : 5);
        if (host_link_poll(&input, wait_ms) > 0)
            open = take_input(&watch);
    }
    if (WIFEXITED(watch.worker.status))
        return WEXITSTATUS(watch.worker.status) == 0 ? GUEST_OK : GUEST_FAILED;
    AUTO_FREE char *end = child_describe_end(&watch.worker);
    return give_up(&watch, GUEST_INIT_CRASHED, end);
}
