#include "init/postgres/cluster.h"

#include "init/base/program.h"
#include "init/base/system.h"
#include "model/initdb_options.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WAL_SEGMENT_BYTES (16 << 20)

static struct error *give_to_server(const char *path, mode_t mode)
{
    if (chown(path, POSTGRES_USER, POSTGRES_USER) != 0 || chmod(path, mode) != 0)
        return error_system("cannot give %s to the server's user", path);
    return NULL;
}

/* The template's WAL segment is stored without its trailing zeros, so write them. */
static struct error *pad_segment(const char *path, bool lowmem)
{
    static char zeros[1 << 16];
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (lowmem && ftruncate(fd, WAL_SEGMENT_BYTES) == 0)
        return NULL;
    for (off_t size = lseek(fd, 0, SEEK_END); size < WAL_SEGMENT_BYTES; size += sizeof(zeros))
        TRY(fd_write(fd, path, zeros, MIN_OF(sizeof(zeros), (size_t)(WAL_SEGMENT_BYTES - size))));
    return NULL;
}

enum copy_mode {
    COPY_EXACT,
    COPY_TEMPLATE,
    COPY_TEMPLATE_LOWMEM,
};

static struct error *copy_tree(const char *from, const char *to, enum copy_mode mode)
{
    bool lowmem = mode == COPY_TEMPLATE_LOWMEM;
    if (lowmem && (text_ends_with(to, "/base/1") || text_ends_with(to, "/base/4")))
        return NULL;
    if (!dir_exists(from)) {
        const char *name = path_name(to);
        TRY(file_copy(from, to));
        if (mode != COPY_EXACT && strlen(name) == 24 && strspn(name, "0123456789ABCDEF") == 24)
            TRY(pad_segment(to, lowmem));
        return give_to_server(to, 0600);
    }
    AUTO(strings) names = {0};
    TRY(dir_list(from, &names));
    if (mkdir(to, 0700) != 0)
        return error_system("cannot create %s", to);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *source = xformat("%s/%s", from, names.items[i]);
        AUTO_FREE char *target = xformat("%s/%s", to, names.items[i]);
        TRY(copy_tree(source, target, mode));
    }
    return give_to_server(to, 0700);
}

static struct error *move_wal(void)
{
    /* It was pg_xlog before version 10. */
    const char *wal =
        dir_exists(CLUSTER_DIR "/pg_wal") ? CLUSTER_DIR "/pg_wal" : CLUSTER_DIR "/pg_xlog";
    TRY(copy_tree(wal, STORAGE_WAL "/pg", COPY_EXACT));
    TRY(tree_remove(wal));
    return symlink(STORAGE_WAL "/pg", wal) == 0 ? NULL : error_system("cannot link %s", wal);
}

/* Keeps initdb's work for the boot's later clusters. Only a whole copy gets the name. */
static struct error *keep_as_template(const char *template)
{
    AUTO_FREE char *part = xformat("%s.part", template);
    TRY(tree_remove(part));
    TRY(copy_tree(CLUSTER_DIR, part, COPY_EXACT));
    return rename(part, template) == 0 ? NULL : error_system("cannot create %s", template);
}

/* A native server is alone in its folder, inside the installation whose other files it borrows. */
static char *find_initdb(const char *bindir)
{
    AUTO_FREE char *beside = xformat("%s/initdb", bindir);
    return file_exists(beside) ? TAKE(beside) : xformat("%s/../../bin/initdb", bindir);
}

/* Where initdb lacks that option, it makes no checksums anyway. */
static struct error *adapt_options(const char *initdb, struct fields *options)
{
    if (!fields_get(options, INITDB_NO_CHECKSUMS))
        return NULL;
    AUTO(strings) argv = STRINGS(initdb, "--help");
    AUTO(buf) help = {0};
    TRY(program_run(&argv, &help));
    if (!strstr(buf_text(&help), INITDB_NO_CHECKSUMS))
        fields_remove(options, INITDB_NO_CHECKSUMS);
    return NULL;
}

/* The user's options come last, so they win. */
static struct error *run_initdb(const char *initdb, const struct fields *options)
{
    AUTO(strings) argv =
        STRINGS(initdb, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "-N");
    strings_add_all(&argv, "-D", CLUSTER_DIR, NULL);
    initdb_options_list(options, &argv);
    TRY(program_run(&argv, NULL));
    /* As in the template: initdb's statistics would have autovacuum write to template1. */
    unlink(CLUSTER_DIR "/pg_stat/pgstat.stat");
    return NULL;
}

struct error *cluster_create(const char *bindir, const struct run_settings *settings, bool lowmem)
{
    AUTO_FREE char *template = xformat("%s/../template", bindir);
    AUTO_FREE char *initdb = find_initdb(bindir);
    AUTO(fields) options = {0};
    TRY(initdb_options_parse(settings->initdb ? settings->initdb : "", &options));
    TRY(adapt_options(initdb, &options));
    TRY(give_to_server(STORAGE_DATA, 0755));
    if (dir_exists(template) && !settings->initdb) {
        TRY(copy_tree(template, CLUSTER_DIR, lowmem ? COPY_TEMPLATE_LOWMEM : COPY_TEMPLATE));
    } else {
        TRY(run_initdb(initdb, &options));
        if (!lowmem && !settings->initdb)
            TRY(keep_as_template(template));
    }
    return settings->wal_disk ? move_wal() : NULL;
}
