#include "watch/check.h"

#include "analysis/compare/axes.h"
#include "analysis/explain/explain.h"
#include "bisect/candidates.h"
#include "builds/cache.h"
#include "experiment/experiment_file.h"
#include "experiment/run_key.h"
#include "host/notice.h"
#include "model/metric.h"
#include "results/load.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_KERNEL "oldest_kernel"

/* The versions that an experiment is adapted to. */
struct lineup {
    const struct check *check;
    const struct entry *const *sides;
    size_t count;
};

const char *check_axis(const struct check *check)
{
    return fields_equal(&check->dir->head, "by", "postgres") ? "postgres" : "kernel";
}

bool check_watches_kernels(const struct check *check)
{
    return text_equal(check_axis(check), "kernel");
}

struct error *check_keep_choices(const struct check *check, struct experiment *experiment)
{
    const char *oldest = fields_get(&check->dir->head, OLDEST_KERNEL);
    AUTO(strings) sets = {0};
    AUTO(strings) problems = {0};
    if (oldest && !experiment_axis(experiment, OLDEST_KERNEL))
        strings_addf(&sets, OLDEST_KERNEL "=%s", oldest);
    experiment_set(experiment, &sets, &problems);
    return problems.count ? error_input("%s: %s", check->dir->path, problems.items[0]) : NULL;
}

/* A recipe of the user's must not stand in for a tag of the same name. */
static void drop_recipes(struct experiment *experiment, enum section_kind kind)
{
    struct experiment dropped = {0};
    size_t kept = 0;
    FOR_EACH (section, experiment->sections, experiment->section_count) {
        if (section->kind == kind)
            *ARRAY_PUSH(dropped.sections, dropped.section_count) = *section;
        else
            experiment->sections[kept++] = *section;
    }
    experiment->section_count = kept;
    experiment_free(&dropped);
}

static struct error *adapt_experiment(void *context, struct experiment *experiment)
{
    const struct lineup *lineup = context;
    const struct check *check = lineup->check;
    AUTO(candidates) commits = {.kind = CANDIDATE_COMMIT,
                                .section = check_watches_kernels(check) ? SECTION_KERNEL
                                                                        : SECTION_POSTGRES,
                                .axis = check_axis(check)};
    TRY(check_keep_choices(check, experiment));
    TRY(candidates_take_recipe(&commits, check->options->git, experiment));
    drop_recipes(experiment, commits.section);
    struct axis *axis = experiment_axis(experiment, commits.axis);
    strings_free(&axis->values);
    axis->in_matrix = true;
    free(TAKE(axis->where));
    free(axis->base_dir);
    axis->base_dir = watch_dir_path(check->dir, WATCH_KERNELS);
    for (size_t i = 0; i < lineup->count; i++) {
        const struct entry *side = lineup->sides[i];
        strings_add(&axis->values, side->name);
        if (!side->commit)
            continue;
        *ARRAY_PUSH(commits.items, commits.count) =
            (struct candidate){.name = xstrdup(side->name), .commit = xstrdup(side->commit)};
        TRY(candidates_declare(&commits, commits.count - 1, experiment, NULL));
    }
    return NULL;
}

static struct run_options adapt_options(struct lineup *lineup)
{
    struct run_options options = *lineup->check->options->campaign;
    options.adapt = adapt_experiment;
    options.context = lineup;
    return options;
}

static void note_builds_in(char *journal)
{
    cache_set_journal(journal);
    free(journal);
}

/* Builds and checks one version alone, so that a failure has one cause. The caller frees that. */
static struct error *build_side(struct check *check, const struct entry *side, char **cause)
{
    /* The campaign will show the warnings. */
    AUTO(resolved_plan) resolved = {.diagnostics.warnings_shown = SIZE_MAX};
    struct lineup lineup = {check, &side, 1};
    struct run_options options = adapt_options(&lineup);
    note_builds_in(watch_dir_entry_path(check->dir, side, WATCH_BUILT));
    preflight_plan(&resolved, &options, NULL);
    AUTO_PTR(error) error = preflight_complete(&resolved);
    note_builds_in(watch_dir_path(check->dir, WATCH_BUILT));
    if (error && (interrupted() || resolved.diagnostics.host_at_fault ||
                  error->reason == REASON_HOST_RESOURCES))
        return TAKE(error);
    check->refused = error && error->kind == ERROR_INPUT;
    *cause = error ? xstrdup(error->message) : NULL;
    return NULL;
}

