/* Reads the version, build id and config from the image of a kernel. No I/O. */
#pragma once

#include "model/architecture.h"
#include "util/buf.h"

#define KERNEL_IMAGE_MAX_BYTES ((size_t)256 << 20)

/* Owns its members. Start from {0}. */
struct kernel_image {
    const struct architecture *architecture;
    struct buf bootable; /* the file as every boot loader takes it */
    char *release;       /* safe to use as a file name */
    char *compiler;      /* or NULL */
    char *banner;        /* how /proc/version starts, or NULL */
    char *build_id;      /* as in /sys/kernel/notes, in hex, or NULL */
    char *config;        /* the text that CONFIG_IKCONFIG embeds, or NULL */
};

/* Whether the data starts like a kernel's image. The first kilobyte is enough. */
bool kernel_image_has_header(const struct buf *data);
/* Accepts only a complete 64-bit kernel. The error does not name the file. */
struct error *kernel_image_parse(const struct buf *data, struct kernel_image *image);
/* Appends the kernel inside the image, or nothing if this host cannot decompress it. */
struct error *kernel_image_unpack(const struct buf *data, struct buf *plain);
void kernel_image_free(struct kernel_image *image);
