/* The candidates in a folder of kernel packages. That folder is only read. */
#pragma once

#include "watch/watch_dir.h"

/*
 * Stores each new kernel as pending, with a copy under WATCH_KERNELS and its name, so that neither
 * the packages nor the cache are needed later. Adds the number that could not be read to *failures.
 */
struct error *package_source_scan(struct watch_dir *dir, const char *folder, size_t *failures);

/*
 * What the names of one kernel's packages have in common, or NULL for a package of headers or the
 * like. It points into the name.
 */
const char *package_source_group(const char *name);
/* Compares as far as releases count up: 6.1.0-9 with 6.1.0-10, but not flavours or commits. */
int package_source_compare_releases(const char *a, const char *b);
