/*
 * An installation becomes a tree that needs nothing of the guest but a shell:
 *
 *     pg/         its directories, in the host's relative places, as PostgreSQL expects
 *     libraries/  all that it loads, libc included
 *     tz/         the system's time zones, if it has none of its own
 *     loader/     its loader, under each program's name, since that becomes the process's name
 *
 * Each program is replaced by a wrapper script that starts it through the loader.
 */
#include "builds/cache.h"
#include "builds/postgres/postgres.h"
#include "builds/postgres/postgres_elf.h"
#include "util/child.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_PROGRAM ((size_t)1 << 30)
#define QUERY_TIMEOUT_MS 60000
#define MAX_DEPTH 8
#define MAX_FILES 100000
#define MAX_BYTES (INT64_C(4) << 30)

enum install_dir {
    BIN,
    SHARE,
    MODULES,
    DIR_COUNT
};

struct pg_import {
    char *host[DIR_COUNT]; /* the directories */
    size_t shared;         /* the length of the parent that they have in common */
    const char *tree;      /* where the copy is made */
    char *zones;           /* the system's time zones, if it uses those */
    char *loader;          /* on the host */
    struct fields library; /* the path of each, by the name that it is loaded under */
    struct fields facts;
    size_t files; /* copied so far, with directories */
    int64_t bytes;
};

static void pg_import_free(struct pg_import *import)
{
    for (enum install_dir dir = 0; dir < DIR_COUNT; dir++)
        free(import->host[dir]);
    free(import->loader);
    free(import->zones);
    fields_free(&import->library);
    fields_free(&import->facts);
}

static struct error *run_query(const struct strings *argv, struct buf *output)
{
    AUTO(strings) env = STRINGS("LC_ALL=C", "LD_PRELOAD");
    return child_run(&(struct child_spec){.argv = argv, .env = &env},
                     deadline_in_ms(QUERY_TIMEOUT_MS), output);
}

static size_t shared_parent_length(char *const dirs[DIR_COUNT])
{
    const char *first = dirs[0];
    size_t length = (size_t)(path_name(first) - first);
    for (size_t i = 1; i < DIR_COUNT; i++)
        while (length > 0 && (first[length - 1] != '/' || strncmp(first, dirs[i], length) != 0))
            length--;
    return length;
}

static struct error *locate(struct pg_import *import, const char *prefix)
{
    AUTO(strings) argv = {0};
    strings_addf(&argv, "%s/bin/pg_config", prefix);
    if (!file_exists(argv.items[0]))
        return error_input(
            "it has no bin/pg_config; name the directory that PostgreSQL is installed "
            "in, such as /usr/lib/postgresql/15");
    strings_add_all(&argv, "--bindir", "--sharedir", "--pkglibdir", "--version", NULL);
    AUTO(buf) output = {0};
    TRY(run_query(&argv, &output));
    AUTO(strings) lines = strings_of_split(buf_text(&output), "\n");
    const char *version =
        lines.count == DIR_COUNT + 1 ? text_after(lines.items[DIR_COUNT], "PostgreSQL ") : NULL;
    if (!version)
        return error_input("%s does not print what pg_config should", argv.items[0]);
    fields_setf(&import->facts, "version", "%.*s", (int)strcspn(version, " "), version);
    for (enum install_dir dir = 0; dir < DIR_COUNT; dir++) {
        const char *path = lines.items[dir];
        if (*path != '/' || strstr(path, "/../") || text_ends_with(path, "/..") ||
            !dir_exists(path))
            return error_input("pg_config names %s, which is not a plain path to a directory",
                               path);
        import->host[dir] = xstrdup(path);
    }
    import->shared = shared_parent_length(import->host);
    fields_setf(&import->facts, "bindir", "pg/%s", import->host[BIN] + import->shared);
    fields_set(&import->facts, "min_kernel", POSTGRES_NATIVE_KERNEL);
    return NULL;
}

static char *host_path(const struct pg_import *import, enum install_dir dir, const char *name)
{
    return xformat("%s/%s", import->host[dir], name);
}

static char *copy_path(const struct pg_import *import, enum install_dir dir, const char *name)
{
    return xformat("%s/pg/%s/%s", import->tree, import->host[dir] + import->shared, name);
}

