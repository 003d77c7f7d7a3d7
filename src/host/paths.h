/* Where the host tool finds its own files and its cache. The caller frees each path. */
#pragma once

#include "model/architecture.h"

/* A path in $PGBOOT_CACHE, or else in $XDG_CACHE_HOME/pgboot or ~/.cache/pgboot. */
char *paths_cache(const char *name);
/* The running program. */
char *paths_program(void);
/* A file that `make` left in output/, or its installed copy. */
char *paths_built(const char *name);
/* The same for a file of an architecture's image: "initramfs.cpio.gz". */
char *paths_image(const struct architecture *architecture, const char *name);
/* A file of the source tree, or its installed copy: "kernel-configs/qemu.config". */
char *paths_source(const char *name);
