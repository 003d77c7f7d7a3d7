#include "bisect/candidates.h"

#include "builds/kernel/kernel_config.h"
#include "builds/source_tree.h"
#include "util/file.h"
#include "util/intern.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CANDIDATES_MAX 1000000

/* Unless it is the first, it descends from the one before. */
static struct candidate *add_descendant(struct candidates *candidates)
{
    struct candidate *added = ARRAY_PUSH(candidates->items, candidates->count);
    if (candidates->count > 1)
        *ARRAY_PUSH(added->parents, added->parent_count) = candidates->count - 2;
    return added;
}

/* A name that starts with the position, so that `compare` and `report` sort candidates by it. */
static char *numbered(size_t node, size_t count, const char *label, int max)
{
    return xformat("%0*zu-%.*s", snprintf(NULL, 0, "%zu", count - 1), node, max, label);
}

static struct error *find_value(const struct axis *axis, const char *option, const char *value,
                                size_t *index)
{
    for (*index = 0; *index < axis->values.count; ++*index)
        if (text_equal(axis->values.items[*index], value))
            return NULL;
    AUTO_FREE char *hint = text_suggest(value, &axis->values);
    return error_input("--%s: \"%s\" is not among the experiment's values of %s%s", option, value,
                       axis->name, *hint ? hint : "; for commits, name their tree with --git");
}

static struct error *list_builds(struct candidates *candidates,
                                 const struct candidate_options *options, const struct axis *axis)
{
    size_t good = 0;
    size_t bad = 0;
    TRY(find_value(axis, "good", options->good, &good));
    TRY(find_value(axis, "bad", options->bad, &bad));
    if (good == bad)
        return error_input("--good and --bad are the same");
    size_t count = (good < bad ? bad - good : good - bad) + 1;
    for (size_t i = 0; i < count; i++) {
        struct candidate *added = add_descendant(candidates);
        added->name = xstrdup(axis->values.items[good < bad ? good + i : good - i]);
        added->title = xstrdup(added->name);
    }
    return NULL;
}

struct error *candidates_resolve(const char *tree, const char *option, const char *revision,
                                 struct buf *commit)
{
    AUTO_FREE char *wanted = xformat("%s^{commit}", revision);
    AUTO_PTR(error) error =
        source_tree_git(tree, commit, "rev-parse", "--verify", "--end-of-options", wanted, NULL);
    return error ? error_input("--%s: %s has no commit \"%s\" (%s)", option, tree, revision,
                               error->message)
                 : NULL;
}

/* A line is "COMMIT PARENT...\tSUBJECT". A parent outside the range counts as the good end. */
static void add_commit(struct candidates *candidates, struct intern *commits, char *line)
{
    const char *ids = strsep(&line, "\t");
    AUTO(strings) words = strings_of_split(ids, " ");
    if (!words.count || intern_find(commits, words.items[0], strlen(words.items[0])))
        return;
    struct candidate *added = ARRAY_PUSH(candidates->items, candidates->count);
    added->commit = xstrdup(words.items[0]);
    added->title = xformat("%.12s (\"%s\")", added->commit, line ? line : "");
    bool from_good = false;
    for (size_t i = 1; candidates->count > 1 && i < MAX_OF(words.count, 2); i++) {
        const char *id = i < words.count ? words.items[i] : "";
        size_t code = intern_find(commits, id, strlen(id));
        if (code > 1 || !from_good)
            *ARRAY_PUSH(added->parents, added->parent_count) = code ? code - 1 : 0;
        from_good |= code <= 1;
    }
    intern_add(commits, added->commit, strlen(added->commit));
}

void candidates_read_commits(struct candidates *candidates, char *listing)
{
    AUTO(intern) commits = {0};
    for (char *line; (line = text_next_line(&listing));)
        add_commit(candidates, &commits, line);
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i].name = numbered(i, candidates->count, candidates->items[i].commit, 12);
}

