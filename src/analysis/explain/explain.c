#include "analysis/explain/explain.h"

#include "analysis/compare/samples.h"
#include "analysis/compare/wording.h"
#include "analysis/explain/bottleneck.h"
#include "analysis/explain/metric_diffs.h"
#include "analysis/explain/noise.h"

#include <stdlib.h>
#include <string.h>

/* With about 25 independent metrics, one stands out by chance in one comparison of 20. */
#define METRIC_ALPHA 0.002
/* Clusters have few boots each, and are known to differ. */
#define CLUSTER_ALPHA 0.05
#define MIN_FUNCTION_SHARE 0.01
/* Fewer boots than the first say little of their noise, and than the second may hide a change. */
#define MIN_BOOTS 3
#define USUAL_BOOTS 5

static void side_metrics_free(struct side_metrics *sides)
{
    for (size_t i = 0; i < 2; i++) {
        metric_sets_free(&sides->runs[i]);
        metric_sets_free(&sides->profiles[i]);
    }
}

static bool is_same_group(const struct comparison *comparison, size_t row, size_t other)
{
    const struct dataframe *runs = &comparison->results->runs;
    for (size_t axis = 0; axis <= comparison->axis_count; axis++) {
        const struct dataframe_column *column =
            dataframe_find(runs, axis < comparison->axis_count ? comparison->axes[axis].name
                                                               : comparison->by.name);
        if (dataframe_code(column, row) != dataframe_code(column, other))
            return false;
    }
    return true;
}

#define WHOLE_GROUP 2

/*
 * Marks, by code, the group's boots that are in this cluster, or all of them for WHOLE_GROUP. The
 * caller frees the result.
 */
static bool *choose_boots(const struct dataframe_column *boots, const struct group *group,
                          size_t cluster)
{
    bool *chosen = xcalloc((boots ? boots->texts.count : 0) + 1, sizeof(*chosen));
    double border = sqrt(group->clusters[0].centre * group->clusters[1].centre);
    for (size_t i = 0; i < group->sample_count; i++)
        chosen[dataframe_code(boots, group->samples[i].row)] =
            cluster == WHOLE_GROUP || (group->samples[i].value > border) == (cluster == 1);
    return chosen;
}

static void load_metrics(const struct comparison *comparison, const struct group *group,
                         size_t cluster, struct metric_sets *runs, struct metric_sets *profiles)
{
    const struct result_set *results = comparison->results;
    if (!results->records.rows)
        return;
    const struct dataframe_column *boots = runs_column(&results->runs, COLUMN_BOOT);
    AUTO_FREE bool *chosen = choose_boots(boots, group, cluster);
    for (size_t i = 0; i < group->row_count; i++)
        if (chosen[dataframe_code(boots, group->rows[i])])
            metric_sets_add_samples(runs, results, group->rows[i]);
    for (size_t row = 0; row < results->runs.rows; row++)
        if (chosen[dataframe_code(boots, row)] &&
            comparison->measurements.runs[row].status == RUN_PROFILE &&
            is_same_group(comparison, row, group->rows[0]))
            metric_sets_add_profile(profiles, results, row);

    /* Profiling slows its own run, so its shares are applied to the CPU time of the others. */
    double seconds = metric_sets_ratio(runs, "cpu.busy", "transactions");
    for (size_t i = 0; seconds > 0 && i < profiles->count; i++) {
        struct run_metrics *profile = &profiles->items[i];
        run_metrics_add(profile, "transactions",
                        run_metrics_get(profile, "profile.busy") / seconds);
    }
}

static void compare_sides(const struct side_metrics *sides, struct explanation *explanation)
{
    for (size_t i = 0; i < 2; i++) {
        explanation->runs[i] = sides->runs[i].count;
        explanation->profiles[i] = sides->profiles[i].count;
        explanation->bottlenecks[i] = bottleneck_find(&sides->runs[i]);
    }
    explanation->basis = noise_basis(sides->runs);
    explanation->differs = explanation->basis != NOISE_ASSUMED &&
                           fabs(noise_multiple(sides->runs, &(struct quotient){.counter = "tps"},
                                               ALPHA, sides->emulated)) > 1;
    metric_diffs_gather(sides, explanation);
}

