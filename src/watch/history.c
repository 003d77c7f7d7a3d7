#include "watch/history.h"

#include "util/text.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+@-"
#define MAX_LABEL 60

const char *const news_names[] = {"", "improvement", "recovery", "regression"};

bool entry_is_valid_name(const char *name)
{
    return name && *name && !strchr(".-", *name) && !name[strspn(name, NAME_CHARACTERS)];
}

static bool has_name(const struct watch_history *history, const char *name)
{
    FOR_EACH (entry, history->entries, history->count)
        if (text_equal(entry->name, name))
            return true;
    return false;
}

struct entry *watch_history_add(struct watch_history *history, const char *label)
{
    /* The end is kept, since that is where long labels differ. */
    AUTO_FREE char *plain = xstrdup(label + strlen(label) - MIN_OF(strlen(label), MAX_LABEL));
    for (char *c = plain; *c; c++)
        if (!strchr(NAME_CHARACTERS, *c) || (c == plain && strchr(".-", *c)))
            *c = '_';
    size_t number = history->count ? history->entries[history->count - 1].number + 1 : 1;
    char *name = xstrdup(plain);
    for (size_t suffix = number; has_name(history, name); suffix++) {
        free(name);
        name = xformat("%s+%zu", plain, suffix);
    }
    struct entry *entry = ARRAY_PUSH(history->entries, history->count);
    *entry = (struct entry){.number = number, .name = name};
    return entry;
}

void watch_history_remove(struct watch_history *history, struct entry *entry)
{
    entry_free(entry);
    history->count--;
    memmove(entry, entry + 1, (size_t)(history->entries + history->count - entry) * sizeof(*entry));
}

struct entry *watch_history_find(const struct watch_history *history, size_t number)
{
    FOR_EACH (entry, history->entries, history->count)
        if (entry->number == number)
            return entry;
    return NULL;
}

const struct entry *watch_history_last_good(const struct watch_history *history, size_t before)
{
    for (size_t i = history->count; i-- > 0;)
        if (history->entries[i].number < before && history->entries[i].state == ENTRY_MEASURED)
            return &history->entries[i];
    return NULL;
}

const struct entry *watch_history_first_good(const struct watch_history *history)
{
    FOR_EACH (entry, history->entries, history->count)
        if (entry->state == ENTRY_MEASURED)
            return entry;
    return NULL;
}

bool watch_history_needs(const struct watch_history *history, const struct entry *entry)
{
    const struct entry *last = watch_history_last_good(history, SIZE_MAX);
    for (size_t i = 0; last && i < last->point_count; i++)
        if (last->points[i].anchor == entry->number)
            return true;
    return entry == last || entry->state == ENTRY_PENDING;
}

void watch_history_free(struct watch_history *history)
{
    FOR_EACH (entry, history->entries, history->count)
        entry_free(entry);
    free(history->entries);
    *history = (struct watch_history){0};
}

const struct point *entry_point(const struct entry *entry, const char *cell)
{
    for (size_t i = 0; entry && i < entry->point_count; i++)
        if (text_equal(entry->points[i].cell, cell))
            return &entry->points[i];
    return NULL;
}

static bool outranks(const struct point *point, const struct point *other)
{
    if (point->news != other->news)
        return point->news > other->news;
    if (point->gradual != other->gradual)
        return other->gradual;
    return fabs(log1p(point->change)) > fabs(log1p(other->change));
}

static const struct point *find_news(const struct entry *entry, bool only_steps)
{
    const struct point *best = NULL;
    FOR_EACH (point, entry->points, entry->point_count)
        if (point->news && !(only_steps && point->gradual) && (!best || outranks(point, best)))
            best = point;
    return best;
}

const struct point *entry_headline(const struct entry *entry)
{
    return find_news(entry, false);
}

const struct point *entry_main_step(const struct entry *entry)
{
    return find_news(entry, true);
}

void entry_clear_points(struct entry *entry)
{
    FOR_EACH (point, entry->points, entry->point_count)
        free(point->cell);
    free(TAKE(entry->points));
    entry->point_count = 0;
}

void entry_free(struct entry *entry)
{
    char *texts[] = {entry->name,  entry->date,    entry->note,    entry->commit,    entry->tag,
                     entry->files, entry->release, entry->subject, entry->message_id};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    entry_clear_points(entry);
}

char *point_describe_news(const struct point *point)
{
    return xformat("%s%s", point->gradual ? "gradual " : "", news_names[point->news]);
}
