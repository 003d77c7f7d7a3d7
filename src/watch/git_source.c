#include "watch/git_source.h"

#include "bisect/candidates.h"
#include "builds/source_tree.h"
#include "host/notice.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* "REL_17_BETA1" becomes "17beta1". The caller frees it. */
static char *version_of(const char *tag)
{
    AUTO_FREE char *lower = text_lower(xstrdup(tag + strcspn(tag, "0123456789")));
    struct buf version = {0};
    for (const char *c = lower; *c; c++)
        if (*c != '_' || (c[1] >= '0' && c[1] <= '9'))
            buf_add_char(&version, *c);
    return text_replace_char(buf_take(&version), '_', '.');
}

int git_source_compare_tags(const char *a, const char *b)
{
    AUTO_FREE char *first = version_of(a);
    AUTO_FREE char *second = version_of(b);
    return text_compare_versions(first, second);
}

static int compare_fields(const void *left, const void *right)
{
    const struct field *a = left;
    const struct field *b = right;
    int order = git_source_compare_tags(a->name, b->name);
    return order ? order : strcmp(a->name, b->name);
}

/*
 * Adds TAG=COMMIT for the matching tags, in the order of releases. filter is "--merged",
 * "--contains" or NULL.
 */
static struct error *list_tags(const struct watch_options *options, const char *filter,
                               const char *commit, struct fields *tags)
{
    AUTO(buf) listing = {0};
    AUTO_FREE char *option = filter ? xformat("%s=%s", filter, commit) : xstrdup("--list");
    TRY(source_tree_git(options->git, &listing, "tag", "--list", "--no-column", option,
                        "--format=%(refname:strip=2) %(objecttype) %(objectname) "
                        "%(*objecttype) %(*objectname)",
                        "--", options->tags, NULL));
    char *cursor = listing.data;
    for (const char *line; (line = text_next_line(&cursor));) {
        AUTO(strings) words = strings_of_split(line, " ");
        /* Linux has tags of trees. */
        if (words.count >= 3 && text_equal(words.items[words.count - 2], "commit"))
            fields_add(tags, words.items[0], words.items[words.count - 1]);
    }
    if (tags->count)
        qsort(tags->items, tags->count, sizeof(*tags->items), compare_fields);
    return NULL;
}

/* Tells the two kinds of tree apart. */
static struct error *pin_setting(struct watch_dir *dir, const char *git, const char *commit)
{
    AUTO(buf) found = {0};
    TRY(source_tree_git(git, &found, "ls-tree", "--full-tree", "--name-only", commit, "--",
                        "src/backend", "arch", NULL));
    if (!found.length)
        return error_input("--git: at %.12s, %s is neither Linux nor PostgreSQL: it has no arch/ "
                           "and no src/backend/",
                           commit, git);
    return watch_dir_pin(dir, "by", text_equal(found.data, "arch") ? "kernel" : "postgres");
}

static struct error *add_commit(struct watch_dir *dir, const char *git, const char *label,
                                const char *tag, const char *commit)
{
    TRY(pin_setting(dir, git, commit));
    struct entry *entry = watch_history_add(&dir->history, label);
    entry->commit = xstrdup(commit);
    replace_string(&entry->tag, tag);
    return watch_dir_save(dir, entry);
}

static struct entry *last_entry(const struct watch_dir *dir)
{
    return dir->history.count ? &dir->history.entries[dir->history.count - 1] : NULL;
}

static bool has_commit(const struct watch_history *history, const char *commit)
{
    FOR_EACH (entry, history->entries, history->count)
        if (text_equal(entry->commit, commit))
            return true;
    return false;
}

static struct error *add_revision(struct watch_dir *dir, const char *git, const char *revision,
                                  const char *commit)
{
    AUTO_FREE char *label =
        text_after(commit, revision) ? xstrndup(commit, 12) : xformat("%s@%.12s", revision, commit);
    return add_commit(dir, git, label, NULL, commit);
}

static struct error *add_since(struct watch_dir *dir, const struct watch_options *options,
                               const struct fields *tags)
{
    AUTO(buf) commit = {0};
    TRY(candidates_resolve(options->git, "since", options->since, &commit));
    return fields_get(tags, options->since)
               ? add_commit(dir, options->git, options->since, options->since, commit.data)
               : add_revision(dir, options->git, options->since, commit.data);
}

