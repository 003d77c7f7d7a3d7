#include "builds/kernel/toolchain.h"

#include "builds/build_log.h"
#include "builds/cache.h"
#include "builds/download.h"
#include "builds/unpack.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/programs.h"
#include "util/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECKSUM_MARK "@sha256:"
#define UNPACKED_DIR "files"
/* kernel.org's compilers are in gcc-8.1.0-nolibc/x86_64-linux/bin. */
#define MAX_DEPTH 3

bool toolchain_is_image(const char *text)
{
    return text_after(text, "podman:") || text_after(text, "docker:");
}

static bool is_url(const char *text)
{
    return text_after(text, "https://") || text_after(text, "http://") ||
           text_after(text, "file://");
}

char *toolchain_absolute(const char *text, const char *base_dir)
{
    if (toolchain_is_image(text) || is_url(text))
        return xstrdup(text);
    AUTO_FREE char *base = realpath(base_dir, NULL);
    return path_resolve(base ? base : base_dir, text);
}

/* What comes before "gcc" and "ld" in the names of dir's programs for the target, or NULL. */
static char *prefix_in(const char *dir, const struct strings *names,
                       const struct architecture *target)
{
    AUTO_FREE char *pattern = xformat("%s-*-gcc", target->machine);
    char *found = NULL;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        bool is_native = text_equal(name, "gcc") && target == architecture_host();
        if (!is_native && fnmatch(pattern, name, 0) != 0)
            continue;
        AUTO_FREE char *prefix = xstrndup(name, strlen(name) - strlen("gcc"));
        AUTO_FREE char *compiler = path_resolve(dir, name);
        AUTO_FREE char *linker = xformat("%s/%sld", dir, prefix);
        /* The names are sorted, so one that states its target replaces a plain gcc. */
        if (!dir_exists(compiler) && !dir_exists(linker) && file_exists(linker))
            replace_string(&found, prefix);
    }
    return found;
}

/* Searches one level of directories, and adds the next level to below. */
static struct error *search_level(const struct strings *dirs, struct strings *below,
                                  const struct architecture *target, struct toolchain *toolchain)
{
    for (size_t i = 0; i < dirs->count; i++) {
        const char *dir = dirs->items[i];
        AUTO(strings) names = {0};
        error_ignore(dir_list(dir, &names), "a compiler that we cannot read is of no use");
        AUTO_FREE char *prefix = prefix_in(dir, &names, target);
        if (prefix && toolchain->dir)
            return error_input("it has several compilers, such as those in %s and %s; name one",
                               toolchain->dir, dir);
        if (prefix) {
            toolchain->dir = xstrdup(dir);
            toolchain->prefix = TAKE(prefix);
        }
        for (size_t j = 0; j < names.count; j++) {
            AUTO_FREE char *path = path_resolve(dir, names.items[j]);
            if (dir_exists(path))
                strings_add(below, path);
        }
    }
    return NULL;
}

static struct error *find_programs(const char *top, const struct architecture *target,
                                   struct toolchain *toolchain)
{
    AUTO(strings) dirs = STRINGS(top);
    for (int depth = 0; depth <= MAX_DEPTH && !toolchain->dir; depth++) {
        AUTO(strings) level = dirs;
        dirs = (struct strings){0};
        TRY(search_level(&level, &dirs, target, toolchain));
    }
    return toolchain->dir
               ? NULL
               : error_input(
                     "it has no gcc with an ld next to it, %swith a prefix such as %s-linux-",
                     target == architecture_host() ? "by those names or " : "", target->machine);
}

static struct error *read_archive(struct toolchain_source *source, char *mark)
{
    const char *hex = text_lower(mark + strlen(CHECKSUM_MARK));
    const size_t digits = sizeof(source->sha256.hex) - 1;
    if (strlen(hex) != digits || strspn(hex, "0123456789abcdef") != digits)
        return error_input("a SHA-256 has %zu hexadecimal digits", digits);
    memcpy(source->sha256.hex, hex, digits + 1);
    *mark = '\0';
    source->kind = TOOLCHAIN_ARCHIVE;
    return is_url(source->location) ? NULL : error_as_input(file_require_regular(source->location));
}

