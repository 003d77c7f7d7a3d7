#include "box/stream.h"

#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define END_PATIENCE_MS 3000
#define EXIT_PATIENCE_MS 1000

struct error *stream_run(struct stream *stream, struct child_spec spec, const char *complaints)
{
    replace_string(&stream->complaints, complaints);
    AUTO_CLOSE int log = open(complaints, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int ends[2];
    if (log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_system("cannot set up a console with %s", complaints);
    AUTO_CLOSE int theirs = ends[1];
    stream->fd = ends[0];
    spec.in_fd = spec.out_fd = theirs;
    spec.err_fd = log;
    return child_start(&stream->child, &spec);
}

bool stream_read(struct stream *stream, int wait_ms, struct buf *data)
{
    if (poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, wait_ms) <= 0)
        return true;
    char piece[1 << 16];
    ssize_t length = read(stream->fd, piece, sizeof(piece));
    if (length > 0)
        buf_add(data, piece, (size_t)length);
    return length > 0 || (length < 0 && (errno == EINTR || errno == EAGAIN));
}

void stream_write(struct stream *stream, const void *data, size_t length)
{
    if (send(stream->fd, data, length, MSG_NOSIGNAL) < 0 && errno == ENOTSOCK)
        error_free(fd_write(stream->fd, "the console", data, length));
}

char *stream_describe_end(struct stream *stream, const char *name)
{
    if (!stream->complaints || !child_wait(&stream->child, deadline_in_ms(END_PATIENCE_MS)))
        return xformat("%s closed the connection", name);
    AUTO_FREE char *end = child_describe_end(&stream->child);
    AUTO_FREE char *said = file_read_value("%s", stream->complaints);
    const char *tail = said ? text_last_lines(said, 3) : "";
    return xformat("%s %s%s%s", name, end, *tail ? ": " : "", tail);
}

void stream_close(struct stream *stream, int signal)
{
    auto_close(&stream->fd);
    /* ipmitool gives its session back when its input ends, and not when it is killed. */
    pid_t group = stream->child.pid;
    if (group && signal != SIGKILL && child_wait(&stream->child, deadline_in_ms(EXIT_PATIENCE_MS)))
        kill(-group, SIGKILL);
    child_stop(&stream->child, signal, EXIT_PATIENCE_MS);
    free(stream->complaints);
    *stream = (struct stream){.fd = -1};
}
