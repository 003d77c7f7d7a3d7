/* A whole run: connects all clients, starts the threads together, and adds up what they did. */
#ifndef PGBOOT_BENCH_RUN_H
#define PGBOOT_BENCH_RUN_H

#include "bench/tally.h"
#include "bench/workload.h"

/* Start from {0}. */
struct outcome {
    struct tally tally;
    struct histogram *latencies; /* of all measured transactions, of which there is at least one */
    double seconds;              /* from the end of the warm-up to the end of the last */
    double cpu_seconds;          /* that this process used meanwhile */
    double connect_seconds;
    char *server_version;
};

struct error *run_benchmark(const struct options *options, const struct workload *workload,
                            struct outcome *outcome);
void outcome_free(struct outcome *outcome);

#endif
