#include "watch/package_source.h"

#include "builds/kernel/kernel.h"
#include "host/notice.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DIGITS "0123456789"
#define PACKAGE_ENDINGS ".deb .rpm .pkg.tar.zst .pkg.tar.xz .pkg.tar.gz"
#define IMAGE_BEGINNINGS "bzImage vmlinuz Image"
#define UNUSED_PARTS                                                                               \
    "headers dev devel dbg dbgsym debuginfo doc docs source src tools kbuild buildinfo perf config"

/* The files of one kernel. */
struct arrival {
    char *group;
    struct strings paths;
    struct sha256 files;
    time_t time; /* of the newest */
    struct kernel kernel;
};

struct arrivals {
    struct arrival *items;
    size_t count;
};

static void arrivals_free(struct arrivals *arrivals)
{
    FOR_EACH (arrival, arrivals->items, arrivals->count) {
        free(arrival->group);
        strings_free(&arrival->paths);
        kernel_free(&arrival->kernel);
    }
    free(arrivals->items);
}

const char *package_source_group(const char *name)
{
    AUTO(strings) beginnings = strings_of_split(IMAGE_BEGINNINGS, " ");
    AUTO(strings) endings = strings_of_split(PACKAGE_ENDINGS, " ");
    bool is_package = false;
    for (size_t i = 0; i < endings.count; i++)
        is_package |= text_ends_with(name, endings.items[i]);
    for (size_t i = 0; !is_package && i < beginnings.count; i++)
        if (text_after(name, beginnings.items[i]))
            return name;
    AUTO(strings) parts = strings_of_split(name, "-_.");
    for (size_t i = 0; i < parts.count; i++)
        is_package &= !text_has_word(UNUSED_PARTS, parts.items[i]);
    if (!is_package || *name == '.')
        return NULL;
    for (const char *c = name; (c = strpbrk(c, "-_")); c++)
        if (isdigit((unsigned char)c[1]))
            return c + 1;
    return name;
}

/* "6.2.0-rc1-00123-g3f2a91c" becomes "6.2.0-rc1-00123". The caller frees it. */
static char *counting_part(const char *release)
{
    const char *end = release + strspn(release, DIGITS ".");
    for (const char *next; *end == '-'; end = next + strspn(next, DIGITS ".")) {
        next = text_after(end, "-rc") ? end + strlen("-rc") : end + 1;
        if (!isdigit((unsigned char)*next))
            break;
    }
    return xstrndup(release, (size_t)(end - release));
}

int package_source_compare_releases(const char *a, const char *b)
{
    AUTO_FREE char *first = counting_part(a);
    AUTO_FREE char *second = counting_part(b);
    return text_compare_versions(first, second);
}

