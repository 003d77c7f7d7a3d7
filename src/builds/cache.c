#include "builds/cache.h"

#include "host/notice.h"
#include "host/paths.h"
#include "util/file.h"
#include "util/intern.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMPORTED "imported"
#define ID_DIGITS 64
#define MAX_NAME_LENGTH 100

/* What this process holds: a descriptor for each device and inode. */
static struct fields held;
static char *journal;

char *cache_path(const char *kind, const char *name)
{
    AUTO_FREE char *inner = xformat(CACHE_FORMAT "/%s/%s", kind, name);
    return paths_cache(inner);
}

static char *dir_path(const char *kind, const char *dir, const char *name)
{
    AUTO_FREE char *inner = xformat("%s/%s", dir, name);
    return cache_path(kind, inner);
}

char *cache_entry_path(const char *kind, const struct digest *id, const char *file)
{
    AUTO_FREE char *entry = dir_path(kind, "entries", id->hex);
    return xformat("%s/%s", entry, file);
}

static struct error *create_parent(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    return dir_create(parent);
}

static struct error *list_dir(const char *kind, const char *dir, struct strings *names)
{
    AUTO_FREE char *path = cache_path(kind, dir);
    return dir_exists(path) ? dir_list(path, names) : NULL;
}

struct error *cache_draft_start(const char *kind, struct workdir *draft)
{
    AUTO_FREE char *drafts = cache_path(kind, "drafts");
    error_ignore(workdir_sweep(drafts), "the next draft tries again");
    return workdir_open_in(drafts, draft);
}

/* After a power failure, an entry must not exist without its contents. */
static struct error *sync_files(const char *dir)
{
    AUTO(strings) names = {0};
    TRY(dir_list(dir, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s", dir, names.items[i]);
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0 || fsync(fd) != 0)
            return error_system("cannot write %s", path);
    }
    return NULL;
}

