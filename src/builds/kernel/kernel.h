/* Finds, imports, builds and checks kernels. */
#pragma once

#include "builds/kernel/kernel_entry.h"
#include "util/fields.h"
#include "util/strings.h"

/*
 * Finds a kernel by name or id, or fetches it. Anything else is a path relative to base_dir, and is
 * imported. A kernel that is found, imported or built is safe from `cache trim` until this process
 * ends.
 */
struct error *kernel_find(const char *name, const char *base_dir, struct kernel *kernel);
/* Only looks in the cache, which does not count as a use. */
struct error *kernel_find_cached(const char *name, struct kernel *kernel);

/*
 * Imports an image, a built tree, a directory laid out like /, a cache entry, or the packages of
 * one kernel, as files or unpacked. config and modules are paths that replace what comes with the
 * image; they may be NULL.
 */
struct error *kernel_import(const struct strings *paths, const char *config, const char *modules,
                            struct kernel *kernel);
/* Whether kernel_import() accepts this kind of path, judging by its first bytes. */
bool kernel_is_importable(const char *path);

/*
 * A recipe is the [kernel NAME] section of an experiment, with paths relative to base_dir. Its keys
 * are source and the options of `pgboot kernel build`; some may be repeated.
 */
/* Reports each unknown key and missing file, and lists the user's patches and configs. */
void kernel_recipe_check(const struct fields *recipe, const char *base_dir,
                         struct strings *problems, struct strings *inputs);
/* Builds the kernel, unless the cache has it. */
struct error *kernel_recipe_build(const struct fields *recipe, const char *base_dir,
                                  struct kernel *kernel);

/* Runs kconfig_check() on the kernel's config. uses may be NULL. */
struct error *kernel_check(const struct kernel *kernel, const struct strings *uses,
                           struct strings *problems, struct strings *warnings);
