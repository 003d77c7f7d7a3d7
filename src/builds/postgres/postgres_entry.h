/* How a PostgreSQL build is stored in the cache. */
#pragma once

#include "model/architecture.h"
#include "util/fields.h"
#include "util/sha256.h"

#define POSTGRES_KIND "postgres"
/* The oldest kernel for the portable server, and for PostgreSQL's own choice of system calls. */
#define POSTGRES_PORTABLE_KERNEL "2.6.9"
#define POSTGRES_NATIVE_KERNEL "2.6.30"
/* The directory of a portable installation that has the native server, and the image's copy. */
#define POSTGRES_NATIVE_DIR "native"
#define POSTGRES_NATIVE_ARCHIVE "native"
#define POSTGRES_NATIVE_FILE "native.cpio.gz"

/* Owns its strings. */
struct postgres {
    const struct architecture *architecture;
    struct digest id;    /* of the server that runs */
    struct digest entry; /* in the cache; empty for the image's build */
    char *version;       /* "15.18" */
    char *libc;          /* "musl 1.2.3" */
    char *min_kernel;    /* the oldest release that it runs on: "2.6.9" */
    char *bindir;        /* in the guest; bindir/../template may be a ready data directory */
    char *archive;       /* in the cache; NULL for the image's build */
    char *object; /* instead, for the image's native server: an archive to keep with results */
    char *archive_name; /* of either, for checksums_verify() */

    /* The native server of a build that has both, until postgres_choose() takes it. */
    struct digest native_id;
    char *native_bindir;
};

/* A release that is not known is NULL, and cannot. */
bool postgres_can_run_native(const char *kernel);
/* Switches to the native server, if there is one and that kernel can run it. */
void postgres_choose(struct postgres *build, const char *oldest_kernel);
/* "portable" or "native" */
const char *postgres_variant(const char *min_kernel);

/*
 * The facts are version, libc, min_kernel, bindir relative to the top of the tree, native_bindir if
 * there are two servers, and the architecture_to_store().
 */
struct error *postgres_identify(const char *tree, const struct fields *facts, struct digest *id);
/* The id of a build's native server. contents is the digest of files that it adds to the build. */
struct digest postgres_native_id(const struct digest *build, const char *contents);
/* Where the guest sees the tree. The caller frees it. */
char *postgres_guest_dir(const struct digest *id);
/* Creates the entry. symbols, a directory of unstripped programs or NULL, is moved into it. */
struct error *postgres_store(const struct digest *id, const char *tree, const char *symbols,
                             const struct fields *facts);
struct error *postgres_load(const struct digest *id, struct postgres *build);
/*
 * The archive of a build's symbol tables, and its name. Both stay NULL for the image's build, whose
 * tables come with it, and for an import, which is not stripped here. The caller frees them.
 */
struct error *postgres_symbols(const struct postgres *build, char **archive, char **name);
void postgres_free(struct postgres *build);

/* Sets *version, which starts as NULL, to that of an image source. The caller frees it. */
struct error *postgres_pinned_version(const char *source, char **version);