static double shift_of(const struct function_shares *function)
{
    double shift = fabs(function->self[1] - function->self[0]);
    return isnan(shift) ? fmax(function->self[0], function->self[1]) : shift;
}

static int compare_functions(const void *left, const void *right)
{
    const struct function_shares *a = left;
    const struct function_shares *b = right;
    if (shift_of(a) != shift_of(b))
        return shift_of(a) < shift_of(b) ? 1 : -1;
    return a->self[0] != b->self[0] ? (a->self[0] < b->self[0] ? 1 : -1) : strcmp(a->name, b->name);
}

static void list_functions(const struct side_metrics *sides, struct explanation *explanation)
{
    AUTO(intern) names = {0};
    metric_sets_names(&sides->profiles[0], RUN_METRICS_INCLUSIVE, &names);
    metric_sets_names(&sides->profiles[1], RUN_METRICS_INCLUSIVE, &names);
    for (uint32_t code = 1; code <= names.count; code++) {
        const char *inclusive = intern_text(&names, code);
        const char *name = inclusive + strlen(RUN_METRICS_INCLUSIVE);
        AUTO_FREE char *self = xformat(RUN_METRICS_SELF "%s", name);
        struct function_shares function = {0};
        double max = 0;
        for (size_t i = 0; i < 2; i++) {
            function.self[i] = metric_sets_ratio(&sides->profiles[i], self, "profile.busy");
            function.inclusive[i] =
                metric_sets_ratio(&sides->profiles[i], inclusive, "profile.busy");
            max = fmax(max, fmax(function.self[i], function.inclusive[i]));
        }
        if (max < MIN_FUNCTION_SHARE)
            continue;
        function.name = xstrdup(name);
        *ARRAY_PUSH(explanation->functions, explanation->function_count) = function;
    }
    if (explanation->function_count)
        qsort(explanation->functions, explanation->function_count, sizeof(struct function_shares),
              compare_functions);
}

static const struct metric_diff *first_metric_diff(const struct explanation *explanation)
{
    return explanation->ranking_count ? &explanation->diffs[explanation->ranking[0]] : NULL;
}

const char *explanation_side(const struct explanation *explanation, size_t side)
{
    return wording_side(explanation->comparison, explanation->groups[side]->side);
}

size_t explanation_count_sides(const struct explanation *explanation)
{
    return explanation->groups[0] == explanation->groups[1] ? 1 : 2;
}

/* The fast cluster is the baseline, so that the slow one's extra time is the cause. */
static void explain_clusters(struct explanation *explanation, size_t side)
{
    const struct group *group = explanation->groups[side];
    AUTO(side_metrics) clusters = {.emulated = explanation->comparison->emulated,
                                   .alpha = CLUSTER_ALPHA};
    AUTO(explanation) inner = {.tps = {group->clusters[1].centre, group->clusters[0].centre}};
    for (size_t i = 0; i < 2; i++)
        load_metrics(explanation->comparison, group, 1 - i, &clusters.runs[i],
                     &clusters.profiles[i]);
    compare_sides(&clusters, &inner);
    const struct metric_diff *diff = first_metric_diff(&inner);
    AUTO(buf) text = {0};
    buf_printf(&text, "%s has two clusters, near %.0f and %.0f tps. ",
               explanation_side(explanation, side), inner.tps[0], inner.tps[1]);
    if (diff)
        buf_printf(&text, "From the fast boots to the slow ones: %s.", diff->text);
    else
        buf_add_text(&text, "Nothing that was sampled separates them.");
    if (inner.bottlenecks[1].text && inner.bottlenecks[1].kind != inner.bottlenecks[0].kind)
        buf_printf(&text, " Only the slow ones are limited by %s.", inner.bottlenecks[1].text);
    explanation->cluster_texts[side] = buf_take(&text);
    explanation->cluster_metrics[side] = diff ? xstrdup(diff->name) : NULL;
}

