/* A run's results as text: in pgbench's form for people and their parsers, and as one line. */
#ifndef PGBOOT_BENCH_OUTPUT_H
#define PGBOOT_BENCH_OUTPUT_H

#include "bench/run.h"

/* Both append whole lines. */
void output_summary(const struct options *options, const struct workload *workload,
                    const struct outcome *outcome, struct buf *text);
/* The file of --report. */
void output_report(const struct outcome *outcome, struct buf *text);

#endif
