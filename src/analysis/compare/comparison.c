#include "analysis/compare/comparison.h"

#include "analysis/compare/axes.h"
#include "analysis/compare/contrast.h"
#include "analysis/compare/fairness.h"
#include "analysis/compare/findings.h"
#include "analysis/compare/grouping.h"
#include "analysis/compare/losses.h"
#include "analysis/compare/run_warnings.h"
#include "analysis/compare/wording.h"
#include "model/metric.h"
#include "model/settings.h"
#include "util/text.h"

#include <string.h>

/* The summary does not advise more boots than this. */
#define MANY_BOOTS 100

struct error *compare_options_read(const struct fields *arguments, struct compare_options *options)
{
    *options =
        (struct compare_options){fields_get(arguments, "by"), fields_get(arguments, "baseline"),
                                 fields_get(arguments, "metric"), .threshold = NAN};
    const char *given = fields_get(arguments, "threshold");
    if (!given)
        return NULL;
    AUTO_FREE char *number = xstrndup(given, strlen(given) - text_ends_with(given, "%"));
    double percent = 0;
    if (!text_to_double(text_trim(number), &percent) || percent < 0 || percent >= 100)
        return error_input("--threshold: \"%s\" is not a percentage from 0%% to below 100%%",
                           given);
    if (percent > 0 && percent < 1 && !text_ends_with(given, "%"))
        return error_input("--threshold: write %g%% or %g%%, whichever you mean", 100 * percent,
                           percent);
    options->threshold = percent / 100;
    return NULL;
}

double compare_threshold(double given, bool counted)
{
    return !isnan(given) ? given : counted ? COUNTED_THRESHOLD : DEFAULT_THRESHOLD;
}

static bool all_runs_failed(const struct comparison *comparison)
{
    for (size_t row = 0; row < comparison->results->runs.rows; row++)
        if (run_status_use(comparison->measurements.runs[row].status) <= USE_FLAGGED)
            return false;
    return true;
}

static struct error *choose_metric(struct comparison *comparison, const char *name)
{
    static const struct dataframe_column absent[RUN_KIND_COUNT] = {
        {.name = "tps"}, {.name = "elapsed_ms"}, {.name = "instructions_per_tx"}};
    const struct dataframe *runs = &comparison->results->runs;
    AUTO_FREE char *lower = text_lower(xstrdup(name));
    const struct dataframe_column *metric =
        dataframe_find(runs, dataframe_find(runs, name) ? name : lower);
    bool found = metric && metric->texts.count && !setting_find(metric->name);
    comparison->metric = found ? metric : &absent[run_kind_default(runs)];
    comparison->counted = metric_is_counted(runs, comparison->metric->name);
    comparison->better = metric_better(comparison->metric->name);
    comparison->measurements = measurements_make(runs, comparison->metric);
    if (found || all_runs_failed(comparison))
        return NULL;
    AUTO(strings) names = {0};
    for (size_t i = 0; i < runs->column_count; i++) {
        const struct dataframe_column *column = runs->columns[i];
        if (!setting_find(column->name) && !column_has_property(column, IS_NOT_METRIC) &&
            dataframe_is_numeric(column))
            strings_add(&names, column->name);
    }
    if (!names.count)
        return NULL;
    AUTO_FREE char *suggestion = text_suggest(lower, &names);
    AUTO_FREE char *list = wording_list(&names, 8);
    return error_input("--metric: no run has the metric \"%s\"%s%s", name,
                       *suggestion ? suggestion : "; the runs have ", *suggestion ? "" : list);
}

static struct error *choose_baseline(struct comparison *comparison, const char *given)
{
    const struct strings *sides = &comparison->by.values;
    if (!given)
        return NULL;
    /* "60s" finds "1min", and "4.3" finds "4.3.0". */
    AUTO_FREE char *canonical = NULL;
    error_ignore(setting_parse_value(comparison->by.name, given, &canonical), "matched as typed");
    for (int loose = 0; loose < 2; loose++) {
        for (size_t i = 0; i < sides->count; i++) {
            comparison->baseline = i;
            if (loose ? !text_compare_versions(sides->items[i], canonical ? canonical : given)
                      : text_equal(sides->items[i], given))
                return NULL;
        }
    }
    comparison->baseline = 0;
    comparison->previous = text_equal(given, BASELINE_PREVIOUS);
    if (comparison->previous)
        return NULL;
    AUTO_FREE char *list = wording_list(sides, 12);
    return error_input("--baseline: there are no results for the %s \"%s\", only for %s",
                       comparison->by.name, given, list);
}

