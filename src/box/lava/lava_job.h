/* The definition of a LAVA job for one boot. No I/O. */
#pragma once

#include "box/box_file.h"
#include "util/sha256.h"

/* What init prints after the last copy of its records. The lab ends the job on seeing it. */
#define LAVA_END_MARKER "pgboot: summary"

struct lava_file {
    const char *url;
    struct digest sha256;
};

/* Borrows its strings. */
struct lava_boot {
    struct lava_file kernel;
    struct lava_file initramfs;
    const char *cmdline;
    int64_t limit_s;     /* as in struct launch */
    const char *network; /* as in struct lava_server */
};

/* Whether the lab boots the box in QEMU, and not through a loader. */
bool lava_is_qemu(const struct box *box);
/* Fails if the lab would alter the command line, or it would exceed the kernel's max_length. */
struct error *lava_check_cmdline(const struct box *box, const char *cmdline, size_t max_length);
/* Needs box_complete() and lava_check_cmdline() first. The caller frees the text. */
char *lava_job_format(const struct box *box, const struct lava_boot *boot);