static void conclude_without_cause(const struct explanation *explanation,
                                   const struct side_metrics *sides, size_t slower,
                                   struct buf *text)
{
    const struct bottleneck *limit = &explanation->bottlenecks[slower];
    double cpu = metric_sets_ratio(&sides->runs[slower], "cpu.busy", "transactions") /
                 metric_sets_ratio(&sides->runs[!slower], "cpu.busy", "transactions");
    double slowdown = explanation->tps[!slower] / explanation->tps[slower];
    if (limit->kind != BOTTLENECK_NONE && limit->kind != BOTTLENECK_CPU)
        buf_printf(text, "No single metric accounts for it, but it is limited by %s.", limit->text);
    else if (cpu > sqrt(slowdown))
        buf_printf(text,
                   "It takes %.0f%% more CPU time per transaction, but no part of that stands out, "
                   "so the samples show no cause. A slower CPU or slower memory looks like this.",
                   100 * (cpu - 1));
    else
        buf_add_text(text, "The samples show no cause.");
    if (!explanation->profiles[0] || !explanation->profiles[1])
        buf_add_text(text, " A run with profile = yes may show more.");
}

static const char *name_quantity(const struct explanation *explanation)
{
    return explanation->kind == RUN_KIND_STATEMENT ? "time" : "throughput";
}

/* Why the lack of a difference means nothing, or NULL if there are enough boots. */
static char *conclude_too_few(const struct explanation *explanation)
{
    const struct comparison *comparison = explanation->comparison;
    size_t side = explanation->groups[1]->sample_count < explanation->groups[0]->sample_count;
    size_t boots = explanation->groups[side]->sample_count;
    double change = explanation->tps[1] / explanation->tps[0] - 1;
    bool hidden = fabs(change) > comparison->threshold && !comparison->emulated;
    if (boots >= (hidden ? USUAL_BOOTS : MIN_BOOTS))
        return NULL;
    return xformat("There are too few boots to tell whether the %s differs, so no cause is "
                   "named: %s has %zu. Run about %d of each side.",
                   name_quantity(explanation), explanation_side(explanation, side), boots,
                   USUAL_BOOTS);
}

static char *conclude(const struct explanation *explanation, const struct side_metrics *sides)
{
    for (size_t i = 0; i < 2; i++)
        if (!explanation->runs[i])
            return xformat("There is nothing to analyse: no run of %s has samples.",
                           explanation_side(explanation, i));
    if (explanation_count_sides(explanation) == 1)
        return xformat("These are the metrics of %s alone.", explanation_side(explanation, 0));
    const struct metric_diff *diff = first_metric_diff(explanation);
    if (explanation->basis == NOISE_ASSUMED)
        return xformat(
            "There are too few boots: the baseline or the candidate has only one run, so the noise "
            "is unknown and no cause is named. Run about %d boots of each side.%s",
            USUAL_BOOTS, diff ? " The large changes are listed." : "");
    char *too_few = explanation->differs ? NULL : conclude_too_few(explanation);
    if (too_few)
        return too_few;
    double factor = exp(fabs(log(explanation->tps[1] / explanation->tps[0])));
    if (!explanation->differs && sides->emulated && factor < NOISE_MIN_FACTOR_EMULATED &&
        factor > 1 + explanation->comparison->threshold)
        return xformat("The %s differs by less than the factor of %g that it takes under "
                       "emulation, so no cause is named. `pgboot run --count` shows finer changes.",
                       name_quantity(explanation), NOISE_MIN_FACTOR_EMULATED);
    bool same_limit = explanation->bottlenecks[0].kind == explanation->bottlenecks[1].kind;
    if (!explanation->differs)
        return xformat("The %s does not differ beyond its noise, so there is no cause to "
                       "name.%s",
                       name_quantity(explanation),
                       diff || !same_limit ? "" : " Nothing else changed either.");
    size_t slower = explanation->tps[1] < explanation->tps[0];
    AUTO(buf) text = {0};
    buf_printf(&text, "%s is slower than %s. ", explanation_side(explanation, slower),
               explanation_side(explanation, !slower));
    if (diff && diff->cause)
        buf_printf(&text, "The likeliest cause: %s.", diff->text);
    else
        conclude_without_cause(explanation, sides, slower, &text);
    if (explanation->basis == NOISE_OF_RUNS)
        buf_add_text(&text, " But a side has only one boot, which is too few to be sure.");
    return buf_take(&text);
}

