#include "builds/postgres/postgres_probe.h"

#include "builds/postgres/postgres_elf.h"
#include "builds/unpack.h"
#include "model/architecture.h"
#include "util/child.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>

#define MAX_PROGRAM ((size_t)1 << 30)
#define TIMEOUT_MS 60000

static struct error *list_files(const char *dir, struct strings *files)
{
    AUTO(strings) names = {0};
    TRY(dir_list(dir, &names));
    strings_append(files, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_resolve(dir, names.items[i]);
        if (dir_exists(path))
            TRY(list_files(path, files));
    }
    return NULL;
}

/* An import may have the guest's paths in it. This makes them relative, at the same length. */
static struct error *make_paths_relative(const char *program, const char *top)
{
    AUTO(buf) bytes = {0};
    TRY(file_read(program, MAX_PROGRAM, &bytes));
    AUTO_FREE char *relative = xformat("pg/%s", top + strlen("/pg"));
    postgres_elf_move_paths(&bytes, top, relative);
    return file_write(program, bytes.data, bytes.length);
}

/* The image's loader tells its architecture. That of another than the host's needs an emulator. */
static void add_loader(const char *root, struct strings *command)
{
    FOR_EACH (architecture, architectures, ARCHITECTURE_COUNT) {
        AUTO_FREE char *loader = xformat("%s/lib/ld-musl-%s.so.1", root, architecture->machine);
        if (!file_exists(loader))
            continue;
        if (architecture != architecture_host())
            strings_addf(command, "qemu-%s", architecture->machine);
        strings_add(command, loader);
    }
}

/* With -C the server only reads its settings and prints one, which even root may do. */
static struct error *ask(const struct postgres_probe *probe, const char *name,
                         const struct field *settings, size_t count)
{
    AUTO(strings) argv = {0};
    strings_append(&argv, &probe->command);
    strings_add_all(&argv, "-C", name, "-D", ".", "--log_line_prefix=", NULL);
    for (size_t i = 0; i < count; i++)
        strings_addf(&argv, "--%s=%s", settings[i].name, settings[i].value);
    AUTO(strings) env = STRINGS("LC_ALL=C", "LD_PRELOAD", "LD_LIBRARY_PATH", "PGPORT",
                                "PGDATESTYLE", "PGCLIENTENCODING");
    AUTO(buf) output = {0};
    return child_run(&(struct child_spec){.argv = &argv, .env = &env, .dir = probe->root.path},
                     deadline_in_ms(TIMEOUT_MS), &output);
}

struct error *postgres_probe_open(struct postgres_probe *probe, const struct strings *archives,
                                  const char *bindir)
{
    TRY(workdir_open(&probe->root));
    const char *root = probe->root.path;
    for (size_t i = 0; i < archives->count; i++)
        TRY(unpack_cpio(archives->items[i], root));
    const char *inside = text_after(bindir, "/pg/");
    if (!inside)
        return error_input("%s is not in /pg", bindir);
    AUTO_FREE char *top = xformat("/pg/%.*s", (int)strcspn(inside, "/"), inside);
    AUTO_FREE char *unpacked = xformat("%s%s", root, top);
    TRY(list_files(unpacked, &probe->files));
    AUTO_FREE char *imported = xformat("%s%s/postgres" POSTGRES_ELF_SUFFIX, root, bindir);
    if (file_exists(imported))
        TRY(make_paths_relative(imported, top));
    else
        add_loader(root, &probe->command);
    strings_addf(&probe->command, "%s%s/postgres", root, bindir);
    AUTO_FREE char *config = path_resolve(root, "postgresql.conf");
    TRY(file_write(config, "", 0));
    return ask(probe, "port", NULL, 0);
}

struct error *postgres_probe_set(const struct postgres_probe *probe, const struct field *settings,
                                 size_t count)
{
    AUTO_PTR(error) error = ask(probe, "port", settings, count);
    const char *words = error ? strstr(error->message, "FATAL:") : NULL;
    if (!words)
        return TAKE(error);
    AUTO(strings) parts = strings_of_split(words + strlen("FATAL:"), " \n");
    AUTO_FREE char *line = strings_join(&parts, " ");
    return error_input("%s", line);
}

bool postgres_probe_has_setting(const struct postgres_probe *probe, const char *name)
{
    AUTO_PTR(error) error = ask(probe, name, NULL, 0);
    return !error || !strstr(error->message, "unrecognized configuration parameter");
}

void postgres_probe_free(struct postgres_probe *probe)
{
    workdir_free(&probe->root);
    strings_free(&probe->command);
    strings_free(&probe->files);
}
