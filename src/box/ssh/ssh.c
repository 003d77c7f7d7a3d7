/* A machine that is reached over SSH: its distribution starts pgboot's guest with kexec. */
#include "box/kind.h"
#include "box/ssh/follower.h"
#include "box/ssh/kernel_fit.h"
#include "box/ssh/kexec.h"
#include "format/cmdline.h"
#include "format/record.h"
#include "format/ssh_link.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/programs.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RETURN_POLL_MS 12000

struct ssh_box {
    struct ssh_client client;
    struct fields facts; /* of its distribution, when that was last up */
    bool has_keys;       /* made by this pgboot */
    bool is_away;        /* it has left its distribution, as far as we know */
    char *left_boot_id;  /* of the distribution that was last told to shut down, or NULL */
};

struct ssh_session {
    struct follower follower;
    struct buf preface; /* the first text of its console */
};

static void ssh_box_free(struct ssh_box *ssh)
{
    ssh_client_free(&ssh->client);
    fields_free(&ssh->facts);
    free(ssh->left_boot_id);
}

static const char *host_of(const struct ssh_box *ssh)
{
    return fields_get(&ssh->client.box->values, "host");
}

static bool is_one_name(const char *host)
{
    return *host != '-' && !strpbrk(host, " \t");
}

/* If this fails, the first real connection says why. */
static const struct architecture *find_architecture(const struct box *box)
{
    const char *host = fields_get(&box->values, "host");
    if (!host || !is_one_name(host) || fields_get(&box->values, "architecture"))
        return NULL;
    AUTO(ssh_client) client = {.lock = -1};
    AUTO_PTR(error) error = ssh_client_open(&client, box);
    if (error || ssh_client_has_keys(&client))
        return NULL;
    AUTO(buf) output = {0};
    error = ssh_client_run(&client, TO_DISTRIBUTION, "uname -m", NULL, &output);
    return error ? NULL : architecture_find(text_last_lines(text_trim(output.data), 1));
}

static void check(const struct box *box, const char *oldest_kernel, struct strings *problems)
{
    real_check(box, oldest_kernel, problems);
    box_require(box, "host", "kind = ssh", problems);
    box_forbid(box, "root url", "a network boot", problems);
    if (!is_one_name(fields_get_or(&box->values, "host", "")))
        strings_add(problems, "host takes one name, such as root@box7; put options of ssh in "
                              "ssh_options, or in ssh's config");
    programs_check("ssh ssh-keygen tar", problems);
}

static void check_boot(const struct box *box, const char *release, const char *cmdline,
                       struct strings *problems)
{
    (void)box;
    AUTO(fields) parameters = {0};
    cmdline_parse(cmdline, &parameters);
    int64_t seconds = 0;
    if (!text_to_int(cmdline_get(&parameters, "panic"), &seconds) || seconds == 0 ||
        text_equal(cmdline_get(&parameters, "pgboot.watchdog"), "no"))
        strings_add_once(problems, "with panic=0 or pgboot.watchdog=no in cmdline, a machine "
                                   "that is reached over SSH would not come back by itself");
    if (strlen(cmdline) + strlen(KEXEC_PARAMETERS) > box_cmdline_max(release))
        strings_add_once(problems, "cmdline leaves no room for" KEXEC_PARAMETERS);
}

/* Whether the distribution answers, and is not the one that is shutting down. */
static bool is_back(struct ssh_box *ssh)
{
    AUTO(fields) facts = {0};
    AUTO_PTR(error) error = ssh_client_inspect(&ssh->client, &facts);
    if (error || fields_equal(&facts, "systemd", "stopping") ||
        text_equal(fields_get(&facts, "boot_id"), ssh->left_boot_id))
        return false;
    fields_free(&ssh->facts);
    ssh->facts = facts;
    facts = (struct fields){0};
    ssh->is_away = false;
    return true;
}

/*
 * The guest is tried first: an ssh that accepts new host keys could take the guest's for one of the
 * distribution.
 */
static struct error *bring_back(struct ssh_box *ssh)
{
    const struct box *box = ssh->client.box;
    struct deadline deadline = deadline_in_ms(box_ms(box, "boot_timeout"));
    for (; !interrupted() && !deadline_passed(deadline); clock_sleep_ms(RETURN_POLL_MS)) {
        AUTO(buf) output = {0};
        AUTO_PTR(error) error = ssh_client_run(&ssh->client, TO_GUEST,
                                               "echo " SSH_REBOOT " | " SSH_RELAY, NULL, &output);
        if (error && ssh_client_met_other_key(error->message) && is_back(ssh))
            return NULL;
        if (interrupted())
            break;
    }
    if (interrupted())
        return error_failed("interrupted; %s returns to its distribution by itself", host_of(ssh));
    return error_failed("%s is not back in its distribution after boot_timeout = %s; unless a long "
                        "run is still going on, reset it in the provider's console",
                        host_of(ssh), fields_get(&box->values, "boot_timeout"));
}

