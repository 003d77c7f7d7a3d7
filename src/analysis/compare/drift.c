/* Finds values that change over time: within a run's timeline, and over a campaign's rounds. */
#include "analysis/compare/findings.h"

#include "analysis/compare/wording.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SLICES 1000
/* Neighbouring slices are not independent, so a run's trend is fitted to a few batches of them. */
#define BATCHES 9
/* Nor are the batches quite independent, so a run's own error gets few degrees of freedom. */
#define RUN_DF 3
/* From this many degrees of freedom, the differences between runs alone give the error. */
#define ENOUGH_DF 8
#define MAX_DF 20
/* A drift this large is reported even if most runs of the group are steady. */
#define LARGE_DRIFT 0.30

struct run_drift {
    double change;         /* from the first third to the last; NAN if unknown */
    struct estimate trend; /* over the whole run, as a share of its mean */
};

/* The drifts of one group's runs. */
struct group_drift {
    struct moments trends;
    struct moments variances;  /* of each trend, from its own run */
    struct moments changes[2]; /* the falls, and the rises, of at least FINDING_MIN */
    struct moments large;      /* the changes that stand out in their own run */
};

/* Reads a plain decimal. strtod() would dominate the run time on a large result set. */
static double read_slice(const char **cursor)
{
    const char *next = *cursor;
    double value = 0;
    double scale = 1;
    for (; *next >= '0' && *next <= '9'; next++)
        value = value * 10 + (*next - '0');
    if (*next == '.')
        for (next++; *next >= '0' && *next <= '9'; next++)
            value += (*next - '0') * (scale *= 0.1);
    if (*next && *next != ' ') {
        char *end = NULL;
        value = strtod(*cursor, &end);
        next = end + strcspn(end, " ");
        value = next == end ? value : NAN;
    }
    *cursor = next;
    return value;
}

static struct estimate trend_of(const double *slices, size_t count)
{
    double times[BATCHES];
    double means[BATCHES];
    double mean = moments_of(slices, count).mean;
    size_t batches = MIN_OF(count, BATCHES);
    for (size_t i = 0; i < batches; i++) {
        size_t from = i * count / batches;
        size_t to = (i + 1) * count / batches;
        times[i] = (double)(from + to) / 2 / (double)count;
        means[i] = moments_of(slices + from, to - from).mean / mean;
    }
    struct estimate trend = estimate_slope(times, means, batches);
    trend.df = RUN_DF;
    return trend;
}

static struct run_drift drift_of(const char *timeline)
{
    double slices[MAX_SLICES];
    size_t count = 0;
    while (*timeline && count < MAX_SLICES) {
        if (*timeline == ' ')
            timeline++;
        else
            slices[count++] = read_slice(&timeline);
    }
    size_t third = count / 3;
    if (third < 2)
        return (struct run_drift){.change = NAN};
    struct moments early = moments_of(slices, third);
    struct moments late = moments_of(slices + count - third, third);
    if (!(early.mean > 0 && late.mean >= 0 && isfinite(early.mean + late.mean / early.mean)))
        return (struct run_drift){.change = NAN};
    struct estimate trend = trend_of(slices, count);
    return (struct run_drift){isfinite(trend.error) ? late.mean / early.mean - 1 : NAN, trend};
}

static struct group_drift measure_group(const struct comparison *comparison,
                                        const struct group *group,
                                        const struct dataframe_column *timeline)
{
    struct group_drift all = {0};
    double runs = (double)comparison->results->runs.rows;
    for (size_t i = 0; i < group->row_count; i++) {
        struct run_drift run = drift_of(dataframe_text(timeline, group->rows[i]));
        if (isnan(run.change))
            continue;
        moments_add(&all.trends, run.trend.value);
        moments_add(&all.variances, run.trend.error * run.trend.error);
        if (fabs(run.change) >= FINDING_MIN)
            moments_add(&all.changes[run.change > 0], run.change);
        if (fabs(run.change) >= LARGE_DRIFT && estimate_p(&run.trend) * runs < DRIFT_ALPHA)
            moments_add(&all.large, run.change);
    }
    return all;
}

/* variance is that between the runs of a group, pooled over all groups with df. */
static double trend_p(const struct group_drift *drift, double variance, double df)
{
    variance = fmax(variance, moments_variance(&drift->trends));
    if (df < ENOUGH_DF)
        variance = fmax(variance, drift->variances.mean);
    return estimate_p(&(struct estimate){drift->trends.mean,
                                         sqrt(variance / (double)drift->trends.count),
                                         fmin(fmax(df, RUN_DF + df / 2), MAX_DF)});
}

/*
 * With one run in each group, the variance of a trend comes from the median deviation between the
 * groups. It leaves df at 0 if they are too few.
 */