/* Follows symlinks, whose targets will not be in the guest. Skips devices, FIFOs and sockets. */
static struct error *copy(struct pg_import *import, const char *from, const char *to, int depth)
{
    struct stat info;
    if (stat(from, &info) != 0 || !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
        return NULL;
    if (++import->files > MAX_FILES || info.st_size > MAX_BYTES - import->bytes)
        return error_input("with %s it exceeds the limit of %d files or %dGB", from, MAX_FILES,
                           (int)(MAX_BYTES >> 30));
    import->bytes += info.st_size;
    if (S_ISREG(info.st_mode)) {
        AUTO_FREE char *parent = path_parent(to);
        TRY(dir_create(parent));
        return file_copy(from, to);
    }
    if (depth > MAX_DEPTH)
        return error_input("%s is nested too deeply; is there a symlink loop?", from);
    AUTO(strings) names = {0};
    TRY(dir_list(from, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *inner_from = path_resolve(from, names.items[i]);
        AUTO_FREE char *inner_to = path_resolve(to, names.items[i]);
        TRY(copy(import, inner_from, inner_to, depth + 1));
    }
    return NULL;
}

static struct error *copy_over(struct pg_import *import, enum install_dir dir, const char *name)
{
    AUTO_FREE char *from = host_path(import, dir, name);
    AUTO_FREE char *to = copy_path(import, dir, name);
    return copy(import, from, to, 0);
}

static struct error *list_libraries(const struct pg_import *import, const char *file,
                                    struct fields *libraries)
{
    AUTO(strings) argv = STRINGS(import->loader, "--list", file);
    AUTO(buf) listing = {0};
    TRY(error_as_input(run_query(&argv, &listing)));
    return postgres_elf_parse_libraries(buf_text(&listing), libraries);
}

/* Reads an ELF file, and records the loader and the kernel that it needs. */
static struct error *inspect(struct pg_import *import, const char *path, struct buf *bytes)
{
    AUTO(postgres_elf) needs = {0};
    TRY(error_as_input(file_read(path, MAX_PROGRAM, bytes)));
    TRY(error_wrap(postgres_elf_read(bytes, &needs), "%s", path));
    if (!import->loader)
        import->loader = TAKE(needs.loader);
    if (!import->loader)
        return error_input("%s is linked statically, so it cannot load PL/pgSQL", path);
    const char *so_far = fields_get(&import->facts, "min_kernel");
    if (needs.min_kernel && text_compare_versions(needs.min_kernel, so_far) > 0)
        fields_set(&import->facts, "min_kernel", needs.min_kernel);
    return NULL;
}

static struct error *write_wrapper(const struct pg_import *import, const char *name)
{
    AUTO(strings) levels = strings_of_split(fields_get(&import->facts, "bindir"), "/");
    AUTO(buf) script = {0};
    buf_add_text(&script, "#!/bin/sh\ntop=${0%/*}");
    for (size_t i = 0; i < levels.count; i++)
        buf_add_text(&script, "/..");
    buf_printf(&script,
               "\nexec \"$top/loader/%s\" --library-path \"$top/libraries\" \"$0.elf\" \"$@\"\n",
               name);
    AUTO_FREE char *path = copy_path(import, BIN, name);
    TRY(file_write(path, script.data, script.length));
    return chmod(path, 0755) == 0 ? NULL : error_system("cannot write %s", path);
}

static struct error *add_program(struct pg_import *import, const char *name)
{
    AUTO_FREE char *path = host_path(import, BIN, name);
    AUTO(buf) bytes = {0};
    TRY(inspect(import, path, &bytes));
    TRY(error_wrap(list_libraries(import, path, &import->library), "%s", path));
    AUTO_FREE char *renamed = xformat("%s" POSTGRES_ELF_SUFFIX, name);
    AUTO_FREE char *program = copy_path(import, BIN, renamed);
    AUTO_FREE char *loader = xformat("%s/loader/%s", import->tree, name);
    TRY(copy(import, path, program, 0));
    TRY(copy(import, import->loader, loader, 0));
    return write_wrapper(import, name);
}

/* Modules that need further libraries, as JIT and PL/Perl do, are left out. */
static bool is_portable_module(const struct pg_import *import, const char *path)
{
    AUTO(buf) bytes = {0};
    AUTO(fields) needed = {0};
    AUTO_PTR(error) error = file_read(path, MAX_PROGRAM, &bytes);
    static const char mark[] = "Pg_magic_func";
    if (error || !memmem(buf_text(&bytes), bytes.length, mark, sizeof(mark)))
        return false;
    error = list_libraries(import, path, &needed);
    FOR_EACH_FIELD (library, &needed)
        if (!fields_get(&import->library, library->name))
            return false;
    return !error;
}

static struct error *add_modules(struct pg_import *import)
{
    AUTO(strings) names = {0};
    TRY(dir_list(import->host[MODULES], &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = host_path(import, MODULES, names.items[i]);
        /* initdb needs these two. */
        bool essential = text_has_word("plpgsql.so dict_snowball.so", names.items[i]);
        if (essential || (text_ends_with(path, ".so") && is_portable_module(import, path)))
            TRY(copy_over(import, MODULES, names.items[i]));
    }
    return NULL;
}

/* The directory may be shared with other software, as it is in a conda environment. */
static bool is_server_data(const char *name)
{
    static const char *const endings[] = {
        ".bki",      ".sql",     ".sample",      ".txt",         "description",
        "extension", "timezone", "timezonesets", "tsearch_data",
    };
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i]))
            return true;
    return false;
}

