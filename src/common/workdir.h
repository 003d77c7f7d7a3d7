/* Scratch folders in the cache's work/. Each is locked while its process lives. */
#ifndef PGBOOT_COMMON_WORKDIR_H
#define PGBOOT_COMMON_WORKDIR_H

#include "common/error.h"

/* Start from {0}. */
struct workdir {
    char *path;
    int lock;
};

/* Makes a new one, and on the way removes those that killed processes have left. */
struct error *workdir_open(struct workdir *workdir);
/* Removes it, with all that it holds. */
void workdir_free(struct workdir *workdir);
/* Removes those whose process is gone, and no others. */
struct error *workdir_sweep(void);

#endif
