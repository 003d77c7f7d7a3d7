#include "campaign/until_sure.h"

#include "analysis/compare/sequential.h"
#include "experiment/run_key.h"
#include "format/rowfile.h"
#include "host/notice.h"
#include "model/run_columns.h"
#include "model/settings.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define OPTIONS "max-boots by baseline metric threshold"
/* The default limit, as a multiple of the planned boots. */
#define LIMIT_FACTOR 4

static bool may_be_baseline(const struct axis *axis, const char *baseline)
{
    /* Only the guest knows the number behind "2*cpus" or "all". */
    if (!baseline || text_equal(baseline, BASELINE_PREVIOUS) ||
        text_has_word("clients threads cpus", axis->name))
        return true;
    AUTO_FREE char *canonical = NULL;
    error_ignore(setting_parse_value(axis->name, baseline, &canonical), "it is compared as given");
    for (size_t i = 0; i < axis->values.count; i++)
        if (!text_compare_versions(axis->values.items[i], canonical ? canonical : baseline))
            return true;
    return false;
}

static struct error *read_compare_options(const struct fields *arguments, int64_t planned,
                                          struct compare_options *options)
{
    int64_t limit = fields_get_int(arguments, "max-boots", 0);
    if (fields_get(arguments, "max-boots") &&
        (limit < planned || limit > setting_find("boots")->max))
        return error_input("--max-boots must be a whole number from boots = %d to %d", (int)planned,
                           (int)setting_find("boots")->max);
    TRY(compare_options_read(arguments, options));
    return options->metric ? metric_check(options->metric) : NULL;
}

static struct error *check_options(const struct fields *arguments,
                                   const struct experiment *experiment)
{
    if (!fields_get(arguments, "until-sure")) {
        FOR_EACH_FIELD (option, arguments)
            if (text_has_word(OPTIONS, option->name))
                return error_input("--%s needs --until-sure", option->name);
        return NULL;
    }
    struct compare_options options = {0};
    TRY(read_compare_options(arguments, experiment_count(experiment, "boots"), &options));
    bool varies = false;
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        if (axis->values.count < 2 || (options.by && !text_equal(axis->name, options.by)))
            continue;
        varies = true;
        if (may_be_baseline(axis, options.baseline))
            return NULL;
    }
    if (varies)
        return error_input("--baseline: the experiment has no value \"%s\"", options.baseline);
    return error_input("--until-sure has nothing to compare: give %s two or more values",
                       options.by ? options.by : "a setting, such as kernel,");
}

static struct error *read_stored(const char *path, struct fields *arguments)
{
    TRY(rowfile_read(path, UNTIL_SURE_FILE, arguments, NULL));
    /* Boots may have been added to the plan since, even beyond the limit. */
    return error_wrap(read_compare_options(arguments, 1, &(struct compare_options){0}), "%s:2",
                      path);
}

struct error *until_sure_open(struct until_sure *request, const char *folder,
                              const struct fields *arguments)
{
    request->path = path_resolve(folder, UNTIL_SURE_FILE);
    request->wanted = file_exists(request->path);
    if (request->wanted)
        TRY(read_stored(request->path, &request->arguments));
    if (!arguments || !fields_get(arguments, "until-sure"))
        return NULL;
    request->wanted = true;
    FOR_EACH_FIELD (option, arguments)
        if (text_has_word(OPTIONS, option->name))
            fields_set(&request->arguments, option->name, option->value);
    return NULL;
}

void until_sure_check(const struct fields *arguments, struct resolved_plan *resolved)
{
    if (arguments && !resolved->diagnostics.problems.count)
        diagnostics_add(&resolved->diagnostics, check_options(arguments, &resolved->experiment));
}

struct error *until_sure_save(const struct until_sure *request)
{
    return request->wanted
               ? rowfile_write(request->path, UNTIL_SURE_FILE, &request->arguments, NULL)
               : NULL;
}

/* The verdicts after some rounds. */
struct interim {
    size_t planned; /* rounds */
    size_t done;
    size_t contrasts;
    size_t open;
    size_t unsure;
    bool counted; /* then more boots would not decide anything */
    bool *wanted; /* by configuration: it needs another round */
};

