/* The loader, libraries and kernel that an imported program or library needs. */
#pragma once

#include "util/buf.h"
#include "util/error.h"
#include "util/fields.h"

/* An imported program has this after its name, and a script that starts it has the name. */
#define POSTGRES_ELF_SUFFIX ".elf"

/* Owns its strings. Start from {0}. */
struct postgres_elf {
    char *loader;     /* NULL for a library or a static program */
    char *min_kernel; /* "3.2.0", or NULL if the file does not say */
};

/* Reads them from a file's bytes. Anything but an ELF file for this host is refused. */
struct error *postgres_elf_read(const struct buf *file, struct postgres_elf *needs);
void postgres_elf_free(struct postgres_elf *needs);

/* Adds a field NAME=PATH for each library in what a loader's --list printed. */
struct error *postgres_elf_parse_libraries(const char *listing, struct fields *libraries);

/* Replaces from with to in a file's C strings, in place. A string may grow into trailing NULs. */
void postgres_elf_move_paths(struct buf *file, const char *from, const char *to);
