/*
 * What a run is judged by. A counted run has instructions, a timed statement an elapsed time, and
 * any other run tps. Runs of different kinds are never pooled or compared.
 */
#pragma once

#include "util/dataframe.h"

/* Where a table has several kinds, the last is its default. */
enum run_kind {
    RUN_KIND_THROUGHPUT,
    RUN_KIND_STATEMENT,
    RUN_KIND_COUNTED,
    RUN_KIND_COUNT,
};

/* It follows from the run's settings and box, so a run that failed has a kind too. */
enum run_kind run_kind_for(bool counted, bool has_query);
enum run_kind run_kind_of(const struct dataframe *runs, size_t row);
enum run_kind run_kind_default(const struct dataframe *runs);
const char *run_kind_metric(enum run_kind kind);

/* The metric of every command that is given no --metric. */
const char *metric_default(const struct dataframe *runs);
/* Whether it is instructions_per_tx, or a part of that such as kernel_instructions_per_tx. */
bool metric_is_count(const char *name);
/* Whether this metric of these runs comes from counting, and not from a clock. */
bool metric_is_counted(const struct dataframe *runs, const char *name);