static double variance_between_groups(const struct group_drift *drifts, size_t total, double *df)
{
    AUTO_FREE double *trends = xcalloc(total, sizeof(*trends));
    size_t count = 0;
    for (size_t i = 0; i < total; i++)
        if (drifts[i].trends.count)
            trends[count++] = drifts[i].trends.mean;
    if (count < ENOUGH_DF)
        return 0;
    double median = numbers_median(trends, count);
    for (size_t i = 0; i < count; i++)
        trends[i] = fabs(trends[i] - median);
    /* A median knows about a third as much as a mean. */
    *df = (double)count / 3;
    return pow(numbers_median(trends, count) / normal_critical(0.5), 2);
}

static void report_drift(struct comparison *comparison, const struct group *group,
                         const struct moments *common, size_t known)
{
    AUTO_FREE char *who = wording_group(comparison, group);
    findings_add(
        comparison, FINDING_DRIFT, common->mean,
        xformat("%s drifts within %zu of %zu run%s: tps changes by %s from the first third "
                "to the last. %s",
                who, common->count, known, text_plural(known), wording_change(common->mean).text,
                common->mean > 0 ? "The warm-up may be too short."
                                 : "The result depends on the duration."));
    findings_add_group(comparison, group);
}

static void search_runs(struct comparison *comparison, const struct dataframe_column *timeline)
{
    AUTO_FREE struct group_drift *drifts = xcalloc(comparison->group_count, sizeof(*drifts));
    double squares = 0;
    double df = 0;
    for (size_t i = 0; i < comparison->group_count; i++) {
        drifts[i] = measure_group(comparison, &comparison->groups[i], timeline);
        squares += drifts[i].trends.squares;
        df += fmax(0, (double)drifts[i].trends.count - 1);
    }
    double variance =
        df ? squares / df : variance_between_groups(drifts, comparison->group_count, &df);
    for (size_t i = 0; i < comparison->group_count; i++) {
        const struct group_drift *drift = &drifts[i];
        const struct moments *common = &drift->changes[drift->trends.mean > 0];
        if (2 * common->count > drift->trends.count &&
            trend_p(drift, variance, df) * (double)comparison->group_count < DRIFT_ALPHA)
            report_drift(comparison, &comparison->groups[i], common, drift->trends.count);
        else if (drift->large.count)
            report_drift(comparison, &comparison->groups[i], &drift->large, drift->trends.count);
    }
}

/*
 * The sides take turns in each round, so a machine that slows down favours none, but it widens the
 * intervals. Each round gives one point: the mean deviation of its samples from their groups.
 */
static void search_rounds(struct comparison *comparison)
{
    const struct dataframe_column *round = runs_column(&comparison->results->runs, COLUMN_ROUND);
    /* The rounds of different campaigns are unrelated. */
    if (!round || comparison->results->source_count > 1)
        return;
    AUTO_FREE struct moments *rounds = xcalloc(round->texts.count + 1, sizeof(*rounds));
    AUTO_FREE double *numbers = xcalloc(round->texts.count + 1, sizeof(*numbers));
    FOR_EACH (group, comparison->groups, comparison->group_count) {
        for (size_t i = 0; i < group->sample_count && group->sample_count > 1; i++) {
            const struct boot_mean *sample = &group->samples[i];
            uint32_t code = dataframe_code(round, sample->row);
            numbers[code] = dataframe_number(round, sample->row);
            moments_add(&rounds[code], log(sample->value) - group->logs.mean);
        }
    }
    AUTO_FREE double *means = xcalloc(round->texts.count + 1, sizeof(*means));
    size_t count = 0;
    double first = INFINITY;
    double last = -INFINITY;
    for (uint32_t code = 1; code <= round->texts.count; code++) {
        if (!rounds[code].count || isnan(numbers[code]))
            continue;
        first = fmin(first, numbers[code]);
        last = fmax(last, numbers[code]);
        numbers[count] = numbers[code];
        means[count++] = rounds[code].mean;
    }
    if (count < 4)
        return;
    struct estimate slope = estimate_slope(numbers, means, count);
    double change = expm1(slope.value * (last - first));
    if (estimate_p(&slope) < DRIFT_ALPHA && fabs(change) > comparison->threshold)
        findings_add(comparison, FINDING_DRIFT, change,
                     xformat("The results drift over the rounds: %s %s from round %g to round %g. "
                             "Something changed over time, such as temperature or other load.",
                             wording_change(change).text, comparison->metric->name, first, last));
}

void drift_find(struct comparison *comparison)
{
    const struct dataframe_column *timeline =
        runs_column(&comparison->results->runs, COLUMN_TIMELINE);
    if (timeline && !comparison->counted)
        search_runs(comparison, timeline);
    search_rounds(comparison);
}
