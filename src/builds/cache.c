#include "builds/cache.h"

#include "common/file.h"
#include "common/notice.h"
#include "common/places.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each format has a folder of its own, so that no version of pgboot misreads another's cache. */
#define FORMAT "v1"
#define FACTS "facts"
#define ID_DIGITS 64
#define MIN_ID_DIGITS 8
#define MAX_NAME_LENGTH 100

char *cache_path(const char *kind, const char *name)
{
    AUTO_FREE char *inner = xformat(FORMAT "/%s/%s", kind, name);
    return places_cache(inner);
}

static char *folder_path(const char *kind, const char *folder, const char *name)
{
    AUTO_FREE char *inner = xformat("%s/%s", folder, name);
    return cache_path(kind, inner);
}

char *cache_entry_path(const char *kind, const struct digest *id, const char *file)
{
    AUTO_FREE char *entry = folder_path(kind, "entries", id->hex);
    return xformat("%s/%s", entry, file);
}

static struct error *create_parent(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    return dir_create(parent);
}

static struct error *list_folder(const char *kind, const char *folder, struct strings *names)
{
    AUTO_FREE char *path = cache_path(kind, folder);
    return dir_exists(path) ? dir_list(path, names) : NULL;
}

/* The folder's descriptor, or -1 if its owner is still alive. */
static int claim_draft(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0)
        auto_close(&fd);
    return fd;
}

