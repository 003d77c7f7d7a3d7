/* Whether a kernel can be reached on a machine, and comes back from a hang. */
#pragma once

#include "box/ssh/remote.h"

/* Start from {0}. */
struct kernel_fit {
    char *modules;         /* the path of its usual archive, which need not exist */
    char *network_modules; /* of the archive that replaces it, or NULL */
    const struct remote_watchdog *watchdog; /* the machine's, if the kernel can take it over */
};

/* image is a kernel's, in its entry of the cache. Fails if the kernel lacks a driver. */
struct error *kernel_fit_check(struct kernel_fit *fit, const char *image,
                               const struct fields *facts);
void kernel_fit_free(struct kernel_fit *fit);
