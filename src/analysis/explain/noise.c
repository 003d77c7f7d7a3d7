#include "analysis/explain/noise.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* The smallest factor that counts as a change. */
#define MIN_FACTOR 1.02
#define MIN_FACTOR_ASSUMED 1.25

/* A side's logarithms: one for each run, or the mean of each boot. */
struct log_series {
    struct moments *points;
    size_t count;
    struct intern boots; /* keys include the NUL, as one may be ""; indexes points */
    double steps;        /* of the counter, in all runs together */
};

static void log_series_free(struct log_series *series)
{
    free(series->points);
    intern_free(&series->boots);
}

static bool has_several_boots(const struct metric_sets *runs)
{
    for (size_t i = 1; i < runs->count; i++)
        if (!text_equal(runs->items[i].boot, runs->items[0].boot))
            return true;
    return false;
}

enum noise_basis noise_basis(const struct metric_sets sides[2])
{
    if (has_several_boots(&sides[0]) && has_several_boots(&sides[1]))
        return NOISE_OF_BOOTS;
    return sides[0].count > 1 && sides[1].count > 1 ? NOISE_OF_RUNS : NOISE_ASSUMED;
}

static void collect(const struct metric_sets *runs, const struct quotient *quotient, bool by_boot,
                    struct log_series *series)
{
    for (size_t i = 0; i < runs->count; i++) {
        const struct run_metrics *run = &runs->items[i];
        double resolution = quotient->resolution_from
                                ? run_metrics_get(run, quotient->resolution_from)
                                : quotient->resolution;
        double value = run_metrics_get_or_zero(run, quotient->counter);
        double per = quotient->per ? run_metrics_get(run, quotient->per) : 1;
        if (quotient->against_rest && per > 0)
            per = fmax(per - value, 0) + resolution / 2;
        /* Adding half a step gives a count of zero a logarithm. */
        double logarithm = log((value + resolution / 2) / per);
        if (!isfinite(logarithm))
            continue;
        size_t at = by_boot ? intern_add(&series->boots, run->boot, strlen(run->boot) + 1) - 1
                            : series->count;
        if (at == series->count)
            *ARRAY_PUSH(series->points, series->count) = (struct moments){0};
        moments_add(&series->points[at], logarithm);
        series->steps += resolution > 0 ? value / resolution : INFINITY;
    }
}

/* NAN unless both sides ran in exactly the same boots. */
static double paired_margin(const struct log_series sides[2], double alpha)
{
    struct moments differences = {0};
    for (size_t i = 0; i < sides[0].count; i++) {
        const char *boot = intern_text(&sides[0].boots, (uint32_t)i + 1);
        uint32_t other = intern_find(&sides[1].boots, boot, strlen(boot) + 1);
        if (!other || sides[0].count != sides[1].count)
            return NAN;
        moments_add(&differences, sides[1].points[other - 1].mean - sides[0].points[i].mean);
    }
    struct estimate estimate = estimate_mean(&differences);
    return estimate_margin(&estimate, alpha);
}

double noise_multiple(const struct metric_sets sides[2], const struct quotient *quotient,
                      double alpha, bool emulated)
{
    bool by_boot = noise_basis(sides) == NOISE_OF_BOOTS;
    struct log_series series[2] = {0};
    struct moments spreads[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        collect(&sides[i], quotient, by_boot, &series[i]);
        for (size_t k = 0; k < series[i].count; k++)
            moments_add(&spreads[i], series[i].points[k].mean);
    }
    double margin = NAN;
    if (spreads[0].count > 1 && spreads[1].count > 1) {
        /* Student's degrees of freedom: Welch's collapse if one side never saw the event. */
        struct estimate estimate = estimate_difference(&spreads[0], &spreads[1]);
        estimate.df = (double)(spreads[0].count + spreads[1].count - 2);
        margin =
            fmin(estimate_margin(&estimate, alpha), by_boot ? paired_margin(series, alpha) : NAN);
    }
    double counting = normal_critical(alpha) * sqrt(4 / (series[0].steps + series[1].steps + 1));
    double min = log(emulated        ? NOISE_MIN_FACTOR_EMULATED
                     : isnan(margin) ? MIN_FACTOR_ASSUMED
                                     : MIN_FACTOR);
    log_series_free(&series[0]);
    log_series_free(&series[1]);
    if (!spreads[0].count || !spreads[1].count)
        return NAN;
    return (spreads[1].mean - spreads[0].mean) / fmax(margin, fmax(counting, min));
}
