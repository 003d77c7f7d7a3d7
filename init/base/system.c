#include "init/base/system.h"

#include "format/cmdline.h"
#include "util/child.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/sha256.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/random.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

/* From linux/random.h, which a musl toolchain need not have. */
#define ADD_ENTROPY _IOW('R', 0x03, int[2])

static const struct {
    const char *type;
    const char *path;
    const char *options;
    mode_t mode;
} mounts[] = {
    {"proc", "/proc", NULL, 0555},
    {"sysfs", "/sys", NULL, 0555},
    {"devtmpfs", "/dev", NULL, 0755}, /* since 2.6.32; see also devices[] */
    {"tmpfs", "/dev/shm", "mode=1777", 01777},
    {"tmpfs", "/tmp", "mode=1777", 01777},
    {"debugfs", "/sys/kernel/debug", NULL, 0700},
};

static const struct {
    const char *path;
    unsigned major;
    unsigned minor;
    mode_t mode;
} devices[] = {
    {"/dev/null", 1, 3, 0666},       {"/dev/zero", 1, 5, 0666},       {"/dev/random", 1, 8, 0666},
    {"/dev/urandom", 1, 9, 0666},    {"/dev/kmsg", 1, 11, 0600},      {"/dev/tty", 5, 0, 0666},
    {"/dev/console", 5, 1, 0600},    {"/dev/ttyS0", 4, 64, 0600},     {"/dev/ttyS1", 4, 65, 0600},
    {"/dev/ttyS2", 4, 66, 0600},     {"/dev/ttyS3", 4, 67, 0600},     {"/dev/tty0", 4, 0, 0600},
    {"/dev/ttyAMA0", 204, 64, 0600}, {"/dev/ttyAMA1", 204, 65, 0600},
};

/* Kernels' defaults differ, so all get these instead. */
static const char *const common_sysctls[][2] = {
    /* Old kernels allow 32 MB of shared memory and 128 semaphore sets. */
    {"kernel/shmmax", "1125899906842624"},
    {"kernel/shmall", "274877906944"},
    {"kernel/sem", "1024 1048576 500 8192"},
    {"net/core/somaxconn", "4096"},
    /* Each backend calls setsid(), and would get as much CPU as all the client's threads. */
    {"kernel/sched_autogroup_enabled", "0"},
};

static const struct {
    const char *name;
    int command;
} shutdowns[] = {
    [SHUTDOWN_POWEROFF] = {"poweroff", RB_POWER_OFF},
    [SHUTDOWN_REBOOT] = {"reboot", RB_AUTOBOOT},
    [SHUTDOWN_HALT] = {"halt", (int)RB_HALT_SYSTEM},
    [SHUTDOWN_KEXEC] = {"kexec", RB_KEXEC},
};

/* Each call has arguments that make it fail harmlessly, and with ENOSYS only if it is absent. */
static const struct {
    long call;
    const char *feature;
} required_calls[] = {
    {SYS_semctl, "System V IPC (CONFIG_SYSVIPC): PostgreSQL cannot start"},
    {SYS_epoll_ctl, "epoll (CONFIG_EPOLL): the client cannot run"},
    {SYS_setgroups, "users (CONFIG_MULTIUSER): PostgreSQL does not run as root"},
};

static void add_entropy(int fd)
{
    struct sha256 hash = sha256_start();
    for (int i = 0; i < 64; i++)
        sha256_add(&hash, &(uint64_t){clock_cycles()}, sizeof(uint64_t));
    struct {
        int bits;
        int size;
        struct digest bytes;
    } entropy = {512, 64, sha256_finish(&hash)};
    ioctl(fd, ADD_ENTROPY, &entropy);
}

/*
 * getrandom(), which mke2fs and glibc call, blocks until the kernel has gathered entropy: on an
 * idle box, for minutes. A benchmark has no secrets, so timing jitter is enough. From 3.17 to 4.7
 * it reaches getrandom()'s pool only in small portions, so it is added until the call works.
 */
static void seed_random(void)
{
    AUTO_CLOSE int fd = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
    for (int round = 0; round < 200; round++) {
        char byte = 0;
        add_entropy(fd);
        if (getrandom(&byte, 1, GRND_NONBLOCK) >= 0 || errno != EAGAIN)
            return;
        clock_sleep_ms(1);
    }
}

void system_mount(void)
{
    umask(0);
    chmod("/", 0755);
    for (size_t i = 0; i < COUNT_OF(mounts); i++) {
        mkdir(mounts[i].path, mounts[i].mode);
        if (mount(mounts[i].type, mounts[i].path, mounts[i].type, 0, mounts[i].options) != 0)
            chmod(mounts[i].path, mounts[i].mode);
    }
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        mknod(devices[i].path, S_IFCHR, makedev(devices[i].major, devices[i].minor));
        chmod(devices[i].path, devices[i].mode);
    }
    umask(022);
    seed_random();
    clearenv();
    setenv("PATH", "/bin:/pg/default/bin", 1);
    setenv("HOME", "/tmp", 1);
    setenv("PGHOST", "/tmp", 1);
    setenv("PGUSER", "postgres", 1);
}

