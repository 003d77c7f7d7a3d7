#include "builds/kernel/kernel_fetch.h"

#include "builds/cache.h"
#include "builds/kernel/kernel.h"
#include "builds/kernel/kernel_debian.h"
#include "builds/kernel/kernel_mainline.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <regex.h>
#include <string.h>

static struct error *from_host(const struct architecture *architecture, const char *rest,
                               const struct fetch_options *options, const char *dir)
{
    (void)options;
    return kernel_debian_download_default(architecture, text_after(rest, "-"), dir);
}

static struct error *from_suite(const struct architecture *architecture, const char *rest,
                                const struct fetch_options *options, const char *dir)
{
    (void)options;
    AUTO(strings) parts = strings_of_split(rest, "/");
    return kernel_debian_download(architecture, parts.items[0], parts.items[1], dir);
}

static struct error *from_mainline(const struct architecture *architecture, const char *rest,
                                   const struct fetch_options *options, const char *dir)
{
    return kernel_mainline_download(architecture, rest, options->allow_unsigned, dir);
}

static const struct kernel_archive {
    const char *prefix;
    const char *rest; /* a regular expression */
    const char *form;
    /* Puts the kernel's packages, and nothing else, into dir. */
    struct error *(*download)(const struct architecture *architecture, const char *rest,
                              const struct fetch_options *options, const char *dir);
} archives[] = {
    {"debian:", "^[a-z][a-z-]{0,39}(/[0-9][0-9a-z.+~-]{0,39})?$",
     "debian:SUITE or debian:SUITE/VERSION, as in debian:trixie-backports/6.18", from_suite},
    {"mainline:", "^[0-9]{1,3}(\\.[0-9]{1,3}){1,3}(-rc[0-9]{1,2})?$",
     "mainline:VERSION, as in mainline:4.2.8 or mainline:4.6-rc3", from_mainline},
    {"debian", "^(-6\\.12)?$", NULL, from_host},
};

static bool matches(const char *text, const char *expression)
{
    regex_t pattern;
    if (regcomp(&pattern, expression, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&pattern, text, 0, NULL, 0) == 0;
    regfree(&pattern);
    return found;
}

/* The architecture that the name ends with, or NULL. */
static const struct architecture *architecture_in(const char *name)
{
    const char *plus = strrchr(name, '+');
    return plus ? architecture_find(plus + 1) : NULL;
}

/* What lies between the archive's prefix and the architecture, or NULL. The caller frees it. */
static char *rest_of(const char *name, const struct kernel_archive *archive)
{
    const char *rest = text_after(name, archive->prefix);
    if (!rest)
        return NULL;
    return architecture_in(rest) ? xstrndup(rest, (size_t)(strrchr(rest, '+') - rest))
                                 : xstrdup(rest);
}

/* A prefix with a colon claims every name that starts with it. */
static const struct kernel_archive *archive_of(const char *name)
{
    FOR_EACH (archive, archives, COUNT_OF(archives)) {
        AUTO_FREE char *rest = rest_of(name, archive);
        if (rest && (text_ends_with(archive->prefix, ":") || matches(rest, archive->rest)))
            return archive;
    }
    return NULL;
}

bool kernel_is_fetchable(const char *name)
{
    return archive_of(name) != NULL;
}

struct error *kernel_fetch_check_name(const char *name)
{
    const struct kernel_archive *archive = archive_of(name);
    if (!archive)
        return error_input("unknown kernel \"%s\"; pgboot can fetch debian, "
                           "debian:SUITE[/VERSION] and mainline:VERSION",
                           name);
    AUTO_FREE char *rest = rest_of(name, archive);
    if (!matches(rest, archive->rest))
        return error_input("\"%s\" is not of the form %s", name, archive->form);
    return NULL;
}

char *kernel_fetch_name_for(const char *name, const struct architecture *architecture)
{
    return archive_of(name) && !architecture_in(name) && architecture != architecture_host()
               ? xformat("%s+%s", name, architecture->name)
               : xstrdup(name);
}

static struct error *download_and_import(const char *name, const struct fetch_options *options,
                                         struct kernel *kernel)
{
    const struct kernel_archive *archive = archive_of(name);
    AUTO(workdir) work = {0};
    TRY(workdir_open(&work));
    AUTO_FREE char *rest = rest_of(name, archive);
    const struct architecture *stated = architecture_in(name);
    TRY(archive->download(stated ? stated : architecture_host(), rest, options, work.path));
    AUTO(strings) files = {0};
    AUTO(strings) packages = {0};
    TRY(dir_list(work.path, &files));
    for (size_t i = 0; i < files.count; i++)
        strings_addf(&packages, "%s/%s", work.path, files.items[i]);
    if (!packages.count)
        return error_failed("no package was downloaded");
    return kernel_import(&packages, NULL, NULL, kernel);
}

struct error *kernel_fetch(const char *name, const struct fetch_options *options,
                           struct kernel *kernel)
{
    TRY(kernel_fetch_check_name(name));
    struct digest id;
    AUTO_CLOSE int lock = -1;
    /* A cache that has the name may be read-only. */
    if (options->update || !cache_find(KERNEL_KIND, name, &id)) {
        struct digest key = sha256_of(name, strlen(name));
        TRY(cache_lock(KERNEL_KIND, &key, &lock));
    }
    if (!options->update && cache_use(KERNEL_KIND, name, &id))
        return kernel_load(&id, kernel);
    AUTO_PTR(error) error = download_and_import(name, options, kernel);
    if (error && (interrupted() || error->kind == ERROR_INPUT || error->errnum))
        return error_wrap(TAKE(error), "cannot fetch the kernel \"%s\"", name);
    if (error)
        return error_failed("cannot fetch the kernel \"%s\": %s\nIf you have it, import it with: "
                            "pgboot kernel import PATH --name %s",
                            name, error->message, name);
    /* Archives drop old versions, so pgboot may not be able to recreate the entry. */
    TRY(cache_mark_imported(KERNEL_KIND, &kernel->id));
    return cache_set_name(KERNEL_KIND, name, &kernel->id);
}
