/* Where the host tool finds its own files and its cache. The caller frees each path. */
#ifndef PGBOOT_COMMON_PLACES_H
#define PGBOOT_COMMON_PLACES_H

/* A path in $PGBOOT_CACHE, or else in $XDG_CACHE_HOME/pgboot or ~/.cache/pgboot. */
char *places_cache(const char *name);
/* A file that `make` left beside the program: "initramfs.cpio.gz", "manifest.json". */
char *places_built(const char *name);
/* A file of the source tree: "kernel-configs/qemu.config", "scripts/package.sh". */
char *places_source(const char *name);

#endif
