/* The names of functions by address: the kernel's, and those of a program or library. */
#pragma once

#include "util/buf.h"
#include "util/intern.h"

#include <stdbool.h>

/* In the guest, the table of the stripped program /PATH is SYMBOLS_DIR/PATH. */
#define SYMBOLS_DIR "/symbols"

struct symbol {
    uint64_t start;
    uint64_t size;
    const char *name; /* without compiler suffixes such as ".isra.0" */
};

/* Sorted, with one name for each address. It owns them. Start from {0}. */
struct symbols {
    struct symbol *items;
    size_t count;
    struct intern names;
    uint64_t text_start; /* where the kernel's code begins: its _stext */
};

/* Each reader leaves the table empty if it finds no symbols. */

/* Reads a file in the form of /proc/kallsyms, modules included. */
void symbols_read_kernel(struct symbols *symbols, const char *path);
/* Reads an ELF file's symbols, or else those it exports. Addresses are offsets in the file. */
void symbols_read_elf(struct symbols *symbols, const char *path);
/* Reads what symbols_format() wrote. */
void symbols_read_table(struct symbols *symbols, const char *path);
/* Reads a guest's program or library from its table, or else from itself. root is "" in the guest.
 */
void symbols_read_program(struct symbols *symbols, const char *root, const char *path);

void symbols_format(const struct symbols *symbols, struct buf *table);
/* The function that contains the address, or NULL. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
void symbols_free(struct symbols *symbols);
