#include "bisect/bisect.h"

#include "analysis/compare/comparison.h"
#include "analysis/compare/counts.h"
#include "analysis/compare/wording.h"
#include "bisect/bisect_state.h"
#include "bisect/bisect_step.h"
#include "bisect/prebuild.h"
#include "box/qemu_count.h"
#include "format/rowfile.h"
#include "host/notice.h"
#include "model/metric.h"
#include "model/run_columns.h"
#include "model/settings.h"
#include "preflight/oldest_kernel.h"
#include "util/intern.h"
#include "util/interrupt.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A candidate that has worked before is skipped after this many failures in a row. */
#define MAX_FAILURES 3
#define REAL_BOOT_S 180

struct bisect {
    const struct bisect_options *options;
    const char *metric;
    bool counted;
    struct campaign campaign;
    struct candidates candidates;
    struct bisect_state state;
    struct plan cells; /* the configurations that both ends have, with the good end in them */
    struct bisect_runs runs;

    struct search *search;
    bool *worked; /* by node */
    int failures; /* in a row, of candidates that have worked before */
    size_t cell;  /* BISECT_STEP_ALL_CELLS until the ends have shown which is best */
    struct fields cell_settings;
    size_t boots;
    struct prebuild prebuilds[2];
};

static size_t last_node(const struct bisect *bisect)
{
    return bisect->candidates.count - 1;
}

/* Those that measure the ends, in every configuration. */
static size_t first_steps(const struct bisect *bisect)
{
    return bisect->counted ? 2 : 2 * SEARCH_FIRST_BOOTS;
}

static enum artifact_kind candidate_artifact(const struct bisect *bisect)
{
    return bisect->candidates.section == SECTION_KERNEL ? ARTIFACT_KERNEL : ARTIFACT_POSTGRES;
}

/*
 * A list need not be in the order of its releases, and a merged branch may be based on a release
 * before the good end. Any other commit is no older than one of its parents.
 */
static void add_older_candidates(struct bisect *bisect)
{
    const struct candidates *candidates = &bisect->candidates;
    struct resolved_plan *resolved = &bisect->campaign.resolved;
    if (candidates->section != SECTION_KERNEL)
        return;
    FOR_EACH (each, candidates->items, candidates->count) {
        if (candidates->kind == CANDIDATE_BUILD)
            oldest_kernel_add_name(resolved, each->name);
        if (candidates->kind != CANDIDATE_COMMIT || each->parent_count != 1 ||
            each->parents[0] != 0)
            continue;
        AUTO(fields) recipe = {0};
        fields_merge(&recipe, &candidates->recipe);
        fields_set(&recipe, "source", each->commit);
        oldest_kernel_add_recipe(resolved, &recipe);
    }
}

static struct error *choose_metric(struct bisect *bisect, const struct experiment *experiment)
{
    bisect->counted = box_counts(&bisect->campaign.resolved.box);
    enum run_kind kind = run_kind_for(bisect->counted, experiment_has_query(experiment));
    bisect->metric = bisect->options->metric ? bisect->options->metric : run_kind_metric(kind);
    if (metric_is_count(bisect->metric) == bisect->counted)
        return NULL;
    return error_input("--metric: %s runs have no %s; %s --count",
                       bisect->counted ? "counted" : "timed", bisect->metric,
                       bisect->counted ? "time them, without" : "use");
}

static struct error *adapt_experiment(void *context, struct experiment *experiment)
{
    struct bisect *bisect = context;
    const struct bisect_options *options = bisect->options;
    const struct candidates *candidates = &bisect->candidates;
    if (options->campaign->adapt)
        TRY(options->campaign->adapt(options->campaign->context, experiment));
    TRY(choose_metric(bisect, experiment));
    TRY(candidates_list(&bisect->candidates, &options->candidates, experiment));
    add_older_candidates(bisect);
    AUTO(fields) header = {0};
    fields_set(&header, "by", options->candidates.by_name);
    fields_set(&header, "good", candidates->items[0].name);
    fields_set(&header, "bad", candidates->items[last_node(bisect)].name);
    fields_setf(&header, "candidates", "%zu", last_node(bisect));
    fields_set(&header, "metric", bisect->metric);
    return bisect_state_open(&bisect->state, options->folder, &header);
}

