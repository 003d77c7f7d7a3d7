/* Finds, imports and builds PostgreSQL. */
#pragma once

#include "builds/postgres/postgres_entry.h"
#include "util/strings.h"

/* The name of the image's own build, and of its source. */
#define POSTGRES_DEFAULT "default"
/* Its two servers: with PostgreSQL's own choice of system calls, and with those of Linux 2.6.9. */
#define POSTGRES_NATIVE "native"
#define POSTGRES_PORTABLE "portable"

/* Whether it is one of those three names. */
bool postgres_is_builtin(const char *name);
/*
 * Finds a build by name or id. Anything else is the path of an installation, relative to base_dir,
 * and is imported. A build with two servers comes as the portable one; see postgres_choose().
 * The architecture says which image has the built-in ones.
 */
struct error *postgres_find(const char *name, const char *base_dir,
                            const struct architecture *architecture, struct postgres *build);
/* Finds the image's build or one of the cache, and imports nothing. */
struct error *postgres_find_cached(const char *name, const struct architecture *architecture,
                                   struct postgres *build);
/* Packs an installation with the loader and the libraries that it uses on this host. */
struct error *postgres_import(const char *prefix, struct postgres *build);

/*
 * A recipe is the [postgres NAME] section of an experiment, with paths relative to base_dir. Its
 * keys are source and the options of `pgboot postgres build`; some may be repeated.
 */
/* Reports each unknown key and missing file, and lists the user's patches. */
void postgres_recipe_check(const struct fields *keys, const char *base_dir,
                           struct strings *problems, struct strings *inputs);
/* Builds a built-in name with contrib and time zones, and with lz4 and zstd if compression. */
struct error *postgres_build_full(const char *name, bool compression,
                                  const struct architecture *architecture, struct postgres *build);
/* Builds it, unless the cache has it. */
struct error *postgres_recipe_build(const struct fields *keys, const char *base_dir,
                                    struct postgres *build);
