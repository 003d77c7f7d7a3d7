/* A kernel's recipe, read and checked without building or fetching anything. */
#pragma once

#include "builds/kernel/kernel.h"
#include "builds/kernel/toolchain.h"
#include "kconfig/kconfig.h"

/* Owns all that it points to. Start from {0}. */
struct kernel_recipe {
    const struct architecture *architecture;
    char *path;     /* a tarball, a tree or a repository; NULL for a version */
    char *revision; /* in that repository, or NULL */
    char *version;  /* as upstream's tarballs spell it, or NULL */
    char *mirror;
    struct strings patches;

    char *target;             /* a make target such as defconfig; NULL for a file or the defaults */
    struct kconfig wanted;    /* the base, then the fragments */
    struct kconfig fragments; /* only those that the user named */

    struct toolchain_source toolchain;
    char *toolchain_tag;      /* the one that it must have, or NULL */
    char *cc;                 /* a program and its arguments */
    char *cc_dir;             /* the absolute directory that cc is relative to, or NULL */
    struct strings variables; /* NAME=VALUE */
    struct strings wrap;      /* the words before make */
    char *name;               /* or NULL */
    struct strings inputs;    /* the user's patches and configs */
};

/* Adds a message for each problem and reads on. Returns the reason of a problem that has one. */
enum error_reason kernel_recipe_read(const struct fields *keys, const char *base_dir,
                                     struct kernel_recipe *recipe, struct strings *problems);
void kernel_recipe_free(struct kernel_recipe *recipe);

/*
 * The version of the source, such as "4.6.0-rc3", without building or downloading it; NULL if it
 * has no Makefile that says. The caller frees it.
 */
struct error *kernel_recipe_version(const struct fields *recipe, const char *base_dir,
                                    char **version);
/* The same for an unpacked tree. */
char *kernel_tree_version(const char *dir);
/*
 * Adds the experiment's oldest kernel, which may be NULL, unless the recipe names one. A campaign
 * that 1.0.0 began keeps that version's fragments instead, so that all its kernels are alike.
 */
void kernel_recipe_complete(struct fields *recipe, const char *oldest, bool from_1_0);
/* Whether a recipe without a config gets the same options for both oldest kernels. */
bool kernel_recipe_same_pins(const char *oldest_a, const char *oldest_b);
