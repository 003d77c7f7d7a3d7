#include "builds/build_log.h"

#include "builds/cache.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Only this much of the end of a step's output is searched for its error. */
#define MAX_SEARCHED ((off_t)32 << 20)
#define MAX_LINE_SHOWN 400
#define LINES_SHOWN 4
#define GRACE_MS 2000

struct error *build_log_open(const char *kind, const struct digest *key, struct build_log *log)
{
    AUTO_FREE char *dir = cache_path(kind, "logs");
    TRY(dir_create(dir));
    AUTO_FREE char *path = xformat("%s/%.16s.log", dir, key->hex);
    TRY(cache_note_new(path));
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_system("cannot write %s", path);
    flock(fd, LOCK_SH); /* against `cache trim` */
    *log = (struct build_log){TAKE(path), fd};
    return NULL;
}

void build_log_free(struct build_log *log)
{
    if (log->path)
        close(log->fd);
    free(TAKE(log->path));
}

static bool is_error_line(const char *line)
{
    static const char *const marks[] = {
        "error:",
        "Error:",
        "ERROR:",
        "undefined reference",
        "multiple definition",
        ": not found",
        "No such file",
        "No space left",
        "syntax error",
        "*** ",
        NULL,
    };
    return !strstr(line, "warning:") && !strstr(line, "(ignored)") && text_find_any(line, marks);
}

char *build_log_first_error(const char *output)
{
    AUTO(strings) lines = strings_of_split(output, "\r\n");
    size_t first = 0;
    /* configure starts each line of a long warning with "***". */
    for (bool warning = false; first < lines.count; first++) {
        const char *line = lines.items[first];
        warning = strstr(line, "WARNING:") || (warning && strncmp(line, "***", 3) == 0);
        if (!warning && is_error_line(line))
            break;
    }
    /* make's "*** [target] Error 1" only reports what the lines before it explain. */
    size_t end = MIN_OF(first + 1, lines.count);
    if (first == lines.count || strstr(lines.items[first], "*** ["))
        first = end - MIN_OF(end, LINES_SHOWN);
    /* Compilers follow an error with the source line and a caret under it. */
    while (end < lines.count && end - first < LINES_SHOWN && strstr(lines.items[end], " | "))
        end++;
    AUTO(buf) text = {0};
    for (size_t i = first; i < end; i++)
        buf_printf(&text, "%s  %.*s", i > first ? "\n" : "", MAX_LINE_SHOWN, lines.items[i]);
    return buf_take(&text);
}

/* Sets the reason of an error if a program's output shows that this host is at fault. */
static struct error *check_host_resources(struct error *error, const char *output)
{
    const char *const marks[] = {
        strerror(ENOSPC),
        strerror(EDQUOT),
        strerror(ENOMEM),
        strerror(EIO),
        "out of memory allocating",         /* gcc and binutils */
        "Killed signal terminated program", /* gcc, after the OOM killer */
        NULL,
    };
    AUTO(strings) lines = strings_of_split(output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        /* A compiler quotes source after " | ", and source can contain any text. */
        if (text_find_any(lines.items[i], marks) && !strstr(lines.items[i], " | "))
            error->reason = REASON_HOST_RESOURCES;
    }
    return error;
}

struct error *build_run_tool(struct child_spec spec, struct buf *output)
{
    AUTO(buf) unused = {0};
    struct error *error = child_run(&spec, DEADLINE_NEVER, output ? output : &unused);
    /* The message quotes the program's stderr. */
    return error ? check_host_resources(error, error->message) : NULL;
}

/*
 * If we are killed, the kernel kills our child but not its sub-makes and compilers. This process
 * kills their group when its socket closes. It shares our locks, so their directory stays in use.
 */
static int kill_group_on_close(void *context, int socket)
{
    pid_t group = *(pid_t *)context;
    setsid();
    for (char byte; read(socket, &byte, 1) < 0 && errno == EINTR;) {
    }
    struct deadline end = deadline_in_ms(GRACE_MS);
    for (int signal = SIGTERM; kill(-group, signal) == 0 && !deadline_passed(end); signal = 0)
        clock_sleep_ms(20);
    kill(-group, SIGKILL);
    return 0;
}

static struct error *run_process_group(const struct child_spec *spec)
{
    AUTO(child) child = {0};
    struct child cleaner = {0};
    int socket = -1;
    TRY(child_start(&child, spec));
    struct error *error = child_fork(&cleaner, kill_group_on_close, &child.pid, &socket);
    while (!error && !child_wait(&child, deadline_in_ms(200)))
        error = interrupted() ? error_failed("interrupted") : NULL;
    auto_close(&socket);
    child_wait(&child, deadline_in_ms(GRACE_MS));
    child_wait(&cleaner, DEADLINE_NEVER);
    if (error || child.status == 0)
        return error;
    AUTO_FREE char *end = child_describe_end(&child);
    return error_failed("%s %s", spec->argv->items[0], end);
}

struct error *build_log_run(const struct build_log *log, const char *what, struct child_spec spec)
{
    AUTO_FREE char *command = strings_join(spec.argv, " ");
    AUTO_FREE char *line = xformat("$ %s\n", command);
    TRY(fd_write(log->fd, log->path, line, strlen(line)));
    off_t start = lseek(log->fd, 0, SEEK_END);
    spec.out_fd = spec.err_fd = log->fd;
    AUTO_PTR(error) error = run_process_group(&spec);
    if (!error || interrupted())
        return TAKE(error);
    off_t end = lseek(log->fd, 0, SEEK_END);
    size_t length = (size_t)MIN_OF(MAX_OF(end - start, 0), MAX_SEARCHED);
    AUTO_FREE char *output = xcalloc(length + 1, 1);
    if (pread(log->fd, output, length, end - (off_t)length) <= 0)
        return error_wrap(TAKE(error), "%s failed", what);
    AUTO_FREE char *cause = build_log_first_error(output);
    return check_host_resources(
        error_failed("%s failed:\n%s\nThe whole log is %s", what, cause, log->path), output);
}
