#include "init/pid1/console.h"

#include "init/base/watchdog.h"
#include "util/deadline.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/klog.h>
#include <termios.h>
#include <unistd.h>

#define SET_CONSOLE_LEVEL 8
#define TIMEOUT_S 10

static struct output {
    int fd;
    bool stalled; /* it accepted nothing for TIMEOUT_S; do not wait for it until it recovers */
} outputs[5], screen = {.fd = -1};
static size_t output_count;

static void open_output(const char *path)
{
    int fd = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || output_count == COUNT_OF(outputs))
        return;
    /* Noise on the line must neither be echoed into a record nor stop the output. */
    struct termios modes;
    if (tcgetattr(fd, &modes) == 0) {
        modes.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
        modes.c_iflag &= ~(tcflag_t)(IXON | IXOFF);
        modes.c_cflag |= CLOCAL;
        tcsetattr(fd, TCSANOW, &modes);
    }
    outputs[output_count++] = (struct output){.fd = fd};
}

/* The devices that console= names. The last is /dev/console. */
static void list_consoles(const struct strings *cmdline, struct strings *paths)
{
    for (size_t i = 0; i < cmdline->count; i++) {
        const char *name = text_after(cmdline->items[i], "console=");
        if (name)
            strings_addf(paths, "/dev/%.*s", (int)strcspn(name, ","), name);
    }
}

char *console_terminal(const struct strings *cmdline)
{
    AUTO(strings) paths = {0};
    list_consoles(cmdline, &paths);
    return xstrdup(paths.count ? paths.items[paths.count - 1] : "/dev/console");
}

static void ignore_alarm(int number)
{
    (void)number;
}

void console_open(const struct strings *cmdline)
{
    /* Without a console the kernel opens nothing, and the next files would become stdio. */
    int spare = open("/dev/null", O_RDWR);
    while (spare >= 0 && spare <= STDERR_FILENO)
        spare = open("/dev/null", O_RDWR);
    auto_close(&spare);

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_alarm}, NULL);
    /* Serial output is synchronous: from here on the kernel shows emergencies only. */
    klogctl(SET_CONSOLE_LEVEL, NULL, 1);
    open_output("/dev/console");
    AUTO(strings) paths = {0};
    list_consoles(cmdline, &paths);
    for (size_t i = 0; i + 1 < paths.count; i++) {
        if (text_equal(paths.items[i], paths.items[paths.count - 1]))
            continue;
        if (text_after(paths.items[i], "/dev/ttyS") || text_after(paths.items[i], "/dev/ttyAMA"))
            open_output(paths.items[i]);
        else if (text_equal(paths.items[i], "/dev/tty0") && screen.fd < 0)
            screen.fd = open(paths.items[i], O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    }
    /* Turn off screen blanking, and the cursor, whose blinking needs a timer. */
    console_show("\033[9;0]\033[?25l");
}

static void write_output(struct output *output, const char *text)
{
    struct deadline deadline = deadline_in_ms(TIMEOUT_S * 1000);
    for (size_t left = strlen(text); left > 0;) {
        watchdog_feed();
        ssize_t written = write(output->fd, text, left);
        if (written > 0) {
            text += written;
            left -= (size_t)written;
            output->stalled = false;
            deadline = deadline_in_ms(TIMEOUT_S * 1000);
        } else if (output->stalled || deadline_passed(deadline) ||
                   (written < 0 && errno != EAGAIN && errno != EINTR)) {
            output->stalled = true;
            return;
        } else {
            poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, 100);
        }
    }
}

void console_write(const char *text)
{
    for (size_t i = 0; i < output_count; i++)
        write_output(&outputs[i], text);
}

void console_show(const char *text)
{
    if (screen.fd >= 0)
        write_output(&screen, text);
}

void console_drain(void)
{
    for (size_t i = 0; i < output_count; i++) {
        watchdog_feed();
        alarm(TIMEOUT_S);
        if (!outputs[i].stalled && tcdrain(outputs[i].fd) != 0 && errno == EINTR)
            outputs[i].stalled = true;
        alarm(0);
    }
}
