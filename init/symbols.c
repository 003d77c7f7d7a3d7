#include "init/symbols.h"

#include "common/file.h"
#include "common/text.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define FILE_MAX_BYTES (256 << 20)

static int compare_starts(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void sort(struct symbols *symbols)
{
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof(struct symbol), compare_starts);
}

void symbols_read_kernel(struct symbols *symbols, const char *path)
{
    AUTO(buf) text = {0};
    error_free(file_read(path, FILE_MAX_BYTES, &text));
    char *cursor = text.data;
    for (char *line; (line = text_next_line(&cursor));) {
        uint64_t start = strtoull(line, &line, 16);
        if (start && (text_after(line, " t ") || text_after(line, " T ")))
            *ARRAY_PUSH(symbols->items, symbols->count) = (struct symbol){
                .start = start, .name = xstrndup(line + 3, strcspn(line + 3, " \t"))};
    }
    sort(symbols);
}

/* Copies an entry of a table in the file. False if it lies outside. */
static bool read_entry(const struct buf *file, uint64_t table, uint64_t index, void *entry,
                       size_t size)
{
    if (table > file->length || index >= (file->length - table) / size)
        return false;
    memcpy(entry, file->data + table + index * size, size);
    return true;
}

static void read_table(struct symbols *symbols, const struct buf *file, const Elf64_Ehdr *header,
                       const Elf64_Shdr *table)
{
    Elf64_Shdr names;
    Elf64_Shdr home;
    Elf64_Sym entry;
    if (!read_entry(file, header->e_shoff, table->sh_link, &names, sizeof(names)))
        return;
    for (uint64_t i = 0; i < table->sh_size / sizeof(entry) &&
                         read_entry(file, table->sh_offset, i, &entry, sizeof(entry));
         i++) {
        if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_size == 0 ||
            names.sh_offset + entry.st_name >= file->length ||
            !read_entry(file, header->e_shoff, entry.st_shndx, &home, sizeof(home)))
            continue;
        *ARRAY_PUSH(symbols->items, symbols->count) =
            (struct symbol){.start = entry.st_value - home.sh_addr + home.sh_offset,
                            .size = entry.st_size,
                            .name = xstrdup(file->data + names.sh_offset + entry.st_name)};
    }
}

void symbols_read_elf(struct symbols *symbols, const char *path)
{
    static const uint32_t kinds[] = {SHT_SYMTAB, SHT_DYNSYM};
    AUTO(buf) file = {0};
    Elf64_Ehdr header;
    Elf64_Shdr section;
    error_free(file_read(path, FILE_MAX_BYTES, &file));
    if (!read_entry(&file, 0, 0, &header, sizeof(header)) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    for (size_t kind = 0; kind < COUNT_OF(kinds) && symbols->count == 0; kind++)
        for (size_t i = 0; i < header.e_shnum; i++)
            if (read_entry(&file, header.e_shoff, i, &section, sizeof(section)) &&
                section.sh_type == kinds[kind])
                read_table(symbols, &file, &header, &section);
    sort(symbols);
}

struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    size_t after = 0;
    for (size_t end = symbols->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (symbols->items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    struct symbol *symbol = after ? &symbols->items[after - 1] : NULL;
    return symbol && (symbol->size == 0 || address - symbol->start < symbol->size) ? symbol : NULL;
}

void symbols_free(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        free(symbols->items[i].name);
    free(symbols->items);
    *symbols = (struct symbols){0};
}
