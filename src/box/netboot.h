/*
 * One box's files in a TFTP or HTTP root: its menu, kernels and archives. The box's keys are mac,
 * root, loader, firmware, url and interface. No file of anybody else is changed or lost.
 */
#ifndef PGBOOT_BOX_NETBOOT_H
#define PGBOOT_BOX_NETBOOT_H

#include "box/box.h"

/* Adds what is wrong with those keys, or is missing on this host. It writes nothing. */
void netboot_check(const struct box *box, struct strings *problems);
/* Adds why the loader cannot hand this command line, unchanged, to a kernel of this release. */
void netboot_check_boot(const struct box *box, const char *release, const char *cmdline,
                        struct strings *problems);

/* The box's next network boot is this one. The files of its earlier boots are removed. */
struct error *netboot_point(const struct box *box, const struct launch *launch);
/* The box boots as it did before, or else from its own disk, and our large files are gone. */
struct error *netboot_release(const struct box *box);

#endif