static struct error *list_arrivals(const char *folder, struct arrivals *arrivals)
{
    AUTO(strings) names = {0};
    TRY(error_as_input(error_wrap(dir_list(folder, &names), "--folder")));
    for (size_t i = 0; i < names.count; i++) {
        const char *group = package_source_group(names.items[i]);
        AUTO_FREE char *path = path_resolve(folder, names.items[i]);
        struct stat info;
        if (!group || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
            continue;
        size_t at = 0;
        while (at < arrivals->count && !text_equal(arrivals->items[at].group, group))
            at++;
        if (at == arrivals->count)
            *ARRAY_PUSH(arrivals->items, arrivals->count) =
                (struct arrival){.group = xstrdup(group), .files = sha256_start()};
        struct arrival *arrival = &arrivals->items[at];
        AUTO_FREE char *file =
            xformat("%s %o %jd %jd.%ld", names.items[i], info.st_mode, (intmax_t)info.st_size,
                    (intmax_t)info.st_mtime, info.st_mtim.tv_nsec);
        sha256_add_text(&arrival->files, file);
        strings_add(&arrival->paths, path);
        arrival->time = MAX_OF(arrival->time, info.st_mtime);
    }
    return NULL;
}

static struct digest files_of(const struct arrival *arrival)
{
    struct sha256 files = arrival->files;
    return sha256_finish(&files);
}

/* Whether a candidate has these very files. */
static bool mark_listed(struct watch_history *history, const struct arrival *arrival)
{
    struct digest files = files_of(arrival);
    FOR_EACH (entry, history->entries, history->count)
        if (text_equal(entry->files, files.hex))
            return entry->listed = true;
    return false;
}

static struct error *save_arrival(struct watch_dir *dir, const struct arrival *arrival,
                                  struct entry *entry)
{
    replace_string(&entry->files, files_of(arrival).hex);
    entry->listed = true;
    return watch_dir_save(dir, entry);
}

/* Files that are still being written change again, and are then tried again. */
static struct error *import_arrival(struct watch_dir *dir, struct arrival *arrival,
                                    size_t *failures)
{
    AUTO_PTR(error) error = kernel_import(&arrival->paths, NULL, NULL, &arrival->kernel);
    if (!error || interrupted() || error->kind != ERROR_INPUT ||
        error->reason == REASON_HOST_RESOURCES)
        return TAKE(error);
    notice_warning("%s; it is tried again when its files change", error->message);
    ++*failures;
    struct entry *entry = watch_history_add(&dir->history, arrival->group);
    entry->state = ENTRY_FAILED;
    entry->note = xstrdup(error->message);
    return save_arrival(dir, arrival, entry);
}

static struct error *copy_kernel(const struct watch_dir *dir, const struct kernel *kernel,
                                 const char *name)
{
    AUTO_FREE char *from = path_parent(kernel->image);
    AUTO_FREE char *kernels = watch_dir_path(dir, WATCH_KERNELS);
    AUTO_FREE char *to = path_resolve(kernels, name);
    AUTO(strings) files = {0};
    TRY(dir_list(from, &files));
    TRY(tree_remove(to));
    TRY(dir_create(to));
    for (size_t i = 0; i < files.count; i++) {
        AUTO_FREE char *original = path_resolve(from, files.items[i]);
        AUTO_FREE char *copy = path_resolve(to, files.items[i]);
        TRY(file_copy(original, copy));
    }
    return NULL;
}

/* The latest candidate that was or will be measured, if its release is later than this one. */
static const char *find_later(const struct watch_history *history, const char *release)
{
    for (size_t i = history->count; i-- > 0;) {
        const struct entry *entry = &history->entries[i];
        if (entry->release && (entry->state == ENTRY_PENDING || entry->state == ENTRY_MEASURED))
            return package_source_compare_releases(entry->release, release) > 0 ? entry->name
                                                                                : NULL;
    }
    return NULL;
}

static struct error *add_arrival(struct watch_dir *dir, const struct arrival *arrival)
{
    const struct kernel *kernel = &arrival->kernel;
    /* No name in the cache has "@", so none can stand in for this kernel. */
    AUTO_FREE char *id = xformat("@%.8s", kernel->id.hex);
    AUTO_FREE char *label = xformat("%s%s", kernel->release, id);
    FOR_EACH (entry, dir->history.entries, dir->history.count)
        if (text_ends_with(entry->name, id))
            return entry->listed ? NULL : save_arrival(dir, arrival, entry);
    const char *later = find_later(&dir->history, kernel->release);
    struct entry *entry = watch_history_add(&dir->history, label);
    entry->release = xstrdup(kernel->release);
    if (later) {
        entry->state = ENTRY_IGNORED;
        entry->note = xformat("it is older than %s, which came before it", later);
        notice_warning("%s is left out: %s", entry->name, entry->note);
    } else {
        TRY(copy_kernel(dir, kernel, entry->name));
    }
    return save_arrival(dir, arrival, entry);
}

static int compare_arrivals(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    int order = package_source_compare_releases(a->kernel.release ? a->kernel.release : "",
                                                b->kernel.release ? b->kernel.release : "");
    order = order ? order : (a->time > b->time) - (a->time < b->time);
    return order ? order : text_compare_versions(a->group, b->group);
}

struct error *package_source_scan(struct watch_dir *dir, const char *folder, size_t *failures)
{
    AUTO(arrivals) arrivals = {0};
    TRY(list_arrivals(folder, &arrivals));
    TRY(watch_dir_pin(dir, "by", "kernel"));
    FOR_EACH (arrival, arrivals.items, arrivals.count)
        TRY(mark_listed(&dir->history, arrival) ? NULL : import_arrival(dir, arrival, failures));
    if (arrivals.count)
        qsort(arrivals.items, arrivals.count, sizeof(*arrivals.items), compare_arrivals);
    else if (!dir->history.count)
        notice("%s has no kernel packages yet", folder);
    FOR_EACH (arrival, arrivals.items, arrivals.count)
        TRY(arrival->kernel.release ? add_arrival(dir, arrival) : NULL);
    return NULL;
}
