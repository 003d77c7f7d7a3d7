/* Builds PostgreSQL from the user's recipe, with rootfs/extra/postgres-full. */
#include "builds/build_log.h"
#include "builds/cache.h"
#include "builds/download.h"
#include "builds/postgres/postgres.h"
#include "builds/source_tree.h"
#include "host/notice.h"
#include "host/paths.h"
#include "util/file.h"
#include "util/programs.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UPSTREAM "https://ftp.postgresql.org/pub/source"
#define TOOLS "gcc ld make perl curl bzip2 xz /usr/include/stdio.h /usr/include/linux/version.h"
/* Part of each key: increase it when the same inputs give another entry. */
#define ENTRY_REVISION "1"
#define PACKAGE "postgres-full"
#define OLDEST_VERSION "9.3"
#define MAX_CONFIGURE (16 << 20)

/* Which of the two servers an entry keeps. */
enum servers {
    SERVERS_BOTH,
    SERVERS_PORTABLE,
    SERVERS_NATIVE,
};
static const char *const servers_names[] = {"both", POSTGRES_PORTABLE, POSTGRES_NATIVE};

/* A recipe, checked and with its paths resolved. */
struct postgres_recipe {
    const struct architecture *architecture;
    char *source; /* a path, unless is_release */
    bool is_release;
    const char *revision;
    enum servers servers;
    struct strings patches;
    struct strings options; /* for configure */
};

static void postgres_recipe_free(struct postgres_recipe *recipe)
{
    free(recipe->source);
    strings_free(&recipe->patches);
    strings_free(&recipe->options);
}

/* "15.18", "9.6.24", "18beta1" */
static bool is_version(const char *text)
{
    size_t number = strspn(text, "0123456789.");
    const char *stage = text_after(text + number, "beta");
    if (!stage)
        stage = text_after(text + number, "rc");
    if (number == 0 || *text == '.' || text[number - 1] == '.')
        return false;
    return stage ? *stage && !stage[strspn(stage, "0123456789")]
                 : !text[number] && strchr(text, '.');
}

static struct error *check_version(const char *version)
{
    if (!text_after(version, OLDEST_VERSION) && text_compare_versions(version, OLDEST_VERSION) < 0)
        return error_input("PostgreSQL %s cannot run in the guest, which needs initdb --nosync and "
                           "unix_socket_directories; both came with " OLDEST_VERSION,
                           version);
    return NULL;
}

static void read_source(const struct fields *keys, const char *base_dir,
                        struct postgres_recipe *recipe, struct strings *problems)
{
    const char *source = fields_get_or(keys, "source", "");
    const char *git = fields_get(keys, "git");
    AUTO_FREE char *path = path_resolve(base_dir, git ? git : source);
    bool exists = file_exists(path);
    recipe->revision = git ? source : NULL;
    recipe->is_release =
        !git && (text_equal(source, POSTGRES_DEFAULT) || (!exists && is_version(source)));
    recipe->source = xstrdup(recipe->is_release ? source : path);
    AUTO_PTR(error) too_old =
        recipe->is_release && is_version(source) ? check_version(source) : NULL;
    /* So that a patch is all that sets this build apart from the image's. */
    if (recipe->is_release && text_equal(source, POSTGRES_DEFAULT))
        strings_add_all(&recipe->options, "--without-lz4", "--without-zstd", NULL);
    if (too_old)
        strings_add(problems, too_old->message);
    else if (!*source)
        strings_add(problems, "source is missing: default, a version, a tarball, a tree or a git "
                              "revision");
    else if (git && !dir_exists(path))
        strings_addf(problems, "the git repository %s does not exist", path);
    else if (!recipe->is_release && !exists)
        strings_addf(problems, "the source %s does not exist, and is not a version such as 15.18",
                     path);
}

