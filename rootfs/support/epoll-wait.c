/* musl's epoll_wait() tries epoll_pwait first, which would cost old kernels a failed call each
 * time. */
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's --wrap chooses the name. */
int __wrap_epoll_wait(int fd, struct epoll_event *events, int count, int timeout);

int __wrap_epoll_wait(int fd, struct epoll_event *events, int count, int timeout)
{
#ifdef SYS_epoll_wait
    return (int)syscall(SYS_epoll_wait, fd, events, count, timeout);
#else
    return epoll_pwait(fd, events, count, timeout, NULL);
#endif
}
