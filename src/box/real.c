/* What all real machines share, and the manual kind, which has nothing else. */
#include "box/kind.h"

#include "host/paths.h"
#include "util/file.h"

#include <errno.h>

bool box_report_part(part_reporter *report, const char *part, struct error *error,
                     const char *success)
{
    bool ok = !error;
    report(part, ok, ok ? success : error->message);
    error_free(error);
    return ok;
}

struct error *real_lock(const char *name, const char *label, int *fd)
{
    AUTO_FREE char *folder = paths_cache("boxes");
    AUTO_FREE char *path = xformat("%s/%s.lock", folder, name);
    TRY(dir_create(folder));
    struct error *error = file_lock(path, false, fd);
    if (!error || error->errnum != EWOULDBLOCK)
        return error;
    error_free(error);
    return error_input("another pgboot is driving the box %s; stop that one first", label);
}

void real_complete(struct box *box, const char *oldest_kernel)
{
    (void)oldest_kernel;
    /* A large server tests its memory for minutes. */
    box_default(box, "boot_timeout", "15min");
    box_default(box, "attempts", "3");
    box_default(box, "console.device", box_architecture(box)->console);
    if (fields_get(&box->values, "mac"))
        box_default(box, "name", fields_get(&box->values, "mac"));
}

void real_check(const struct box *box, const char *oldest_kernel, struct strings *problems)
{
    (void)oldest_kernel;
    const char *data = fields_get(&box->values, "disk_serial");
    const char *wal = fields_get(&box->values, "wal_disk_serial");
    if ((data || wal) && !fields_equal(&box->values, "erase", "yes"))
        strings_addf(problems, "all data on the disk %s would be lost; confirm with erase = yes",
                     data ? data : wal);
    if (data && fields_equal(&box->values, "wal_disk_serial", data))
        strings_add(problems, "disk_serial and wal_disk_serial name the same disk");
}

const struct box_kind manual_kind = {
    .name = "manual",
    /* The file of any box may describe it. */
    .key_groups = ~(unsigned)KEYS_ACCELERATOR,
    .complete = real_complete,
    .check = real_check,
};
