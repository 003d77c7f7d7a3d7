#include "builds/postgres/postgres_entry.h"

#include "builds/cache.h"
#include "builds/source_tree.h"
#include "host/paths.h"
#include "image/pins.h"
#include "image/symbol_tables.h"
#include "util/file.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>

#define ARCHIVE_FILE "build.cpio.gz"

char *postgres_guest_dir(const struct digest *id)
{
    return xformat("/pg/%.12s", id->hex);
}

static char *archive_name(const struct digest *id)
{
    return xformat("postgres-%.12s", id->hex);
}

struct error *postgres_identify(const char *tree, const struct fields *facts, struct digest *id)
{
    AUTO(source_tree) contents = {0};
    TRY(source_tree_identify(tree, NULL, NULL, &contents));
    AUTO(buf) identity = {0};
    buf_printf(&identity, "%s ", contents.origin.hex);
    fields_encode(facts, &identity);
    *id = sha256_of(identity.data, identity.length);
    return NULL;
}

struct digest postgres_native_id(const struct digest *build, const char *contents)
{
    struct sha256 hash = sha256_start();
    sha256_add_text(&hash, build->hex);
    sha256_add_text(&hash, contents);
    return sha256_finish(&hash);
}

bool postgres_can_run_native(const char *kernel)
{
    return kernel && text_compare_versions(kernel, POSTGRES_NATIVE_KERNEL) >= 0;
}

void postgres_choose(struct postgres *build, const char *oldest_kernel)
{
    if (!build->native_bindir || !postgres_can_run_native(oldest_kernel))
        return;
    build->id = build->native_id;
    free(build->bindir);
    build->bindir = TAKE(build->native_bindir);
    replace_string(&build->min_kernel, POSTGRES_NATIVE_KERNEL);
    if (!build->archive) {
        build->object = paths_image(build->architecture, POSTGRES_NATIVE_FILE);
        build->archive_name = xstrdup(POSTGRES_NATIVE_ARCHIVE);
    }
}

const char *postgres_variant(const char *min_kernel)
{
    return text_equal(min_kernel, POSTGRES_PORTABLE_KERNEL) ? "portable" : "native";
}

struct error *postgres_store(const struct digest *id, const char *tree, const char *symbols,
                             const struct fields *facts)
{
    if (cache_use(POSTGRES_KIND, id->hex, &(struct digest){0}))
        return NULL;
    AUTO(workdir) draft = {0};
    TRY(cache_draft_start(POSTGRES_KIND, &draft));
    AUTO_FREE char *name = archive_name(id);
    AUTO_FREE char *dir = postgres_guest_dir(id);
    AUTO_FREE char *archive = path_resolve(draft.path, ARCHIVE_FILE);
    AUTO_PTR(cpio) cpio = cpio_new(name);
    TRY(cpio_add_tree(cpio, dir, tree));
    TRY(cpio_write(cpio, archive));
    AUTO_FREE char *kept = path_resolve(draft.path, "symbols");
    if (symbols && rename(symbols, kept) != 0)
        return error_system("cannot create %s", kept);
    return cache_commit(POSTGRES_KIND, &draft, id, facts);
}

struct error *postgres_load(const struct digest *id, struct postgres *build)
{
    AUTO(fields) facts = {0};
    TRY(cache_read_facts(POSTGRES_KIND, id, &facts));
    AUTO_FREE char *dir = postgres_guest_dir(id);
    const struct architecture *architecture = NULL;
    TRY(error_wrap(architecture_parse(fields_get(&facts, "architecture"), &architecture),
                   "the cache's PostgreSQL build %.12s", id->hex));
    *build = (struct postgres){
        .architecture = architecture,
        .id = *id,
        .entry = *id,
        .bindir = path_resolve(dir, fields_get_or(&facts, "bindir", "bin")),
        .archive = cache_entry_path(POSTGRES_KIND, id, ARCHIVE_FILE),
        .archive_name = archive_name(id),
    };
    replace_string(&build->version, fields_get(&facts, "version"));
    replace_string(&build->libc, fields_get(&facts, "libc"));
    replace_string(&build->min_kernel, fields_get(&facts, "min_kernel"));
    const char *native = fields_get(&facts, "native_bindir");
    if (native) {
        build->native_id = postgres_native_id(id, "");
        build->native_bindir = path_resolve(dir, native);
    }
    if (build->version && build->libc && build->min_kernel && file_exists(build->archive))
        return NULL;
    postgres_free(build);
    return cache_damaged(POSTGRES_KIND, id);
}

struct error *postgres_symbols(const struct postgres *build, char **archive, char **name)
{
    AUTO_FREE char *programs = cache_entry_path(POSTGRES_KIND, &build->entry, "symbols");
    if (!build->archive || !dir_exists(programs))
        return NULL;
    *name = xformat(SYMBOL_TABLES_ARCHIVE "-%.12s", build->entry.hex);
    *archive = cache_entry_path(POSTGRES_KIND, &build->entry, "symbols.cpio.gz");
    if (file_exists(*archive))
        return NULL;
    AUTO_FREE char *dir = postgres_guest_dir(&build->entry);
    AUTO_PTR(cpio) cpio = cpio_new(*name);
    TRY(symbol_tables_add(cpio, dir, programs));
    return cpio_write(cpio, *archive);
}

struct error *postgres_pinned_version(const char *source, char **version)
{
    AUTO_FREE char *file = paths_source("rootfs/sources.txt");
    AUTO(pins) pins = {0};
    TRY(pins_read(file, &pins));
    for (size_t i = 0; i < pins.count; i++)
        if (text_equal(pins.items[i].name, source))
            replace_string(version, pins.items[i].version);
    return *version ? NULL : error_failed("%s has no source \"%s\"", file, source);
}

void postgres_free(struct postgres *build)
{
    free(build->version);
    free(build->libc);
    free(build->min_kernel);
    free(build->bindir);
    free(build->archive);
    free(build->object);
    free(build->archive_name);
    free(build->native_bindir);
    *build = (struct postgres){0};
}
