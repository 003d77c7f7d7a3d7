/* Finds groups whose values form two clusters, or have an outlier. */
#include "analysis/compare/findings.h"

#include "analysis/compare/wording.h"

#include <stdlib.h>

/* How many standard deviations a gap must span. */
#define DEVIATIONS 5
/* Without its tail, skewed noise looks this many times smaller than it is. */
#define TAIL_SCALE 1.45
/* A group with this many times the median variance may have a gap itself, so it is not pooled. */
#define POOLED_RATIO 10
/* With this many values, a group's own noise can show a gap even if all other groups have one. */
#define ENOUGH_VALUES 6
/* That noise counts this many times over, since the cut was chosen to make it small. */
#define OWN_MARGIN 2

/* The logarithms of a group's samples, or of its runs, in ascending order. */
struct sorted_logs {
    double *logs;
    size_t count;
};

/* Sorted values, cut into two parts. */
struct cut {
    struct moments parts[2];
    double gap;
};

/* The noise of all groups' samples, or of their runs. */
struct noise {
    double squares;
    double df;
    double limit; /* the largest variance that is included */
};

/* The search in one group's samples, or in its runs. */
struct gap_search {
    struct sorted_logs sorted;
    double variance; /* of the other groups */
    double df;
    double tests; /* how many such searches the comparison has */
};

static void sorted_logs_free(struct sorted_logs *sorted)
{
    free(sorted->logs);
}

static struct sorted_logs sorted_logs_of(const struct comparison *comparison,
                                         const struct group *group, bool runs)
{
    size_t count = runs ? group->row_count : group->sample_count;
    struct sorted_logs sorted = {xcalloc(count, sizeof(double)), count};
    for (size_t i = 0; i < count; i++)
        sorted.logs[i] = log(runs ? dataframe_number(comparison->metric, group->rows[i])
                                  : group->samples[i].value);
    numbers_sort(sorted.logs, count);
    return sorted;
}

static double gap_before(const struct sorted_logs *sorted, size_t at)
{
    return sorted->logs[at] - sorted->logs[at - 1];
}

static struct cut cut_at(const struct sorted_logs *sorted, size_t at)
{
    return (struct cut){
        .parts = {moments_of(sorted->logs, at), moments_of(sorted->logs + at, sorted->count - at)},
        .gap = gap_before(sorted, at)};
}

static struct moments logs_of(const struct comparison *comparison, const struct group *group,
                              bool runs)
{
    struct moments logs = {0};
    for (size_t i = 0; runs && i < group->row_count; i++)
        moments_add(&logs, log(dataframe_number(comparison->metric, group->rows[i])));
    return runs ? logs : group->logs;
}

static struct noise noise_of(const struct comparison *comparison, bool runs)
{
    AUTO_FREE double *variances = xcalloc(comparison->group_count, sizeof(*variances));
    size_t count = 0;
    for (size_t i = 0; i < comparison->group_count; i++) {
        struct moments logs = logs_of(comparison, &comparison->groups[i], runs);
        if (logs.count > 1)
            variances[count++] = moments_variance(&logs);
    }
    numbers_sort(variances, count);
    struct noise noise = {.limit =
                              count > 2 ? POOLED_RATIO * variances[(count - 1) / 2] : INFINITY};
    for (size_t i = 0; i < comparison->group_count; i++) {
        struct moments logs = logs_of(comparison, &comparison->groups[i], runs);
        if (moments_variance(&logs) <= noise.limit) {
            noise.squares += logs.squares;
            noise.df += (double)logs.count - 1;
        }
    }
    return noise;
}

static void gap_search_free(struct gap_search *search)
{
    sorted_logs_free(&search->sorted);
}

static struct gap_search gap_search_of(const struct comparison *comparison,
                                       const struct group *group, struct noise noise, bool runs)
{
    struct moments logs = logs_of(comparison, group, runs);
    if (moments_variance(&logs) <= noise.limit) {
        noise.squares -= logs.squares;
        noise.df -= (double)logs.count - 1;
    }
    /* Configurations share their boots, so together they know little more than one of them. */
    double df =
        fmin(noise.df, (double)(comparison->cells[group->cell].group_count * (logs.count - 1)));
    return (struct gap_search){
        sorted_logs_of(comparison, group, runs), df ? fmax(0, noise.squares) / noise.df : 0, df,
        (double)comparison->group_count * (group->row_count > group->sample_count ? 2 : 1)};
}

/* The chance of such a cut in normal noise, or of its gap in the tail of skewed noise if larger. */
static double cut_p(const struct cut *cut, double deviation, double df)
{
    if (!(cut->gap >= DEVIATIONS * deviation))
        return 1;
    double low = (double)cut->parts[0].count;
    double high = (double)cut->parts[1].count;
    double t = (cut->parts[1].mean - cut->parts[0].mean) / (deviation * sqrt(1 / low + 1 / high));
    double log_ways = -log_beta(low + 1, high + 1) - log(low + high + 1);
    return fmax(exp(log(student_p(t, df)) + log_ways),
                exponential_p(fmin(low, high) * cut->gap / (TAIL_SCALE * deviation), 2 * df));
}

/* The other groups' noise counts too, since a few values may lie close together by luck. */
static bool stands_out(const struct gap_search *search, const struct cut *cut, double alpha)
{
    double df = (double)search->sorted.count - 2;
    double own = (cut->parts[0].squares + cut->parts[1].squares) / df;
    double pooled = (df * own + search->df * search->variance) / (df + search->df);
    double p = cut_p(cut, sqrt(df > 1 ? fmax(own, pooled) : pooled), df + search->df);
    if (search->sorted.count >= ENOUGH_VALUES)
        p = fmin(p, cut_p(cut, OWN_MARGIN * sqrt(own), df));
    return p * search->tests < alpha;
}

