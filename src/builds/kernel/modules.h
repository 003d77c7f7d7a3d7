/* Picks the modules that a benchmark can need, and packs them as /lib/modules/RELEASE. */
#pragma once

#include "builds/kernel/kernel_image.h"

enum modules_for {
    MODULES_FOR_VIRTUAL, /* the devices that QEMU is given, and the file systems */
    MODULES_FOR_ANY_BOX,
    MODULES_FOR_NETWORK, /* those, and what a box needs that is reached over its network */
};

/* dir is a /lib/modules/RELEASE or a built tree. Writes nothing if it has no useful module. */
struct error *modules_pack(const char *dir, const struct kernel_image *image,
                           enum modules_for boxes, const char *archive);
/* Runs that depmod on root/lib/modules/RELEASE, and packs this directory. */
struct error *modules_index_and_pack(const char *depmod, const char *root, const char *release,
                                     const char *archive);
/* Appends a line with the name of each module in such a directory, as the kernel spells it. */
struct error *modules_list_names(const char *dir, struct buf *names);
/* Appends the lines of a modules.order whose modules are in installed. Modifies original. */
void modules_filter_order(char *original, const char *installed, struct buf *order);