static void remove_abandoned_drafts(const char *drafts)
{
    AUTO(strings) names = {0};
    error_free(dir_list(drafts, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", drafts, names.items[i]);
        AUTO_CLOSE int fd = claim_draft(path);
        if (fd >= 0)
            error_free(tree_remove(path));
    }
}

struct error *cache_draft_start(const char *kind, struct cache_draft *draft)
{
    AUTO_FREE char *drafts = cache_path(kind, "drafts");
    AUTO_FREE char *guard = cache_path(kind, "drafts.lock");
    TRY(dir_create(drafts));
    /* Or a draft could be taken for abandoned between its creation and its lock. */
    AUTO_CLOSE int guard_fd = -1;
    TRY(file_lock(guard, true, &guard_fd));
    remove_abandoned_drafts(drafts);
    AUTO_FREE char *path = NULL;
    TRY(dir_create_temporary(drafts, &path));
    AUTO_FREE char *real = realpath(path, NULL);
    int fd = real ? claim_draft(real) : -1;
    if (fd < 0)
        return error_system("cannot lock %s", path);
    *draft = (struct cache_draft){TAKE(real), fd};
    return NULL;
}

void cache_draft_free(struct cache_draft *draft)
{
    if (!draft->path)
        return;
    error_free(tree_remove(draft->path));
    close(draft->lock_fd);
    free(TAKE(draft->path));
}

/* After a power cut, an entry must not have its name without its contents. */
static struct error *sync_files(const char *folder)
{
    AUTO(strings) names = {0};
    TRY(dir_list(folder, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", folder, names.items[i]);
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0 || fsync(fd) != 0)
            return error_system("cannot write %s", path);
    }
    return NULL;
}

struct error *cache_commit(const char *kind, struct cache_draft *draft, const struct digest *id,
                           const struct fields *facts)
{
    AUTO(buf) line = {0};
    fields_encode(facts, &line);
    buf_add_char(&line, '\n');
    AUTO_FREE char *file = xformat("%s/" FACTS, draft->path);
    TRY(file_write(file, line.data, line.length));
    TRY(sync_files(draft->path));
    AUTO_FREE char *entry = folder_path(kind, "entries", id->hex);
    TRY(create_parent(entry));
    chmod(draft->path, 0755);
    if (rename(draft->path, entry) != 0 && errno != ENOTEMPTY && errno != EEXIST)
        return error_system("cannot create %s", entry);
    cache_draft_free(draft);
    return NULL;
}

struct error *cache_read_facts(const char *kind, const struct digest *id, struct fields *facts)
{
    AUTO_FREE char *path = cache_entry_path(kind, id, FACTS);
    AUTO(buf) line = {0};
    TRY(file_read(path, 1 << 20, &line));
    return error_wrap(fields_decode(facts, text_trim(line.data)), "%s", path);
}

static bool is_entry(const char *kind, const char *hex, struct digest *id)
{
    if (strlen(hex) != ID_DIGITS || strspn(hex, "0123456789abcdef") != ID_DIGITS)
        return false;
    memcpy(id->hex, hex, sizeof(id->hex));
    AUTO_FREE char *facts = cache_entry_path(kind, id, FACTS);
    return file_exists(facts);
}

/* A pointer is a file that holds an id. One whose entry was removed counts as absent. */
static bool read_pointer(const char *kind, const char *folder, const char *name, struct digest *id)
{
    AUTO_FREE char *path = folder_path(kind, folder, name);
    AUTO_FREE char *hex = file_read_value("%s", path);
    return hex && is_entry(kind, hex, id);
}

static struct error *write_pointer(const char *kind, const char *folder, const char *name,
                                   const struct digest *id)
{
    AUTO_FREE char *path = folder_path(kind, folder, name);
    AUTO_FREE char *line = xformat("%s\n", id->hex);
    TRY(create_parent(path));
    return file_replace(path, line, strlen(line));
}

static bool is_name(const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+~";
    size_t length = strlen(name);
    return length > 0 && length <= MAX_NAME_LENGTH && strspn(name, allowed) == length &&
           !strchr(".-~", *name);
}

struct error *cache_check_name(const char *name)
{
    if (is_name(name))
        return NULL;
    return error_input("\"%s\" cannot be a name: use up to %d letters, digits and \"._-+~\", and "
                       "start with a letter or digit",
                       name, MAX_NAME_LENGTH);
}

struct error *cache_set_name(const char *kind, const char *name, const struct digest *id)
{
    TRY(cache_check_name(name));
    struct digest old;
    if (read_pointer(kind, "names", name, &old) && !text_equal(old.hex, id->hex))
        notice("the name \"%s\" has moved; the %s that had it is still there as %.12s", name, kind,
               old.hex);
    return write_pointer(kind, "names", name, id);
}

bool cache_find(const char *kind, const char *name, struct digest *id)
{
    if (!is_name(name))
        return false;
    if (read_pointer(kind, "names", name, id))
        return true;
    AUTO(strings) ids = {0};
    if (strlen(name) >= MIN_ID_DIGITS)
        error_free(list_folder(kind, "entries", &ids));
    size_t matches = 0;
    for (size_t i = 0; i < ids.count; i++)
        matches += text_after(ids.items[i], name) && is_entry(kind, ids.items[i], id);
    return matches == 1;
}

static int compare_as_versions(const void *a, const void *b)
{
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    int order = text_compare_versions(first, second);
    return order ? order : strcmp(first, second);
}

struct error *cache_list(const char *kind, struct fields *entries)
{
    AUTO(strings) names = {0};
    AUTO(strings) ids = {0};
    AUTO(strings) named = {0};
    TRY(list_folder(kind, "names", &names));
    TRY(list_folder(kind, "entries", &ids));
    if (names.count)
        qsort(names.items, names.count, sizeof(char *), compare_as_versions);
    struct digest id;
    for (size_t i = 0; i < names.count; i++) {
        if (read_pointer(kind, "names", names.items[i], &id)) {
            fields_add(entries, names.items[i], id.hex);
            strings_add(&named, id.hex);
        }
    }
    for (size_t i = 0; i < ids.count; i++)
        if (!strings_contain(&named, ids.items[i]) && is_entry(kind, ids.items[i], &id))
            fields_add(entries, "", id.hex);
    return NULL;
}

struct error *cache_remember(const char *kind, const struct digest *key, const struct digest *id)
{
    return write_pointer(kind, "keys", key->hex, id);
}

bool cache_recall(const char *kind, const struct digest *key, struct digest *id)
{
    return read_pointer(kind, "keys", key->hex, id);
}

struct error *cache_lock(const char *kind, const struct digest *key, int *fd)
{
    AUTO_FREE char *path = folder_path(kind, "locks", key->hex);
    TRY(create_parent(path));
    AUTO_PTR(error) busy = file_lock(path, false, fd);
    if (!busy || busy->errnum != EWOULDBLOCK)
        return TAKE(busy);
    notice("waiting for another pgboot that works on the same %s", kind);
    return file_lock(path, true, fd);
}
