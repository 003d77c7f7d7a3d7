/* The names of functions by address: the kernel's, and those of a program or library. */
#ifndef PGBOOT_INIT_SYMBOLS_H
#define PGBOOT_INIT_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

struct symbol {
    uint64_t start;
    uint64_t size; /* 0 if it runs to the next */
    char *name;
    int64_t samples;
};

/* Start from {0}. It stays empty if there are no symbols to be had. */
struct symbols {
    struct symbol *items;
    size_t count;
};

/* Reads a file in the form of /proc/kallsyms. */
void symbols_read_kernel(struct symbols *symbols, const char *path);
/* Reads an ELF file's symbols, or else those it exports. Addresses are offsets in the file. */
void symbols_read_elf(struct symbols *symbols, const char *path);
/* The function that holds the address, or NULL. */
struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
void symbols_free(struct symbols *symbols);

#endif