static struct error *list_cells(struct bisect *bisect)
{
    const struct plan *plan = &bisect->campaign.resolved.plan;
    const struct candidates *candidates = &bisect->candidates;
    AUTO(intern) seen = {0};
    plan_free(&bisect->cells);
    for (size_t i = 0; i < plan->cell_count; i++) {
        AUTO(fields) settings = {0};
        fields_merge(&settings, &plan->cells[i].settings);
        fields_set(&settings, candidates->axis, candidates->items[0].name);
        AUTO_FREE char *signature = settings_signature(&settings, SCOPE_RUN);
        uint32_t known = seen.count;
        if (intern_add(&seen, signature, strlen(signature)) <= known) /* with the other end */
            plan_add_cell(&bisect->cells, &settings);
    }
    return bisect->cells.cell_count ? NULL
                                    : error_input("the two ends have no configuration in common");
}

static struct error *open_bisection(struct bisect *bisect)
{
    const struct bisect_options *options = bisect->options;
    struct run_options adapted = *options->campaign;
    adapted.adapt = adapt_experiment;
    adapted.context = bisect;
    TRY(campaign_plan(&bisect->campaign, &adapted, options->folder));
    TRY(list_cells(bisect));
    TRY(campaign_claim(&bisect->campaign));
    TRY(list_cells(bisect)); /* Their duration may have changed, now that KVM has been tried. */
    /* Before the campaign's files, so that the folder can never pass for one of `pgboot run`. */
    if (!bisect->campaign.folder.resumed)
        TRY(bisect_state_save(&bisect->state));
    TRY(campaign_open(&bisect->campaign));
    bisect->worked = xcalloc(bisect->candidates.count, sizeof(bool));
    return bisect_runs_load(&bisect->runs, &bisect->campaign, bisect->metric);
}

/* step counts from 0. */
static struct bisect_step bisect_step_of(const struct bisect *bisect, size_t step, size_t node)
{
    return (struct bisect_step){.cells = &bisect->cells,
                                .kind = candidate_artifact(bisect),
                                .name = bisect->candidates.items[node].name,
                                .cell = bisect->cell,
                                .round = (int)step + 1};
}

/* The first steps alternate between the ends, so that drift affects both alike. */
static size_t first_node(const struct bisect *bisect, size_t step)
{
    return step % 2 ? last_node(bisect) : 0;
}

/* False, with the cause, unless each of the first boots has a value in this configuration. */
static bool read_ends(const struct bisect *bisect, size_t cell, struct search_cell *measured,
                      const char **cause)
{
    const struct campaign *campaign = &bisect->campaign;
    struct planned_run run = {.cell = &bisect->cells.cells[cell], .loads = true};
    struct cost cost = resource_estimate_cost(&(struct planned_boot){.runs = &run, .run_count = 1},
                                              0, box_cpus(&campaign->resolved.box),
                                              campaign->scheduler.progress.emulated);
    measured->seconds =
        cost.overhead + (box_is_virtual(&campaign->resolved.box) ? 0 : REAL_BOOT_S) +
        cost.measured * (double)experiment_count(&campaign->resolved.experiment, "runs");
    for (size_t step = 0; step < first_steps(bisect); step++) {
        struct bisect_step measurement = bisect_step_of(bisect, step, first_node(bisect, step));
        double *value = &measured->values[step % 2][step / 2];
        *value = bisect_step_read(&measurement, cell, &bisect->runs, cause);
        if (*value == 0)
            return false;
    }
    return true;
}

static void describe_cell(struct bisect *bisect)
{
    const struct experiment *experiment = &bisect->campaign.resolved.experiment;
    const struct cell *cell = &bisect->cells.cells[bisect->cell];
    FOR_EACH_FIELD (field, &cell->settings) {
        const struct axis *axis = experiment_axis(experiment, field->name);
        if (settings_is_ignored(&cell->settings, field->name))
            continue;
        if (axis && !text_equal(field->name, bisect->candidates.axis) &&
            (axis->where || axis->reason ||
             text_has_word("workload scale clients duration", field->name)))
            fields_set(&bisect->cell_settings, field->name, field->value);
    }
}