/*
 * Takes the cause for each side that has failed, by name. The candidate is blamed only if another
 * side works. A reference that fails may have met a passing fault, so it gets a second call.
 */
static struct error *assign_blame(struct check *check, const struct fields *causes)
{
    struct entry *candidate = check->candidate;
    if (causes->count == check->side_count && causes->count > 1)
        return error_failed("neither %s nor %s gives a result: %s", candidate->name,
                            causes->items[0].name, causes->items[0].value);
    replace_string(&check->failure, fields_get(causes, candidate->name));
    if (check->failure || !causes->count)
        return NULL;
    if (!candidate->setbacks) {
        candidate->setbacks++;
        TRY(watch_dir_save(check->dir, candidate));
        return error_failed("%s no longer gives a result, so the next call tries it once more: %s",
                            causes->items[0].name, causes->items[0].value);
    }
    FOR_EACH_FIELD (cause, causes)
        strings_addf(&check->troubles, "%s no longer gives a result: %s", cause->name,
                     cause->value);
    return NULL;
}

static struct error *build_sides(struct check *check)
{
    check->sides =
        decision_list_references(&check->dir->history, check->candidate, &check->side_count);
    *ARRAY_PUSH(check->sides, check->side_count) = check->candidate;
    AUTO(fields) causes = {0};
    for (size_t i = 0; i < check->side_count; i++) {
        AUTO_FREE char *cause = NULL;
        TRY(build_side(check, check->sides[i], &cause));
        if (cause)
            fields_add(&causes, check->sides[i]->name, cause);
    }
    struct error *error = assign_blame(check, &causes);
    TRY(check->refused ? error_as_input(error) : error);
    size_t kept = 0;
    for (size_t i = 0; i < check->side_count; i++)
        if (!fields_get(&causes, check->sides[i]->name))
            check->sides[kept++] = check->sides[i];
    check->side_count = kept;
    return NULL;
}

static void close_campaign(struct check *check)
{
    campaign_free(&check->campaign);
    check->campaign = (struct campaign){.folder.lock = -1};
}

/* If the experiment or the box has changed since it began, it begins again. */
static struct error *open_campaign(struct check *check, const char *folder)
{
    struct campaign *campaign = &check->campaign;
    struct lineup lineup = {check, check->sides, check->side_count};
    struct run_options options = adapt_options(&lineup);
    AUTO_PTR(error) error = campaign_plan(campaign, &options, folder);
    if (!error)
        error = campaign_claim(campaign);
    if (!error || !campaign->resolved.diagnostics.changes.count || !campaign->folder.resumed)
        return error ? TAKE(error) : campaign_open(campaign);
    notice("measuring %s anew: %s", check->candidate->name,
           campaign->resolved.diagnostics.changes.items[0]);
    close_campaign(check);
    TRY(tree_remove(folder));
    return open_campaign(check, folder);
}

static void describe(const struct check *check, const struct cell *cell, struct fields *settings)
{
    FOR_EACH_FIELD (field, &cell->settings) {
        const struct axis *axis =
            experiment_axis(&check->campaign.resolved.experiment, field->name);
        const struct dataframe_column column = {.name = field->name, .setting = true};
        if (axis && !text_equal(field->name, check_axis(check)) &&
            column_has_property(&column, IS_AXIS) &&
            (axis->values.count > 1 || text_equal(field->name, "clients")))
            fields_add(settings, field->name, field->value);
    }
}

/* The caller frees it. */
static char *label_of(const struct check *check, const struct cell *cell)
{
    AUTO(fields) settings = {0};
    struct buf label = {0};
    describe(check, cell, &settings);
    FOR_EACH_FIELD (field, &settings)
        buf_printf(&label, "%s%s=%s", label.length ? ", " : "", field->name, field->value);
    if (!label.length)
        buf_add_text(&label, "the default");
    return buf_take(&label);
}

