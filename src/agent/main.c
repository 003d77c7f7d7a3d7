/* The program that pgboot runs on a machine that it reaches over SSH. It is statically linked. */
#include "format/ssh_link.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/watchdog.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Longer than any shutdown. */
#define GIVE_UP_S 3600

/* Copies in both directions, until either ends. */
static struct error *relay(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SSH_SOCKET};
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0)
        return error_system("cannot reach init");
    struct pollfd from[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = fd, .events = POLLIN}};
    const int to[] = {fd, STDOUT_FILENO};
    while (poll(from, COUNT_OF(from), -1) > 0) {
        size_t side = from[0].revents ? 0 : 1;
        char piece[1 << 14];
        ssize_t length = read(from[side].fd, piece, sizeof(piece));
        if (length <= 0)
            break;
        TRY(fd_write(to[side], "the connection", piece, (size_t)length));
    }
    return NULL;
}

struct watchdog {
    const char *identity;
    const char *driver;
    int seconds;
};

/* The folders of the paths that match a pattern. */
static struct strings find_folders(const char *pattern)
{
    struct strings folders = {0};
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        strings_add_owned(&folders, path_parent(found.gl_pathv[i]));
    globfree(&found);
    return folders;
}

/*
 * The kernel stops a watchdog when a kexec begins, and when its driver leaves the device. But a
 * driver that has left cannot stop it, and "nowayout" keeps it from doing so as it leaves.
 */
static struct error *leave_running(const char *folder, const char *device, int seconds)
{
    AUTO_FREE char *node = xformat("/dev/%s", path_name(folder));
    AUTO_CLOSE int fd = open(node, O_WRONLY);
    AUTO_FREE char *nowayout = path_resolve(folder, "nowayout");
    AUTO_PTR(error) refused = ioctl(fd, WDIOC_SETTIMEOUT, &seconds) == 0
                                  ? file_write(nowayout, "1", 1)
                                  : error_system("cannot set the timeout");
    TRY(fd_write(fd, node, refused ? "V" : ".", 1));
    AUTO_FREE char *unbind = path_resolve(device, "driver/unbind");
    const char *name = path_name(device);
    return refused ? TAKE(refused) : file_write(unbind, name, strlen(name));
}

/* Not every driver links its watchdog to its device. */
static struct error *hand_over(const struct watchdog *watchdog)
{
    AUTO_FREE char *pattern = xformat("/sys/bus/*/drivers/%s/*/driver", watchdog->driver);
    AUTO(strings) devices = find_folders(pattern);
    AUTO(strings) folders = find_folders("/sys/class/watchdog/*/identity");
    for (size_t i = 0; i < folders.count && devices.count; i++) {
        AUTO_FREE char *identity = file_read_value("%s/identity", folders.items[i]);
        if (text_equal(identity, watchdog->identity))
            return leave_running(folders.items[i], devices.items[0], watchdog->seconds);
    }
    return NULL;
}

/*
 * Starts the watchdog for the next kernel, which may hang before it starts one.
 * Nothing can feed it afterwards, so this waits in the background for the end of the shutdown,
 * when init sends SIGTERM to the processes that are left.
 */
static struct error *guard_kexec(const struct watchdog *watchdog)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGHUP, SIG_IGN);
    if (daemon(0, 0) != 0)
        return error_system("cannot go into the background");
    alarm(GIVE_UP_S);
    sigwait(&signals, &(int){0});
    AUTO_FREE char *loaded = file_read_value("/sys/kernel/kexec_loaded");
    return text_equal(loaded, "1") ? hand_over(watchdog) : NULL;
}

static struct error *run(int argc, char **argv)
{
    int64_t seconds = 0;
    if (argc == 2 && text_equal(argv[1], "relay"))
        return relay();
    if (argc == 5 && text_equal(argv[1], "watchdog") && text_to_int(argv[4], &seconds))
        return guard_kexec(&(struct watchdog){argv[2], argv[3], (int)seconds});
    return error_input("usage: agent relay | agent watchdog IDENTITY DRIVER SECONDS");
}

int main(int argc, char **argv)
{
    AUTO_PTR(error) error = run(argc, argv);
    if (error)
        fprintf(stderr, "agent: %s\n", error->message);
    return error ? (int)error->kind : 0;
}