/* Keys are left only by a pgboot that did not see the machine come back. */
static struct error *connect_first(struct ssh_box *ssh, const struct box *box)
{
    TRY(ssh_client_open(&ssh->client, box));
    if (!ssh_client_has_keys(&ssh->client))
        return ssh_client_inspect(&ssh->client, &ssh->facts);
    notice("an earlier pgboot left %s in a boot of its own; waiting for its distribution",
           host_of(ssh));
    struct error *error = bring_back(ssh);
    if (!interrupted())
        error_ignore(ssh_client_remove_keys(&ssh->client), "new keys replace them");
    return error;
}

static struct error *check_remote(const struct ssh_box *ssh)
{
    for (enum remote_part part = 0; part < REMOTE_PART_COUNT; part++)
        TRY(error_wrap(remote_check(&ssh->facts, ssh->client.box, part), "%s", host_of(ssh)));
    return NULL;
}

/* Sets *guarded if the watchdog runs through the start of each kernel. */
static struct error *check_kernels(const struct ssh_box *ssh, bool *guarded)
{
    const struct box *box = ssh->client.box;
    *guarded = fields_equal(&box->values, "kexec_watchdog", "yes") && remote_watchdog(&ssh->facts);
    FOR_EACH_FIELD (kernel, &box->kernels) {
        AUTO(kernel_fit) fit = {0};
        TRY(error_wrap(kernel_fit_check(&fit, kernel->value, &ssh->facts), "the kernel \"%s\"",
                       kernel->name));
        *guarded &= fit.watchdog != NULL;
    }
    return NULL;
}

static const char unguarded[] =
    "no hardware watchdog covers a kernel's start: if one hangs before its drivers are loaded, "
    "only a reset in the provider's console helps";

static struct error *ask_consent(const struct ssh_box *ssh)
{
    AUTO_FREE char *what =
        xformat("all services of %s will stop until pgboot has finished with it", host_of(ssh));
    if (fields_equal(&ssh->client.box->values, "stop_services", "yes")) {
        notice("%s", what);
        return NULL;
    }
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return error_input("%s; agree at a terminal, or with stop_services = yes in the box file",
                           what);
    notice("%s", what);
    return notice_confirm() ? NULL : error_failed("%s was left as it is", host_of(ssh));
}

static struct error *open_box(struct driver *driver)
{
    struct ssh_box *ssh = driver->state = xcalloc(1, sizeof(*ssh));
    ssh->client.lock = -1;
    bool guarded = false;
    TRY(connect_first(ssh, driver->box));
    TRY(check_remote(ssh));
    TRY(check_kernels(ssh, &guarded));
    if (!guarded)
        notice_warning("%s", unguarded);
    TRY(ask_consent(ssh));
    ssh->has_keys = true;
    return ssh_client_make_keys(&ssh->client);
}

static struct error *close_box(struct driver *driver)
{
    struct ssh_box *ssh = driver->state;
    struct error *error = NULL;
    if (ssh->is_away) {
        notice("returning %s to its distribution", host_of(ssh));
        error = bring_back(ssh);
    }
    if (!error && ssh->has_keys)
        error = ssh_client_remove_keys(&ssh->client);
    ssh_box_free(ssh);
    free(ssh);
    return error;
}

static struct error *start_from_distribution(struct ssh_box *ssh, struct kexec_request *request,
                                             struct fields *outcome)
{
    if (ssh->is_away)
        TRY(bring_back(ssh));
    TRY(check_remote(ssh));
    request->mode = KEXEC_FROM_DISTRIBUTION;
    struct error *error = kexec_run(request, outcome);
    /* After a lost connection or Ctrl-C the machine may go on without us, or may not. */
    ssh->is_away = !error || error->kind != ERROR_INPUT;
    replace_string(&ssh->left_boot_id, error ? NULL : fields_get(&ssh->facts, "boot_id"));
    return error;
}