static void raise_loopback(void)
{
    AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM, 0);
    struct ifreq request = {.ifr_name = "lo"};
    /* Later kernels give it its address when it comes up; 2.6.9 does not. */
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    memcpy(&request.ifr_addr, &address, sizeof(address));
    if (fd >= 0 && ioctl(fd, SIOCSIFADDR, &request) == 0 &&
        ioctl(fd, SIOCGIFFLAGS, &request) == 0) {
        request.ifr_flags |= IFF_UP;
        ioctl(fd, SIOCSIFFLAGS, &request);
    }
}

void system_set_common_sysctls(const char *root, const struct fields *parameters)
{
    AUTO(strings) given = {0};
    FOR_EACH_FIELD (parameter, parameters) {
        char *name = cmdline_sysctl_path(parameter->name);
        if (name)
            strings_add_owned(&given, name);
    }
    for (size_t i = 0; i < COUNT_OF(common_sysctls); i++) {
        AUTO_FREE char *path = xformat("%s/proc/sys/%s", root, common_sysctls[i][0]);
        const char *value = common_sysctls[i][1];
        if (!strings_contain(&given, common_sysctls[i][0]))
            error_ignore(file_write(path, value, strlen(value)),
                         "the facts show the value in effect");
    }
}

struct error *system_prepare(void)
{
    if (!file_exists("/proc/self"))
        return error_failed("this kernel lacks /proc (CONFIG_PROC_FS)");
    for (size_t i = 0; i < COUNT_OF(required_calls); i++)
        if (syscall(required_calls[i].call, -1L, 0L, 0L, 0L) < 0 && errno == ENOSYS)
            return error_failed("this kernel lacks %s", required_calls[i].feature);
    AUTO_CLOSE int local = socket(AF_UNIX, SOCK_STREAM, 0);
    if (local < 0)
        return error_system("this kernel lacks Unix sockets (CONFIG_UNIX)");

    setrlimit(RLIMIT_NOFILE, &(struct rlimit){1 << 17, 1 << 17});
    setrlimit(RLIMIT_NPROC, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    /* io_uring's rings can count as locked memory, and PostgreSQL makes one for each connection. */
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    setrlimit(RLIMIT_STACK, &(struct rlimit){8 << 20, RLIM_INFINITY});
    raise_loopback();
    return NULL;
}

int64_t system_memory(const char *root, const char *name)
{
    AUTO_FREE char *text = file_read_value("%s/proc/meminfo", root);
    char *cursor = text;
    for (const char *line; (line = text_next_line(&cursor));) {
        const char *rest = text_after(line, name);
        if (rest && *rest == ':')
            return strtoll(rest + 1, NULL, 10);
    }
    return -1;
}

void system_glob(struct strings *paths, const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        strings_add(paths, found.gl_pathv[i]);
    globfree(&found);
}

static int kill_as_user(void *context, int socket)
{
    (void)context;
    (void)socket;
    return setuid(POSTGRES_USER) != 0 || kill(-1, SIGKILL) != 0;
}

void system_kill_user(void)
{
    struct child killer = {0};
    error_ignore(child_fork(&killer, kill_as_user, NULL, NULL),
                 "a survivor fails the next unmount");
    child_wait(&killer, DEADLINE_NEVER);
}

static void signal_all(int number, int64_t timeout_ms)
{
    kill(-1, number);
    struct deadline deadline = deadline_in_ms(timeout_ms);
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0 && !deadline_passed(deadline);)
        if (ended == 0)
            clock_sleep_ms(5);
}

bool system_parse_shutdown(const char *name, enum shutdown_kind *kind)
{
    for (enum shutdown_kind each = 0; each < SHUTDOWN_KEXEC; each++) {
        if (text_equal(name, shutdowns[each].name)) {
            *kind = each;
            return true;
        }
    }
    return false;
}

static int call_reboot(void *kind, int socket)
{
    (void)socket;
    return reboot(shutdowns[*(enum shutdown_kind *)kind].command) != 0;
}

void system_shut_down(enum shutdown_kind kind)
{
    signal_all(SIGTERM, 1000);
    signal_all(SIGKILL, 2000);
    /* On a machine that cannot power off, the caller of reboot() exits. PID 1 must not. */
    error_ignore(child_fork(&(struct child){0}, call_reboot, &kind, NULL), "all records are sent");
    for (;;)
        pause();
}
