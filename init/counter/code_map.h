/* Between functions, of the kernel and of programs, and their places as the counter knows them. */
#pragma once

#include "format/counter_mailbox.h"
#include "util/strings.h"
#include "util/symbols.h"

/* It owns its members. Start from {0}. */
struct code_map {
    struct symbols kernel;
    char *modules; /* the names of those that `kernel` includes */
    struct code_file {
        char *path;
        struct symbols symbols;
        bool symbols_read;
    } * files;
    size_t file_count;
    struct intern places; /* of the pages; a page's index is one less than its code */
    struct code_page {
        uint64_t place;
        uint64_t offset;
        size_t file;            /* the first that has it */
        enum counter_role role; /* of the programs that have it, if they agree */
    } * pages;
    size_t page_count;
};

/* Reads all programs and libraries, once, and the kernel's symbols, also after modules came. */
void code_map_update(struct code_map *map, const char *root);
/* Where a function starts, or 0. path is NULL for the kernel, and otherwise includes no root. */
uint64_t code_map_find(struct code_map *map, const char *root, const char *path, const char *name);
/* The function at a place, or else "[FILE]", "[kernel]" or "[unknown]". The caller frees it. */
char *code_map_name(struct code_map *map, const char *root, uint64_t place);
void code_map_free(struct code_map *map);
