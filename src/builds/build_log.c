#include "builds/build_log.h"

#include "builds/cache.h"
#include "common/file.h"
#include "common/interrupt.h"
#include "common/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_LOG ((size_t)1 << 30)
#define MAX_LINE_SHOWN 400
#define LINES_SHOWN 4

struct error *build_log_open(const char *kind, const struct digest *key, struct build_log *log)
{
    AUTO_FREE char *folder = cache_path(kind, "logs");
    TRY(dir_create(folder));
    AUTO_FREE char *path = xformat("%s/%.16s.log", folder, key->hex);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return error_system("cannot write %s", path);
    *log = (struct build_log){TAKE(path), fd};
    return NULL;
}

void build_log_free(struct build_log *log)
{
    if (log->path)
        close(log->fd);
    free(TAKE(log->path));
}

static bool states_error(const char *line)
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
    };
    if (strstr(line, "warning:") || strstr(line, "(ignored)"))
        return false;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(line, marks[i]))
            return true;
    return false;
}

char *build_log_first_error(const char *output)
{
    AUTO(strings) lines = {0};
    strings_split(&lines, output, "\r\n");
    size_t first = 0;
    /* configure starts each line of a long warning with stars. */
    for (bool warning = false; first < lines.count; first++) {
        const char *line = lines.items[first];
        warning = strstr(line, "WARNING:") || (warning && strncmp(line, "***", 3) == 0);
        if (!warning && states_error(line))
            break;
    }
    /* make's "*** [target] Error 1" only reports what the lines before it explain. */
    size_t end = MIN_OF(first + 1, lines.count);
    if (first == lines.count || strstr(lines.items[first], "*** ["))
        first = end - MIN_OF(end, LINES_SHOWN);
    /* Compilers follow an error with the line of source and a mark under it. */
    while (end < lines.count && end - first < LINES_SHOWN && strstr(lines.items[end], " | "))
        end++;
    AUTO(buf) text = {0};
    for (size_t i = first; i < end; i++)
        buf_printf(&text, "%s  %.*s", i > first ? "\n" : "", MAX_LINE_SHOWN, lines.items[i]);
    return buf_take(&text);
}

struct error *build_log_run(const struct build_log *log, const char *what, struct child_spec spec)
{
    AUTO_FREE char *command = strings_join(spec.argv, " ");
    AUTO_FREE char *heading = xformat("$ %s\n", command);
    TRY(fd_write(log->fd, log->path, heading, strlen(heading)));
    size_t start = (size_t)lseek(log->fd, 0, SEEK_END);
    spec.out_fd = spec.err_fd = log->fd;
    AUTO_PTR(error) error = child_run(&spec, DEADLINE_NEVER, NULL);
    if (!error || interrupted())
        return TAKE(error);
    AUTO(buf) output = {0};
    error_free(file_read(log->path, MAX_LOG, &output));
    if (output.length <= start)
        return error_failed("%s failed: %s", what, error->message);
    AUTO_FREE char *cause = build_log_first_error(output.data + start);
    return error_failed("%s failed:\n%s\nThe whole log is %s", what, cause, log->path);
}

struct error *build_tools_check(const struct build_tool *tools)
{
    AUTO(strings) names = {0};
    AUTO(strings) packages = {0};
    for (; tools->name; tools++) {
        if (*tools->name == '/' ? file_exists(tools->name) : child_program_exists(tools->name))
            continue;
        strings_add(&names, tools->name);
        strings_add_once(&packages, tools->package);
    }
    if (!names.count)
        return NULL;
    AUTO_FREE char *missing = strings_join(&names, ", ");
    AUTO_FREE char *remedy = strings_join(&packages, " ");
    return error_failed("the build needs %s; on Debian: apt-get install %s", missing, remedy);
}
