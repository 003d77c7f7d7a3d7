#include "campaign/terminal.h"

#include "box/qemu_count.h"
#include "collect/crash_excerpt.h"
#include "collect/scanner.h"
#include "deploy/payload.h"
#include "host/notice.h"
#include "host/workdir.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define ESCAPE_KEY 0x1d /* Ctrl-] */
#define TICK_MS 20

struct terminal {
    enum {
        BOOTING,
        AT_PROMPT,
        DONE
    } state;
    struct scanner scanner;
    struct crash_excerpt excerpt;
    struct deadline deadline;
    int64_t grace_ms;
    char *failure;
    struct buf held; /* output that may turn out to be a record */
    bool raw;
    struct termios modes;
};

static void terminal_free(struct terminal *terminal)
{
    if (terminal->raw)
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal->modes);
    scanner_free(&terminal->scanner);
    crash_excerpt_free(&terminal->excerpt);
    buf_free(&terminal->held);
    free(terminal->failure);
}

static void open_prompt(struct terminal *terminal)
{
    notice("PostgreSQL is up: try psql, pgbench or pgboot-bench. exit or Ctrl-] ends the guest.");
    terminal->state = AT_PROMPT;
    terminal->raw = tcgetattr(STDIN_FILENO, &terminal->modes) == 0;
    struct termios raw = terminal->modes;
    cfmakeraw(&raw);
    if (terminal->raw)
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

static struct error *on_record(void *context, const struct record *record)
{
    struct terminal *terminal = context;
    AUTO(fields) fields = {0};
    TRY(fields_decode(&fields, record->body));
    terminal->deadline =
        deadline_in_ms(fields_get_int(&fields, "limit_s", 0) * 1000 + terminal->grace_ms);
    if (text_equal(record->type, "error") && !terminal->failure)
        terminal->failure = xstrdup(fields_get_or(&fields, "error", ""));
    if (text_equal(record->type, "end"))
        terminal->state = DONE;
    if (text_equal(record->type, "step") && fields_equal(&fields, "name", "shell"))
        open_prompt(terminal);
    return NULL;
}

static struct error *on_text(void *context, const char *line)
{
    crash_excerpt_add(&((struct terminal *)context)->excerpt, line);
    return NULL;
}

/* Shows the guest's output at the prompt, but not the record that ends it. */
static struct error *show(struct terminal *terminal, const char *data, size_t length)
{
    struct buf *held = &terminal->held;
    AUTO(buf) shown = {0};
    for (size_t i = 0; i < length && terminal->state != DONE; i++) {
        bool visible = terminal->state == AT_PROMPT && !text_after(buf_text(held), RECORD_START);
        TRY(scanner_feed(&terminal->scanner, &data[i], 1));
        if (visible)
            buf_add_char(held, data[i]);
        if (!text_after(RECORD_START, buf_text(held)) || data[i] == '\n' || data[i] == '\0') {
            buf_add(&shown, buf_text(held), held->length);
            buf_truncate(held, 0);
        }
    }
    return fd_write(STDOUT_FILENO, "the terminal", shown.data, shown.length);
}

/* False once the user's input has ended. */
static bool pass_keys(struct terminal *terminal, struct box_session *session)
{
    /* The guest's terminal has a small input buffer. */
    char keys[256];
    ssize_t length = read(STDIN_FILENO, keys, sizeof(keys));
    if (length <= 0)
        box_session_write(session, "\nexit\n", strlen("\nexit\n"));
    else if (terminal->raw && memchr(keys, ESCAPE_KEY, (size_t)length))
        terminal->state = DONE;
    else
        box_session_write(session, keys, (size_t)length);
    return length > 0;
}

static struct error *relay(struct terminal *terminal, struct box_session *session)
{
    bool typing = true;
    while (terminal->state != DONE && !session->closed && !interrupted() &&
           !deadline_passed(terminal->deadline)) {
        AUTO(buf) piece = {0};
        box_session_read(session, TICK_MS, &piece);
        TRY(show(terminal, piece.data, piece.length));
        if (!piece.length && !text_after(buf_text(&terminal->held), RECORD_START)) {
            TRY(fd_write(STDOUT_FILENO, "the terminal", terminal->held.data,
                         terminal->held.length));
            buf_truncate(&terminal->held, 0);
        }
        if (typing && terminal->state == AT_PROMPT &&
            poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0)
            typing = pass_keys(terminal, session);
    }
    if (terminal->state != DONE)
        TRY(box_session_outcome(session));
    if (terminal->failure)
        return error_failed("%s", terminal->failure);
    if (terminal->state == DONE)
        return NULL;
    AUTO_FREE char *quote = crash_excerpt_quote(&terminal->excerpt);
    AUTO_FREE char *lines = crash_excerpt_indent(quote);
    return interrupted() ? error_failed("interrupted")
                         : error_failed("the guest died; the console shows:%s", lines);
}

static struct error *boot_shell(const struct resolved_plan *resolved, const char *work_dir)
{
    AUTO(driver) driver = {0};
    TRY(driver_open(&driver, &resolved->box, work_dir));
    AUTO(payload) payload = {0};
    fields_set(&payload.job.boot, "shell", "yes");
    TRY(payload_pack_first_run(&payload, resolved, "shell", driver.after, work_dir));

    AUTO(box_session) session = {0};
    notice("booting %s", payload.kernel->name);
    struct launch launch = payload_launch(&payload);
    TRY(box_session_start(&session, &driver, &launch));
    AUTO(terminal) terminal = {.deadline = deadline_in_ms(box_ms(&resolved->box, "boot_timeout")),
                               .grace_ms = box_ms(&resolved->box, "grace")};
    terminal.scanner =
        (struct scanner){.on_record = on_record, .on_text = on_text, .context = &terminal};
    return relay(&terminal, &session);
}

struct error *terminal_run(const struct run_options *options)
{
    AUTO(resolved_plan) resolved = {0};
    interrupt_catch();
    preflight_plan(&resolved, options, NULL);
    /* A counted guest takes no input. */
    if (box_counts(&resolved.box))
        fields_set(&resolved.box.values, "accelerator", "tcg");
    if (!box_kind(&resolved.box)->is_interactive)
        return error_input("the console of this box takes no input; use a box of another kind");
    TRY(preflight_complete(&resolved));
    AUTO(workdir) work = {0};
    TRY(workdir_open(&work));
    return boot_shell(&resolved, work.path);
}
