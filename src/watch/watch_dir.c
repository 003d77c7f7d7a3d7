#include "watch/watch_dir.h"

#include "format/rowfile.h"
#include "store/campaign_file.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum member_type {
    MEMBER_TEXT,
    MEMBER_COUNT,
    MEMBER_NUMBER,
    MEMBER_FLAG,
};

/* A member of a struct, and the field that stores it. NULL, 0, NAN and false are not stored. */
struct member {
    const char *name;
    size_t offset;
    enum member_type type;
};

#define MEMBER(type, name, kind)                                                                   \
    {                                                                                              \
#name, offsetof(struct type, name), kind                                                   \
    }

static const struct member entry_members[] = {
    MEMBER(entry, number, MEMBER_COUNT),    MEMBER(entry, name, MEMBER_TEXT),
    MEMBER(entry, date, MEMBER_TEXT),       MEMBER(entry, commit, MEMBER_TEXT),
    MEMBER(entry, tag, MEMBER_TEXT),        MEMBER(entry, files, MEMBER_TEXT),
    MEMBER(entry, release, MEMBER_TEXT),    MEMBER(entry, setbacks, MEMBER_COUNT),
    MEMBER(entry, note, MEMBER_TEXT),       MEMBER(entry, subject, MEMBER_TEXT),
    MEMBER(entry, message_id, MEMBER_TEXT), MEMBER(entry, counted, MEMBER_FLAG),
    MEMBER(entry, emulated, MEMBER_FLAG),   {0},
};

static const struct member point_members[] = {
    MEMBER(point, cell, MEMBER_TEXT),
    MEMBER(point, value, MEMBER_NUMBER),
    MEMBER(point, total, MEMBER_NUMBER),
    MEMBER(point, anchor, MEMBER_COUNT),
    MEMBER(point, against, MEMBER_COUNT),
    MEMBER(point, change, MEMBER_NUMBER),
    MEMBER(point, low, MEMBER_NUMBER),
    MEMBER(point, high, MEMBER_NUMBER),
    MEMBER(point, gradual, MEMBER_FLAG),
    MEMBER(point, recovers, MEMBER_COUNT),
    {0},
};

static const char *const state_names[] = {"pending", "measured", "failed", "ignored"};

static void encode(const struct member *member, const void *object, struct fields *fields)
{
    for (; member->name; member++) {
        const void *at = (const char *)object + member->offset;
        if (member->type == MEMBER_TEXT && *(char *const *)at)
            fields_set(fields, member->name, *(char *const *)at);
        if (member->type == MEMBER_COUNT && *(const size_t *)at)
            fields_setf(fields, member->name, "%zu", *(const size_t *)at);
        if (member->type == MEMBER_NUMBER && isfinite(*(const double *)at))
            fields_setf(fields, member->name, "%.9g", *(const double *)at);
        if (member->type == MEMBER_FLAG && *(const bool *)at)
            fields_set(fields, member->name, "yes");
    }
}

static bool decode_member(enum member_type type, const char *text, void *at)
{
    int64_t count = 0;
    switch (type) {
    case MEMBER_TEXT:
        replace_string(at, text);
        return true;
    case MEMBER_COUNT:
        if (text && (!text_to_int(text, &count) || count < 0))
            return false;
        *(size_t *)at = (size_t)count;
        return true;
    case MEMBER_NUMBER:
        *(double *)at = NAN;
        return !text || text_to_double(text, at);
    default:
        return !text || text_to_bool(text, at);
    }
}

static struct error *decode(const struct member *member, const struct fields *fields, void *object)
{
    for (; member->name; member++) {
        const char *text = fields_get(fields, member->name);
        if (!decode_member(member->type, text, (char *)object + member->offset))
            return error_input("%s cannot be \"%s\"", member->name, text);
    }
    return NULL;
}

static struct error *decode_choice(const struct fields *fields, const char *name,
                                   const char *const *choices, size_t count, size_t *index)
{
    const char *text = fields_get_or(fields, name, "");
    for (*index = 0; *index < count; ++*index)
        if (text_equal(choices[*index], text))
            return NULL;
    return error_input("%s cannot be \"%s\"", name, text);
}

static struct error *decode_head(const struct fields *head, struct entry *entry)
{
    size_t state = 0;
    TRY(decode(entry_members, head, entry));
    TRY(decode_choice(head, "state", state_names, COUNT_OF(state_names), &state));
    entry->state = (enum entry_state)state;
    bool dated = entry->date && !entry->date[strspn(entry->date, "0123456789-T:Z")];
    return entry->number && dated && entry_is_valid_name(entry->name) &&
                   !entry->commit != !entry->files
               ? NULL
               : error_input("a candidate needs a number, a date, a plain name, and either a "
                             "commit or files");
}

static struct error *decode_point(const struct fields *row, struct point *point)
{
    size_t news = 0;
    TRY(decode(point_members, row, point));
    TRY(decode_choice(row, "news", news_names, COUNT_OF(news_names), &news));
    point->news = (enum news)news;
    return point->cell && point->total > -1 ? NULL : error_input("cell or total is missing");
}

struct error *watch_dir_read_entry(const char *path, struct entry *entry)
{
    AUTO(fields) head = {0};
    AUTO(rows) rows = {0};
    TRY(rowfile_read(path, ENTRY_FILE, &head, &rows));
    TRY(error_wrap(decode_head(&head, entry), "%s:%d", path, ROWFILE_FIRST_ROW - 1));
    for (size_t i = 0; i < rows.count; i++)
        TRY(error_wrap(decode_point(&rows.items[i], ARRAY_PUSH(entry->points, entry->point_count)),
                       "%s:%zu", path, i + ROWFILE_FIRST_ROW));
    return NULL;
}

