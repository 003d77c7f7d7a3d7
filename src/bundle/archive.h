/* A bundle as a file: a gzipped tar archive of regular files, with a list of their hashes. */
#pragma once

#include "util/fields.h"

#define BUNDLE_README "README"

/* Whether the path is a tar archive, and so neither an experiment file nor a table. */
bool bundle_archive_is(const char *path);

/*
 * Replaces the file in one step. files has the path of each entry under its name. head is kept
 * with their hashes, in a file that is made in work_dir.
 */
struct error *bundle_archive_write(const char *path, const struct fields *head,
                                   const struct fields *files, const char *work_dir);
/*
 * Unpacks into an empty folder, and sets head and *id, which the caller frees. Anything but a
 * bundle's own files, each with its listed hash, is refused.
 */
struct error *bundle_archive_read(const char *path, const char *folder, struct fields *head,
                                  char **id);
