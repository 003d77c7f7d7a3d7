#include "init/base/watchdog.h"

#include "init/base/modules.h"
#include "util/deadline.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* From linux/watchdog.h, which a musl toolchain need not have. */
struct watchdog_info {
    uint32_t options;
    uint32_t firmware_version;
    char identity[32];
};
#define GET_SUPPORT _IOR('W', 0, struct watchdog_info)
#define SET_TIMEOUT _IOWR('W', 6, int)
#define GET_TIMEOUT _IOR('W', 7, int)

#define MISC_MAJOR 10
#define WATCHDOG_MINOR 130
#define FEEDS_PER_LIMIT 4
#define IDLE_MS 60000
/* Long enough to photograph the screen. Before 3.1 only a positive number reboots. */
#define PANIC_SECONDS "10"

static struct {
    int fd;
    int wanted_s;
    int limit_s; /* the driver's */
    struct watchdog_info info;
    struct deadline next_feed;
} watchdog = {.fd = -1};

void watchdog_reboot_on_panic(const struct strings *cmdline)
{
    for (size_t i = 0; i < cmdline->count; i++)
        if (text_after(cmdline->items[i], "panic="))
            return;
    error_ignore(file_write("/proc/sys/kernel/panic", PANIC_SECONDS, strlen(PANIC_SECONDS)),
                 "the watchdog is the fallback");
}

/* Opening /dev/watchdog without a driver would make the kernel load any module that claims it. */
static bool has_old_device(void)
{
    AUTO_FREE char *devices = file_read_value("/proc/misc");
    return devices && strstr(devices, "130 watchdog");
}

void watchdog_load_fallback(void)
{
    AUTO(strings) controllers = {0};
    error_ignore(dir_list("/sys/bus/platform/drivers/ipmi", &controllers),
                 "most boxes have no IPMI");
    for (size_t i = 0; i < controllers.count && !has_old_device(); i++)
        if (text_after(controllers.items[i], "ipmi_bmc"))
            modules_load("ipmi_watchdog");
    /* softdog is a kernel timer, so it works only while interrupts are served. */
    if (!has_old_device())
        modules_load("softdog");
}

void watchdog_set_limit(int64_t ms)
{
    watchdog.wanted_s = (int)MIN_OF((ms + 999) / 1000, INT16_MAX);
}

/* A built-in IPMI driver takes /dev/watchdog even on a box without IPMI, so try watchdog0 first. */
static int open_device(void)
{
    int fd = open("/dev/watchdog0", O_WRONLY | O_CLOEXEC);
    if (fd >= 0 || !has_old_device())
        return fd;
    mknod("/dev/watchdog", S_IFCHR | 0600, makedev(MISC_MAJOR, WATCHDOG_MINOR));
    return open("/dev/watchdog", O_WRONLY | O_CLOEXEC);
}

void watchdog_arm(struct fields *facts)
{
    if (watchdog.fd >= 0 || watchdog.wanted_s == 0 || (watchdog.fd = open_device()) < 0)
        return;
    /* A driver may refuse or round the timeout. If it reports none, feed it every second. */
    int limit_s = watchdog.wanted_s;
    bool set = ioctl(watchdog.fd, SET_TIMEOUT, &limit_s) == 0;
    bool known = (ioctl(watchdog.fd, GET_TIMEOUT, &limit_s) == 0 || set) && limit_s > 0;
    watchdog.limit_s = known ? limit_s : FEEDS_PER_LIMIT;
    ioctl(watchdog.fd, GET_SUPPORT, &watchdog.info);
    watchdog.info.identity[sizeof(watchdog.info.identity) - 1] = '\0';
    fields_set(facts, "watchdog.name",
               *watchdog.info.identity ? watchdog.info.identity : "unnamed");
    if (known)
        fields_setf(facts, "watchdog.limit_s", "%d", limit_s);
    watchdog_feed();
}

static void write_command(const char *letter)
{
    error_ignore(fd_write(watchdog.fd, "the watchdog", letter, 1), "nothing else could feed it");
}

int watchdog_feed(void)
{
    if (watchdog.fd < 0)
        return IDLE_MS;
    if (deadline_passed(watchdog.next_feed)) {
        write_command(".");
        watchdog.next_feed = deadline_in_ms((int64_t)watchdog.limit_s * 1000 / FEEDS_PER_LIMIT);
    }
    return deadline_left_ms(watchdog.next_feed, IDLE_MS);
}

/* Both ways skip the drivers' shutdown. Without SysRq, the exit of PID 1 causes a panic. */
static void force_reboot(int signal_number)
{
    (void)signal_number;
    int fd = open("/proc/sysrq-trigger", O_WRONLY);
    _exit(write(fd, "b", 1) < 0 ? 1 : 0);
}

/*
 * The kernel stops most watchdogs when a reboot begins, before it shuts the devices down. PID 1
 * still runs then, since a child calls reboot().
 */
static void limit_reboot(void)
{
    signal(SIGALRM, force_reboot);
    alarm((unsigned)watchdog.wanted_s);
}

void watchdog_release(enum shutdown_kind after)
{
    if (after == SHUTDOWN_REBOOT || after == SHUTDOWN_KEXEC)
        limit_reboot();
    if (watchdog.fd < 0)
        return;
    /* A BMC's timer keeps running through a reboot, and would interrupt a long POST. */
    bool keep = after == SHUTDOWN_REBOOT && !strstr(watchdog.info.identity, "IPMI");
    write_command(keep ? "." : "V");
    if (!keep)
        auto_close(&watchdog.fd);
}