/* The guest takes a kernel only if it has kexec itself, and its job went well. */
static bool start_from_guest(const struct ssh_box *ssh, struct kexec_request *request,
                             struct fields *outcome)
{
    if (!ssh->is_away || !fields_equal(&ssh->client.box->values, "between_boots", "kexec"))
        return false;
    request->mode = KEXEC_FROM_GUEST;
    AUTO_PTR(error) error = kexec_run(request, outcome);
    if (error && !interrupted())
        notice("the last boot cannot start the next by kexec, so the machine reboots in between");
    if (error)
        fields_free(outcome);
    return !error;
}

static struct error *start(struct box_session *session, const struct launch *launch)
{
    struct ssh_box *ssh = session->driver->state;
    AUTO_FREE char *token = record_new_launch();
    struct kexec_request request = {&ssh->client, &ssh->facts, launch, token, KEXEC_TRIAL};
    AUTO(fields) outcome = {0};
    if (!start_from_guest(ssh, &request, &outcome))
        TRY(start_from_distribution(ssh, &request, &outcome));
    struct ssh_session *state = session->state = xcalloc(1, sizeof(*state));
    state->follower = follower_new(&ssh->client, token);
    buf_printf(&state->preface, "pgboot: started from %s, by %s\n",
               request.mode == KEXEC_FROM_GUEST ? "the previous boot" : "the distribution",
               kexec_call_used(&outcome));
    return NULL;
}

static void read_console(struct box_session *session, int wait_ms, struct buf *data)
{
    struct ssh_session *state = session->state;
    buf_add_text(data, buf_text(&state->preface));
    buf_free(&state->preface);
    follower_read(&state->follower, wait_ms, data);
    if (state->follower.met_other_server && is_back(session->driver->state)) {
        buf_printf(data, "\npgboot: the machine is back in its distribution; the kernel %s\n",
                   state->follower.bytes ? "panicked or hung"
                                         : "panicked, hung, or did not get onto the network");
        session->closed = true;
    }
    state->follower.met_other_server = false;
}

static void reopen(struct box_session *session)
{
    follower_reconnect(&((struct ssh_session *)session->state)->follower);
}

/* A silent machine may be hung. If the fault is the network's, the next start fails. */
static struct error *outcome(struct box_session *session)
{
    (void)session;
    return NULL;
}

static void stop(struct box_session *session)
{
    AUTO_FREE struct ssh_session *state = session->state;
    if (!state)
        return;
    follower_free(&state->follower);
    buf_free(&state->preface);
}

static bool try_remote(const struct ssh_box *ssh, part_reporter *report)
{
    bool ok = true;
    for (enum remote_part part = 0; part < REMOTE_PART_COUNT; part++) {
        AUTO_FREE char *text = remote_describe(&ssh->facts, part);
        ok &= box_report_part(report, remote_part_names[part],
                              remote_check(&ssh->facts, ssh->client.box, part), text);
    }
    return ok;
}

static bool try_load(const struct ssh_box *ssh, const struct launch *launch, part_reporter *report)
{
    AUTO(fields) outcome = {0};
    struct error *error = ssh_client_make_keys(&ssh->client);
    if (!error)
        error = kexec_run(
            &(struct kexec_request){&ssh->client, &ssh->facts, launch, "", KEXEC_TRIAL}, &outcome);
    error_ignore(ssh_client_remove_keys(&ssh->client), "no guest has them");
    AUTO_FREE char *text = kexec_describe(&outcome, &ssh->facts);
    return box_report_part(report, "load", error, text);
}

static bool try_launch(const struct box *box, const struct launch *launch, part_reporter *report)
{
    AUTO(ssh_box) ssh = {.client.lock = -1};
    bool guarded = false;
    if (!box_report_part(report, "ssh", connect_first(&ssh, box), "connects") ||
        !try_remote(&ssh, report) ||
        !box_report_part(report, "drivers", check_kernels(&ssh, &guarded), "the kernel has them"))
        return false;
    report("watchdog", true, guarded ? remote_watchdog(&ssh.facts)->module : unguarded);
    return try_load(&ssh, launch, report);
}

const struct box_kind ssh_kind = {
    .name = "ssh",
    .key_groups = KEYS_COMMON | KEYS_REAL | KEYS_SSH,
    .find_architecture = find_architecture,
    .complete = real_complete,
    .check = check,
    .check_boot = check_boot,
    .try_launch = try_launch,
    .open = open_box,
    .close = close_box,
    .start = start,
    .read = read_console,
    .reopen = reopen,
    .outcome = outcome,
    .stop = stop,
};