bool cache_hold(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    flock(fd, LOCK_SH);
    /* That may have waited for a trim that removed the item, or renamed it first. */
    struct stat info;
    if (fstat(fd, &info) != 0 || info.st_nlink == 0 || !file_exists(path))
        return false;
    AUTO_FREE char *identity = xformat("%ju %ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
    if (!fields_get(&held, identity))
        fields_setf(&held, identity, "%d", fcntl(fd, F_DUPFD_CLOEXEC, 0));
    return true;
}

void cache_release(void)
{
    FOR_EACH_FIELD (item, &held)
        auto_close(&(int){(int)fields_get_int(&held, item->name, -1)});
    fields_free(&held);
}

void cache_set_journal(const char *path)
{
    replace_string(&journal, path);
}

struct error *cache_note_new(const char *path)
{
    if (!journal || file_exists(path))
        return NULL;
    AUTO_FREE char *line = xformat("%s\n", path_name(path));
    AUTO_CLOSE int fd = open(journal, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return fd < 0 ? error_system("cannot write %s", journal)
                  : fd_write(fd, journal, line, strlen(line));
}

/* Also records the time of this use. False if the entry is missing. */
static bool hold(const char *kind, const struct digest *id)
{
    AUTO_FREE char *entry = dir_path(kind, "entries", id->hex);
    AUTO_FREE char *facts = cache_entry_path(kind, id, CACHE_FACTS_FILE);
    if (!cache_hold(entry) || !file_exists(facts))
        return false;
    utimensat(AT_FDCWD, entry, NULL, 0);
    return true;
}

struct error *cache_commit(const char *kind, struct workdir *draft, const struct digest *id,
                           const struct fields *facts)
{
    AUTO(buf) line = {0};
    fields_encode(facts, &line);
    buf_add_char(&line, '\n');
    AUTO_FREE char *file = xformat("%s/" CACHE_FACTS_FILE, draft->path);
    TRY(file_write(file, line.data, line.length));
    TRY(sync_files(draft->path));
    AUTO_FREE char *entry = dir_path(kind, "entries", id->hex);
    TRY(create_parent(entry));
    TRY(cache_note_new(entry));
    chmod(draft->path, 0755);
    /* Another process may commit or trim the same entry at any moment. */
    for (int tries = 0; !hold(kind, id); tries++) {
        if (tries == 3)
            return cache_damaged(kind, id);
        if (rename(draft->path, entry) == 0)
            flock(draft->lock, LOCK_SH);
        else if (errno != ENOTEMPTY && errno != EEXIST)
            return error_system("cannot create %s", entry);
    }
    workdir_free(draft);
    return NULL;
}

struct error *cache_read_facts(const char *kind, const struct digest *id, struct fields *facts)
{
    AUTO_FREE char *path = cache_entry_path(kind, id, CACHE_FACTS_FILE);
    AUTO(buf) line = {0};
    TRY(file_read(path, 1 << 20, &line));
    return error_wrap(fields_decode(facts, text_trim(line.data)), "%s", path);
}

struct error *cache_damaged(const char *kind, const struct digest *id)
{
    return error_failed("the cache's %s %.12s is damaged; remove it with: pgboot cache trim %.12s",
                        kind, id->hex, id->hex);
}

struct error *cache_mark_imported(const char *kind, const struct digest *id)
{
    AUTO_FREE char *path = cache_entry_path(kind, id, IMPORTED);
    return file_write(path, "", 0);
}

bool cache_is_imported(const char *kind, const struct digest *id)
{
    AUTO_FREE char *path = cache_entry_path(kind, id, IMPORTED);
    return file_exists(path);
}

static bool is_entry(const char *kind, const char *hex, struct digest *id)
{
    if (strlen(hex) != ID_DIGITS || strspn(hex, "0123456789abcdef") != ID_DIGITS)
        return false;
    memcpy(id->hex, hex, sizeof(id->hex));
    AUTO_FREE char *facts = cache_entry_path(kind, id, CACHE_FACTS_FILE);
    return file_exists(facts);
}

/* A name's file has "%" for "/". */
static char *pointer_path(const char *kind, const char *dir, const char *name)
{
    AUTO_FREE char *file = text_replace_char(xstrdup(name), '/', '%');
    return dir_path(kind, dir, file);
}

/* A pointer is a file that contains an id. It counts as absent if its entry was removed. */
static bool read_pointer(const char *kind, const char *dir, const char *name, struct digest *id)
{
    AUTO_FREE char *path = pointer_path(kind, dir, name);
    AUTO_FREE char *hex = file_read_value("%s", path);
    return hex && is_entry(kind, hex, id);
}

static struct error *write_pointer(const char *kind, const char *dir, const char *name,
                                   const struct digest *id)
{
    AUTO_FREE char *path = pointer_path(kind, dir, name);
    AUTO_FREE char *line = xformat("%s\n", id->hex);
    TRY(create_parent(path));
    return file_replace(path, line, strlen(line));
}

static bool is_plain_name(const char *name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+~";
    size_t length = strlen(name);
    return length > 0 && length <= MAX_NAME_LENGTH && strspn(name, allowed) == length &&
           !strchr(".-~", *name);
}

static bool is_name(const char *name)
{
    AUTO_FREE char *plain = xstrdup(name);
    char *colon = strchr(plain, ':');
    if (colon)
        *text_replace_char(colon, '/', '-') = '-';
    return is_plain_name(plain);
}

struct error *cache_check_name(const char *name)
{
    if (is_plain_name(name))
        return NULL;
    return error_input("\"%s\" cannot be a name: use up to %d letters, digits and \"._-+~\", and "
                       "start with a letter or digit",
                       name, MAX_NAME_LENGTH);
}

struct error *cache_set_name(const char *kind, const char *name, const struct digest *id)
{
    if (!is_name(name))
        return cache_check_name(name);
    struct digest old;
    if (read_pointer(kind, "names", name, &old) && !text_equal(old.hex, id->hex))
        notice("the name \"%s\" now refers to a new %s; the old one is still there as %.12s", name,
               kind, old.hex);
    return write_pointer(kind, "names", name, id);
}

bool cache_find(const char *kind, const char *name, struct digest *id)
{
    if (!is_name(name))
        return false;
    if (read_pointer(kind, "names", name, id))
        return true;
    if (strlen(name) == ID_DIGITS)
        return is_entry(kind, name, id);
    AUTO(strings) ids = {0};
    if (strlen(name) >= CACHE_MIN_ID_DIGITS)
        error_ignore(list_dir(kind, "entries", &ids), "then no prefix matches");
    size_t matches = 0;
    for (size_t i = 0; i < ids.count; i++)
        matches += text_after(ids.items[i], name) && is_entry(kind, ids.items[i], id);
    return matches == 1;
}

bool cache_use(const char *kind, const char *name, struct digest *id)
{
    return cache_find(kind, name, id) && hold(kind, id);
}

struct error *cache_remove_name(const char *kind, const char *name)
{
    AUTO_FREE char *path = pointer_path(kind, "names", name);
    return tree_remove(path);
}

char *cache_suggest(const char *kind, const char *name, struct strings *choices)
{
    AUTO(fields) entries = {0};
    error_ignore(cache_list(kind, &entries), "only for a hint");
    FOR_EACH_FIELD (entry, &entries)
        if (*entry->name)
            strings_add(choices, entry->name);
    return text_suggest(name, choices);
}

struct error *cache_list(const char *kind, struct fields *entries)
{
    AUTO(strings) names = {0};
    AUTO(strings) ids = {0};
    AUTO(intern) named = {0};
    TRY(list_dir(kind, "names", &names));
    TRY(list_dir(kind, "entries", &ids));
    text_sort_versions(&names);
    struct digest id;
    for (size_t i = 0; i < names.count; i++) {
        text_replace_char(names.items[i], '%', '/');
        if (is_name(names.items[i]) && read_pointer(kind, "names", names.items[i], &id)) {
            fields_add(entries, names.items[i], id.hex);
            intern_add(&named, id.hex, ID_DIGITS);
        }
    }
    for (size_t i = 0; i < ids.count; i++)
        if (is_entry(kind, ids.items[i], &id) && !intern_find(&named, id.hex, ID_DIGITS))
            fields_add(entries, "", id.hex);
    return NULL;
}

struct error *cache_remember(const char *kind, const struct digest *key, const struct digest *id)
{
    return write_pointer(kind, "keys", key->hex, id);
}

bool cache_recall(const char *kind, const struct digest *key, struct digest *id)
{
    return read_pointer(kind, "keys", key->hex, id) && hold(kind, id);
}

struct error *cache_lock(const char *kind, const struct digest *key, int *fd)
{
    AUTO_FREE char *path = dir_path(kind, "locks", key->hex);
    TRY(create_parent(path));
    AUTO_PTR(error) busy = file_lock(path, false, fd);
    if (!busy || busy->errnum != EWOULDBLOCK)
        return TAKE(busy);
    notice("waiting for another pgboot that is working on the same %s", kind);
    return file_lock(path, true, fd);
}