static struct error *list_commits(struct candidates *candidates,
                                  const struct candidate_options *options)
{
    static const char format[] = "--format=%H %P%x09%s";
    const char *tree = fields_get(&candidates->recipe, "git");
    AUTO(buf) good = {0};
    AUTO(buf) bad = {0};
    AUTO(buf) base = {0};
    TRY(candidates_resolve(tree, "good", options->good, &good));
    TRY(candidates_resolve(tree, "bad", options->bad, &bad));
    if (text_equal(good.data, bad.data))
        return error_input("--good and --bad are the same commit");
    error_ignore(source_tree_git(tree, &base, "merge-base", good.data, bad.data, NULL),
                 "unrelated histories have no merge base");
    if (text_equal(base.data, bad.data))
        return error_input("%s comes before %s; --good is the older end, even if you look for "
                           "an improvement",
                           options->bad, options->good);
    if (!text_equal(base.data, good.data))
        return error_input("%s does not descend from %s%s%.12s", options->bad, options->good,
                           base.length ? "; their merge base is " : "", buf_text(&base));

    AUTO(buf) first = {0};
    AUTO(buf) rest = {0};
    AUTO_FREE char *range = xformat("%s..%s", good.data, bad.data);
    TRY(source_tree_git(tree, &first, "rev-list", "--no-commit-header", format, "-1", good.data,
                        "--", NULL));
    TRY(source_tree_git(tree, &rest, "rev-list", "--no-commit-header", format, "--topo-order",
                        "--reverse", range, "--", NULL));
    AUTO_FREE char *listing = xformat("%s\n%s", buf_text(&first), buf_text(&rest));
    candidates_read_commits(candidates, listing);
    return NULL;
}

/* given is a file, or else the name of a cached kernel that has a config. */
static struct error *read_config(const char *given, char **path, struct kconfig *config)
{
    AUTO(kernel) kernel = {0};
    AUTO_PTR(error) unknown = file_exists(given) ? NULL : kernel_find_cached(given, &kernel);
    if (unknown || (kernel.image && !kernel.config))
        return error_input("%s is neither a config file nor a kernel that has one", given);
    *path = realpath(kernel.config ? kernel.config : given, NULL);
    return *path ? kernel_config_read(*path, config) : error_system("cannot read %s", given);
}

static int compare_option(const void *name, const void *option)
{
    return strcmp(name, ((const struct kconfig_option *)option)->name);
}

/* A config lists an option after its dependencies, so options are switched in that order. */
static size_t position_of(const struct kconfig_change *change, const struct kconfig *configs)
{
    size_t side = change->values[1] != NULL;
    const struct kconfig_option *option =
        bsearch(change->names[side], configs[side].options, configs[side].count, sizeof(*option),
                compare_option);
    return option ? option->order : 0;
}

static int compare_positions(const void *left, const void *right)
{
    const struct kconfig_change *a = left;
    const struct kconfig_change *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : strcmp(a->names[1], b->names[1]);
}

static struct error *list_options(struct candidates *candidates,
                                  const struct candidate_options *options)
{
    if (!fields_get(&candidates->recipe, "source") && !options->git)
        return error_input("--by config needs a source to build: --git TREE, or an experiment "
                           "whose one kernel has a [kernel NAME] section");
    if (!fields_get(&candidates->recipe, "source")) {
        AUTO(buf) head = {0};
        TRY(candidates_resolve(fields_get(&candidates->recipe, "git"), "git", "HEAD", &head));
        fields_set(&candidates->recipe, "source", head.data);
    }
    struct kconfig *configs = candidates->configs;
    struct kconfig_diff *diff = &candidates->diff;
    TRY(read_config(options->good, &candidates->config_paths[0], &configs[0]));
    TRY(read_config(options->bad, &candidates->config_paths[1], &configs[1]));
    kconfig_compare(&configs[0], &configs[1], diff);
    if (!diff->count)
        return error_input("%s and %s do not differ in any option", options->good, options->bad);
    for (size_t i = 0; i < diff->count; i++)
        diff->changes[i].rank = position_of(&diff->changes[i], configs);
    qsort(diff->changes, diff->count, sizeof(*diff->changes), compare_positions);

    struct candidate *added = add_descendant(candidates);
    added->name = numbered(0, diff->count + 1, "good", INT16_MAX);
    added->title = xstrdup(options->good);
    for (size_t i = 0; i < diff->count; i++) {
        const struct kconfig_change *change = &diff->changes[i];
        added = add_descendant(candidates);
        added->name = numbered(i + 1, diff->count + 1, change->names[1], INT16_MAX);
        added->title = kconfig_describe_change(change);
    }
    return NULL;
}

struct error *candidates_take_recipe(struct candidates *candidates, const char *git,
                                     const struct experiment *experiment)
{
    const struct axis *axis = experiment_axis(experiment, candidates->axis);
    const struct section *section =
        experiment_section(experiment, candidates->section, axis->values.items[0]);
    for (size_t i = 0; section && axis->values.count == 1 && i < section->lines.count; i++)
        fields_add(&candidates->recipe, section->lines.items[i].name,
                   section->lines.items[i].value);
    fields_remove(&candidates->recipe, "name");
    AUTO_FREE char *tree = git ? realpath(git, NULL) : NULL;
    if (git && !tree)
        return error_as_input(error_system("--git: cannot find %s", git));
    /* Without "git" the recipe's source is not a revision, and so does not apply to this tree. */
    if (tree && !fields_get(&candidates->recipe, "git"))
        fields_remove(&candidates->recipe, "source");
    if (tree)
        fields_set(&candidates->recipe, "git", tree);
    return NULL;
}

