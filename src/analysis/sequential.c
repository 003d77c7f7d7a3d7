#include "analysis/sequential.h"

bool sequential_is_open(const struct comparison *comparison, const struct contrast *contrast,
                        size_t planned, size_t done)
{
    if (contrast->verdict == VERDICT_UNSURE)
        return true;
    if (contrast->verdict == VERDICT_SAME) {
        /* Of many 95% intervals, one would soon lie within the threshold by luck. */
        double margin = estimate_margin(&contrast->estimate, SEQUENTIAL_ALPHA);
        return expm1(contrast->estimate.value - margin) < -comparison->threshold ||
               expm1(contrast->estimate.value + margin) > comparison->threshold;
    }
    /* Over done = planned, planned + 1, ... these shares add up to 1. */
    double share = (double)planned / ((double)done * ((double)done + 1));
    return contrast->p >= SEQUENTIAL_ALPHA * share;
}
