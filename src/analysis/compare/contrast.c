#include "analysis/compare/contrast.h"

#include "analysis/compare/counts.h"
#include "analysis/compare/significance.h"

/* The z for a power of 80%: the chance that the advised number of boots gives a verdict. */
#define POWER_Z 0.8416
#define MAX_ADVISED 1e6
/* With fewer boots, an interval whose ends are this factor apart says nothing. */
#define ENOUGH_BOOTS 5
#define MAX_INTERVAL_RATIO 3

static double pair_difference(const struct contrast *contrast, size_t a, size_t b)
{
    return log(contrast->candidate->samples[b].value / contrast->baseline->samples[a].value);
}

bool contrast_has_too_few_boots(const struct contrast *contrast)
{
    return MIN_OF(contrast->n[0], contrast->n[1]) < ENOUGH_BOOTS &&
           (1 + contrast->high) / (1 + contrast->low) > MAX_INTERVAL_RATIO;
}

bool contrast_gains_from_boots(const struct comparison *comparison, const struct contrast *contrast)
{
    return !comparison->counted || counts_disagree(comparison, contrast->baseline) ||
           counts_disagree(comparison, contrast->candidate);
}

static struct contrast with_interval(struct contrast contrast)
{
    double margin = estimate_margin(&contrast.estimate, ALPHA);
    contrast.change = expm1(contrast.estimate.value);
    contrast.low = expm1(contrast.estimate.value - margin);
    contrast.high = expm1(contrast.estimate.value + margin);
    contrast.p = estimate_p(&contrast.estimate);
    return contrast;
}

struct contrast contrast_measure(const struct group *baseline, const struct group *candidate)
{
    struct contrast contrast = {.baseline = baseline,
                                .candidate = candidate,
                                .n = {baseline->sample_count, candidate->sample_count}};
    struct moments pairs = {0};
    for (size_t a = 0, b = 0; contrast_next_pair(&contrast, &a, &b); a++, b++)
        moments_add(&pairs, pair_difference(&contrast, a, b));
    /*
     * The choice depends only on the design, never on the values. If few boots are shared, Welch's
     * test on all of them is conservative, since sharing only makes the sides more alike.
     */
    contrast.paired = pairs.count >= 2 && 2 * pairs.count > MIN_OF(contrast.n[0], contrast.n[1]);
    if (contrast.paired) {
        contrast.n[0] = contrast.n[1] = pairs.count;
        contrast.estimate = estimate_mean(&pairs);
    } else {
        contrast.estimate = contrast_subtract(&contrast, estimate_mean(&candidate->logs),
                                              estimate_mean(&baseline->logs));
    }
    return with_interval(contrast);
}

static struct contrast measure_counts(const struct comparison *comparison,
                                      const struct group *baseline, const struct group *candidate)
{
    return with_interval((struct contrast){
        .baseline = baseline,
        .candidate = candidate,
        .n = {baseline->sample_count, candidate->sample_count},
        .estimate = counts_change(comparison, (const struct group *[]){baseline, candidate})});
}

struct contrast *contrasts_measure(const struct comparison *comparison, bool previous,
                                   size_t *count)
{
    struct contrast *contrasts = xcalloc(comparison->group_count, sizeof(*contrasts));
    *count = 0;
    FOR_EACH (group, comparison->groups, comparison->group_count) {
        const struct group *baseline = NULL;
        if (!previous)
            baseline = comparison_group(comparison, group->cell, comparison->baseline);
        else if (group != comparison->cells[group->cell].groups)
            baseline = group - 1;
        if (baseline && baseline != group)
            contrasts[(*count)++] = comparison->counted
                                        ? measure_counts(comparison, baseline, group)
                                        : contrast_measure(baseline, group);
    }
    return contrasts;
}

static bool is_within_threshold(const struct comparison *comparison,
                                const struct contrast *contrast)
{
    return contrast->low >= -comparison->threshold && contrast->high <= comparison->threshold;
}

static enum verdict decide(const struct comparison *comparison, const struct contrast *contrast)
{
    static const enum verdict changes[][2] = {
        [BETTER_UNKNOWN] = {VERDICT_LOWER, VERDICT_HIGHER},
        [BETTER_HIGHER] = {VERDICT_SLOWER, VERDICT_FASTER},
        [BETTER_LOWER] = {VERDICT_FASTER, VERDICT_SLOWER},
    };
    if (contrast->p < ALPHA && fabs(contrast->change) > comparison->threshold)
        return changes[comparison->better][contrast->change > 0];
    return is_within_threshold(comparison, contrast) && !contrast->incomplete ? VERDICT_SAME
                                                                              : VERDICT_UNSURE;
}

/* Assumes the same change and noise. Uses the normal formula, with Guenther's term for t. */
static size_t advise_boots(const struct comparison *comparison, const struct contrast *contrast,
                           size_t tests)
{
    double size = fabs(contrast->estimate.value);
    double edge = fabs(log1p(copysign(fmin(comparison->threshold, 0.99), contrast->change)));
    double z = normal_critical(size > edge ? ALPHA / (double)tests : ALPHA);
    double distance = size > edge ? size : edge - size;
    double have = (double)MIN_OF(contrast->n[0], contrast->n[1]);
    double need = have * pow((z + POWER_Z) * contrast->estimate.error / distance, 2) +
                  z * z / (contrast->paired ? 2 : 4);
    return (size_t)fmax(1, fmin(ceil(need - have), MAX_ADVISED));
}

/* Counts have no bad boots to allow for, and no variance to pool. */
static void adjust_counts(struct contrast *contrasts, size_t count)
{
    AUTO_FREE double *adjusted = xcalloc(count, sizeof(*adjusted));
    for (size_t i = 0; i < count; i++)
        adjusted[i] = contrasts[i].p;
    holm_adjust(adjusted, count);
    for (size_t i = 0; i < count; i++)
        contrasts[i].p = adjusted[i];
}

void contrasts_judge(const struct comparison *comparison, struct contrast *contrasts, size_t count)
{
    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        tests += !isnan(contrasts[i].p);
    if (comparison->counted) {
        adjust_counts(contrasts, count);
    } else {
        significance_test(comparison, contrasts, count, -1);
        significance_test(comparison, contrasts, count, +1);
    }
    FOR_EACH (contrast, contrasts, count) {
        if (isnan(contrast->p))
            continue;
        if (comparison->sequential)
            contrast->p = fmin(1, contrast->p * ALPHA / (ALPHA - SEQUENTIAL_ALPHA));
        contrast->verdict = decide(comparison, contrast);
        if (contrast->verdict == VERDICT_UNSURE && !contrast_lacks_boots(contrast) &&
            contrast_gains_from_boots(comparison, contrast) &&
            !is_within_threshold(comparison, contrast))
            contrast->more_boots = advise_boots(comparison, contrast, tests);
    }
}
