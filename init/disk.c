#include "init/disk.h"

#include "common/diskmark.h"
#include "common/file.h"
#include "common/text.h"
#include "init/knobs.h"
#include "init/modules.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define TEST_MS 500
#define READ_BYTES (1 << 20)

static char *find_drive(const char *name)
{
    glob_t found = {0};
    AUTO_FREE char *pattern = xformat("/sys/block/*/%s", name);
    glob(pattern, 0, NULL, &found);
    AUTO_FREE char *parent = found.gl_pathc ? path_parent(found.gl_pathv[0]) : NULL;
    globfree(&found);
    return xstrdup(parent ? path_name(parent) : name);
}

/* Looks at one line of /proc/partitions, which every kernel has: major, minor, blocks, name. */
static struct error *examine(struct disk *disk, const char *line, struct strings *seen)
{
    AUTO(strings) words = {0};
    strings_split(&words, line, " \t");
    int64_t major = 0;
    int64_t minor = 0;
    if (words.count < 4 || !text_to_int(words.items[0], &major) ||
        !text_to_int(words.items[1], &minor))
        return NULL;
    char *name = words.items[3];
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '!'; /* as in /sys/block */
    strings_add(seen, name);

    AUTO_FREE char *device = xformat("/dev/%s", name);
    mknod(device, S_IFBLK | 0600, makedev((unsigned)major, (unsigned)minor));
    AUTO_CLOSE int fd = open(device, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || !diskmark_present(fd, disk->role))
        return NULL;
    if (disk->device)
        return error_failed("both %s and %s are marked for pgboot's %s", disk->device, device,
                            disk->role);
    disk->bytes = lseek(fd, 0, SEEK_END);
    disk->drive = find_drive(name);
    disk->device = TAKE(device);
    return NULL;
}

struct error *disk_find(struct disk *disk, struct deadline deadline)
{
    while (!disk->device) {
        AUTO(fields) failures = {0};
        AUTO(strings) seen = {0};
        modules_load_drivers(&failures);
        AUTO_FREE char *text = file_read_value("/proc/partitions");
        char *cursor = text;
        for (const char *line; (line = text_next_line(&cursor));) {
            struct error *error = examine(disk, line, &seen);
            if (error) {
                disk_free(disk);
                return error;
            }
        }
        AUTO_FREE char *names = strings_join(&seen, " ");
        if (!disk->device && deadline_passed(deadline))
            return error_failed("no disk is marked for pgboot's %s; the kernel sees %s", disk->role,
                                *names ? names : "no disk at all, so it may lack the driver");
        if (!disk->device)
            clock_sleep_ms(100);
    }
    return NULL;
}

void disk_add_facts(const struct disk *disk, struct fields *facts)
{
    static const char *const files[] = {"device/model",        "queue/scheduler",
                                        "queue/read_ahead_kb", "queue/nr_requests",
                                        "queue/rotational",    "queue/write_cache"};
    AUTO(fields) own = {0};
    fields_set(&own, "device", disk->device);
    fields_setf(&own, "bytes", "%" PRId64, disk->bytes);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_FREE char *path = xformat("/sys/block/%s/%s", disk->drive, files[i]);
        AUTO_FREE char *value = knob_read(path);
        if (value)
            fields_set(&own, path_name(path), value);
    }
    AUTO_FREE char *link = xformat("/sys/block/%s/device/driver", disk->drive);
    char driver[PATH_MAX] = "";
    if (readlink(link, driver, sizeof(driver) - 1) > 0)
        fields_set(&own, "driver", path_name(driver));
    AUTO_FREE char *prefix = xformat("disk.%s.", disk->role);
    fields_merge_prefixed(facts, prefix, &own);
}

static double per_second(int64_t count, int64_t since_us)
{
    return (double)count * 1e6 / (double)MAX_OF(clock_now_us() - since_us, 1);
}

static struct error *test_reads(const struct disk *disk, struct fields *figures)
{
    static _Alignas(4096) char block[READ_BYTES];
    AUTO_CLOSE int fd = open(disk->device, O_RDONLY | O_DIRECT | O_CLOEXEC);
    int64_t start = clock_now_us();
    int64_t count = 0;
    for (struct deadline end = deadline_in_ms(TEST_MS);
         !deadline_passed(end) && (count + 1) * READ_BYTES <= disk->bytes; count++)
        if (fd < 0 || read(fd, block, READ_BYTES) != READ_BYTES)
            return error_system("cannot read %s", disk->device);
    fields_setf(figures, "read_mb_per_s", "%.1f", per_second(count, start));
    return NULL;
}

static struct error *test_syncs(const char *folder, struct fields *figures)
{
    static char page[8192];
    AUTO_FREE char *path = xformat("%s/fsync-test", folder);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int64_t start = clock_now_us();
    int64_t count = 0;
    for (struct deadline end = deadline_in_ms(TEST_MS); !deadline_passed(end); count++)
        if (fd < 0 || pwrite(fd, page, sizeof(page), 0) < 0 || fsync(fd) != 0)
            return error_system("cannot write %s", path);
    fields_setf(figures, "fsyncs_per_s", "%.1f", per_second(count, start));
    unlink(path);
    return NULL;
}

struct error *disk_test(const struct disk *disk, const char *folder, struct fields *result)
{
    AUTO(fields) figures = {0};
    TRY(test_reads(disk, &figures));
    TRY(test_syncs(folder, &figures));
    AUTO_FREE char *prefix = xformat("%s_disk_", disk->role);
    fields_merge_prefixed(result, prefix, &figures);
    return NULL;
}

void disk_free(struct disk *disk)
{
    free(disk->device);
    free(disk->drive);
    *disk = (struct disk){.role = disk->role};
}
