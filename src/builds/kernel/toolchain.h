/* A compiler with its binutils, for kernels: a folder, an archive or a container image. */
#pragma once

#include "model/architecture.h"
#include "util/sha256.h"
#include "util/strings.h"

/* A kernel's banner has this and the start of the toolchain's id where others have a host name. */
#define TOOLCHAIN_TAG_PREFIX "toolchain-"
#define TOOLCHAIN_TAG_DIGITS 16

enum toolchain_kind {
    TOOLCHAIN_OF_HOST,
    TOOLCHAIN_FOLDER,
    TOOLCHAIN_ARCHIVE,
    TOOLCHAIN_IMAGE,
};

/* What the user named. Owns its strings. Start with only the architecture. */
struct toolchain_source {
    const struct architecture *architecture; /* that it must compile for */
    enum toolchain_kind kind;
    char *location;       /* an absolute path, a URL or an image's name */
    char *runtime;        /* of an image */
    struct digest sha256; /* of an archive */
};

/* Owns its members. Start from {0}. */
struct toolchain {
    char *tag;           /* depends on its programs, not on where they are; NULL for the host's */
    char *dir;           /* of its programs; NULL for an image */
    char *prefix;        /* of their names, such as "x86_64-linux-" */
    struct strings wrap; /* the words that run a command in the image; {} is the build directory */
};

/* Whether the user's text names a container image. */
bool toolchain_is_image(const char *text);
/* The same toolchain, whatever directory the text is read from. The caller frees it. */
char *toolchain_absolute(const char *text, const char *base_dir);
/* Checks all that it can without downloading, unpacking or running anything. */
struct error *toolchain_source_read(const char *text, const char *base_dir,
                                    struct toolchain_source *source);
void toolchain_source_free(struct toolchain_source *source);

/* An archive is unpacked into the cache once. An image is never pulled. */
struct error *toolchain_open(const struct toolchain_source *source, struct toolchain *toolchain);
void toolchain_free(struct toolchain *toolchain);

/* The tag in a kernel's banner, or NULL. banner may be NULL. The caller frees it. */
char *toolchain_tag_in(const char *banner);
