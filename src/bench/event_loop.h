/* What the clients of one thread share. During the run, other threads touch only `recent`. */
#pragma once

#include "bench/log.h"
#include "bench/poller.h"
#include "bench/schedule.h"
#include "bench/stats.h"
#include "bench/timers.h"
#include "bench/workload.h"

#include <pthread.h>

struct event_loop {
    const struct options *options;
    const struct workload *workload;
    struct poller poller; /* the tags of its events, and of the timers, are clients */
    struct timers timers;
    struct schedule schedule;
    struct thread_stats stats;
    struct log log;
    size_t running;  /* clients that have not stopped */
    bool warming_up; /* under --warmup-transactions */
    bool measuring;
    int64_t cpu_before; /* the thread's CPU time when it began to measure */

    pthread_mutex_t recent_lock;
    struct counts recent; /* under -P: since the last progress line */

    struct buf text;         /* scratch space for a statement */
    const char **parameters; /* and for its parameters */
};