static struct error *read_source(const char *text, const char *base_dir,
                                 struct toolchain_source *source)
{
    if (toolchain_is_image(text)) {
        source->kind = TOOLCHAIN_IMAGE;
        source->runtime = xstrndup(text, strcspn(text, ":"));
        source->location = xstrdup(strchr(text, ':') + 1);
        if (!*source->location || *source->location == '-')
            return error_input("the name of an image must follow \"%s:\"", source->runtime);
        return programs_require(source->runtime);
    }
    source->location = toolchain_absolute(text, base_dir);
    if (dir_exists(source->location)) {
        source->kind = TOOLCHAIN_FOLDER;
        AUTO(toolchain) found = {0};
        return find_programs(source->location, source->architecture, &found);
    }
    char *mark = strstr(source->location, CHECKSUM_MARK);
    if (mark)
        return read_archive(source, mark);
    if (is_url(text) || file_exists(source->location))
        return error_input("an archive needs its checksum: add " CHECKSUM_MARK "HASH");
    return error_input("there is no such folder or archive; a container image is written "
                       "podman:IMAGE or docker:IMAGE");
}

struct error *toolchain_source_read(const char *text, const char *base_dir,
                                    struct toolchain_source *source)
{
    return error_wrap(read_source(text, base_dir, source), "the toolchain %s", text);
}

void toolchain_source_free(struct toolchain_source *source)
{
    free(source->location);
    free(source->runtime);
    *source = (struct toolchain_source){0};
}

static char *make_tag(struct digest id)
{
    return xformat(TOOLCHAIN_TAG_PREFIX "%.*s", TOOLCHAIN_TAG_DIGITS, id.hex);
}

char *toolchain_tag_in(const char *banner)
{
    const char *at = banner ? strstr(banner, "@" TOOLCHAIN_TAG_PREFIX) : NULL;
    return at ? xstrndup(at + 1, strcspn(at + 1, ")")) : NULL;
}

/* The tag covers the programs that decide the kernel's code. gcc itself only starts cc1. */
static struct error *open_folder(const char *top, const struct architecture *target,
                                 struct toolchain *toolchain)
{
    TRY(find_programs(top, target, toolchain));
    static const char *const names[] = {"gcc", "as", "ld"};
    AUTO(strings) programs = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        strings_addf(&programs, "%s/%s%s", toolchain->dir, toolchain->prefix, names[i]);
    AUTO(strings) argv = STRINGS(programs.items[0], "-print-prog-name=cc1");
    AUTO(buf) output = {0};
    TRY(build_run_tool((struct child_spec){.argv = &argv}, &output));
    if (strchr(buf_text(&output), '/'))
        strings_add(&programs, text_trim(output.data));
    struct sha256 hash = sha256_start();
    for (size_t i = 0; i < programs.count; i++) {
        struct digest digest;
        TRY(sha256_of_file(programs.items[i], &digest));
        sha256_add_text(&hash, digest.hex);
    }
    toolchain->tag = make_tag(sha256_finish(&hash));
    return NULL;
}