/* For example 906 or 1500; 0 if it is unknown. */
static int64_t major_version(const struct result_set *results, const struct group *group)
{
    AUTO(strings) sets = {0};
    AUTO(fields) facts = {0};
    strings_split(&sets, stored_text(results, COLUMN_FACTS, group->rows[0]), ",");
    for (size_t i = 0; i < sets.count; i++)
        result_set_read_facts(results, stored_text(results, COLUMN_BOOT, group->rows[0]),
                              sets.items[i], &facts);
    return fields_get_int(&facts, "pg.server_version_num", 0) / 100;
}

static void add_sampler_errors(struct explanation *explanation, size_t side)
{
    const struct group *group = explanation->groups[side];
    FOR_EACH (row, group->rows, group->row_count) {
        AUTO(fields) samples = {0};
        samples_read(explanation->comparison->results, *row, &samples);
        const char *error = fields_get(&samples, "error");
        if (!error)
            continue;
        AUTO_FREE char *warning =
            xformat("Samples of %s are missing: %s.", explanation_side(explanation, side), error);
        strings_add_once(&explanation->warnings, warning);
    }
}

static void warn(struct explanation *explanation, const struct side_metrics *sides)
{
    struct strings *warnings = &explanation->warnings;
    size_t count = explanation_count_sides(explanation);
    if (explanation->basis == NOISE_OF_RUNS && count == 2)
        strings_add(warnings, "The baseline or the candidate has only one boot, so the noise is "
                              "estimated between runs. The noise between boots is usually larger.");
    int64_t from = major_version(explanation->comparison->results, explanation->groups[0]);
    int64_t to = major_version(explanation->comparison->results, explanation->groups[1]);
    if (from && to && from != to)
        strings_add(warnings, "PostgreSQL's major versions add and rename wait events, so an event "
                              "that only one side has may be an old one under a new name.");
    for (size_t i = 0; i < count; i++) {
        const char *name = explanation_side(explanation, i);
        size_t runs = explanation->runs[i];
        if (runs && runs < explanation->groups[i]->row_count)
            strings_addf(warnings, "Only %zu of the %zu runs of %s have samples.", runs,
                         explanation->groups[i]->row_count, name);
        add_sampler_errors(explanation, i);
        if (runs && isnan(metric_sets_ratio(&sides->runs[i], "polls", NULL)))
            strings_addf(warnings,
                         "%s has no wait events. They need PostgreSQL 9.6, a run of a second, and "
                         "pg.max_connections at least 2 above what the clients need.",
                         name);
    }
}

/* A flat profile has no names for user time, so the other side would seem to have new functions. */
static void drop_flat_profile(struct side_metrics *sides, struct explanation *explanation)
{
    bool has_stacks[2];
    for (size_t i = 0; i < 2; i++)
        has_stacks[i] = metric_sets_ratio(&sides->profiles[i], "profile.stacks", NULL) > 0;
    if (!sides->profiles[0].count || !sides->profiles[1].count || has_stacks[0] == has_stacks[1])
        return;
    size_t flat = has_stacks[0];
    metric_sets_free(&sides->profiles[flat]);
    strings_addf(&explanation->warnings,
                 "The profile of %s is flat, so it cannot be compared with call stacks.",
                 explanation_side(explanation, flat));
}

static void explain_counts(struct explanation *explanation)
{
    const struct count_diffs *counts = &explanation->counts;
    explanation->counts = count_diffs_make(explanation->comparison, explanation->groups);
    explanation->basis = NOISE_OF_COUNTING;
    explanation->differs = counts->total.changed;
    for (size_t i = 0; i < 2; i++) {
        explanation->values[i] = counts->total.values[i];
        explanation->profiles[i] = counts->function_count ? explanation->groups[i]->row_count : 0;
    }
    explanation->conclusion =
        explanation_count_sides(explanation) == 1
            ? xformat("These are the counts of %s alone.", explanation_side(explanation, 0))
            : count_diffs_conclude(counts, explanation_side(explanation, 0),
                                   explanation_side(explanation, 1));
    if (!counts->function_count)
        strings_add(
            &explanation->warnings,
            "No functions are listed, because some runs lack their counts. A results folder has them, and an exported table does not.");
}

