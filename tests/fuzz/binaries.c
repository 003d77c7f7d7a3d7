/* What the builders and the profiler read. The first byte chooses the reader. */
#include "tests/fuzz/support.h"

#include "builds/build_log.h"
#include "builds/cache.h"
#include "builds/download.h"
#include "builds/kernel/kernel_dropped.h"
#include "builds/kernel/kernel_entry.h"
#include "builds/kernel/kernel_image.h"
#include "builds/kernel/modinfo.h"
#include "builds/kernel/modules.h"
#include "builds/postgres/postgres_elf.h"
#include "builds/postgres/postgres_entry.h"
#include "builds/source_tree.h"
#include "util/symbols.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

static const char *file_of(const char *name, const struct buf *input)
{
    return fuzz_file(name, input->data, input->length);
}

static void read_image(struct buf *input)
{
    AUTO(kernel_image) image = {0};
    if (fuzz_accepts(kernel_image_parse(input, &image)))
        FUZZ_CHECK(*image.release >= '0' && *image.release <= '9' &&
                   !strpbrk(image.release, "/ \n"));
}

static void read_module(struct buf *input)
{
    AUTO(modinfo) info = {0};
    if (fuzz_accepts(modinfo_parse(input, &info)))
        FUZZ_CHECK(info.depends.count + info.softdeps.count <= input->length);
}

static void read_module_order(struct buf *input)
{
    fuzz_file("modules/kernel/a/b.ko", "", 0);
    AUTO(buf) order = {0};
    modules_filter_order(input->data, fuzz_path("modules"), &order);
    for (char *cursor = order.data, *line; cursor && (line = text_next_line(&cursor));)
        FUZZ_CHECK(text_after(line, "kernel/") && text_ends_with(line, "/b.ko"));
}

static void read_program(struct buf *input)
{
    AUTO(postgres_elf) needs = {0};
    fuzz_accepts(postgres_elf_read(input, &needs));
    postgres_elf_move_paths(input, "/opt/", "/pg/0123/");
    postgres_elf_move_paths(input, "/a/long/prefix/", "/pg/");
    FUZZ_CHECK(input->data[input->length] == '\0');
}

static void read_libraries(struct buf *input)
{
    AUTO(fields) libraries = {0};
    fuzz_accepts(postgres_elf_parse_libraries(input->data, &libraries));
    FOR_EACH_FIELD (library, &libraries)
        FUZZ_CHECK(library->name[strspn(library->name, ".")] && !strchr(library->name, '/'));
}

static void read_log(struct buf *input)
{
    AUTO_FREE char *cause = build_log_first_error(input->data);
    FUZZ_CHECK(strlen(cause) < 2000);
}

static void read_checksums(struct buf *input)
{
    struct digest digest;
    if (download_find_checksum(input->data, "a.tar", &digest))
        FUZZ_CHECK(strspn(digest.hex, "0123456789abcdef") == 64 && !digest.hex[64]);
}

static void read_definitions(struct buf *input)
{
    AUTO(kernel_recipe) recipe = {.architecture = ARCHITECTURE_X86_64};
    AUTO(strings) lines = {0};
    FUZZ_CHECK(fuzz_accepts(kconfig_parse(&recipe.wanted, "CONFIG_A=y\nCONFIG_B=y\n", "base")));
    FUZZ_CHECK(fuzz_accepts(kconfig_parse(&recipe.fragments, "CONFIG_A=y\n", "fragment")));
    file_of("linux/Kconfig", input);
    const struct kconfig actual = {0};
    FUZZ_CHECK(fuzz_accepts(kernel_find_dropped(&recipe, &actual, fuzz_path("linux"), &lines)));
    FUZZ_CHECK(lines.count >= 1 && text_after(lines.items[0], "CONFIG_A=y"));
}

/* The input is the facts of an entry, and what a name points at. */
static void read_entry(struct buf *input)
{
    const struct digest id = sha256_of("", 0);
    static const char *const files[] = {"kernel/entries/%/facts", "kernel/entries/%/bzImage",
                                        "postgres/entries/%/facts",
                                        "postgres/entries/%/build.cpio.gz"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *mark = strchr(files[i], '%');
        AUTO_FREE char *name =
            xformat("cache/v1/%.*s%s%s", (int)(mark - files[i]), files[i], id.hex, mark + 1);
        file_of(name, input);
    }
    file_of("cache/v1/kernel/names/name", input);
    struct digest found;
    FUZZ_CHECK(!cache_find(KERNEL_KIND, "name", &found) || text_equal(found.hex, id.hex));
    AUTO(kernel) kernel = {0};
    AUTO(postgres) build = {0};
    FUZZ_CHECK(!fuzz_accepts(kernel_load(&id, &kernel)) || kernel.release);
    FUZZ_CHECK(!fuzz_accepts(postgres_load(&id, &build)) || build.version);
}

static void read_patch(struct buf *input)
{
    AUTO(strings) patches = {0};
    AUTO(source_tree) source = {0};
    strings_add(&patches, file_of("patch", input));
    if (fuzz_accepts(source_tree_identify(patches.items[0], NULL, &patches, &source)))
        FUZZ_CHECK(source.patches->text.data[source.patches->text.length - 1] == '\n');
}

/* A table survives formatting and reading, and each function is found at its start. */
static void check_symbols(const struct symbols *symbols)
{
    AUTO(buf) table = {0};
    AUTO(symbols) copy = {0};
    symbols_format(symbols, &table);
    symbols_read_table(&copy, file_of("table", &table));
    FUZZ_CHECK(copy.count == symbols->count);
    for (size_t i = 0; i < copy.count; i++) {
        const struct symbol *symbol = &symbols->items[i];
        FUZZ_CHECK(copy.items[i].start == symbol->start && copy.items[i].size == symbol->size);
        FUZZ_CHECK(text_equal(copy.items[i].name, symbol->name));
        FUZZ_CHECK(!symbol->size || symbols_find(symbols, symbol->start) == symbol);
    }
}

static void read_symbols(struct buf *input)
{
    static void (*const readers[])(struct symbols *, const char *) = {
        symbols_read_kernel, symbols_read_elf, symbols_read_table};
    const char *path = file_of("symbols", input);
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        AUTO(symbols) symbols = {0};
        readers[i](&symbols, path);
        check_symbols(&symbols);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const readers[])(struct buf *) = {
        read_image,     read_module,      read_module_order, read_program, read_libraries, read_log,
        read_checksums, read_definitions, read_entry,        read_patch,   read_symbols,
    };
    if (size == 0 || data[0] < 'a' || data[0] >= 'a' + COUNT_OF(readers))
        return 0;
    /* Without a PATH there is no lzop for libarchive to start. */
    if (!text_equal(getenv("PATH"), fuzz_path("nothing"))) {
        setenv("PATH", fuzz_path("nothing"), 1);
        setenv("PGBOOT_CACHE", fuzz_path("cache"), 1);
    }
    /* Exactly as large as a buffer promises to be, so that the sanitizer sees a byte too far. */
    AUTO_FREE char *bytes = xcalloc(size, 1);
    memcpy(bytes, data + 1, size - 1);
    readers[data[0] - 'a'](&(struct buf){.data = bytes, .length = size - 1});
    return 0;
}
