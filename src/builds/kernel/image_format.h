/* What the readers of each architecture's kernel image provide, and their helpers. No I/O. */
#pragma once

#include "model/architecture.h"
#include "util/buf.h"

#define IMAGE_MAX_PLAIN ((size_t)512 << 20)
#define IMAGE_MAX_RELEASE 64
#define GZIP_MAGIC "\x1f\x8b\x08"

/* Owns all but version. Start from {0}. */
struct opened_image {
    struct buf plain; /* the kernel itself; empty if this host cannot decompress it */
    bool boots_plain; /* boot loaders take that, and not all of them the file */
    char *release;
    const char *version; /* the header's "RELEASE (USER@HOST) #1 ...", or NULL */
    char *build_id;      /* or NULL */
};

struct image_format {
    const struct architecture *architecture;
    /* The first kilobyte is enough. */
    bool (*has_header)(const struct buf *data);
    struct error *(*open)(const struct buf *data, struct opened_image *opened);
};

extern const struct image_format bzimage_format;
extern const struct image_format arm64_image_format;

/* A little-endian number, which must lie within the data. */
size_t image_number_at(const struct buf *data, size_t offset, size_t bytes);
bool image_has_at(const struct buf *data, size_t offset, const char *magic);
/* NULL if the text is not there. */
const char *image_search(const struct buf *data, size_t from, const char *text);
/* The release that text starts with, or NULL if it is not valid. The caller frees it. */
char *image_read_release(const char *text);
void opened_image_free(struct opened_image *opened);
