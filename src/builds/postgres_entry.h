/* What the files behind postgres.h share: the form of a build in the cache. */
#ifndef PGBOOT_BUILDS_POSTGRES_ENTRY_H
#define PGBOOT_BUILDS_POSTGRES_ENTRY_H

#include "builds/postgres.h"

/* The facts of a build are version, libc, min_kernel and bindir, the last from the top of its tree.
 */
struct error *postgres_identify(const char *tree, const struct fields *facts, struct digest *id);
/* Where the guest sees the tree. The caller frees it. */
char *postgres_guest_folder(const struct digest *id);
/* Makes an entry. symbols is a folder of unstripped programs, which is moved into it, or NULL. */
struct error *postgres_store(const struct digest *id, const char *tree, const char *symbols,
                             const struct fields *facts);
struct error *postgres_load(const struct digest *id, struct postgres *build);

/* The version of one of the image's sources. The caller frees *version. */
struct error *postgres_pinned_version(const char *source, char **version);

/* The oldest kernel for the image's choice of system calls, and for PostgreSQL's own. */
#define POSTGRES_PORTABLE_KERNEL "2.6.9"
#define POSTGRES_NATIVE_KERNEL "2.6.30"

#endif