struct error *candidates_list(struct candidates *candidates,
                              const struct candidate_options *options,
                              struct experiment *experiment)
{
    candidates->section = options->by == BISECT_BY_POSTGRES ? SECTION_POSTGRES : SECTION_KERNEL;
    candidates->axis = section_kind_names[candidates->section];
    candidates->kind = options->by == BISECT_BY_CONFIG ? CANDIDATE_OPTION
                       : options->git                  ? CANDIDATE_COMMIT
                                                       : CANDIDATE_BUILD;
    struct axis *axis = experiment_axis(experiment, candidates->axis);
    TRY(candidates_take_recipe(candidates, options->git, experiment));
    TRY(candidates->kind == CANDIDATE_BUILD    ? list_builds(candidates, options, axis)
        : candidates->kind == CANDIDATE_COMMIT ? list_commits(candidates, options)
                                               : list_options(candidates, options));
    if (candidates->count > CANDIDATES_MAX)
        return error_input("there are %zu candidates, and the limit is %d", candidates->count,
                           CANDIDATES_MAX);
    strings_free(&axis->values);
    axis->in_matrix = true;
    const size_t ends[] = {0, candidates->count - 1};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        strings_add(&axis->values, candidates->items[ends[i]].name);
        TRY(candidates_declare(candidates, ends[i], experiment, NULL));
    }
    return NULL;
}

/* The good config, with the bad one's values for the first options. The caller frees *path. */
static struct error *write_config(const struct candidates *candidates, size_t node,
                                  const char *work_dir, char **path)
{
    if (node == 0 || node == candidates->count - 1) {
        *path = xstrdup(candidates->config_paths[node > 0]);
        return NULL;
    }
    AUTO(buf) text = {0};
    kconfig_format(&candidates->configs[0], &text);
    FOR_EACH (change, candidates->diff.changes, node) {
        if (kconfig_same_value(change->values[1], "n"))
            buf_printf(&text, "# CONFIG_%s is not set\n", change->names[1]);
        else
            buf_printf(&text, "CONFIG_%s=%s\n", change->names[1], change->values[1]);
    }
    AUTO_FREE char *folder = realpath(work_dir, NULL);
    *path = xformat("%s/%s.config", folder ? folder : work_dir, candidates->items[node].name);
    return file_replace(*path, text.data, text.length);
}

struct error *candidates_declare(const struct candidates *candidates, size_t node,
                                 struct experiment *experiment, const char *work_dir)
{
    const struct candidate *candidate = &candidates->items[node];
    if (candidates->kind == CANDIDATE_BUILD ||
        experiment_section(experiment, candidates->section, candidate->name))
        return NULL;
    AUTO_FREE char *config = NULL;
    if (candidates->kind == CANDIDATE_OPTION)
        TRY(write_config(candidates, node, work_dir, &config));
    struct section *section = ARRAY_PUSH(experiment->sections, experiment->section_count);
    *section = (struct section){
        .kind = candidates->section, .label = xstrdup(candidate->name), .where = xstrdup("bisect")};
    FOR_EACH_FIELD (line, &candidates->recipe)
        fields_add(&section->lines, line->name, line->value);
    fields_set(&section->lines, config ? "config" : "source", config ? config : candidate->commit);
    return NULL;
}

size_t candidates_find(const struct candidates *candidates, const char *name)
{
    size_t node = 0;
    while (node < candidates->count && !text_equal(candidates->items[node].name, name))
        node++;
    return node;
}

void candidates_free(struct candidates *candidates)
{
    FOR_EACH (each, candidates->items, candidates->count) {
        char *texts[] = {each->name,    each->title,  each->commit,
                         each->release, each->config, each->skipped};
        for (size_t t = 0; t < COUNT_OF(texts); t++)
            free(texts[t]);
        free(each->parents);
    }
    free(candidates->items);
    fields_free(&candidates->recipe);
    kconfig_diff_free(&candidates->diff);
    for (size_t side = 0; side < 2; side++) {
        free(candidates->config_paths[side]);
        kconfig_free(&candidates->configs[side]);
    }
}
