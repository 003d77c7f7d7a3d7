#include "common/notice.h"

#include "common/buf.h"
#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>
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

void notice_progress(const char *text)
{
    if (!notice_is_live()) {
        fprintf(stderr, "%s\n", text);
        return;
    }
    struct winsize size = {0};
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    fprintf(stderr, "\r%.*s\033[K", width - 1, text);
    progress_shown = true;
}

PRINTF_LIKE(2, 0) static void say(const char *prefix, const char *format, va_list args)
{
    AUTO(buf) text = {0};
    buf_vprintf(&text, format, args);
    notice_progress_clear();
    fprintf(stderr, "pgboot: %s%s\n", prefix, buf_text(&text));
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
