/* Picks the modules that a benchmark can need, and packs them as /lib/modules/RELEASE. */
#ifndef PGBOOT_BUILDS_MODULES_H
#define PGBOOT_BUILDS_MODULES_H

#include "common/error.h"

enum modules_for {
    MODULES_FOR_VIRTUAL, /* the devices that QEMU is given, and the file systems */
    MODULES_FOR_ANY_BOX,
};

/*
 * folder is an installed /lib/modules/RELEASE or a built tree. If it has no module of use, no
 * archive is written.
 */
struct error *modules_pack(const char *folder, const char *release, enum modules_for boxes,
                           const char *archive);

#endif
