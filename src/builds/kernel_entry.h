/* The files of a kernel's entry in the cache, for the code that reads and makes entries. */
#ifndef PGBOOT_BUILDS_KERNEL_ENTRY_H
#define PGBOOT_BUILDS_KERNEL_ENTRY_H

#include "builds/kernel.h"

#define KERNEL_IMAGE_FILE "bzImage"
#define KERNEL_CONFIG_FILE "config"
#define KERNEL_MODULES_FILE "modules.cpio.gz"
#define KERNEL_MODULES_VIRTUAL_FILE "modules-virtual.cpio.gz"

/* Part of the key of each import and build: raise it when the same inputs give another entry. */
#define KERNEL_ENTRY_REVISION "1"

struct error *kernel_load(const struct digest *id, struct kernel *kernel);

#endif
