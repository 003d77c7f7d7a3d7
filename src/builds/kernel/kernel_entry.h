/* How a kernel is stored in the cache. */
#pragma once

#include "model/architecture.h"
#include "util/fields.h"
#include "util/sha256.h"

#define KERNEL_KIND "kernel"
/* Its image has the name that it has in a built tree. */
#define KERNEL_CONFIG_FILE "config"
#define KERNEL_MODULES_FILE "modules.cpio.gz"
#define KERNEL_MODULES_VIRTUAL_FILE "modules-virtual.cpio.gz"
/* Replaces the first archive on a box that is reached over SSH. It is no part of the id. */
#define KERNEL_MODULES_NETWORK_FILE "modules-network.cpio.gz"
/* The names of all its modules, packed or not, one on each line. It is no part of the id. */
#define KERNEL_MODULE_NAMES_FILE "module-names"
/* The name of the archive of a kernel's modules, for checksums_verify(). */
#define KERNEL_MODULES_ARCHIVE "modules"

/* Part of the key of each import and build: increase it when the same inputs give another entry. */
#define KERNEL_ENTRY_REVISION "1"

/* Owns its strings. The paths are in the cache. */
struct kernel {
    struct digest id; /* of the image, the config and the modules */
    const struct architecture *architecture;
    char *release;  /* as uname -r prints it */
    char *compiler; /* or NULL */
    char *image;
    char *config;          /* or NULL */
    char *modules;         /* their archive, or NULL */
    char *modules_virtual; /* a smaller one that is enough under QEMU, or NULL */
};

struct error *kernel_load(const struct digest *id, struct kernel *kernel);
/* Adds the "banner" and "build_id" that the running kernel will show, if its image has them. */
struct error *kernel_identify(const struct kernel *kernel, struct fields *identity);
void kernel_free(struct kernel *kernel);
