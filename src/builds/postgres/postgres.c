#include "builds/postgres/postgres.h"

#include "builds/cache.h"
#include "host/paths.h"
#include "image/manifest.h"
#include "util/file.h"
#include "util/text.h"

bool postgres_is_builtin(const char *name)
{
    return text_equal(name, POSTGRES_DEFAULT) || text_equal(name, POSTGRES_NATIVE) ||
           text_equal(name, POSTGRES_PORTABLE);
}

static struct error *find_portable(const struct architecture *architecture, struct postgres *build)
{
    AUTO_FREE char *manifest = paths_image(architecture, "manifest.json");
    struct digest id;
    TRY(manifest_digest(manifest, "/pg/default/", &id));
    AUTO_FREE char *version = NULL;
    AUTO_FREE char *musl = NULL;
    TRY(postgres_pinned_version("postgres", &version));
    TRY(postgres_pinned_version("musl", &musl));
    *build = (struct postgres){
        .architecture = architecture,
        .id = id,
        .version = TAKE(version),
        .libc = xformat("musl %s", musl),
        .min_kernel = xstrdup(POSTGRES_PORTABLE_KERNEL),
        .bindir = xstrdup("/pg/default/bin"),
    };
    return NULL;
}

static struct error *find_builtin(const char *name, const struct architecture *architecture,
                                  struct postgres *build)
{
    TRY(find_portable(architecture, build));
    if (text_equal(name, POSTGRES_PORTABLE))
        return NULL;
    AUTO_FREE char *archive = paths_image(architecture, POSTGRES_NATIVE_FILE);
    if (!file_exists(archive))
        return error_failed("%s is missing; run `make`", archive);
    struct digest contents;
    TRY(sha256_of_file(archive, &contents));
    build->native_id = postgres_native_id(&build->id, contents.hex);
    build->native_bindir = xstrdup("/pg/default/" POSTGRES_NATIVE_DIR "/bin");
    if (text_equal(name, POSTGRES_NATIVE))
        postgres_choose(build, POSTGRES_NATIVE_KERNEL);
    return NULL;
}

static struct error *unknown_build(const char *name)
{
    AUTO(strings) names = STRINGS(POSTGRES_DEFAULT, POSTGRES_NATIVE, POSTGRES_PORTABLE);
    AUTO_FREE char *hint = cache_suggest(POSTGRES_KIND, name, &names);
    return error_input("there is no PostgreSQL build \"%s\"%s", name,
                       *hint ? hint
                             : "; add it with `pgboot postgres build` or `pgboot postgres import`");
}

struct error *postgres_find_cached(const char *name, const struct architecture *architecture,
                                   struct postgres *build)
{
    /* A cache of 1.0.0 may have an outdated "native", and a "portable" of the user's own. */
    struct digest id;
    if (!text_equal(name, POSTGRES_NATIVE) && cache_find(POSTGRES_KIND, name, &id))
        return postgres_load(&id, build);
    return postgres_is_builtin(name) ? find_builtin(name, architecture, build)
                                     : unknown_build(name);
}

struct error *postgres_find(const char *name, const char *base_dir,
                            const struct architecture *architecture, struct postgres *build)
{
    struct digest id;
    AUTO_FREE char *prefix = path_resolve(base_dir, name);
    if (!*name || cache_use(POSTGRES_KIND, name, &id) || postgres_is_builtin(name) ||
        !dir_exists(prefix))
        return postgres_find_cached(name, architecture, build);
    return postgres_import(prefix, build);
}
