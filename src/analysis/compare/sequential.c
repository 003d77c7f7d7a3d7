#include "analysis/compare/sequential.h"

#include "analysis/compare/contrast.h"

static bool is_open(const struct comparison *comparison, const struct contrast *contrast,
                    size_t planned, size_t done)
{
    if (isnan(contrast->p))
        return true;
    if (!contrast_gains_from_boots(comparison, contrast))
        return false;
    /* No further boot brings back lost runs, so only the interval decides here. */
    if (!verdict_is_change(contrast->verdict)) {
        /* Of many 95% intervals, one would soon lie within the threshold by luck. */
        double margin = estimate_margin(&contrast->estimate, SEQUENTIAL_ALPHA);
        return expm1(contrast->estimate.value - margin) < -comparison->threshold ||
               expm1(contrast->estimate.value + margin) > comparison->threshold;
    }
    /* Over done = planned, planned + 1, ... these shares add up to 1. */
    double share = (double)planned / ((double)done * ((double)done + 1));
    return contrast->p >= SEQUENTIAL_ALPHA * share;
}

size_t sequential_choose(const struct comparison *comparison, size_t planned, size_t done,
                         bool *open)
{
    size_t count = 0;
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count) {
        if (!is_open(comparison, contrast, planned, done))
            continue;
        open[contrast->baseline - comparison->groups] = true;
        open[contrast->candidate - comparison->groups] = true;
        count++;
    }
    return count;
}
