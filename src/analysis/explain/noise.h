/* Tests whether a ratio of counters differs between two sets of runs by more than its noise. */
#pragma once

#include "analysis/compare/run_metrics.h"
#include "analysis/explain/explain_types.h"

struct quotient {
    const char *counter;
    const char *per;             /* NULL for 1 */
    bool against_rest;           /* per includes the counter: divide by the rest of it */
    double resolution;           /* the counter's step size; 0 if it is exact */
    const char *resolution_from; /* or the metric that has the step size */
};

/* The smallest factor that counts as a change under emulation, where host load moves every metric.
 */
#define NOISE_MIN_FACTOR_EMULATED 2.0

enum noise_basis noise_basis(const struct metric_sets sides[2]);
/*
 * The signed change from baseline to candidate, as a multiple of the largest of: the t test's
 * margin at alpha, the counting error, and a fixed minimum.
 */
double noise_multiple(const struct metric_sets sides[2], const struct quotient *quotient,
                      double alpha, bool emulated);
