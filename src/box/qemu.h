/* The box of kind qemu. box.h says what each function is for. */
#ifndef PGBOOT_BOX_QEMU_H
#define PGBOOT_BOX_QEMU_H

#include "box/box.h"

#define QEMU_PROGRAM "qemu-system-x86_64"

void qemu_complete(struct box *box, const char *oldest_kernel);
void qemu_check(const struct box *box, const char *oldest_kernel, struct strings *problems);
/* The accelerator must be kvm or tcg by now. */
struct error *qemu_start(const struct box *box, const struct launch *launch,
                         struct session *session);
struct error *qemu_outcome(struct session *session);

/* Sets version to what QEMU prints as its own. */
struct error *qemu_version(struct buf *version);

#endif