static void read_options(const char *text, struct postgres_recipe *recipe, struct strings *problems)
{
    static const char *const reserved[] = {"--prefix", "--exec-prefix", "--bindir",
                                           "--libdir", "--data",        "CC="};
    size_t first = recipe->options.count;
    if (!strings_split_quoted(&recipe->options, text, "\"'"))
        strings_addf(problems, "configure has a quote that is not closed: %s", text);
    for (size_t i = first; i < recipe->options.count; i++) {
        const char *option = recipe->options.items[i];
        if (*option != '-' && !strchr(option, '='))
            strings_addf(problems, "configure takes --OPTION or NAME=VALUE, not \"%s\"", option);
        for (size_t j = 0; j < COUNT_OF(reserved); j++)
            if (text_after(option, reserved[j]))
                strings_addf(problems, "configure cannot take %s: pgboot sets that itself", option);
    }
}

static void read_recipe(const struct fields *keys, const char *base_dir,
                        struct postgres_recipe *recipe, struct strings *problems)
{
    AUTO(strings) known = STRINGS("source", "git", "patch", "configure", "native", "architecture");
    AUTO_PTR(error) unknown = architecture_parse(
        fields_get_or(keys, "architecture", architecture_host()->name), &recipe->architecture);
    if (unknown)
        strings_add(problems, unknown->message);
    read_source(keys, base_dir, recipe, problems);
    FOR_EACH_FIELD (field, keys) {
        if (text_equal(field->name, "patch")) {
            AUTO_FREE char *path = path_resolve(base_dir, field->value);
            strings_add(&recipe->patches, path);
            if (!file_exists(path) || dir_exists(path))
                strings_addf(problems, "the patch %s does not exist", path);
        } else if (text_equal(field->name, "configure")) {
            read_options(field->value, recipe, problems);
        } else if (text_equal(field->name, "native")) {
            bool native = false;
            if (!text_to_bool(field->value, &native))
                strings_addf(problems, "native is yes or no, not \"%s\"", field->value);
            recipe->servers = native ? SERVERS_NATIVE : SERVERS_PORTABLE;
        } else if (!strings_contain(&known, field->name)) {
            AUTO_FREE char *hint = text_suggest(field->name, &known);
            strings_addf(problems, "unknown key \"%s\"%s", field->name, hint);
        }
    }
}

void postgres_recipe_check(const struct fields *keys, const char *base_dir,
                           struct strings *problems, struct strings *inputs)
{
    AUTO(postgres_recipe) recipe = {0};
    read_recipe(keys, base_dir, &recipe, problems);
    for (size_t i = 0; i < recipe.patches.count; i++)
        if (file_exists(recipe.patches.items[i]))
            strings_add(inputs, recipe.patches.items[i]);
}

/* If make runs us, the scripts do not inherit its jobserver, so they get no MAKEFLAGS either. */
static struct strings script_environment(const struct architecture *architecture)
{
    struct strings env = STRINGS("MAKEFLAGS");
    strings_addf(&env, "PGBOOT_ARCH=%s", architecture->name);
    return env;
}

/* Runs one of the image's build scripts, and returns the line that it prints. */
static struct error *run_script(const char *script, const char *action,
                                const struct architecture *architecture, char **answer)
{
    AUTO(strings) env = script_environment(architecture);
    AUTO(strings) argv = {0};
    strings_add_owned(&argv, paths_source(script));
    if (action)
        strings_add(&argv, action);
    strings_add(&argv, action ? PACKAGE : "postgres");
    AUTO(buf) output = {0};
    TRY(build_run_tool((struct child_spec){.argv = &argv, .env = &env}, &output));
    *answer = xstrndup(buf_text(&output), strcspn(buf_text(&output), "\n"));
    return NULL;
}

/* A trim may remove the tarball before we hold it. */
static struct error *fetch_pinned(char **tarball)
{
    for (int tries = 0; tries < 3; tries++) {
        free(TAKE(*tarball));
        TRY(run_script("scripts/package/fetch.sh", NULL, architecture_host(), tarball));
        if (cache_hold(*tarball))
            return NULL;
    }
    return error_failed("%s keeps disappearing from the cache", *tarball);
}

