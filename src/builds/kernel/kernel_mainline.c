/*
 * The archive has a folder for each tag. An old one is also named for the Ubuntu series whose
 * config it was built with, as in v4.3-wily, and a tag may have several. From 5.7 on, the packages
 * are in a subfolder. CHECKSUMS lists them, and CHECKSUMS.gpg signs that list.
 */
#include "builds/kernel/kernel_mainline.h"

#include "builds/download.h"
#include "builds/kernel/signature.h"
#include "host/notice.h"
#include "host/workdir.h"
#include "util/file.h"
#include "util/programs.h"
#include "util/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ARCHIVE "https://kernel.ubuntu.com/mainline"
#define FINGERPRINT "60AA7B6F30434AE68E569963E50C6A0917C622B0"
#define KEY "https://keyserver.ubuntu.com/pks/lookup?op=get&options=mr&search=0x" FINGERPRINT
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

/* Start with only the architecture. */
struct build {
    const struct architecture *architecture;
    char *url; /* of its folder, with the last "/" */
    struct strings packages;
    struct buf checksums; /* empty if it has none */
};

static void build_free(struct build *build)
{
    free(build->url);
    strings_free(&build->packages);
    buf_free(&build->checksums);
    *build = (struct build){.architecture = build->architecture};
}

/* Leaves text empty if the server has no such file. */
static struct error *read_remote(const char *folder, const char *name, struct buf *text)
{
    AUTO(workdir) work = {0};
    TRY(workdir_open(&work));
    AUTO_FREE char *url = xformat("%s%s", folder, name);
    AUTO_FREE char *file = xformat("%s/file", work.path);
    AUTO_PTR(error) error = download_to(url, file, DOWNLOAD_MAX_LIST);
    if (error)
        return error->errnum == ENOENT ? NULL : TAKE(error);
    return file_read(file, DOWNLOAD_MAX_LIST, text);
}

static void add_links(const char *page, struct strings *links)
{
    static const char mark[] = "href=\"";
    for (const char *link = page; (link = strstr(link, mark));) {
        link += strlen(mark);
        strings_add_owned(links, xstrndup(link, strcspn(link, "\"")));
    }
}

/* Upstream's tag of 4.3.0 is v4.3. The caller frees it. */
static char *tag_of(const char *version)
{
    const char *suffix = version + strcspn(version, "-");
    AUTO_FREE char *number = xstrndup(version, (size_t)(suffix - version));
    if (text_ends_with(number, ".0") && strchr(number, '.') != strrchr(number, '.'))
        *strrchr(number, '.') = '\0';
    return xformat("v%s%s", number, suffix);
}

/* The tag's own folder first, then those of a series, and last the one for "unstable". */
static void list_folders(const struct strings *links, const char *tag, struct strings *folders)
{
    for (int rank = 0; rank < 3; rank++) {
        for (size_t i = 0; i < links->count; i++) {
            const char *rest = text_after(links->items[i], tag);
            const char *series = rest ? text_after(rest, "-") : NULL;
            bool is_series = series && text_equal(series + strspn(series, LETTERS), "/");
            if (rank == 0 ? rest && text_equal(rest, "/")
                          : is_series && text_equal(series, "unstable/") == (rank == 2))
                strings_add_once(folders, links->items[i]);
        }
    }
}

/* The generic flavour's image, and the packages of the same build that have its modules. */
static void choose_packages(const struct strings *names, struct build *build)
{
    AUTO_FREE char *pattern = xformat("[0-9]*-generic_*_%s.deb", build->architecture->debian);
    static const char *const prefixes[] = {"linux-image-", "linux-image-unsigned-",
                                           "linux-image-extra-", "linux-modules-",
                                           "linux-modules-extra-"};
    const size_t image_prefixes = 2;
    const char *newest = NULL;
    for (size_t i = 0; i < names->count; i++) {
        for (size_t p = 0; p < image_prefixes; p++) {
            const char *rest = text_after(names->items[i], prefixes[p]);
            if (rest && fnmatch(pattern, rest, FNM_PATHNAME) == 0 &&
                (!newest || text_compare_versions(rest, newest) > 0))
                newest = rest;
        }
    }
    for (size_t p = 0; newest && p < COUNT_OF(prefixes); p++) {
        AUTO_FREE char *name = xformat("%s%s", prefixes[p], newest);
        if (strings_contain(names, name))
            strings_add(&build->packages, name);
    }
}

