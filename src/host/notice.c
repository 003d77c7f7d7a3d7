#include "host/notice.h"

#include "util/buf.h"
#include "util/printable.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool progress_shown;

bool notice_is_live(void)
{
    return isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
}

void notice_progress_clear(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

/*
 * Removes colour codes from quoted compiler, git or console output, so that pgboot
 * honours NO_COLOR. The caller frees the result.
 */
static char *without_escapes(const char *text)
{
    AUTO(buf) plain = {0};
    for (const char *mark; (mark = strstr(text, "\033["));) {
        buf_add(&plain, text, (size_t)(mark - text));
        text = mark + 2 + strspn(mark + 2, "0123456789:;<=>?");
        text += *text >= '@' && *text <= '~';
    }
    buf_add_text(&plain, text);
    return printable_lines(buf_text(&plain));
}

/* The bytes of the first count characters of UTF-8. */
static int bytes_of(const char *text, int count)
{
    int length = 0;
    while (text[length] && ((text[length] & 0xc0) == 0x80 || count-- > 0))
        length++;
    return length;
}

void notice_progress(const char *text)
{
    AUTO_FREE char *plain = without_escapes(text);
    if (!notice_is_live()) {
        fprintf(stderr, "%s\n", plain);
        return;
    }
    struct winsize size = {0};
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    fprintf(stderr, "\r%.*s\033[K", bytes_of(plain, width - 1), plain);
    progress_shown = true;
}

PRINTF_LIKE(2, 0) static void say(const char *prefix, const char *format, va_list args)
{
    AUTO(buf) text = {0};
    buf_vprintf(&text, format, args);
    AUTO_FREE char *plain = without_escapes(buf_text(&text));
    notice_progress_clear();
    fprintf(stderr, "pgboot: %s%s\n", prefix, plain);
}

void notice(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("", format, args);
    va_end(args);
}

void notice_warning(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say("warning: ", format, args);
    va_end(args);
}

bool notice_confirm(void)
{
    fputs("Go on? [y/N] ", stderr);
    char line[64];
    const char *answer = fgets(line, sizeof(line), stdin) ? text_lower(text_trim(line)) : "";
    return text_equal(answer, "y") || text_equal(answer, "yes");
}