void check_describe_cell(const struct check *check, const char *cell, struct fields *settings)
{
    const struct plan *plan = &check->campaign.resolved.plan;
    for (size_t i = 0; i < plan->cell_count && !settings->count; i++) {
        AUTO_FREE char *label = label_of(check, &plan->cells[i]);
        if (text_equal(label, cell))
            describe(check, &plan->cells[i], settings);
    }
}

static struct error *load_runs(struct check *check)
{
    const struct plan *plan = &check->campaign.resolved.plan;
    AUTO(fields) labels = {0};
    FOR_EACH (cell, plan->cells, plan->cell_count) {
        AUTO_FREE char *label = label_of(check, cell);
        fields_add(&labels, cell->id, label);
    }
    AUTO(strings) paths = STRINGS(check->campaign.folder.path);
    result_set_free(&check->results);
    check->results = (struct result_set){0};
    TRY(load_results(&paths, &(struct result_options){.boots = true, .records = EXPLAIN_RECORDS},
                     &check->results));
    struct dataframe *runs = &check->results.runs;
    struct dataframe_column *cells = dataframe_column(runs, DECISION_CELL_COLUMN);
    struct dataframe_column *added = dataframe_column(runs, run_column_name(COLUMN_UNTIL_SURE));
    for (size_t row = 0; row < runs->rows; row++) {
        /* The decision makes its own correction for the rounds that it adds. */
        dataframe_set(added, row, "");
        struct run_key key;
        if (run_key_parse(stored_text(&check->results, COLUMN_KEY, row), &key))
            dataframe_set(cells, row, fields_get_or(&labels, key.cell, ""));
    }
    return NULL;
}

/* Does the rounds after `done` that the decision asks for, as far as they have no results yet. */
static struct error *run_rounds(struct check *check, size_t done)
{
    struct resolved_plan *resolved = &check->campaign.resolved;
    struct scheduler *scheduler = &check->campaign.scheduler;
    struct plan *plan = &resolved->plan;
    AUTO_FREE bool *wanted = xcalloc(plan->cell_count, sizeof(*wanted));
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO_FREE char *label = label_of(check, &plan->cells[i]);
        wanted[i] = decision_wants(&check->decision,
                                   fields_get(&plan->cells[i].settings, check_axis(check)), label);
    }
    size_t first = plan->boot_count;
    while (done < check->decision.rounds)
        plan_add_round(plan, &resolved->experiment, (int)++done, wanted);
    TRY(scheduler_expect(scheduler, plan->boots + first, plan->boot_count - first));
    struct error *error = scheduler_run(scheduler, plan->boots + first, plan->boot_count - first);
    notice_progress_clear();
    TRY(error);
    return scheduler->progress.runs_left ? error_failed("interrupted") : load_runs(check);
}

/* Counts a version's failed runs, and points *cause at the error of one. */
static size_t count_failures(const struct check *check, const char *name, const char **cause)
{
    const struct result_set *results = &check->results;
    size_t count = 0;
    for (size_t row = 0; row < results->runs.rows; row++) {
        const char *status = stored_text(results, COLUMN_STATUS, row);
        if (!text_equal(dataframe_get(&results->runs, check_axis(check), row), name) ||
            run_status_use(run_status_parse(status)) != USE_FAILED)
            continue;
        const char *error = stored_text(results, COLUMN_ERROR, row);
        *cause = *error ? error : status;
        count++;
    }
    return count;
}

/* After the first rounds. If the next call has to try again, it needs an empty folder for that. */
static struct error *check_results(struct check *check)
{
    AUTO(fields) causes = {0};
    for (size_t i = 0; i < check->side_count; i++) {
        const char *name = check->sides[i]->name;
        const char *cause = "its runs lack the metric";
        count_failures(check, name, &cause);
        if (isnan(decision_mean(&check->decision, &check->results, name, NULL)))
            fields_add(&causes, name, cause);
    }
    AUTO_PTR(error) error = assign_blame(check, &causes);
    if (!error && !check->failure)
        return NULL;
    AUTO_FREE char *failed =
        watch_dir_entry_path(check->dir, check->candidate, ENTRY_FAILED_RESULTS);
    AUTO_FREE char *folder = xstrdup(check->campaign.folder.path);
    close_campaign(check);
    TRY(tree_remove(failed));
    if (rename(folder, failed) != 0)
        return error_system("cannot create %s", failed);
    return TAKE(error);
}

