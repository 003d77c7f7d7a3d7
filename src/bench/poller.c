#include "bench/poller.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

/*
 * These system calls are made directly. A libc would prefer epoll_create1, epoll_pwait and
 * pselect6, and so either fail on an old kernel or make two calls there for each one on a new
 * kernel. arm64 has only the newer calls, and has always had them.
 */
#ifdef SYS_epoll_wait
#define CALL(name, ...) syscall(SYS_##name, __VA_ARGS__)
#else
#define CALL(name, ...) name(__VA_ARGS__)
#endif

enum {
    WORD_BITS = sizeof(unsigned long) * CHAR_BIT
};

struct error *poller_open(struct poller *poller)
{
    poller->fd = (int)CALL(epoll_create, POLLER_BATCH);
    if (poller->fd < 0)
        return error_system("epoll_create");
    fcntl(poller->fd, F_SETFD, FD_CLOEXEC);
    /* Not an fd_set, which ends at 1024. */
    poller->select_set = xcalloc((size_t)poller->fd / WORD_BITS + 1, sizeof(unsigned long));
    return NULL;
}

static struct error *control(struct poller *poller, int operation, int fd, void *tag, bool output)
{
    struct epoll_event event = {.events = EPOLLIN | (output ? EPOLLOUT : 0), .data.ptr = tag};
    return epoll_ctl(poller->fd, operation, fd, &event) == 0 ? NULL : error_system("epoll_ctl");
}

struct error *poller_add(struct poller *poller, int fd, void *tag, bool output)
{
    return control(poller, EPOLL_CTL_ADD, fd, tag, output);
}

void poller_remove(struct poller *poller, int fd)
{
    error_ignore(control(poller, EPOLL_CTL_DEL, fd, NULL, false), "libpq may have closed it");
}

struct error *poller_watch_output(struct poller *poller, int fd, void *tag, bool watch)
{
    return control(poller, EPOLL_CTL_MOD, fd, tag, watch);
}

/* epoll_wait counts in milliseconds, too coarse for a schedule; select counts in microseconds. */
static long select_until(struct poller *poller, int64_t until_ns)
{
    int64_t left_us = (until_ns - clock_now_ns() + 999) / 1000;
    if (left_us <= 0)
        return 1;
    struct timeval timeout = {.tv_sec = left_us / 1000000, .tv_usec = left_us % 1000000};
    poller->select_set[poller->fd / WORD_BITS] = 1UL << poller->fd % WORD_BITS;
    return CALL(select, poller->fd + 1, (fd_set *)poller->select_set, NULL, NULL, &timeout);
}

struct error *poller_wait(struct poller *poller, int64_t until_ns, size_t *count)
{
    long ready = until_ns == NEVER ? 1 : select_until(poller, until_ns);
    if (ready > 0)
        ready =
            CALL(epoll_wait, poller->fd, poller->events, POLLER_BATCH, until_ns == NEVER ? -1 : 0);
    *count = ready > 0 ? (size_t)ready : 0;
    return ready >= 0 || errno == EINTR ? NULL : error_system("cannot wait for the server");
}

void poller_free(struct poller *poller)
{
    if (poller->select_set)
        close(poller->fd);
    free(poller->select_set);
}
