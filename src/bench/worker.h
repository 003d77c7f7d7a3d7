/* One thread's share of a run: some clients, and the event loop that serves them. */
#ifndef PGBOOT_BENCH_WORKER_H
#define PGBOOT_BENCH_WORKER_H

#include "bench/client.h"

/* Start from {0}. It must not move once it is open. */
struct worker {
    struct loop loop;
    struct client *clients; /* it owns them, but the caller opens them */
    size_t count;
};

/* Input on stop_fd will end the worker's run early, without an error. */
struct error *worker_open(struct worker *worker, const struct options *options,
                          const struct workload *workload, size_t clients, int stop_fd);
/* Runs the clients until all have stopped or one fails. The warm-up began at start_ns. */
struct error *worker_run(struct worker *worker, int64_t start_ns, uint64_t seed);
void worker_free(struct worker *worker);

#endif