static void start_search(struct bisect *bisect, double threshold)
{
    const struct candidates *candidates = &bisect->candidates;
    const struct measurements *measurements = &bisect->runs.measurements;
    struct search_limits limits = {threshold, bisect->options->limits.max_boots, 0};
    const struct dataframe_column *rounds = runs_column(&bisect->runs.table, COLUMN_ROUND);
    /* From the first steps alone, so that a resumed search is the same. */
    for (size_t row = 0; bisect->counted && row < bisect->runs.table.rows; row++)
        if (measurements->runs[row].use <= USE_FLAGGED &&
            dataframe_number(rounds, row) <= (double)first_steps(bisect))
            limits.known_noise = fmax(limits.known_noise,
                                      counts_noise(&bisect->runs.table, measurements->metric, row));
    AUTO_FREE struct search_node *nodes = xcalloc(candidates->count, sizeof(*nodes));
    for (size_t i = 0; i < candidates->count; i++)
        nodes[i] =
            (struct search_node){candidates->items[i].parents, candidates->items[i].parent_count};
    bisect->search = search_new(nodes, candidates->count, limits);
}

/* stored is the choice made before a resume, or BISECT_STEP_ALL_CELLS. */
static struct error *choose_cell(struct bisect *bisect, size_t stored)
{
    size_t count = 0;
    AUTO_FREE struct search_cell *measured = xcalloc(bisect->cells.cell_count, sizeof(*measured));
    AUTO_FREE size_t *cells = xcalloc(bisect->cells.cell_count, sizeof(*cells));
    const char *cause = "";
    for (size_t cell = 0; cell < bisect->cells.cell_count; cell++)
        if ((stored == BISECT_STEP_ALL_CELLS || stored == cell) &&
            read_ends(bisect, cell, &measured[count], &cause))
            cells[count++] = cell;
    if (!count)
        return error_failed("no configuration has results from all boots of both ends: %s", cause);
    double threshold = compare_threshold(bisect->options->limits.threshold, bisect->counted);
    size_t best = bisect->counted
                      ? search_pick_counted_cell(measured, count, threshold)
                      : search_pick_cell(measured, count, metric_lower_is_better(bisect->metric));
    start_search(bisect, threshold);
    bisect->cell = cells[best];
    describe_cell(bisect);
    for (size_t step = 0; step < first_steps(bisect); step++) {
        search_observe(bisect->search, first_node(bisect, step),
                       measured[best].values[step % 2][step / 2]);
        bisect->worked[first_node(bisect, step)] = true;
    }
    return NULL;
}

/* Fails as soon as an end does, without waiting for the rest of the first boots. */
static struct error *check_end(const struct bisect *bisect, const struct bisect_step *measurement)
{
    const char *cause = "";
    for (size_t cell = 0; cell < bisect->cells.cell_count; cell++)
        if (bisect_step_read(measurement, cell, &bisect->runs, &cause) > 0)
            return NULL;
    return error_failed("the end %s gives no result: %s", measurement->name, cause);
}

/* Passes a step's result to the search. *value is that of the metric, or 0. */
static struct error *record_step(struct bisect *bisect, const struct bisect_step *measurement,
                                 size_t node, const char *unbuilt, double *value)
{
    const char *cause = unbuilt;
    *value = unbuilt ? 0 : bisect_step_read(measurement, bisect->cell, &bisect->runs, &cause);
    bisect->failures = *value > 0 || !bisect->worked[node] ? 0 : bisect->failures + 1;
    if (*value > 0) {
        search_observe(bisect->search, node, *value);
        bisect->worked[node] = true;
    } else if (node == 0 || node == last_node(bisect)) {
        /* An end has worked before, so the box is at fault. A resume gets as many tries again. */
        if (bisect->failures % MAX_FAILURES == 0)
            return error_failed("the end %s no longer gives a result: %s", measurement->name,
                                cause);
    } else if (!bisect->worked[node] || bisect->failures >= MAX_FAILURES) {
        search_skip(bisect->search, node);
        replace_string(&bisect->candidates.items[node].skipped, cause);
    }
    return NULL;
}

static struct error *replay(struct bisect *bisect)
{
    const struct rows *steps = &bisect->state.steps;
    for (size_t step = 0; step < steps->count; step++) {
        const struct fields *row = &steps->items[step];
        size_t node = candidates_find(&bisect->candidates, fields_get(row, "candidate"));
        int64_t cell = fields_get_int(row, "cell", -1);
        if (node == bisect->candidates.count || (step >= first_steps(bisect) && cell < 0))
            return error_input("%s:%zu: this step does not belong to this bisection",
                               bisect->state.path, step + ROWFILE_FIRST_ROW);
        bisect->boots += !fields_get(row, "unbuilt");
        if (step < first_steps(bisect))
            continue;
        if (step == first_steps(bisect))
            TRY(choose_cell(bisect, (size_t)cell));
        struct bisect_step measurement = bisect_step_of(bisect, step, node);
        double value = 0;
        error_ignore(record_step(bisect, &measurement, node, fields_get(row, "unbuilt"), &value),
                     "it was reported when the step ran");
    }
    return NULL;
}

