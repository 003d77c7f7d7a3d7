#include "builds/kernel/kernel_debian.h"

#include "builds/kernel/apt.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/programs.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define IMAGE "linux-image-"
/* Not "stable": the keyrings of other distributions lack the keys of later releases. */
#define DEFAULT_SUITE "trixie"

/* The release that a meta-package stands for, or NULL for any other. The caller frees it. */
static char *release_behind(const struct fields *package)
{
    const char *depends = package ? fields_get(package, "Depends") : NULL;
    const char *image = depends ? strstr(depends, IMAGE) : NULL;
    const char *release = image ? image + strlen(IMAGE) : NULL;
    return release ? xstrndup(release, strcspn(release, " ,")) : NULL;
}

/* The release in the name of an image package of the standard flavour, or NULL. */
static const char *release_of(const struct fields *package)
{
    const char *release = text_after(fields_get(package, "Package"), IMAGE);
    AUTO_FREE char *behind = release_behind(package);
    bool is_standard = release && isdigit((unsigned char)*release) && !behind &&
                       !strstr(release, "-cloud-") && !strstr(release, "-rt-");
    return is_standard ? release : NULL;
}

/* As upstream writes it: "7.3-rc5" for 7.3~rc5-1~exp1. The caller frees it. */
static char *upstream_version(const struct fields *package)
{
    const char *version = fields_get_or(package, "Version", "");
    char *upstream = xstrndup(version, strcspn(version, "-"));
    char *candidate = strstr(upstream, "~rc");
    if (candidate)
        *candidate = '-';
    return upstream;
}

/* 6.1 covers 6.1.27 and 6.1-rc5, but not 6.12. */
static bool has_version(const struct fields *package, const char *version)
{
    AUTO_FREE char *upstream = upstream_version(package);
    const char *rest = text_after(upstream, version);
    return (rest && !isalnum((unsigned char)*rest)) || text_equal(release_of(package), version);
}

/* The caller frees it. NULL if there is none. */
static char *newest_release(const struct rows *packages, const char *version)
{
    const struct fields *newest = NULL;
    FOR_EACH (package, packages->items, packages->count)
        if (release_of(package) && has_version(package, version) &&
            (!newest || text_compare_versions(fields_get_or(package, "Version", ""),
                                              fields_get_or(newest, "Version", "")) > 0))
            newest = package;
    return newest ? xstrdup(release_of(newest)) : NULL;
}

static struct error *no_such_version(const struct rows *packages, const char *suite,
                                     const char *version)
{
    AUTO(strings) versions = {0};
    FOR_EACH (package, packages->items, packages->count) {
        AUTO_FREE char *upstream = upstream_version(package);
        if (release_of(package))
            strings_add_once(&versions, upstream);
    }
    text_sort_versions(&versions);
    AUTO_FREE char *list = strings_join(&versions, ", ");
    return error_input("Debian's %s has no %s%s; it has %s", suite,
                       version ? "Linux " : "default kernel", version ? version : "",
                       *list ? list : "no kernel");
}

/* False if the archive has no such package. */
static bool add_package(const struct rows *packages, const char *part, const char *release,
                        struct strings *chosen)
{
    AUTO_FREE char *name = xformat("linux-%s-%s", part, release);
    const struct fields *package = rows_find(packages, "Package", name);
    if (package)
        strings_addf(chosen, "%s=%s", name, fields_get_or(package, "Version", ""));
    return package != NULL;
}

/* A split kernel has its image in linux-binary and its config in linux-base; linux-image is empty.
 */
static struct error *download_release(const struct apt *apt, const struct rows *packages,
                                      const char *release, const char *dir)
{
    AUTO(strings) chosen = {0};
    bool is_split = add_package(packages, "binary", release, &chosen);
    if (!is_split && !add_package(packages, "image", release, &chosen))
        return error_failed("apt has no " IMAGE "%s", release);
    add_package(packages, "base", release, &chosen);
    if (!add_package(packages, "modules", release, &chosen) && is_split)
        notice_warning("the mirror has no linux-modules-%s, so this kernel cannot use a disk",
                       release);
    return apt_download(apt, &chosen, dir);
}

static struct error *list_packages(const struct apt *apt, struct rows *packages)
{
    AUTO_FREE char *pattern =
        xformat("^linux-(image|binary|base|modules)-(.*-)?%s$", apt->architecture->debian);
    return apt_show(apt, pattern, packages);
}

/* The caller frees it. NULL if there is none. */
static char *choose_release(const struct apt *apt, const struct rows *packages, const char *version)
{
    AUTO_FREE char *meta = xformat(IMAGE "%s", apt->architecture->debian);
    return version ? newest_release(packages, version)
                   : release_behind(rows_find(packages, "Package", meta));
}

static struct error *download_listed(const struct apt *apt, const char *version, const char *dir)
{
    AUTO(rows) packages = {0};
    TRY(list_packages(apt, &packages));
    AUTO_FREE char *release = choose_release(apt, &packages, version);
    return release ? download_release(apt, &packages, release, dir)
                   : error_failed("none of its sources has that kernel");
}

struct error *kernel_debian_download_default(const struct architecture *architecture,
                                             const char *version, const char *dir)
{
    bool has_debian = false;
    TRY(programs_require("apt-get apt-cache"));
    TRY(apt_has_debian(&has_debian));
    if (!has_debian)
        return kernel_debian_download(architecture, DEFAULT_SUITE, version, dir);
    AUTO_FREE char *wanted =
        version ? xformat("Linux %s", version) : xformat(IMAGE "%s", architecture->debian);
    notice("fetching Debian's %s through apt, once", wanted);
    AUTO(apt) apt = {.architecture = architecture};
    if (architecture == architecture_host()) {
        AUTO_PTR(error) stale = download_listed(&apt, version, dir);
        if (!stale || interrupted())
            return TAKE(stale);
    }
    /* The host's lists may be absent, or name a version that the mirror has dropped. */
    TRY(apt_update(&apt));
    AUTO_PTR(error) error = download_listed(&apt, version, dir);
    return error ? error_failed("apt cannot get %s: %s", wanted,
                                apt.update_failure ? apt.update_failure : error->message)
                 : NULL;
}

struct error *kernel_debian_download(const struct architecture *architecture, const char *suite,
                                     const char *version, const char *dir)
{
    TRY(programs_require("apt-get apt-cache"));
    notice("reading the package lists of Debian's %s", suite);
    AUTO(apt) apt = {.architecture = architecture};
    AUTO(rows) packages = {0};
    TRY(apt_update_suite(&apt, suite));
    AUTO_PTR(error) error = list_packages(&apt, &packages);
    if (error)
        return error_failed("apt finds no kernel in %s: %s", suite,
                            apt.update_failure ? apt.update_failure : error->message);
    if (apt.update_failure)
        notice_warning("some lists of %s are missing, so a kernel may be too: %s", suite,
                       apt.update_failure);
    AUTO_FREE char *release = choose_release(&apt, &packages, version);
    if (!release)
        return no_such_version(&packages, suite, version);
    notice("fetching Debian's Linux %s through apt, once", release);
    return download_release(&apt, &packages, release, dir);
}
