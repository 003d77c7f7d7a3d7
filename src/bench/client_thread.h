/* The threads of a run. Each has some of the clients, and an event loop that serves them. */
#pragma once

#include "bench/client.h"

/* Start from {0}. It must not move once it is open. */
struct client_thread {
    struct event_loop loop;
    struct client *clients; /* it owns them, but the caller opens them */
    size_t count;
    int64_t cpu_used; /* nanoseconds during the measurement; negative if unknown */
    const struct thread_group *group;
    uint64_t seed;
    pthread_t handle;
    struct error *error; /* owned; why it stopped early */
};

/* The threads are signalled through pipes, which work on any kernel. */
struct thread_group {
    struct client_thread **threads; /* allocated separately, so that they share no cache line */
    size_t count;
    size_t started;
    struct error *(*work)(struct client_thread *thread);
    int barrier[2]; /* closed for writing when the run starts, which wakes all threads at once */
    int stop[2];    /* written to when the run fails */
    int done[2];    /* written to by each thread as it ends */
    int64_t start;  /* of the warm-up, in nanoseconds */
    int64_t epoch;  /* add it to a time of clock_now_ns() to get Unix time */
};

/* Input on stop_fd ends the thread's run early, without an error. */
struct error *client_thread_open(struct client_thread *thread, const struct options *options,
                                 const struct workload *workload, size_t clients, int stop_fd);
/* Runs the transactions of --warmup-transactions, and leaves the clients ready to start again. */
struct error *client_thread_warm_up(struct client_thread *thread);
/* Runs the clients until all have stopped or one fails. A counted run starts with this call. */
struct error *client_thread_run(struct client_thread *thread);
void client_thread_free(struct client_thread *thread);