struct error *watch_dir_save(const struct watch_dir *dir, struct entry *entry)
{
    char now[32] = "";
    strftime(now, sizeof(now), "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    if (!entry->date)
        entry->date = xstrdup(now);
    AUTO(fields) head = {0};
    AUTO(rows) rows = {0};
    encode(entry_members, entry, &head);
    fields_set(&head, "state", state_names[entry->state]);
    FOR_EACH (point, entry->points, entry->point_count) {
        struct fields *row = rows_add(&rows);
        encode(point_members, point, row);
        if (point->news)
            fields_set(row, "news", news_names[point->news]);
    }
    AUTO_FREE char *folder = watch_dir_entry_path(dir, entry, "");
    AUTO_FREE char *path = watch_dir_entry_path(dir, entry, ENTRY_FILE);
    TRY(dir_create(folder));
    return rowfile_write(path, ENTRY_FILE, &head, &rows);
}

static int compare_numbers(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static struct error *read_history(struct watch_dir *dir)
{
    struct watch_history *history = &dir->history;
    AUTO_FREE char *folder = watch_dir_path(dir, WATCH_CANDIDATES);
    AUTO(strings) names = {0};
    TRY(dir_create(folder));
    TRY(dir_list(folder, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xformat("%s/%s/" ENTRY_FILE, folder, names.items[i]);
        if (!file_exists(path))
            continue;
        struct entry *entry = ARRAY_PUSH(history->entries, history->count);
        TRY(watch_dir_read_entry(path, entry));
        AUTO_FREE char *own = watch_dir_entry_path(dir, entry, ENTRY_FILE);
        if (!text_equal(own, path))
            return error_input("%s belongs in %s; move copies out of %s", path, own, folder);
    }
    if (history->count)
        qsort(history->entries, history->count, sizeof(*history->entries), compare_numbers);
    return NULL;
}

/* The user's own files under these names must not be overwritten or removed. */
static struct error *check_unclaimed(const struct watch_dir *dir)
{
    static const char *const names[] = {WATCH_INDEX, WATCH_CANDIDATES, WATCH_KERNELS, WATCH_BUILT,
                                        CAMPAIGN_FILE};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = watch_dir_path(dir, names[i]);
        if (file_exists(path))
            return error_input("%s is not a folder of `pgboot watch`, and has %s; use a new folder",
                               dir->path, path);
    }
    return NULL;
}

struct error *watch_dir_open(struct watch_dir *dir, const char *path)
{
    dir->path = xstrdup(path);
    AUTO_FREE char *file = watch_dir_path(dir, WATCH_FILE);
    AUTO_FREE char *lock = watch_dir_path(dir, "lock");
    AUTO_PTR(error) foreign = check_unclaimed(dir);
    if (foreign && !file_exists(file))
        return TAKE(foreign);
    TRY(dir_create(path));
    AUTO_PTR(error) busy = file_lock(lock, false, &dir->lock);
    if (busy && busy->errnum == EWOULDBLOCK)
        return error_failed("another pgboot is still running in %s; the next call finds what it "
                            "has left",
                            path);
    TRY(TAKE(busy));
    TRY(file_exists(file) ? rowfile_read(file, WATCH_FILE, &dir->head, NULL)
                          : rowfile_write(file, WATCH_FILE, &dir->head, NULL));
    return read_history(dir);
}

struct error *watch_dir_pin(struct watch_dir *dir, const char *name, const char *value)
{
    const char *pinned = fields_get(&dir->head, name);
    if (text_equal(pinned, value))
        return NULL;
    if (pinned && dir->history.count)
        return error_input("the history in %s has %s = %s, and this call has %s; use a new folder",
                           dir->path, name, pinned, value);
    AUTO_FREE char *file = watch_dir_path(dir, WATCH_FILE);
    fields_set(&dir->head, name, value);
    return rowfile_write(file, WATCH_FILE, &dir->head, NULL);
}

struct error *watch_dir_forget(struct watch_dir *dir, struct entry *entry)
{
    /* The record goes last, so that a kill leaves nothing that the next call overlooks. */
    AUTO_FREE char *folder = watch_dir_entry_path(dir, entry, "");
    AUTO(strings) names = {0};
    TRY(dir_list(folder, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = watch_dir_entry_path(dir, entry, names.items[i]);
        TRY(text_has_word(ENTRY_FILE " " ENTRY_TOLD, names.items[i]) ? NULL : tree_remove(path));
    }
    watch_history_remove(&dir->history, entry);
    return tree_remove(folder);
}

bool watch_dir_is_untold(const struct watch_dir *dir, const struct entry *entry)
{
    AUTO_FREE char *receipt = watch_dir_entry_path(dir, entry, ENTRY_TOLD);
    return entry->subject && !file_exists(receipt);
}

void watch_dir_free(struct watch_dir *dir)
{
    free(dir->path);
    auto_close(&dir->lock);
    fields_free(&dir->head);
    watch_history_free(&dir->history);
}

char *watch_dir_path(const struct watch_dir *dir, const char *file)
{
    return xformat("%s%s%s", dir->path, text_ends_with(dir->path, "/") ? "" : "/", file);
}

char *watch_dir_entry_link(const struct entry *entry, const char *file)
{
    return xformat(WATCH_CANDIDATES "/%04zu-%s/%s", entry->number, entry->name, file);
}

char *watch_dir_entry_path(const struct watch_dir *dir, const struct entry *entry, const char *file)
{
    AUTO_FREE char *link = watch_dir_entry_link(entry, file);
    return watch_dir_path(dir, link);
}
