/* One thread's share of a run: some clients, and the event loop that serves them. */
#ifndef PGBOOT_BENCH_WORKER_H
#define PGBOOT_BENCH_WORKER_H

#include "bench/client.h"

/* Start from {0}. It must not move once it is open. */
struct worker {
    struct loop loop;
    struct client *clients; /* it owns them, but the caller opens them */
    size_t count;
    int64_t cpu_used; /* in nanoseconds while it measured; negative if that is not known */
};

/* In nanoseconds. */
struct start {
    int64_t at;    /* of the warm-up */
    int64_t epoch; /* what makes a moment Unix time */
};

/* Input on stop_fd will end the worker's run early, without an error. */
struct error *worker_open(struct worker *worker, const struct options *options,
                          const struct workload *workload, size_t clients, int stop_fd);
/* Runs the clients until all have stopped or one fails. */
struct error *worker_run(struct worker *worker, const struct start *start, uint64_t seed);
void worker_free(struct worker *worker);

#endif