static void explain_times(struct explanation *explanation)
{
    const struct comparison *comparison = explanation->comparison;
    AUTO(side_metrics) sides = {.emulated = comparison->emulated, .alpha = METRIC_ALPHA};
    bool by_tps = comparison_is_throughput(comparison);
    for (size_t i = 0; i < 2; i++) {
        const struct group *group = explanation->groups[i];
        load_metrics(comparison, group, WHOLE_GROUP, &sides.runs[i], &sides.profiles[i]);
        explanation->tps[i] =
            by_tps ? group->centre : metric_sets_ratio(&sides.runs[i], "tps", NULL);
        explanation->values[i] = explanation->tps[i];
        if (explanation->kind != RUN_KIND_STATEMENT)
            continue;
        bool by_time =
            comparison->metric == runs_column(&comparison->results->runs, COLUMN_ELAPSED);
        explanation->values[i] = by_time ? group->centre : 1000 / explanation->tps[i];
        explanation->tps[i] = 1000 / explanation->values[i];
    }
    drop_flat_profile(&sides, explanation);
    compare_sides(&sides, explanation);
    list_functions(&sides, explanation);
    for (size_t i = 0; i < explanation_count_sides(explanation); i++)
        if (explanation->groups[i]->split && explanation->runs[i] && by_tps)
            explain_clusters(explanation, i);
    explanation->conclusion = conclude(explanation, &sides);
    warn(explanation, &sides);
}

/* Another plan is other work, so it goes before whatever the samples or counts show. */
static void explain_plans(struct explanation *explanation)
{
    explanation->plans = plan_changes_find(explanation->comparison->results, explanation->groups);
    AUTO(strings) sides = {0};
    for (size_t i = 0; i < 2; i++)
        strings_addf(&sides, "%s=%s", explanation->comparison->by.name,
                     explanation_side(explanation, i));
    AUTO_FREE char *change = plan_changes_describe(&explanation->plans, &sides);
    AUTO_FREE char *rest = TAKE(explanation->conclusion);
    struct buf text = {0};
    if (!change)
        buf_add_text(&text, rest);
    else if (explanation->comparison->counted)
        buf_printf(&text, "%s %s", change, rest);
    else if (explanation->differs)
        buf_printf(&text, "%s That is the likeliest reason why %s is slower.", change,
                   sides.items[explanation->values[1] > explanation->values[0]]);
    else
        buf_printf(&text, "%s These boots do not prove that the time differs.", change);
    if (!change && explanation->plans.compared)
        buf_printf(&text, " The plans are the same%s.",
                   explanation->plans.incomplete ? ", as far as they were taken" : "");
    explanation->conclusion = buf_take(&text);
}

void explanation_make(const struct comparison *comparison, const struct group *baseline,
                      const struct group *candidate, struct explanation *explanation)
{
    *explanation =
        (struct explanation){.comparison = comparison,
                             .groups = {baseline, candidate},
                             .kind = run_kind_of(&comparison->results->runs, baseline->rows[0])};
    if (comparison->counted)
        explain_counts(explanation);
    else
        explain_times(explanation);
    explain_plans(explanation);
}

void explanation_free(struct explanation *explanation)
{
    count_diffs_free(&explanation->counts);
    plan_changes_free(&explanation->plans);
    for (size_t i = 0; i < explanation->metric_diff_count; i++) {
        free(explanation->diffs[i].name);
        free(explanation->diffs[i].label);
        free(explanation->diffs[i].text);
    }
    for (size_t i = 0; i < explanation->function_count; i++)
        free(explanation->functions[i].name);
    for (size_t i = 0; i < 2; i++) {
        free(explanation->bottlenecks[i].text);
        free(explanation->cluster_texts[i]);
        free(explanation->cluster_metrics[i]);
    }
    free(explanation->diffs);
    free(explanation->ranking);
    free(explanation->functions);
    free(explanation->conclusion);
    strings_free(&explanation->warnings);
    *explanation = (struct explanation){0};
}