static struct error *fetch_release(const char *version, char **tarball)
{
    AUTO_FREE char *pinned = NULL;
    TRY(postgres_pinned_version("postgres", &pinned));
    if (text_equal(version, POSTGRES_DEFAULT) || text_equal(version, pinned))
        return fetch_pinned(tarball);
    const char *mirror = text_getenv("PGBOOT_POSTGRES_MIRROR", UPSTREAM);
    AUTO_FREE char *url = xformat("%s/v%s/postgresql-%s.tar.bz2", mirror, version, version);
    AUTO_FREE char *sums_url = xformat("%s.sha256", url);
    return download_checked(url, sums_url, tarball);
}

static struct error *make_key(const struct postgres_recipe *recipe,
                              const struct source_tree *source, struct digest *key)
{
    AUTO_FREE char *steps = NULL;
    TRY(run_script("scripts/package.sh", "key", recipe->architecture, &steps));
    struct sha256 hash = sha256_start();
    sha256_add_text(&hash, ENTRY_REVISION);
    sha256_add_text(&hash, steps);
    sha256_add_text(&hash, source->key.hex);
    sha256_add_text(&hash, servers_names[recipe->servers]);
    for (size_t i = 0; i < recipe->options.count; i++)
        sha256_add_text(&hash, recipe->options.items[i]);
    *key = sha256_finish(&hash);
    return NULL;
}

static struct error *check_tree(const struct postgres_recipe *recipe, const char *tree)
{
    if (!source_tree_has(tree, "configure") || !source_tree_has(tree, "src/backend/Makefile"))
        return error_input("%s is not a PostgreSQL source tree", recipe->source);
    AUTO_FREE char *configure = path_resolve(tree, "configure");
    AUTO(buf) script = {0};
    TRY(file_read(configure, MAX_CONFIGURE, &script));
    static const char mark[] = "\nPACKAGE_VERSION='";
    const char *line = strstr(buf_text(&script), mark);
    if (line) {
        AUTO_FREE char *version = xstrndup(line + strlen(mark), strcspn(line + strlen(mark), "'"));
        TRY(check_version(version));
    }
    if (source_tree_has(tree, "src/Makefile.global"))
        return error_input("%s has been configured; run `make distclean` there, or use --git",
                           recipe->source);
    return source_tree_has(tree, "src/backend/parser/gram.c") ? NULL
                                                              : programs_require("bison flex");
}

static struct error *compile(const struct postgres_recipe *recipe, const struct digest *key,
                             const char *tree, const char *out)
{
    AUTO(build_log) log = {0};
    TRY(build_log_open(POSTGRES_KIND, key, &log));
    notice("building PostgreSQL from %s; the log is %s",
           recipe->revision ? recipe->revision : recipe->source, log.path);
    AUTO(strings) argv = {0};
    strings_add_owned(&argv, paths_source("scripts/package.sh"));
    strings_add_all(&argv, "from", PACKAGE, tree, out, NULL);
    strings_append(&argv, &recipe->options);
    AUTO(strings) env = script_environment(recipe->architecture);
    return build_log_run(&log, "building PostgreSQL",
                         (struct child_spec){.argv = &argv, .env = &env});
}

/* The build leaves the native server apart. This moves it beside or over the portable one. */
static struct error *keep_native(enum servers servers, const char *out, const char *part)
{
    bool alone = servers == SERVERS_NATIVE;
    AUTO_FREE char *from = xformat("%s/native/%s/pg/default/" POSTGRES_NATIVE_DIR "%s", out, part,
                                   alone ? "/bin/postgres" : "");
    AUTO_FREE char *to =
        xformat("%s/%s/pg/default/%s", out, part, alone ? "bin/postgres" : POSTGRES_NATIVE_DIR);
    return rename(from, to) == 0 ? NULL : error_system("cannot create %s", to);
}