static void start_decision(struct check *check)
{
    struct resolved_plan *resolved = &check->campaign.resolved;
    /* The planned rounds have every version in every configuration, which anchors do not need. */
    FOR_EACH (boot, resolved->plan.boots, resolved->plan.boot_count)
        free(boot->runs);
    resolved->plan.boot_count = resolved->plan.run_count = resolved->plan.load_count = 0;
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        AUTO_FREE char *label = label_of(check, cell);
        strings_add_once(&check->cells, label);
    }
    struct decision_rules rules = {
        .compare = check->options->compare,
        .boots = (size_t)experiment_count(&resolved->experiment, "boots"),
        .counted = fields_equal(&resolved->box.values, "accelerator", ACCELERATOR_COUNT)};
    rules.compare.by = check_axis(check);
    decision_start(&check->decision, &rules, &check->dir->history, check->candidate, &check->cells);
}

static struct error *decide(struct check *check)
{
    struct decision *decision = &check->decision;
    start_decision(check);
    TRY(run_rounds(check, 0));
    struct compare_options *compare = &decision->rules.compare;
    const struct dataframe *runs = &check->results.runs;
    compare->metric = compare->metric ? compare->metric : metric_default(runs);
    compare->threshold =
        compare_threshold(compare->threshold, metric_is_counted(runs, compare->metric));
    TRY(check_results(check));
    if (check->failure)
        return NULL;
    TRY(watch_dir_pin(check->dir, "metric", compare->metric));
    for (;;) {
        size_t done = decision->rounds;
        TRY(decision_look(decision, &check->results));
        if (decision->done)
            return NULL;
        notice("%s may differ: confirming with fresh boots, up to round %zu",
               check->candidate->name, decision->rounds);
        TRY(run_rounds(check, done));
    }
}

static struct error *record(struct check *check)
{
    struct entry *candidate = check->candidate;
    const struct result_set *results = &check->results;
    decision_record(&check->decision, results, candidate);
    for (size_t row = 0; row < results->runs.rows; row++)
        if (strcmp(stored_text(results, COLUMN_DATE, row), candidate->date) > 0)
            replace_string(&candidate->date, stored_text(results, COLUMN_DATE, row));
    candidate->counted = check->decision.rules.counted;
    candidate->emulated = text_equal(stored_text(results, COLUMN_EMULATED, 0), "yes");
    const char *cause = NULL;
    size_t failed = count_failures(check, candidate->name, &cause);
    if (failed)
        strings_addf(&check->troubles, "%zu of its runs failed: %s", failed, cause);
    const char *oldest = check->campaign.resolved.oldest_kernel;
    bool is_first = !watch_history_first_good(&check->dir->history);
    return is_first && oldest && check_watches_kernels(check) &&
                   !fields_get(&check->dir->head, OLDEST_KERNEL)
               ? watch_dir_pin(check->dir, OLDEST_KERNEL, oldest)
               : NULL;
}

struct error *check_run(struct check *check)
{
    TRY(build_sides(check));
    if (check->failure)
        return NULL;
    AUTO_FREE char *folder = watch_dir_entry_path(check->dir, check->candidate, ENTRY_RESULTS);
    TRY(open_campaign(check, folder));
    struct error *error = decide(check);
    /* A bisection may need the box next. */
    driver_free(&check->campaign.scheduler.driver);
    return error || check->failure ? error : record(check);
}

void check_free(struct check *check)
{
    free(check->failure);
    strings_free(&check->troubles);
    decision_free(&check->decision);
    result_set_free(&check->results);
    campaign_free(&check->campaign);
    free(check->sides);
    strings_free(&check->cells);
}
