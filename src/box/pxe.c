/* A real machine that boots from the network: a menu, a console and perhaps a power switch. */
#include "box/console.h"
#include "box/kind.h"
#include "box/netboot/dnsmasq.h"
#include "box/netboot/netboot.h"
#include "box/power.h"
#include "host/notice.h"
#include "util/file.h"

/* After this much silence, ask the BMC whether the box is still on. */
#define POWER_POLL_MS 15000
/* A rejected console connection closes within this time. */
#define CONSOLE_TRIAL_MS 2000

struct pxe {
    int lock;
    struct child dnsmasq;
    struct console_link console;
    bool started; /* pgboot has taken the box over from its own system */
    struct deadline power_poll;
};

static void check(const struct box *box, const char *oldest_kernel, struct strings *problems)
{
    real_check(box, oldest_kernel, problems);
    if (netboot_check(box, problems))
        dnsmasq_check(box, problems);
    console_link_check(box, problems);
    power_check(box, problems);
}

static bool try_power(const struct box *box, part_reporter *report)
{
    if (power_control(box) == CONTROL_NONE)
        return box_report_part(report, "power", NULL,
                               "none: the guest reboots itself, and a hang needs a watchdog");
    enum power_state state = POWER_UNKNOWN;
    struct error *error = power_get(box, &state);
    return box_report_part(report, "power", error,
                           state == POWER_UNKNOWN ? "not tested, since it has no status command"
                           : state == POWER_ON    ? "the box is on"
                                                  : "the box is off");
}

static struct error *try_console(const struct box *box)
{
    AUTO(console_link) console = console_link_new(box);
    console.quiet = true;
    TRY(console_link_open(&console));
    for (struct deadline end = deadline_in_ms(CONSOLE_TRIAL_MS);
         !console.last_error && !deadline_passed(end);) {
        AUTO(buf) shown = {0};
        console_link_read(&console, deadline_left_ms(end, CONSOLE_TRIAL_MS), &shown);
    }
    return console.last_error ? error_failed("%s", console.last_error) : NULL;
}

static struct error *try_root(const struct box *box, const char *work_dir)
{
    AUTO(child) dnsmasq = {0};
    AUTO_FREE char *scratch = NULL;
    TRY(dir_create_temporary(fields_get(&box->values, "root"), &scratch));
    TRY(tree_remove(scratch));
    return dnsmasq_start(box, work_dir, &dnsmasq);
}

static bool try_parts(const struct box *box, const char *work_dir, part_reporter *report)
{
    /* Opening the console could take it away from a running campaign. */
    AUTO_CLOSE int lock = -1;
    struct error *busy = netboot_lock(box, &lock);
    if (busy)
        return box_report_part(report, "box", busy, NULL);
    bool served = fields_get(&box->values, "interface");
    bool ok = try_power(box, report);
    ok &= box_report_part(report, "console", try_console(box), "connects");
    ok &= box_report_part(report, "boot root", try_root(box, work_dir),
                          served ? "can be written, and dnsmasq serves it" : "can be written");
    return ok;
}

static struct error *open_box(struct driver *driver)
{
    static const char *const endings[] = {
        [CONTROL_NONE] = "reboot", [CONTROL_OUTLET] = "halt", [CONTROL_BMC] = "poweroff"};
    const struct box *box = driver->box;
    int fd = -1;
    TRY(netboot_lock(box, &fd));
    struct pxe *pxe = driver->state = xcalloc(1, sizeof(*pxe));
    *pxe = (struct pxe){.lock = fd, .console = console_link_new(box)};
    driver->can_reset = power_control(box) != CONTROL_NONE;
    driver->after = endings[power_control(box)];
    return dnsmasq_start(box, driver->work_dir, &pxe->dnsmasq);
}

static struct error *restore_box(const struct box *box, const struct pxe *pxe)
{
    TRY(netboot_release(box));
    if (!pxe->started || power_control(box) == CONTROL_NONE)
        return NULL;
    TRY(power_off(box));
    return fields_equal(&box->values, "power.end", "off") ? NULL : power_on(box, false);
}

static struct error *close_box(struct driver *driver)
{
    AUTO_FREE struct pxe *pxe = driver->state;
    if (!pxe)
        return NULL;
    console_link_free(&pxe->console);
    child_free(&pxe->dnsmasq);
    struct error *error = restore_box(driver->box, pxe);
    auto_close(&pxe->lock);
    return error_wrap(error, "cannot return the box to its own disk");
}

static struct error *start(struct box_session *session, const struct launch *launch)
{
    const struct driver *driver = session->driver;
    const struct box *box = driver->box;
    struct pxe *pxe = driver->state;
    TRY(dnsmasq_start(box, driver->work_dir, &pxe->dnsmasq));
    TRY(netboot_point(box, launch));
    if (driver->can_reset) {
        TRY(power_off(box));
        pxe->started = true;
        /* Reopening discards the previous guest's unread output. */
        error_ignore(console_link_open(&pxe->console), "some boxes have no console while off");
        TRY(power_on(box, true));
        pxe->power_poll = deadline_in_ms(POWER_POLL_MS);
    }
    if (pxe->console.stream.fd < 0)
        TRY(error_wrap(console_link_open(&pxe->console), "cannot open the console"));
    if (!pxe->started)
        notice("the box has no power switch: reboot it now");
    pxe->started = true;
    return NULL;
}

static void read_console(struct box_session *session, int wait_ms, struct buf *data)
{
    const struct box *box = session->driver->box;
    struct pxe *pxe = session->driver->state;
    size_t before = data->length;
    console_link_read(&pxe->console, wait_ms, data);
    bool silent = data->length == before;
    if (power_control(box) != CONTROL_BMC || (silent && !deadline_passed(pxe->power_poll)))
        return;
    enum power_state state = POWER_UNKNOWN;
    if (silent)
        error_ignore(power_get(box, &state), "the next poll tries again");
    session->closed = state == POWER_OFF;
    pxe->power_poll = deadline_in_ms(POWER_POLL_MS);
}

static struct console_link *console_of(const struct box_session *session)
{
    return &((struct pxe *)session->driver->state)->console;
}

static void write_console(struct box_session *session, const void *data, size_t length)
{
    stream_write(&console_of(session)->stream, data, length);
}

static void reopen(struct box_session *session)
{
    error_ignore(console_link_open(console_of(session)), "the next read tries again");
}

static struct error *outcome(struct box_session *session)
{
    const struct console_link *console = console_of(session);
    return console_link_is_down(console)
               ? error_failed("the console is down: %s", console->last_error)
               : NULL;
}

/* It needs no stop: the console stays open, and the next start or the close switches the power. */
const struct box_kind pxe_kind = {
    .name = "pxe",
    .key_groups = KEYS_COMMON | KEYS_REAL | KEYS_PXE,
    .is_interactive = true,
    .is_user_wired = true,
    .complete = real_complete,
    .check = check,
    .check_boot = netboot_check_boot,
    .try_parts = try_parts,
    .open = open_box,
    .close = close_box,
    .start = start,
    .read = read_console,
    .write = write_console,
    .reopen = reopen,
    .outcome = outcome,
};
