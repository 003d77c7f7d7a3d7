#include "box/qemu_count.h"

#include "host/paths.h"
#include "model/run_columns.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#define CONSOLE_FILE "console"
#define CONSOLE_POLL_MS 50
#define FIRST_WITH_SEVERAL_CPUS "10.0"
#define LOAD_CHECK_US 5000000
/* With less than this part of a CPU, QEMU is stopped or its guest has halted. */
#define LEAST_SHARE 1000

/* See counter/qemu_interface.h. */
static const struct {
    const char *since;
    const char *file;
} plugins[] = {{"11.1", "counter-7.so"}, {"9.0", "counter-2.so"}, {"0", "counter-1.so"}};

bool box_counts(const struct box *box)
{
    return fields_equal(&box->values, "accelerator", ACCELERATOR_COUNT);
}

static char *plugin_path(const char *release)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(plugins) && text_compare_versions(release, plugins[i].since) < 0)
        i++;
    return paths_built(plugins[i].file);
}

void qemu_count_check(const struct box *box, const char *release, struct strings *problems)
{
    AUTO_FREE char *plugin = plugin_path(release);
    if (!file_exists(plugin))
        box_add_problem(problems, error_input("counting needs %s; run make", plugin));
    if (box_cpus(box) > 1 && text_compare_versions(release, FIRST_WITH_SEVERAL_CPUS) < 0)
        box_add_problem(problems,
                        error_input("QEMU %s cannot count on %d CPUs, since its guest hangs while "
                                    "it starts the second; give the box cpus = 1, or use QEMU "
                                    "%s or later",
                                    release, box_cpus(box), FIRST_WITH_SEVERAL_CPUS));
}

/*
 * The guest's clock advances by a nanosecond for each instruction, and skips idle time. So the
 * guest must never wait for the host, and its console is a file: a socket would fill up.
 */
struct error *qemu_count_prepare(struct qemu_count *count, const char *release,
                                 const char *work_dir, struct strings *argv)
{
    AUTO_FREE char *path = path_resolve(work_dir, CONSOLE_FILE);
    count->console = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (count->console < 0)
        return error_system("cannot create %s", path);
    count->checked_us = clock_now_us();
    AUTO_FREE char *plugin = plugin_path(release);
    /* A comma in the plugin's own path would end the option. */
    AUTO_FREE char *copy = path_resolve(work_dir, "counter.so");
    unlink(copy);
    if (symlink(plugin, copy) != 0)
        return error_system("cannot create %s", copy);
    strings_add_all(argv, "-serial", "file:" CONSOLE_FILE, "-icount", "shift=0,sleep=off,align=off",
                    "-rtc", "base=2020-01-01T00:00:00,clock=vm", "-seed", "1", "-plugin",
                    "./counter.so", NULL);
    return NULL;
}

bool qemu_count_read(struct qemu_count *count, struct stream *qemu, int wait_ms, struct buf *data)
{
    AUTO(buf) unwanted = {0};
    bool running = stream_read(qemu, MIN_OF(wait_ms, CONSOLE_POLL_MS), &unwanted);
    char piece[1 << 16];
    ssize_t length = read(count->console, piece, sizeof(piece));
    if (length > 0)
        buf_add(data, piece, (size_t)length);
    return running || length > 0;
}

int64_t qemu_count_starved_us(struct qemu_count *count, pid_t qemu)
{
    int64_t passed_us = clock_now_us() - count->checked_us;
    clockid_t clock = 0;
    struct timespec cpu;
    if (passed_us < LOAD_CHECK_US || !qemu || clock_getcpuclockid(qemu, &clock) != 0 ||
        clock_gettime(clock, &cpu) != 0)
        return 0;
    int64_t used_us = cpu.tv_sec * 1000000 + cpu.tv_nsec / 1000 - count->cpu_us;
    count->cpu_us += used_us;
    count->checked_us += passed_us;
    return used_us * LEAST_SHARE < passed_us ? 0 : MAX_OF(passed_us - used_us, 0);
}
