/* What this process may use of the host: in a container or a CI job, less than the host has. */
#pragma once

#include <stdint.h>

struct resources {
    int cpus;
    int64_t memory; /* in bytes, and not in use by others */
};

/* root is put before /proc and /sys; it is "" except in tests. */
struct resources resources_read(const char *root);
/* How many jobs fit, at least 1, if each needs a CPU and this much memory. */
int resources_fit(struct resources resources, int64_t memory);
