/*
 * Preloaded into initdb and its backends while the template is made. They then see the same time,
 * process id, random bytes and user on every host, and do not refuse to run as root.
 */
#include <fcntl.h>
#include <pwd.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum {
    FROZEN_TIME = 1000000000,
    FROZEN_PID = 1 << 30, /* above any real one, so that a signal to it reaches nobody */
    FROZEN_USER = 70,
};

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
time_t time(time_t *now)
{
    if (now)
        *now = FROZEN_TIME;
    return FROZEN_TIME;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    (void)zone;
    *now = (struct timeval){.tv_sec = FROZEN_TIME};
    return 0;
}

pid_t getpid(void)
{
    return FROZEN_PID;
}

uid_t getuid(void)
{
    return FROZEN_USER;
}

uid_t geteuid(void)
{
    return FROZEN_USER;
}

struct passwd *getpwuid(uid_t uid)
{
    static struct passwd user = {.pw_name = "postgres", .pw_dir = "/"};
    user.pw_uid = uid;
    return &user;
}

int stat(const char *restrict path, struct stat *restrict status)
{
    int result = fstatat(AT_FDCWD, path, status, 0);
    status->st_uid = FROZEN_USER;
    return result;
}

int open(const char *path, int flags, ...)
{
    va_list args;
    va_start(args, flags);
    mode_t mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;
    va_end(args);
    return openat(AT_FDCWD, strcmp(path, "/dev/urandom") == 0 ? "/dev/zero" : path, flags, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
