/*
 * A cpio archive for a kernel to unpack: the image, a job, a kernel's modules or a PostgreSQL
 * build. Its bytes depend on the paths, contents and execute bits alone, and it starts with its
 * list of checksums. Guest paths are absolute; parent folders are added as needed.
 */
#ifndef PGBOOT_IMAGE_BUNDLE_H
#define PGBOOT_IMAGE_BUNDLE_H

#include "common/error.h"
#include "common/strings.h"

struct bundle;

/* name is what checksums_verify() is given in the guest. The caller frees the bundle. */
struct bundle *bundle_new(const char *name);
void bundle_free(struct bundle *bundle);
DEFINE_AUTO_PTR(bundle)

/* Adds a file with a copy of data. */
void bundle_add_data(struct bundle *bundle, const char *path, const void *data, size_t length);
/* Adds a file of the host, or a whole folder; links inside a folder stay links. */
struct error *bundle_add_tree(struct bundle *bundle, const char *path, const char *host_path);

/* Writes the archive, gzipped, and atomically. */
struct error *bundle_write(struct bundle *bundle, const char *file);

/* Joins archives into one initramfs, each starting at a multiple of 4. */
struct error *bundle_join(const struct strings *archives, const char *file);

#endif
