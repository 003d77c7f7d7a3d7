/* A whole run: connects all clients, starts the threads together, and adds up what they did. */
#ifndef PGBOOT_BENCH_RUN_H
#define PGBOOT_BENCH_RUN_H

#include "bench/outcome.h"
#include "bench/workload.h"

/* On failure only the outcome's warnings mean anything. */
struct error *run_benchmark(const struct options *options, const struct workload *workload,
                            struct outcome *outcome);

#endif