static void warn_of_gaps(struct comparison *comparison)
{
    size_t alone = 0;
    size_t first = 0;
    for (size_t i = comparison->cell_count; i-- > 0;) {
        if (comparison->cells[i].group_count > 1 &&
            (comparison->previous || comparison_group(comparison, i, comparison->baseline)))
            continue;
        alone++;
        first = i;
    }
    AUTO_FREE char *cell = wording_cell(comparison, first, SIZE_MAX);
    if (comparison->by.values.count < 2)
        strings_addf(&comparison->warnings, "There is only one %s, so nothing is compared.",
                     comparison->by.name);
    else if (alone)
        strings_addf(&comparison->warnings,
                     "Nothing is compared in %zu of %zu configurations, because they lack %s; the "
                     "first is %s.",
                     alone, comparison->cell_count,
                     comparison->previous ? "a second side" : "the baseline or a candidate", cell);
    if (contrasts_exceed_limit(comparison->contrasts, comparison->contrast_count))
        strings_addf(
            &comparison->warnings,
            "With the baseline counted once for each candidate, there are more than the "
            "limit of %d boots. So variances are not pooled across configurations, and the "
            "machines' facts are not compared. Use --baseline previous to avoid this.",
            CONTRASTS_MAX_SAMPLES);
    size_t partly = 0;
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count)
        partly += contrast->n[0] < contrast->baseline->sample_count ||
                  contrast->n[1] < contrast->candidate->sample_count;
    if (partly)
        strings_addf(&comparison->warnings,
                     "In %zu comparison%s the baseline and the candidate shared most boots but not "
                     "all. Only the shared boots are used, as pairs.",
                     partly, text_plural(partly));
}

struct error *comparison_judge(const struct result_set *results,
                               const struct compare_options *options, struct comparison *comparison)
{
    *comparison = (struct comparison){.results = results};
    strings_append(&comparison->warnings, &results->warnings);
    TRY(choose_metric(comparison,
                      options->metric ? options->metric : metric_default(&results->runs)));
    comparison->threshold = compare_threshold(options->threshold, comparison->counted);
    for (size_t row = 0; row < results->runs.rows && !options->metric; row++)
        comparison->partial |= comparison->measurements.runs[row].use == USE_OTHER_KIND;
    TRY(grouping_make(comparison, options));
    run_warnings_add(comparison);
    if (!comparison->group_count)
        return NULL;
    TRY(choose_baseline(comparison, options->baseline));
    comparison->contrasts =
        contrasts_measure(comparison, comparison->previous, &comparison->contrast_count);
    losses_find(comparison);
    contrasts_judge(comparison, comparison->contrasts, comparison->contrast_count);
    warn_of_gaps(comparison);
    return NULL;
}

static bool has_incomplete(const struct comparison *comparison)
{
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count)
        if (contrast->incomplete)
            return true;
    return false;
}

static void add_advice(const struct comparison *comparison, struct buf *text)
{
    AUTO_FREE double *boots = xcalloc(comparison->contrast_count, sizeof(*boots));
    size_t count = 0;
    size_t single = 0;
    size_t few = 0;
    for (size_t i = 0; i < comparison->contrast_count; i++) {
        single += isnan(comparison->contrasts[i].p) != 0;
        few += contrast_has_too_few_boots(&comparison->contrasts[i]);
        if (comparison->contrasts[i].more_boots)
            boots[count++] = (double)comparison->contrasts[i].more_boots;
    }
    if (single)
        buf_printf(text,
                   " %s only one value for the baseline or the candidate, which is too few for a "
                   "verdict; run about 5 boots of each.",
                   single == comparison->contrast_count ? single == 1 ? "It has" : "All have"
                                                        : "Some have");
    if (few)
        buf_printf(text, " %zu %s too few boots for a useful interval.", few,
                   few == 1 ? "has" : "have");
    if (comparison->counted && !count && comparison_count(comparison, VERDICT_UNSURE) &&
        !has_incomplete(comparison))
        buf_add_text(text, " An unsure count is too close to the threshold for the method's noise, "
                           "which more boots do not lower.");
    if (!count)
        return;
    numbers_sort(boots, count);
    double half = boots[(count - 1) / 2];
    double all = boots[count - 1];
    const char *them = count > 1 ? "the unsure comparisons" : "the unsure comparison";
    if (half > MANY_BOOTS)
        buf_printf(text,
                   " It would take over %d more boots of each side to decide %s: raise the "
                   "threshold, or lower the noise.",
                   MANY_BOOTS, them);
    else if (all > MANY_BOOTS || all > 2 * half)
        buf_printf(text,
                   " About %.0f more boot%s of each side would decide half of %s, and %s "
                   "%.0f would decide all.",
                   half, text_plural((size_t)half), them, all > MANY_BOOTS ? "over" : "about",
                   fmin(all, MANY_BOOTS));
    else
        buf_printf(text, " About %.0f more boot%s of each side would decide %s.", all,
                   text_plural((size_t)all), them);
}

static char *summarise(const struct comparison *comparison)
{
    static const enum verdict order[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_LOWER,
                                         VERDICT_HIGHER, VERDICT_SAME,   VERDICT_UNSURE};
    if (!comparison->group_count)
        return xformat("No run has a value for %s, so there is nothing to compare.",
                       comparison->metric->name);
    AUTO(strings) parts = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (comparison_count(comparison, order[i]))
            strings_addf(&parts, "%zu %s", comparison_count(comparison, order[i]),
                         verdict_name(order[i]));
    if (!parts.count)
        return xstrdup("There is nothing to compare.");
    AUTO_FREE char *list = wording_list(&parts, parts.count);
    struct buf text = {0};
    buf_printf(&text, "%zu comparison%s: %s.", comparison->contrast_count,
               text_plural(comparison->contrast_count), list);
    add_advice(comparison, &text);
    return buf_take(&text);
}

struct error *comparison_make(const struct result_set *results,
                              const struct compare_options *options, struct comparison *comparison)
{
    TRY(comparison_judge(results, options, comparison));
    findings_make(comparison);
    fairness_check(comparison);
    run_warnings_check_client(comparison);
    comparison->summary = summarise(comparison);
    return NULL;
}