static struct error *add_share(struct pg_import *import)
{
    AUTO(strings) names = {0};
    TRY(dir_list(import->host[SHARE], &names));
    if (!strings_contain(&names, "postgres.bki"))
        return error_input("%s has no postgres.bki, which initdb needs", import->host[SHARE]);
    for (size_t i = 0; i < names.count; i++)
        if (is_server_data(names.items[i]))
            TRY(copy_over(import, SHARE, names.items[i]));
    return NULL;
}

static struct error *add_zones(struct pg_import *import)
{
    static const char system_zones[] = "/usr/share/zoneinfo";
    AUTO_FREE char *own = host_path(import, SHARE, "timezone");
    AUTO_FREE char *server = host_path(import, BIN, "postgres");
    AUTO(buf) bytes = {0};
    TRY(file_read(server, MAX_PROGRAM, &bytes));
    if (dir_exists(own) || !dir_exists(system_zones) ||
        !memmem(bytes.data, bytes.length, system_zones, sizeof(system_zones)))
        return NULL;
    import->zones = xstrdup(system_zones);
    AUTO(strings) names = {0};
    TRY(dir_list(system_zones, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *from = path_resolve(system_zones, names.items[i]);
        AUTO_FREE char *to = xformat("%s/tz/%s", import->tree, names.items[i]);
        if (!text_has_word("posix right localtime", names.items[i]))
            TRY(copy(import, from, to, 0));
    }
    return NULL;
}

static void record_glibc(struct pg_import *import, const char *path, const struct buf *bytes)
{
    static const char mark[] = " release version ";
    const char *found = memmem(buf_text(bytes), bytes->length, mark, strlen(mark));
    const char *version = found ? found + strlen(mark) : "";
    size_t length = strspn(version, "0123456789.");
    length -= length > 0 && version[length - 1] == '.';
    fields_setf(&import->facts, "libc", "glibc %.*s", (int)length, version);
    /* Before 2.34, glibc loads this by itself in order to read /etc/passwd. */
    AUTO_FREE char *dir = path_parent(path);
    AUTO_FREE char *users = path_resolve(dir, "libnss_files.so.2");
    fields_set(&import->library, path_name(users), users);
}

static struct error *add_libraries(struct pg_import *import)
{
    const char *glibc = fields_get(&import->library, "libc.so.6");
    fields_set(&import->facts, "libc", strstr(import->loader, "musl") ? "musl" : "unknown");
    if (glibc) {
        AUTO(buf) bytes = {0};
        TRY(inspect(import, glibc, &bytes));
        record_glibc(import, glibc, &bytes);
    }
    FOR_EACH_FIELD (library, &import->library) {
        AUTO_FREE char *to = xformat("%s/libraries/%s", import->tree, library->name);
        TRY(copy(import, library->value, to, 0));
    }
    return NULL;
}

/*
 * conda writes its prefix into the programs, so they do not look for their files relative to
 * themselves. Replace that prefix, and the system's time zones, with their paths in the guest.
 */
static struct error *relocate(const struct pg_import *import, const struct digest *id)
{
    AUTO_FREE char *prefix = xstrndup(import->host[BIN], import->shared);
    AUTO_FREE char *mark = xformat("%sconda-meta", prefix);
    AUTO_FREE char *dir = postgres_guest_dir(id);
    AUTO_FREE char *guest_prefix = xformat("%s/pg/", dir);
    AUTO_FREE char *guest_zones = xformat("%s/tz", dir);
    static const char *const programs[] = {"postgres.elf", "initdb.elf"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        AUTO_FREE char *path = copy_path(import, BIN, programs[i]);
        AUTO(buf) bytes = {0};
        TRY(file_read(path, MAX_PROGRAM, &bytes));
        if (dir_exists(mark))
            postgres_elf_move_paths(&bytes, prefix, guest_prefix);
        if (import->zones)
            postgres_elf_move_paths(&bytes, import->zones, guest_zones);
        TRY(file_write(path, bytes.data, bytes.length));
    }
    return NULL;
}

static struct error *gather(struct pg_import *import, const char *prefix)
{
    TRY(locate(import, prefix));
    if (architecture_to_store(architecture_host()))
        fields_set(&import->facts, "architecture", architecture_host()->name);
    TRY(add_program(import, "postgres"));
    TRY(add_program(import, "initdb"));
    TRY(add_share(import));
    TRY(add_zones(import));
    TRY(add_modules(import));
    return add_libraries(import);
}

struct error *postgres_import(const char *prefix, struct postgres *build)
{
    AUTO(workdir) draft = {0};
    TRY(cache_draft_start(POSTGRES_KIND, &draft));
    AUTO_FREE char *tree = path_resolve(draft.path, "tree");
    AUTO(pg_import) import = {.tree = tree};
    TRY(error_wrap(gather(&import, prefix), "cannot import %s", prefix));
    struct digest id;
    TRY(postgres_identify(tree, &import.facts, &id));
    TRY(relocate(&import, &id));
    TRY(postgres_store(&id, tree, NULL, &import.facts));
    return postgres_load(&id, build);
}
