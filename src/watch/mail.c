#include "watch/mail.h"

#include "util/child.h"
#include "util/file.h"
#include "util/printable.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* RFC 5322 asks for lines of at most this length, and allows a break before any space. */
#define HEADER_WIDTH 78
#define COMMAND_TIMEOUT_MS 600000

static void add_header(struct buf *text, const char *name, const char *value)
{
    if (!value)
        return;
    AUTO_FREE char *line = printable_line(value);
    AUTO(strings) words = strings_of_split(line, " ");
    size_t start = text->length;
    buf_printf(text, "%s:", name);
    for (size_t i = 0; i < words.count; i++) {
        if (i && text->length - start + 1 + strlen(words.items[i]) > HEADER_WIDTH) {
            buf_add_char(text, '\n');
            start = text->length;
        }
        buf_printf(text, " %s", words.items[i]);
    }
    buf_add_char(text, '\n');
}

void mail_format(const struct mail *mail, time_t date, struct buf *text)
{
    char when[64] = "";
    strftime(when, sizeof(when), "%a, %d %b %Y %T +0000", gmtime(&date));
    const char *const headers[][2] = {
        {"From", mail->from},
        {"To", mail->to},
        {"Subject", mail->subject},
        {"Date", when},
        {"Message-ID", mail->id},
        {"In-Reply-To", mail->in_reply_to},
        {"References", mail->in_reply_to},
        {"MIME-Version", "1.0"},
        {"Content-Type", "text/plain; charset=UTF-8"},
        {"Content-Transfer-Encoding", "8bit"},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        add_header(text, headers[i][0], headers[i][1]);
    buf_add_char(text, '\n');
    AUTO_FREE char *body = printable_lines(mail->body);
    char *cursor = body;
    /* Without -i, sendmail stops reading at a line that is a single dot. */
    for (const char *line; (line = text_next_line(&cursor));)
        buf_printf(text, "%s%s\n", text_equal(line, ".") ? " " : "", line);
}

struct handover {
    const struct strings *command;
    const char *path;
    const char *receipt;
};

static struct error *run_command(const struct handover *handover)
{
    AUTO_CLOSE int fd = open(handover->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_system("cannot read %s", handover->path);
    struct child_spec spec = {.argv = handover->command, .in_fd = fd, .out_fd = STDERR_FILENO};
    TRY(child_run(&spec, deadline_in_ms(COMMAND_TIMEOUT_MS), NULL));
    return file_replace(handover->receipt, "", 0);
}

/* It shares our locks, so the next call cannot begin before it has ended. */
static int hand_over_in_child(void *context, int socket)
{
    setsid();
    AUTO_PTR(error) error = run_command(context);
    if (error)
        error_ignore(fd_write(socket, "pgboot", error->message, strlen(error->message)),
                     "there is no receipt, so the next call tries again");
    return error != NULL;
}

struct error *mail_hand_over(const struct strings *command, const char *path, const char *receipt)
{
    struct handover handover = {command, path, receipt};
    struct child child = {0};
    AUTO_CLOSE int socket = -1;
    TRY(child_fork(&child, hand_over_in_child, &handover, &socket));
    char cause[1024] = "";
    while (read(socket, cause, sizeof(cause) - 1) < 0 && errno == EINTR) {
    }
    child_wait(&child, DEADLINE_NEVER);
    return file_exists(receipt) ? NULL : error_failed("%s", *cause ? cause : "it was killed");
}