/* Waits for the background build of this candidate, and stops that of any other. */
static void await_prebuild(struct bisect *bisect, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(bisect->prebuilds); i++)
        if (!text_equal(bisect->prebuilds[i].name, name))
            prebuild_free(&bisect->prebuilds[i]);
    for (size_t i = 0; i < COUNT_OF(bisect->prebuilds); i++) {
        prebuild_finish(&bisect->prebuilds[i]);
        prebuild_free(&bisect->prebuilds[i]);
    }
}

static bool is_built(const struct bisect *bisect, size_t node)
{
    return artifacts_find(&bisect->campaign.resolved.artifacts, candidate_artifact(bisect),
                          bisect->candidates.items[node].name);
}

/* Not while a guest runs on this host: a compiler would disturb its measurements. */
static struct error *start_prebuilds(struct bisect *bisect)
{
    struct resolved_plan *resolved = &bisect->campaign.resolved;
    size_t nodes[COUNT_OF(bisect->prebuilds)];
    if (box_is_virtual(&resolved->box) || bisect->cell == BISECT_STEP_ALL_CELLS)
        return NULL;
    for (size_t i = 0, count = search_predict(bisect->search, nodes); i < count; i++) {
        const char *name = bisect->candidates.items[nodes[i]].name;
        struct prebuild *slot = &bisect->prebuilds[i];
        if (is_built(bisect, nodes[i]) || text_equal(bisect->prebuilds[!i].name, name) ||
            text_equal(slot->name, name))
            continue;
        prebuild_free(slot);
        TRY(candidates_declare(&bisect->candidates, nodes[i], &resolved->experiment,
                               bisect->campaign.folder.work));
        prebuild_start(slot, resolved, bisect->candidates.section, name);
    }
    return NULL;
}

static struct error *measure(struct bisect *bisect, const struct bisect_step *measurement,
                             size_t node, char **unbuilt)
{
    struct campaign *campaign = &bisect->campaign;
    if (!is_built(bisect, node))
        await_prebuild(bisect, measurement->name);
    TRY(candidates_declare(&bisect->candidates, node, &campaign->resolved.experiment,
                           campaign->folder.work));
    TRY(bisect_step_prepare(measurement, campaign, unbuilt));
    if (*unbuilt)
        return NULL;
    TRY(start_prebuilds(bisect));
    TRY(bisect_step_run(campaign));
    bisect->boots++;
    return bisect_runs_load(&bisect->runs, campaign, bisect->metric);
}

static struct error *take_step(struct bisect *bisect, struct search_step step)
{
    struct bisect_step measurement = bisect_step_of(bisect, bisect->state.steps.count, step.node);
    measurement.profiled = step.purpose == SEARCH_CONFIRM;
    AUTO_FREE char *unbuilt = NULL;
    TRY(measure(bisect, &measurement, step.node, &unbuilt));
    if (bisect->cell == BISECT_STEP_ALL_CELLS)
        TRY(unbuilt ? error_failed("%s", unbuilt) : check_end(bisect, &measurement));

    struct fields *row = rows_add(&bisect->state.steps);
    fields_set(row, "candidate", measurement.name);
    if (bisect->cell != BISECT_STEP_ALL_CELLS)
        fields_setf(row, "cell", "%zu", bisect->cell);
    if (unbuilt)
        fields_set(row, "unbuilt", unbuilt);
    TRY(bisect_state_save(&bisect->state));
    if (bisect->cell == BISECT_STEP_ALL_CELLS)
        return NULL;

    double value = 0;
    TRY(record_step(bisect, &measurement, step.node, unbuilt, &value));
    const char *skipped = bisect->candidates.items[step.node].skipped;
    if (skipped)
        notice_warning("%s is skipped: %s", measurement.name, skipped);
    else if (value > 0)
        notice("  %s %s", wording_number(value).text, bisect->metric);
    return NULL;
}

