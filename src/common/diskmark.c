#include "common/diskmark.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SECTOR 512

/* Fills in the mark, and returns where it belongs; negative if the disk is too small. */
static off_t make_mark(int fd, const char *role, char mark[SECTOR])
{
    off_t sectors = lseek(fd, 0, SEEK_END) / SECTOR;
    memset(mark, 0, SECTOR);
    snprintf(mark, SECTOR, "pgboot-disk 1 role=%s sectors=%lld\n", role, (long long)sectors);
    return sectors * SECTOR > DISKMARK_RESERVED ? (sectors - 1) * SECTOR : -1;
}

struct error *diskmark_write(int fd, const char *name, const char *role)
{
    char mark[SECTOR];
    off_t at = make_mark(fd, role, mark);
    if (at < 0)
        return error_input("%s is too small", name);
    return pwrite(fd, mark, SECTOR, at) == SECTOR ? NULL : error_system("cannot write %s", name);
}

bool diskmark_present(int fd, const char *role)
{
    char mark[SECTOR];
    char found[SECTOR];
    off_t at = make_mark(fd, role, mark);
    return at >= 0 && pread(fd, found, SECTOR, at) == SECTOR && memcmp(mark, found, SECTOR) == 0;
}
