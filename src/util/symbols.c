#include "util/symbols.h"

#include "util/elf.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define TABLE_HEADER "pgboot-symbols 1"
#define FILE_MAX_BYTES (256 << 20)
/* kallsyms has no sizes. This limit keeps JIT code from counting as the preceding function. */
#define KERNEL_FUNCTION_MAX_BYTES 65536

static void add_symbol(struct symbols *symbols, uint64_t start, uint64_t size, const char *name)
{
    uint32_t code = intern_add(&symbols->names, name, strcspn(name, ". \t\n\r\v\f"));
    if (code)
        *ARRAY_PUSH(symbols->items, symbols->count) =
            (struct symbol){start, size, intern_text(&symbols->names, code)};
}

/* Of several names for one address, the simplest comes first: "read" before "__libc_read". */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    int order = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    order = order ? order : (int)strlen(a->name) - (int)strlen(b->name);
    return order ? order : strcmp(a->name, b->name);
}

/* Sorts, drops aliases, and ends each function where the next begins at the latest. */
static void sort_symbols(struct symbols *symbols)
{
    if (!symbols->count)
        return;
    qsort(symbols->items, symbols->count, sizeof(struct symbol), compare_symbols);
    struct symbol *last = symbols->items;
    for (const struct symbol *next = last + 1; next < symbols->items + symbols->count; next++) {
        if (next->start == last->start)
            continue;
        last->size = MIN_OF(last->size, next->start - last->start);
        *++last = *next;
    }
    symbols->count = (size_t)(last - symbols->items) + 1;
}

void symbols_read_kernel(struct symbols *symbols, const char *path)
{
    AUTO(buf) text = {0};
    error_ignore(file_read(path, FILE_MAX_BYTES, &text), "symbols are optional");
    char *cursor = text.data;
    for (char *line; (line = text_next_line(&cursor));) {
        uint64_t start = strtoull(line, &line, 16);
        if (!start || strnlen(line, 4) < 4 || !strchr("tTwW", line[1]))
            continue;
        const char *name = line + 3;
        if (text_equal(name, "_stext"))
            symbols->text_start = start;
        /* From 6.2 the padding before each function has a name. */
        if (!text_after(name, "__pfx_"))
            add_symbol(symbols, start, KERNEL_FUNCTION_MAX_BYTES, name);
    }
    sort_symbols(symbols);
    /* The oldest kernels list nothing below it, and only one name for each address. */
    if (!symbols->text_start && symbols->count)
        symbols->text_start = symbols->items[0].start;
}

static void read_functions(struct symbols *symbols, const struct elf *elf, const Elf64_Shdr *table)
{
    Elf64_Shdr names;
    Elf64_Shdr section;
    Elf64_Sym entry;
    if (!elf_section(elf, table->sh_link, &names))
        return;
    for (size_t i = 0; elf_symbol(elf, table, i, &entry); i++) {
        const char *name = elf_string(elf, &names, entry.st_name);
        if (!name || entry.st_shndx == SHN_UNDEF || !elf_section(elf, entry.st_shndx, &section))
            continue;
        /* musl's assembly functions, such as memcpy, have no size, and _start has no type. */
        if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC && !text_equal(name, "_start"))
            continue;
        uint64_t offset = entry.st_value - section.sh_addr;
        if (entry.st_size || table->sh_type == SHT_SYMTAB)
            add_symbol(symbols, section.sh_offset + offset,
                       entry.st_size ? entry.st_size : section.sh_size - offset, name);
    }
}

void symbols_read_elf(struct symbols *symbols, const char *path)
{
    static const uint32_t kinds[] = {SHT_SYMTAB, SHT_DYNSYM};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return;
    struct elf elf;
    bool is_elf =
        elf_open(&elf, data, (size_t)status.st_size) && elf.header.e_ident[EI_CLASS] == ELFCLASS64;
    Elf64_Shdr section;
    for (size_t kind = 0; is_elf && kind < COUNT_OF(kinds) && symbols->count == 0; kind++)
        for (size_t i = 0; elf_section(&elf, i, &section); i++)
            if (section.sh_type == kinds[kind])
                read_functions(symbols, &elf, &section);
    munmap(data, elf.length);
    sort_symbols(symbols);
}

/* A line has the gap since the last function's end and the size, in hex, and then the name. */
void symbols_format(const struct symbols *symbols, struct buf *table)
{
    buf_add_text(table, TABLE_HEADER "\n");
    uint64_t end = 0;
    FOR_EACH (symbol, symbols->items, symbols->count) {
        buf_printf(table, "%" PRIx64 " %" PRIx64 " %s\n", symbol->start - end, symbol->size,
                   symbol->name);
        end = symbol->start + symbol->size;
    }
}

void symbols_read_table(struct symbols *symbols, const char *path)
{
    AUTO(buf) text = {0};
    error_ignore(file_read(path, FILE_MAX_BYTES, &text), "symbols are optional");
    char *cursor = text.data;
    if (!text_equal(text_next_line(&cursor), TABLE_HEADER))
        return;
    uint64_t end = 0;
    for (char *line; (line = text_next_line(&cursor));) {
        uint64_t start = end + strtoull(line, &line, 16);
        end = start + strtoull(line, &line, 16);
        add_symbol(symbols, start, end - start, text_trim(line));
    }
    sort_symbols(symbols);
}

void symbols_read_program(struct symbols *symbols, const char *root, const char *path)
{
    AUTO_FREE char *table = xformat("%s" SYMBOLS_DIR "%s", root, path);
    AUTO_FREE char *file = xformat("%s%s", root, path);
    symbols_read_table(symbols, table);
    if (!symbols->count)
        symbols_read_elf(symbols, file);
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    size_t after = 0;
    for (size_t end = symbols->count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (symbols->items[middle].start <= address)
            after = middle + 1;
        else
            end = middle;
    }
    const struct symbol *symbol = after ? &symbols->items[after - 1] : NULL;
    return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}

void symbols_free(struct symbols *symbols)
{
    free(symbols->items);
    intern_free(&symbols->names);
    *symbols = (struct symbols){0};
}