static struct error *unpack_into_cache(const struct toolchain_source *source,
                                       const struct digest *id)
{
    AUTO(workdir) download = {0};
    AUTO_FREE char *file = xstrdup(source->location);
    if (is_url(source->location)) {
        TRY(cache_draft_start(DOWNLOAD_KIND, &download));
        free(file);
        file = path_resolve(download.path, "archive");
        notice("downloading %s", source->location);
        TRY(download_to(source->location, file, DOWNLOAD_MAX_FILE));
    }
    struct digest found;
    TRY(sha256_of_file(file, &found));
    if (!text_equal(found.hex, source->sha256.hex))
        return error_input("its SHA-256 is %s, not %s", found.hex, source->sha256.hex);
    AUTO(workdir) draft = {0};
    TRY(cache_draft_start(DOWNLOAD_KIND, &draft));
    AUTO_FREE char *dir = path_resolve(draft.path, UNPACKED_DIR);
    TRY(dir_create(dir));
    TRY(unpack_tar(file, dir));
    AUTO(toolchain) inside = {0};
    TRY(find_programs(dir, source->architecture, &inside));
    AUTO(fields) facts = {0};
    fields_add(&facts, "name", path_name(source->location));
    return cache_commit(DOWNLOAD_KIND, &draft, id, &facts);
}

static struct error *open_archive(const struct toolchain_source *source,
                                  struct toolchain *toolchain)
{
    AUTO_FREE char *name = xformat("unpacked %s", source->sha256.hex);
    struct digest id = sha256_of(name, strlen(name));
    struct digest found;
    AUTO_CLOSE int lock = -1;
    TRY(cache_lock(DOWNLOAD_KIND, &id, &lock));
    if (!cache_use(DOWNLOAD_KIND, id.hex, &found))
        TRY(unpack_into_cache(source, &id));
    AUTO_FREE char *dir = cache_entry_path(DOWNLOAD_KIND, &id, UNPACKED_DIR);
    AUTO_FREE char *absolute = realpath(dir, NULL);
    return absolute ? open_folder(absolute, source->architecture, toolchain)
                    : cache_damaged(DOWNLOAD_KIND, &id);
}

/* The build runs the image by its id, so a name that moves meanwhile changes nothing. */
static struct error *open_image(const struct toolchain_source *source, struct toolchain *toolchain)
{
    AUTO(strings) argv =
        STRINGS(source->runtime, "image", "inspect", "--format={{.Id}}", source->location);
    AUTO(buf) output = {0};
    TRY(error_wrap(build_run_tool((struct child_spec){.argv = &argv}, &output),
                   "cannot find the image, which `%s pull` or `%s build` must have made",
                   source->runtime, source->runtime));
    const char *answer = output.length ? text_trim(output.data) : "";
    const char *hex = text_after(answer, "sha256:") ? text_after(answer, "sha256:") : answer;
    struct digest id;
    if (snprintf(id.hex, sizeof(id.hex), "%s", hex) != sizeof(id.hex) - 1)
        return error_failed("%s gave \"%s\" as the image's id", source->runtime, answer);
    toolchain->tag = make_tag(id);
    /* SELinux would deny the container our directory. */
    strings_add_all(&toolchain->wrap, source->runtime, "run", "--rm", "--network=none",
                    "--security-opt=label=disable", "--entrypoint=", "--env=LC_ALL=C",
                    "--env=TZ=UTC", "--volume={}:{}", NULL);
    /* The files must belong to us, and podman maps the container's root to its own user. */
    bool maps_root = text_equal(source->runtime, "podman");
    strings_addf(&toolchain->wrap, "--user=%u:%u", maps_root ? 0 : getuid(),
                 maps_root ? 0 : getgid());
    strings_add(&toolchain->wrap, id.hex);
    return NULL;
}

struct error *toolchain_open(const struct toolchain_source *source, struct toolchain *toolchain)
{
    if (source->kind == TOOLCHAIN_OF_HOST)
        return NULL;
    return error_wrap(source->kind == TOOLCHAIN_FOLDER
                          ? open_folder(source->location, source->architecture, toolchain)
                      : source->kind == TOOLCHAIN_ARCHIVE ? open_archive(source, toolchain)
                                                          : open_image(source, toolchain),
                      "the toolchain %s", source->location);
}

void toolchain_free(struct toolchain *toolchain)
{
    free(toolchain->tag);
    free(toolchain->dir);
    free(toolchain->prefix);
    strings_free(&toolchain->wrap);
    *toolchain = (struct toolchain){0};
}
