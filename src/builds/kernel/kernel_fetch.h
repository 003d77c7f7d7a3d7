/*
 * Prebuilt kernels by name: "debian", "debian:SUITE[/VERSION]" and "mainline:VERSION". They are for
 * the host's architecture, unless the name ends with another, as in "debian+arm64".
 */
#pragma once

#include "builds/kernel/kernel_entry.h"

struct fetch_options {
    bool update;         /* even if the cache has the name */
    bool allow_unsigned; /* a mainline build without signed checksums */
};

/* Whether the name belongs to one of the archives, even if the rest of it is malformed. */
bool kernel_is_fetchable(const char *name);
struct error *kernel_fetch_check_name(const char *name);
/* The name as a box of that architecture means it; any other name stays. The caller frees it. */
char *kernel_fetch_name_for(const char *name, const struct architecture *architecture);
/* Downloads, verifies, imports and names the kernel, unless the cache has the name. */
struct error *kernel_fetch(const char *name, const struct fetch_options *options,
                           struct kernel *kernel);