/* The last release, or the last of the tags that descend from it. */
static struct error *add_newest_tag(struct watch_dir *dir, const struct watch_options *options,
                                    const struct field *last)
{
    AUTO(fields) later = {0};
    TRY(list_tags(options, "--contains", last->value, &later));
    for (size_t i = later.count; i-- > 0;)
        if (!text_equal(later.items[i].value, last->value))
            return add_newest_tag(dir, options, &later.items[i]);
    notice("starting with the newest tag, %s; --since names an older one", last->name);
    return add_commit(dir, options->git, last->name, last->name, last->value);
}

/* Adds a tag after those of the fresh ones that it descends from. */
static struct error *add_tag(struct watch_dir *dir, const struct watch_options *options,
                             const struct fields *fresh, const struct field *tag)
{
    if (has_commit(&dir->history, tag->value))
        return NULL;
    AUTO(fields) earlier = {0};
    TRY(list_tags(options, "--merged", tag->value, &earlier));
    FOR_EACH_FIELD (other, &earlier)
        if (fields_get(fresh, other->name) && !text_equal(other->value, tag->value))
            TRY(add_tag(dir, options, fresh, other));
    return add_commit(dir, options->git, tag->name, tag->name, tag->value);
}

static bool is_later_release(const struct watch_history *history, const char *tag)
{
    bool later = false;
    FOR_EACH (entry, history->entries, history->count) {
        if (!entry->tag)
            continue;
        later = text_equal(tag, entry->tag) || git_source_compare_tags(tag, entry->tag) > 0;
        if (!later)
            break;
    }
    return later;
}

/*
 * A tag is new if it descends from the last candidate. So is a later release on another line, as
 * linux-next's are. An earlier one, as of a stable branch, would bring back every old step.
 */
static struct error *add_new_tags(struct watch_dir *dir, const struct watch_options *options,
                                  const struct fields *tags)
{
    const struct entry *last = last_entry(dir);
    AUTO(buf) known = {0};
    AUTO(fields) earlier = {0};
    AUTO(fields) later = {0};
    AUTO(fields) fresh = {0};
    error_ignore(candidates_resolve(options->git, "git", last->commit, &known),
                 "git drops a commit that was rebased");
    if (known.length) {
        TRY(list_tags(options, "--merged", last->commit, &earlier));
        TRY(list_tags(options, "--contains", last->commit, &later));
    }
    FOR_EACH_FIELD (tag, tags)
        if (!fields_get(&earlier, tag->name) &&
            (fields_get(&later, tag->name) || is_later_release(&dir->history, tag->name)))
            fields_add(&fresh, tag->name, tag->value);
    FOR_EACH_FIELD (tag, &fresh)
        TRY(add_tag(dir, options, &fresh, tag));
    return NULL;
}

static struct error *scan_tags(struct watch_dir *dir, const struct watch_options *options)
{
    AUTO(fields) tags = {0};
    TRY(error_as_input(error_wrap(list_tags(options, NULL, NULL, &tags), "--git")));
    if (!dir->history.count && options->since)
        TRY(add_since(dir, options, &tags));
    if (!tags.count)
        return options->since ? NULL
                              : error_input("--tags: no tag in %s matches \"%s\"", options->git,
                                            options->tags);
    return dir->history.count ? add_new_tags(dir, options, &tags)
                              : add_newest_tag(dir, options, &tags.items[tags.count - 1]);
}

static struct error *scan_branch(struct watch_dir *dir, const struct watch_options *options)
{
    AUTO(buf) tip = {0};
    TRY(candidates_resolve(options->git, "branch", options->branch, &tip));
    if (!dir->history.count && options->since)
        TRY(add_since(dir, options, &(struct fields){0}));
    struct entry *last = last_entry(dir);
    if (last && text_equal(last->commit, tip.data))
        return NULL;
    /* While the box is down, tips must not pile up. Only the first may have been begun. */
    if (last && dir->history.count > 1 && last[0].state == ENTRY_PENDING &&
        last[-1].state == ENTRY_PENDING)
        TRY(watch_dir_forget(dir, last));
    return add_revision(dir, options->git, options->branch, tip.data);
}

struct error *git_source_scan(struct watch_dir *dir, const struct watch_options *options)
{
    return options->tags ? scan_tags(dir, options) : scan_branch(dir, options);
}