static struct error *store(const struct postgres_recipe *recipe, const char *out,
                           struct postgres *build)
{
    AUTO_FREE char *installation = path_resolve(out, "root/pg/default");
    AUTO_FREE char *symbols = path_resolve(out, "symbols/pg/default");
    if (recipe->servers != SERVERS_PORTABLE) {
        TRY(keep_native(recipe->servers, out, "root"));
        TRY(keep_native(recipe->servers, out, "symbols"));
    }
    AUTO_FREE char *version = file_read_value("%s/version", out);
    AUTO_FREE char *musl = NULL;
    TRY(postgres_pinned_version("musl", &musl));
    AUTO(fields) facts = {0};
    fields_set(&facts, "version", version ? version : "unknown");
    fields_setf(&facts, "libc", "musl %s", musl);
    fields_set(&facts, "min_kernel",
               recipe->servers == SERVERS_NATIVE ? POSTGRES_NATIVE_KERNEL
                                                 : POSTGRES_PORTABLE_KERNEL);
    fields_set(&facts, "bindir", "bin");
    if (recipe->servers == SERVERS_BOTH)
        fields_set(&facts, "native_bindir", POSTGRES_NATIVE_DIR "/bin");
    if (architecture_to_store(recipe->architecture))
        fields_set(&facts, "architecture", recipe->architecture->name);
    struct digest id;
    TRY(postgres_identify(installation, &facts, &id));
    TRY(postgres_store(&id, installation, symbols, &facts));
    return postgres_load(&id, build);
}

static struct error *build_uncached(const struct postgres_recipe *recipe,
                                    const struct source_tree *source, const struct digest *key,
                                    struct postgres *build)
{
    AUTO(workdir) draft = {0};
    TRY(cache_draft_start(POSTGRES_KIND, &draft));
    AUTO_FREE char *tree = path_resolve(draft.path, "source");
    AUTO_FREE char *out = path_resolve(draft.path, "out");
    TRY(source_tree_prepare(source, tree));
    TRY(check_tree(recipe, tree));
    TRY(compile(recipe, key, tree, out));
    TRY(store(recipe, out, build));
    return cache_remember(POSTGRES_KIND, key, &build->id);
}

struct error *postgres_recipe_build(const struct fields *keys, const char *base_dir,
                                    struct postgres *build)
{
    AUTO(postgres_recipe) recipe = {0};
    AUTO(strings) problems = {0};
    read_recipe(keys, base_dir, &recipe, &problems);
    AUTO_FREE char *list = strings_join(&problems, "\n");
    if (problems.count)
        return error_input("%s", list);
    TRY(programs_require(TOOLS));
    AUTO_FREE char *tarball = NULL;
    if (recipe.is_release)
        TRY(fetch_release(recipe.source, &tarball));
    AUTO(source_tree) source = {0};
    TRY(source_tree_identify(tarball ? tarball : recipe.source, recipe.revision, &recipe.patches,
                             &source));
    struct digest key;
    TRY(make_key(&recipe, &source, &key));

    AUTO_CLOSE int lock = -1;
    TRY(cache_lock(POSTGRES_KIND, &key, &lock));
    struct digest id;
    return cache_recall(POSTGRES_KIND, &key, &id) ? postgres_load(&id, build)
                                                  : build_uncached(&recipe, &source, &key, build);
}

struct error *postgres_build_full(const char *name, bool compression,
                                  const struct architecture *architecture, struct postgres *build)
{
    AUTO_FREE char *version = NULL;
    TRY(postgres_pinned_version("postgres", &version));
    AUTO(fields) keys = {0};
    fields_set(&keys, "source", compression ? version : POSTGRES_DEFAULT);
    fields_set(&keys, "architecture", architecture->name);
    if (!text_equal(name, POSTGRES_DEFAULT))
        fields_set(&keys, "native", text_equal(name, POSTGRES_NATIVE) ? "yes" : "no");
    return error_wrap(postgres_recipe_build(&keys, "/", build),
                      "PostgreSQL %s with what the image leaves out", version);
}
