/* What QEMU's boxes need from the host. The kind of box itself is declared in kind.h. */
#pragma once

#include "box/box_file.h"

/*
 * Once the accelerator and the memory are known: a guest under KVM gets pin = yes, and a topology
 * that this host has. Adds a problem if the box file asks for another.
 */
void qemu_fit_host(struct box *box, struct strings *problems);

struct error *qemu_version(const struct architecture *architecture, struct buf *version);
/* Its number alone, such as "7.2.0", or "" if QEMU cannot be run. The caller frees it. */
char *qemu_release(const struct box *box);
