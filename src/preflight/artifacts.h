/*
 * What an experiment's names resolve to: the image, kernels, PostgreSQL builds and scripts. A
 * results folder stores them in its file "campaign", so a name keeps its meaning when the campaign
 * resumes.
 */
#pragma once

#include "util/fields.h"

enum artifact_kind {
    ARTIFACT_IMAGE,
    ARTIFACT_KERNEL,
    ARTIFACT_POSTGRES,
    ARTIFACT_FILE,
    ARTIFACT_KIND_COUNT,
};
extern const char *const artifact_kind_names[ARTIFACT_KIND_COUNT];

/* Owns its strings. Those that do not apply are NULL. */
struct artifact {
    enum artifact_kind kind;
    char *name;
    char *sha256;      /* NULL until it is built */
    char *lost_sha256; /* of the campaign's build, while it is rebuilt because the cache lost it */
    bool has_recipe;
    char *architecture; /* of the image, a kernel or a build; see architecture_to_store() */
    char *bundled;      /* set if it came in a bundle: it is never looked up, nor run on the host */
    struct fields extra; /* "input.N:FILE" with the hash of each file of a recipe; unknown fields */

    char *archive;        /* the path of a cpio archive that is appended to the image */
    char *archive_sha256; /* instead, of one that is kept in objects/ */
    char *archive_name;   /* as the guest knows it */
    char *symbols_sha256;
    char *symbols_name;

    char *manifest_sha256; /* of the image */

    /* A kernel. */
    char *release;
    char *compiler;
    char *banner;
    char *build_id;
    char *image;
    char *archive_virtual; /* only the modules that a virtual machine needs */
    char *config_sha256;

    /* A PostgreSQL build. */
    char *bindir;
    char *version;
    char *libc;
    char *min_kernel;

    /* A workload. Only campaigns of 1.0.0 have it: their image and their run order depend on it. */
    char *reads_only;
};

/* Owns all of its members. Start from {0}. */
struct artifacts {
    struct artifact *items;
    size_t count;
    struct fields copies; /* the paths of files to store in objects/, by SHA-256 */
    struct fields texts;  /* the texts of scripts, by SHA-256 */
};

#define FOR_EACH_ARTIFACT(each, list)                                                              \
    for (struct artifact *each = (list)->items; each && each < (list)->items + (list)->count;      \
         each++)

/* The pointer is valid until the next artifact is added or removed. */
struct artifact *artifacts_add(struct artifacts *artifacts, enum artifact_kind kind,
                               const char *name);
/* NULL if there is none. */
struct artifact *artifacts_find(const struct artifacts *artifacts, enum artifact_kind kind,
                                const char *name);
/* There is only one image. NULL if it has not been added. */
struct artifact *artifacts_image(const struct artifacts *artifacts);
/* Does nothing if there is none. */
void artifacts_remove(struct artifacts *artifacts, enum artifact_kind kind, const char *name);
bool artifacts_are_built(const struct artifacts *artifacts);
/* The oldest release among the kernels, or NULL. */
const char *artifacts_oldest_kernel(const struct artifacts *artifacts);

/* Adds the rows of the file "campaign", and fails if one lacks what a boot needs. path is for
 * errors. */
struct error *artifacts_decode(struct artifacts *artifacts, const struct rows *rows,
                               const char *path);
void artifacts_encode(const struct artifacts *artifacts, struct rows *rows);

void artifact_free(struct artifact *artifact);
void artifacts_free(struct artifacts *artifacts);
