/* Compares the runs of a result set: groups them, decides the verdicts, and adds the findings. */
#pragma once

#include "analysis/compare/comparison_types.h"
#include "util/error.h"

/* Reads by, baseline, metric and threshold. The options point into the arguments. */
struct error *compare_options_read(const struct fields *arguments, struct compare_options *options);
/* The threshold that was given, or else the default for counted or for timed runs. */
double compare_threshold(double given, bool counted);

/*
 * Fills a comparison, which the caller frees even after an error. With only one side, it has groups
 * and findings but no contrasts. The differences need the result set's boots and facts.
 */
struct error *comparison_make(const struct result_set *results,
                              const struct compare_options *options, struct comparison *comparison);
/* Stops after the verdicts: no findings, clusters, summary or differences. */
struct error *comparison_judge(const struct result_set *results,
                               const struct compare_options *options,
                               struct comparison *comparison);