/* Leaves the build without packages if the folder has none, as after a failed build. */
static struct error *read_build(const char *url, struct build *build)
{
    AUTO(strings) names = {0};
    AUTO(buf) page = {0};
    build_free(build);
    build->url = xstrdup(url);
    TRY(read_remote(url, "CHECKSUMS", &build->checksums));
    strings_split(&names, buf_text(&build->checksums), " *\r\n");
    if (!build->checksums.length)
        TRY(read_remote(url, "", &page));
    add_links(buf_text(&page), &names);
    choose_packages(&names, build);
    return NULL;
}

static struct error *find_build(const char *version, struct build *build)
{
    const char *mirror = text_getenv("PGBOOT_MAINLINE_MIRROR", ARCHIVE);
    AUTO_FREE char *top = xformat("%s%s", mirror, text_ends_with(mirror, "/") ? "" : "/");
    AUTO_FREE char *tag = tag_of(version);
    AUTO(buf) index = {0};
    AUTO(strings) links = {0};
    AUTO(strings) folders = {0};
    TRY(read_remote(top, "", &index));
    if (!strstr(buf_text(&index), "href=\"v"))
        return error_failed("%s is not a list of versions; is a proxy in the way?", top);
    add_links(buf_text(&index), &links);
    list_folders(&links, tag, &folders);
    if (!folders.count)
        return error_input("%s has no %s; is there such a release?", top, tag);
    AUTO_FREE char *own = xformat("%s/", build->architecture->debian);
    const char *const subfolders[] = {own, ""};
    for (size_t i = 0; i < folders.count; i++) {
        for (size_t s = 0; s < COUNT_OF(subfolders); s++) {
            AUTO_FREE char *url = xformat("%s%s%s", top, folders.items[i], subfolders[s]);
            TRY(read_build(url, build));
            if (build->packages.count)
                return NULL;
        }
    }
    return error_failed("%s%s has no kernel for %s; its build may have failed", top,
                        folders.items[0], build->architecture->debian);
}

static struct error *verify_checksums(const struct build *build, const struct buf *signature)
{
    TRY(programs_require("gpg"));
    AUTO(workdir) work = {0};
    TRY(workdir_open(&work));
    AUTO_FREE char *list_file = xformat("%s/CHECKSUMS", work.path);
    AUTO_FREE char *signature_file = xformat("%s/CHECKSUMS.gpg", work.path);
    AUTO_FREE char *key_file = xformat("%s/key", work.path);
    TRY(file_write(list_file, build->checksums.data, build->checksums.length));
    TRY(file_write(signature_file, signature->data, signature->length));
    TRY(download_to(text_getenv("PGBOOT_MAINLINE_KEY", KEY), key_file, DOWNLOAD_MAX_LIST));
    return error_wrap(signature_verify(list_file, signature_file, key_file,
                                       text_getenv("PGBOOT_MAINLINE_FINGERPRINT", FINGERPRINT)),
                      "cannot verify %sCHECKSUMS", build->url);
}

static struct error *download_package(const struct build *build, const char *name, const char *dir)
{
    AUTO_FREE char *url = xformat("%s%s", build->url, name);
    AUTO_FREE char *file = xformat("%s/%s", dir, name);
    if (!build->checksums.length) {
        notice("downloading %s", url);
        return download_to(url, file, DOWNLOAD_MAX_FILE);
    }
    AUTO_FREE char *list = xstrdup(buf_text(&build->checksums));
    struct digest listed;
    if (!download_find_checksum(list, name, &listed))
        return error_failed("%sCHECKSUMS has no SHA-256 of %s", build->url, name);
    return download_matching(url, file, &listed, "CHECKSUMS");
}

struct error *kernel_mainline_download(const struct architecture *architecture, const char *version,
                                       bool allow_unsigned, const char *dir)
{
    AUTO(build) build = {.architecture = architecture};
    AUTO(buf) signature = {0};
    bool is_foreign = architecture != architecture_host();
    TRY(find_build(version, &build));
    if (build.checksums.length)
        TRY(read_remote(build.url, "CHECKSUMS.gpg", &signature));
    if (signature.length)
        TRY(verify_checksums(&build, &signature));
    else if (allow_unsigned)
        notice_warning("%s has no signed checksums, so its kernel is not verified", build.url);
    else
        return error_input("%s has no signed checksums; to take it unverified, run: pgboot kernel "
                           "fetch --allow-unsigned mainline:%s%s%s",
                           build.url, version, is_foreign ? "+" : "",
                           is_foreign ? architecture->name : "");
    for (size_t i = 0; i < build.packages.count; i++)
        TRY(download_package(&build, build.packages.items[i], dir));
    return NULL;
}
