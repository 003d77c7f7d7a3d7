/* A run's metrics, from what PostgreSQL's own pgbench prints and logs. No I/O. */
#pragma once

#include "model/mix.h"
#include "model/txn_series.h"
#include "util/error.h"
#include "util/histogram.h"

/* The latencies that it logged, by script; NULL where it logged none. Start from {0}. */
struct pgbench_sample {
    struct histogram *scripts[MIX_MAX_SCRIPTS];
};
void pgbench_sample_free(struct pgbench_sample *sample);

/* Splits its stderr into progress lines and the first error messages. Modifies text. */
void pgbench_split_stderr(char *text, struct txn_series *series, struct buf *errors);
/* Adds the latencies in one of its transaction logs. Modifies text. */
void pgbench_take_log(char *text, struct pgbench_sample *sample);
/* Sets a column to the number of transactions in its stdout. */
struct error *pgbench_take_count(const char *output, enum run_column column, struct fields *result);
/* Sets all metrics. The series is adjusted to the measured time. */
struct error *pgbench_take_metrics(const char *output, struct txn_series *series,
                                   const struct pgbench_sample *sample, struct fields *result);
/* Sets the outcomes of each script, if there are several. */
struct error *pgbench_take_scripts(const char *output, const struct mix *mix,
                                   const struct pgbench_sample *sample, struct fields *result);
