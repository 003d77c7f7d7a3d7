/* Decides when a thread's transactions start and which of them are measured. Reads no clock. */
#pragma once

#include "bench/options.h"
#include "util/rng.h"

/* Times are in nanoseconds. */
struct schedule {
    int64_t measure_from;
    int64_t end;          /* INT64_MAX under -t */
    int64_t transactions; /* for each client, or 0 */
    double mean_gap;      /* between this thread's starts, or 0 for no rate limit */
    double last_due;      /* relative to measure_from, to keep the double precise */
    int64_t unstarted;    /* the backlog at the end of the run */
    bool measuring;
    struct rng rng;
};

struct txn_plan {
    int64_t due; /* may lie in the past; the latency counts from here */
    enum {
        PHASE_WARMUP,
        PHASE_MEASURED,
        PHASE_STOP
    } phase;
};

/* For a thread with this many of the clients, in a run whose warm-up begins at start. */
struct schedule schedule_make(const struct options *options, size_t clients, int64_t start,
                              uint64_t seed);
/* For a warm-up of its own, in which each client's transactions are numbered like measured ones. */
struct schedule schedule_make_warmup(int64_t transactions);
/* Plans the next transaction of an idle client that has had this many measured ones. */
struct txn_plan schedule_next(struct schedule *schedule, int64_t now, int64_t measured);