static void announce(const struct bisect *bisect, struct search_step step, double seconds_each)
{
    static const char *const doing[] = {[SEARCH_ENDS] = "measuring the end",
                                        [SEARCH_NARROW] = "trying",
                                        [SEARCH_DRIFT] = "checking for drift with",
                                        [SEARCH_CONFIRM] = "confirming with"};
    AUTO_FREE char *span = text_from_span((int64_t)(seconds_each * (double)step.boots_left));
    AUTO_FREE char *to_go = step.boots_left && seconds_each > 0
                                ? xformat(", about %zu boot%s and %s to go", step.boots_left,
                                          text_plural(step.boots_left), span)
                                : xstrdup("");
    notice("step %zu, %zu candidate%s left%s: %s %s", bisect->state.steps.count + 1,
           step.candidates_left, text_plural(step.candidates_left), to_go, doing[step.purpose],
           bisect->candidates.items[step.node].title);
}

static struct error *search_to_the_end(struct bisect *bisect)
{
    double seconds_each = 0;
    for (;;) {
        size_t done = bisect->state.steps.count;
        if (done == first_steps(bisect) && bisect->cell == BISECT_STEP_ALL_CELLS)
            TRY(choose_cell(bisect, BISECT_STEP_ALL_CELLS));
        struct search_step step =
            done < first_steps(bisect)
                ? (struct search_step){SEARCH_ENDS, first_node(bisect, done), last_node(bisect), 0}
                : search_next(bisect->search);
        if (step.purpose == SEARCH_DONE)
            return NULL;
        if (interrupted())
            return error_failed("interrupted");
        announce(bisect, step, seconds_each);
        int64_t started_us = clock_now_us();
        TRY(take_step(bisect, step));
        /* Recent steps weigh most: the first have no builds, and may have more configurations. */
        double seconds = (double)(clock_now_us() - started_us) / 1e6;
        seconds_each = seconds_each > 0 ? (2 * seconds_each + seconds) / 3 : seconds;
    }
}

struct error *bisect_run(const struct bisect_options *options, struct bisect **out)
{
    struct bisect *bisect = *out = xcalloc(1, sizeof(*bisect));
    *bisect = (struct bisect){
        .options = options, .campaign.folder.lock = -1, .cell = BISECT_STEP_ALL_CELLS};
    interrupt_catch();
    TRY(open_bisection(bisect));
    TRY(replay(bisect));
    if (bisect->state.steps.count)
        notice("resuming in %s after %zu steps", options->folder, bisect->state.steps.count);
    else
        notice("the results go to %s", options->folder);
    struct error *error = search_to_the_end(bisect);
    notice_progress_clear();
    for (size_t i = 0; i < COUNT_OF(bisect->prebuilds); i++)
        prebuild_free(&bisect->prebuilds[i]);
    driver_free(&bisect->campaign.scheduler.driver);
    return error_wrap(error, "the bisection has stopped; the same command with -o %s resumes it",
                      bisect->campaign.folder.word);
}

struct bisection_answer bisect_answer(struct bisect *bisect)
{
    const struct candidates *candidates = &bisect->candidates;
    FOR_EACH_ARTIFACT (artifact, &bisect->campaign.resolved.artifacts) {
        size_t node = candidates_find(candidates, artifact->name);
        if (node == candidates->count || artifact->kind != candidate_artifact(bisect))
            continue;
        replace_string(&candidates->items[node].release, artifact->release);
        replace_string(&candidates->items[node].config, artifact->config_sha256);
    }
    return (struct bisection_answer){.kind = candidates->kind,
                                     .axis = candidates->axis,
                                     .metric = bisect->metric,
                                     .lower_is_better = metric_lower_is_better(bisect->metric),
                                     .counted = bisect->counted,
                                     .candidates = candidates->items,
                                     .candidate_count = candidates->count,
                                     .cell = &bisect->cell_settings,
                                     .boots = bisect->boots,
                                     .outcome = search_outcome(bisect->search)};
}

void bisect_free(struct bisect *bisect)
{
    campaign_free(&bisect->campaign);
    candidates_free(&bisect->candidates);
    bisect_state_free(&bisect->state);
    plan_free(&bisect->cells);
    bisect_runs_free(&bisect->runs);
    if (bisect->search)
        search_free(bisect->search);
    free(bisect->worked);
    fields_free(&bisect->cell_settings);
    free(bisect);
}
