#include "watch/pruning.h"

#include "builds/cache.h"
#include "builds/inventory.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>

#define MAX_JOURNAL (16 << 20)

/* What one pruning may remove from the cache. It is scanned only if a journal lists something. */
struct removable {
    enum item_kind kind; /* of the candidates; the experiment's other builds stay */
    struct inventory inventory;
    bool scanned;
};

static void removable_free(struct removable *removable)
{
    inventory_free(&removable->inventory);
}

/* An item that the user has named or imported since then is theirs. */
static struct error *remove_listed(struct removable *removable, const char *journal, bool logs)
{
    AUTO(buf) text = {0};
    AUTO(buf) left = {0};
    if (!file_exists(journal))
        return NULL;
    TRY(file_read(journal, MAX_JOURNAL, &text));
    AUTO(strings) names = strings_of_split(buf_text(&text), "\n");
    if (!removable->scanned) {
        TRY(inventory_scan(&removable->inventory, removable->kind));
        TRY(inventory_scan(&removable->inventory, ITEM_LOG));
        removable->scanned = true;
    }
    FOR_EACH (item, removable->inventory.items, removable->inventory.count) {
        if (!strings_contain(&names, path_name(item->path)) || item->state == ITEM_KEPT)
            continue;
        bool stays = item->kind == ITEM_LOG && !logs;
        TRY(stays ? NULL : inventory_remove(item));
        if (stays || item->state == ITEM_IN_USE)
            buf_printf(&left, "%s\n", path_name(item->path));
    }
    if (!left.length)
        return tree_remove(journal);
    return left.length == text.length ? NULL : file_replace(journal, left.data, left.length);
}

static struct error *prune_entry(const struct watch_dir *dir, const struct entry *entry,
                                 bool keeps_results, struct removable *removable)
{
    static const char *const large[] = {ENTRY_RESULTS, ENTRY_FAILED_RESULTS, ENTRY_BISECTION};
    for (size_t i = 0; !keeps_results && i < COUNT_OF(large); i++) {
        AUTO_FREE char *path = watch_dir_entry_path(dir, entry, large[i]);
        TRY(tree_remove(path));
    }
    AUTO_FREE char *journal = watch_dir_entry_path(dir, entry, WATCH_BUILT);
    return watch_history_needs(&dir->history, entry)
               ? NULL
               : remove_listed(removable, journal, !keeps_results);
}

static struct error *prune_kernels(const struct watch_dir *dir)
{
    AUTO_FREE char *folder = watch_dir_path(dir, WATCH_KERNELS);
    AUTO(strings) names = {0};
    AUTO(strings) needed = {0};
    TRY(dir_exists(folder) ? dir_list(folder, &names) : NULL);
    FOR_EACH (entry, dir->history.entries, dir->history.count)
        if (watch_history_needs(&dir->history, entry))
            strings_add(&needed, entry->name);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_resolve(folder, names.items[i]);
        TRY(strings_contain(&needed, names.items[i]) ? NULL : tree_remove(path));
    }
    return NULL;
}

/* The first version stays, since every total is counted from it. So does a mail that is due. */
static struct error *forget_oldest(struct watch_dir *dir)
{
    struct watch_history *history = &dir->history;
    for (size_t i = history->count - MIN_OF(history->count, PRUNING_MAX_CANDIDATES); i-- > 0;) {
        struct entry *entry = &history->entries[i];
        if (!watch_history_needs(history, entry) && !entry->listed &&
            entry != watch_history_first_good(history) && !watch_dir_is_untold(dir, entry))
            TRY(watch_dir_forget(dir, entry));
    }
    return NULL;
}

struct error *pruning_run(struct watch_dir *dir, size_t keep)
{
    AUTO(removable) removable = {.kind = fields_equal(&dir->head, "by", "postgres") ? ITEM_POSTGRES
                                                                                    : ITEM_KERNEL};
    cache_release();
    size_t later = 0;
    size_t later_news = 0;
    for (size_t i = dir->history.count; i-- > 0;) {
        const struct entry *entry = &dir->history.entries[i];
        if (entry->state == ENTRY_PENDING)
            continue;
        bool is_recent = entry->state != ENTRY_IGNORED && later++ < keep;
        bool is_recent_news = entry->subject && later_news++ < keep;
        TRY(prune_entry(dir, entry, is_recent || is_recent_news, &removable));
    }
    AUTO_FREE char *journal = watch_dir_path(dir, WATCH_BUILT);
    TRY(remove_listed(&removable, journal, true));
    TRY(removable.scanned ? inventory_remove_stale() : NULL);
    TRY(prune_kernels(dir));
    return forget_oldest(dir);
}
