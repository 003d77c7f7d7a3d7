#include "init/counter/code_map.h"

#include "util/file.h"
#include "util/text.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define VDSO "vdso"

/* An imported server is postgres.elf. A library has no role: it runs for whoever calls it. */
static enum counter_role role_of(const char *path)
{
    static const char *const programs[] = {
        [ROLE_OTHER] = "init pgbouncer",
        [ROLE_SERVER] = "postgres postgres.elf",
        [ROLE_CLIENT] = "pgboot-bench pgbench psql",
    };
    for (enum counter_role role = 0; role < COUNT_OF(programs); role++)
        if (text_has_word(programs[role], path_name(path)))
            return role;
    return ROLE_UNKNOWN;
}

static struct code_page *find_page(const struct code_map *map, uint64_t place)
{
    uint32_t code = intern_find(&map->places, (const char *)&place, sizeof(place));
    return code ? &map->pages[code - 1] : NULL;
}

/* A page of the file that was added last. */
static void add_page(struct code_map *map, const void *contents, uint64_t offset)
{
    size_t file = map->file_count - 1;
    struct code_page page = {counter_page_place(contents), offset, file,
                             role_of(map->files[file].path)};
    struct code_page *known = find_page(map, page.place);
    if (known && known->role != page.role)
        known->role = ROLE_UNKNOWN;
    if (known)
        return;
    intern_add(&map->places, (const char *)&page.place, sizeof(page.place));
    *ARRAY_PUSH(map->pages, map->page_count) = page;
}

/* As in a mapping, the last page is filled up with zeros. */
static bool read_page(int fd, uint64_t offset, char *page)
{
    memset(page, 0, COUNTER_PAGE_BYTES);
    return pread(fd, page, COUNTER_PAGE_BYTES, (off_t)offset) > 0;
}

static void add_tree(struct code_map *map, const char *root, const char *path)
{
    AUTO_FREE char *full = xformat("%s%s", root, path);
    struct stat status;
    if (lstat(full, &status) != 0)
        return;
    AUTO(strings) names = {0};
    if (S_ISDIR(status.st_mode))
        error_ignore(dir_list(full, &names), "its code is then unknown");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *inner = path_resolve(path, names.items[i]);
        add_tree(map, root, inner);
    }
    char page[COUNTER_PAGE_BYTES];
    AUTO_CLOSE int fd = S_ISREG(status.st_mode) ? open(full, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0 || !read_page(fd, 0, page) || memcmp(page, ELFMAG, SELFMAG) != 0 ||
        text_ends_with(path, ".ko"))
        return;
    ARRAY_PUSH(map->files, map->file_count)->path = xstrdup(path);
    for (uint64_t offset = 0; read_page(fd, offset, page); offset += sizeof(page))
        add_page(map, page, offset);
}

/* It is the same in every process. */
static void add_vdso(struct code_map *map)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char *start = (const char *)getauxval(AT_SYSINFO_EHDR);
    if (!start)
        return;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)start;
    const Elf64_Phdr *code = (const Elf64_Phdr *)(start + header->e_phoff);
    *ARRAY_PUSH(map->files, map->file_count) =
        (struct code_file){xstrdup(VDSO), .symbols_read = true};
    for (uint64_t offset = 0; offset < code->p_filesz; offset += COUNTER_PAGE_BYTES)
        add_page(map, start + offset, offset);
}

void code_map_update(struct code_map *map, const char *root)
{
    static const char *const trees[] = {"/init", "/bin", "/lib", "/pg"};
    if (!map->file_count) {
        add_vdso(map);
        for (size_t i = 0; i < COUNT_OF(trees); i++)
            add_tree(map, root, trees[i]);
    }
    AUTO_FREE char *folder = xformat("%s/sys/module", root);
    AUTO(strings) names = {0};
    error_ignore(dir_list(folder, &names), "a kernel may have no modules");
    AUTO_FREE char *modules = strings_join(&names, " ");
    if (text_equal(map->modules, modules))
        return;
    replace_string(&map->modules, modules);
    AUTO_FREE char *kallsyms = xformat("%s/proc/kallsyms", root);
    symbols_free(&map->kernel);
    symbols_read_kernel(&map->kernel, kallsyms);
}

static const struct symbols *symbols_of(struct code_file *file, const char *root)
{
    if (!file->symbols_read)
        symbols_read_program(&file->symbols, root, file->path);
    file->symbols_read = true;
    return &file->symbols;
}

static uint64_t start_of(const struct symbols *symbols, const char *name)
{
    FOR_EACH (symbol, symbols->items, symbols->count)
        if (*symbol->name == *name && text_equal(symbol->name, name))
            return symbol->start;
    return 0;
}

uint64_t code_map_find(struct code_map *map, const char *root, const char *path, const char *name)
{
    if (!path)
        return start_of(&map->kernel, name);
    uint64_t start = 0;
    FOR_EACH (file, map->files, map->file_count)
        if (text_equal(file->path, path))
            start = start_of(symbols_of(file, root), name);
    uint64_t offset = start % COUNTER_PAGE_BYTES;
    char page[COUNTER_PAGE_BYTES];
    AUTO_FREE char *full = xformat("%s%s", root, path);
    AUTO_CLOSE int fd = open(full, O_RDONLY | O_CLOEXEC);
    return start && read_page(fd, start - offset, page) ? counter_page_place(page) + offset : 0;
}

char *code_map_name(struct code_map *map, const char *root, uint64_t place)
{
    if (counter_is_kernel(place)) {
        const struct symbol *symbol = symbols_find(&map->kernel, place);
        return xstrdup(symbol ? symbol->name : "[kernel]");
    }
    uint64_t offset = place % COUNTER_PAGE_BYTES;
    const struct code_page *page = find_page(map, place - offset);
    if (!page)
        return xstrdup("[unknown]");
    struct code_file *file = &map->files[page->file];
    const struct symbol *symbol = symbols_find(symbols_of(file, root), page->offset + offset);
    return symbol ? xstrdup(symbol->name) : xformat("[%s]", path_name(file->path));
}

void code_map_free(struct code_map *map)
{
    FOR_EACH (file, map->files, map->file_count) {
        free(file->path);
        symbols_free(&file->symbols);
    }
    symbols_free(&map->kernel);
    intern_free(&map->places);
    free(map->modules);
    free(map->files);
    free(map->pages);
}