/* Marks the plan's configurations that have runs in the open groups. */
static void want_cells(const struct comparison *comparison, const bool *open,
                       const struct plan *plan, bool *wanted)
{
    const struct dataframe_column *keys = runs_column(&comparison->results->runs, COLUMN_KEY);
    AUTO(intern) ids = {0};
    for (size_t g = 0; g < comparison->group_count; g++) {
        for (size_t i = 0; open[g] && i < comparison->groups[g].row_count; i++) {
            struct run_key key;
            if (run_key_parse(dataframe_text(keys, comparison->groups[g].rows[i]), &key))
                intern_add(&ids, key.cell, strlen(key.cell));
        }
    }
    for (size_t i = 0; i < plan->cell_count; i++)
        wanted[i] = intern_find(&ids, plan->cells[i].id, strlen(plan->cells[i].id));
}

static struct error *check_verdicts(const struct results_dir *folder,
                                    const struct compare_options *options, const struct plan *plan,
                                    struct interim *interim)
{
    AUTO(result_set) all = {0};
    TRY(results_dir_load(folder, &all));
    const struct dataframe_column *round = runs_column(&all.runs, COLUMN_ROUND);
    AUTO_FREE bool *before = xcalloc(all.runs.rows + 1, sizeof(*before));
    for (size_t row = 0; row < all.runs.rows; row++)
        before[row] = !(dataframe_number(round, row) > (double)interim->done);
    AUTO(result_set) results = {0};
    dataframe_append(&results.runs, &all.runs, before);

    AUTO(comparison) comparison = {0};
    TRY(comparison_judge(&results, options, &comparison));
    AUTO_FREE bool *open = xcalloc(comparison.group_count, sizeof(*open));
    interim->open = sequential_choose(&comparison, interim->planned, interim->done, open);
    interim->counted = comparison.counted;
    interim->contrasts = comparison.contrast_count;
    interim->unsure = comparison_count(&comparison, VERDICT_UNSURE);
    want_cells(&comparison, open, plan, interim->wanted);
    return NULL;
}

static struct error *run_round(struct scheduler *scheduler, struct plan *plan,
                               const struct interim *interim, size_t limit)
{
    size_t first = plan->boot_count;
    plan_add_round(plan, &scheduler->resolved->experiment, (int)interim->done + 1, interim->wanted);
    size_t count = plan->boot_count - first;
    TRY(scheduler_expect(scheduler, plan->boots + first, count));
    if (scheduler->progress.runs_left)
        notice("%zu of %zu comparison%s still open: round %zu of at most %zu has %zu boot%s",
               interim->open, interim->contrasts, text_plural(interim->contrasts),
               interim->done + 1, limit, count, text_plural(count));
    return scheduler_run(scheduler, plan->boots + first, count);
}

struct error *until_sure_run(const struct until_sure *request, struct scheduler *scheduler,
                             struct plan *plan)
{
    if (!request->wanted)
        return NULL;
    struct compare_options options;
    TRY(compare_options_read(&request->arguments, &options));
    int64_t planned = experiment_count(&scheduler->resolved->experiment, "boots");
    size_t limit = (size_t)fields_get_int(&request->arguments, "max-boots", LIMIT_FACTOR * planned);
    AUTO_FREE bool *wanted = xcalloc(plan->cell_count, sizeof(*wanted));
    struct interim interim = {
        .planned = (size_t)planned, .done = (size_t)planned, .wanted = wanted};
    for (;; interim.done++) {
        if (scheduler->progress.runs_left) /* It was interrupted. */
            return NULL;
        TRY(check_verdicts(scheduler->folder, &options, plan, &interim));
        if (!interim.open || interim.done >= limit)
            break;
        TRY(run_round(scheduler, plan, &interim, limit));
    }
    if (!interim.contrasts)
        notice_warning("no boots are added, since there are no results to compare");
    else if (interim.unsure)
        notice("%zu of %zu comparison%s still unsure %s %zu boots", interim.unsure,
               interim.contrasts, text_plural(interim.contrasts),
               interim.open      ? "at the limit of"
               : interim.counted ? "after"
                                 : "for lost runs, after",
               interim.open ? limit : interim.done);
    else
        notice("every comparison has a verdict after %zu boots", interim.done);
    return tree_remove(request->path);
}

void until_sure_free(struct until_sure *request)
{
    free(request->path);
    fields_free(&request->arguments);
}
