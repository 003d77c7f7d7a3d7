/* What QEMU needs in order to count a guest's instructions. docs/counting.md describes it. */
#pragma once

#include "box/box_file.h"
#include "box/stream.h"

bool box_counts(const struct box *box);

/* Adds a problem if this release of QEMU cannot count on this box. */
void qemu_count_check(const struct box *box, const char *release, struct strings *problems);

/* A counted guest while it runs. */
struct qemu_count {
    int console;
    int64_t checked_us; /* when the host's load was last looked at */
    int64_t cpu_us;     /* QEMU's CPU time until then */
};

/* Adds QEMU's options, the serial port's among them. The caller closes count->console. */
struct error *qemu_count_prepare(struct qemu_count *count, const char *release,
                                 const char *work_dir, struct strings *argv);
/* Like stream_read(). */
bool qemu_count_read(struct qemu_count *count, struct stream *qemu, int wait_ms, struct buf *data);
/* For how long the host has kept QEMU waiting for a CPU, since the last call that returned more
 * than 0. */
int64_t qemu_count_starved_us(struct qemu_count *count, pid_t qemu);