static bool find_clusters(const struct gap_search *search, double least, struct cut *cut)
{
    const struct sorted_logs *sorted = &search->sorted;
    size_t min = MAX_OF(2, sorted->count / 10);
    if (sorted->count < 2 * min)
        return false;
    size_t widest = min;
    for (size_t at = min; at + min <= sorted->count; at++)
        if (gap_before(sorted, at) > gap_before(sorted, widest))
            widest = at;
    *cut = cut_at(sorted, widest);
    return cut->gap >= log1p(least) && stands_out(search, cut, CLUSTERS_ALPHA);
}

static bool find_outlier(const struct gap_search *search, struct cut *cut)
{
    const struct sorted_logs *sorted = &search->sorted;
    size_t count = sorted->count;
    if (count < 3)
        return false;
    double middle = (sorted->logs[(count - 1) / 2] + sorted->logs[count / 2]) / 2;
    *cut =
        cut_at(sorted, middle - sorted->logs[0] > sorted->logs[count - 1] - middle ? 1 : count - 1);
    return cut->parts[1].mean - cut->parts[0].mean >=
               log1p(count < 5 ? FINDING_MIN : FINDING_MIN / 2) &&
           stands_out(search, cut, OUTLIER_ALPHA);
}

/* A boot's runs lie close together anyway, so run clusters count only if one boot has both. */
static bool flips_within_a_boot(const struct comparison *comparison, const struct group *group,
                                const struct cut *cut)
{
    double border = exp((cut->parts[0].mean + cut->parts[1].mean) / 2);
    for (size_t i = 1, next = 1; i < group->row_count; i++) {
        if (next < group->sample_count && group->rows[i] == group->samples[next].row)
            next++;
        else if ((dataframe_number(comparison->metric, group->rows[i]) > border) !=
                 (dataframe_number(comparison->metric, group->rows[i - 1]) > border))
            return true;
    }
    return false;
}

static const char *unit_of(const struct group *group, bool runs)
{
    return runs || !group->samples->boot ? "runs" : "boots";
}

static void report_clusters(struct comparison *comparison, struct group *group,
                            const struct cut *cut, bool runs)
{
    const struct cluster *clusters = group->clusters;
    group->split = true;
    for (size_t i = 0; i < 2; i++)
        group->clusters[i] = (struct cluster){exp(cut->parts[i].mean), cut->parts[i].count};
    AUTO_FREE char *who = wording_group(comparison, group);
    findings_add(comparison, FINDING_CLUSTERS, clusters[1].centre / clusters[0].centre - 1,
                 xformat("%s has two clusters: %zu %s near %s %s and %zu near %s.", who,
                         clusters[1].count, unit_of(group, runs),
                         wording_number(clusters[1].centre).text, comparison->metric->name,
                         clusters[0].count, wording_number(clusters[0].centre).text));
    findings_add_group(comparison, group);
}

static const char *boot_of_extreme(const struct comparison *comparison, const struct group *group,
                                   bool runs, bool high)
{
    size_t found = 0;
    double extreme = high ? 0 : INFINITY;
    for (size_t i = 0; i < (runs ? group->row_count : group->sample_count); i++) {
        size_t row = runs ? group->rows[i] : group->samples[i].row;
        double value = runs ? dataframe_number(comparison->metric, row) : group->samples[i].value;
        if (high == (value > extreme)) {
            extreme = value;
            found = row;
        }
    }
    return stored_text(comparison->results, COLUMN_BOOT, found);
}

static void report_outlier(struct comparison *comparison, const struct group *group,
                           const struct cut *cut, bool runs)
{
    bool high = cut->parts[1].count == 1;
    const struct moments *rest = &cut->parts[!high];
    double change = expm1(cut->parts[high].mean - rest->mean);
    const char *boot = boot_of_extreme(comparison, group, runs, high);
    AUTO_FREE char *who = wording_group(comparison, group);
    findings_add(
        comparison, FINDING_OUTLIER, change,
        xformat("%s has an outlier: %s %s%s%s, %s against the other %zu %s. It is not removed.",
                who, wording_number(exp(cut->parts[high].mean)).text, comparison->metric->name,
                *boot ? " in boot " : "", boot, wording_change(change).text, rest->count,
                unit_of(group, runs)));
    findings_add_group(comparison, group);
}

void clusters_find(struct comparison *comparison)
{
    struct noise sample_noise = noise_of(comparison, false);
    struct noise run_noise = noise_of(comparison, true);
    FOR_EACH (group, comparison->groups, comparison->group_count) {
        bool repeats = group->row_count > group->sample_count;
        AUTO(gap_search) samples = gap_search_of(comparison, group, sample_noise, false);
        AUTO(gap_search) runs =
            repeats ? gap_search_of(comparison, group, run_noise, true) : (struct gap_search){0};
        /* Rows that name no boot may come from a few, each with its own level. */
        double least = group->samples->boot ? FINDING_MIN : DEVIATIONS * SINGLE_BOOT_NOISE;
        struct cut cut;
        if (find_clusters(&runs, least, &cut) && flips_within_a_boot(comparison, group, &cut))
            report_clusters(comparison, group, &cut, true);
        else if (find_clusters(&samples, least, &cut))
            report_clusters(comparison, group, &cut, false);
        else if (find_outlier(&runs, &cut))
            report_outlier(comparison, group, &cut, true);
        else if (find_outlier(&samples, &cut))
            report_outlier(comparison, group, &cut, false);
    }
}
