/* Samples all CPUs through perf_event_open, in a process of its own, while the client runs. */
#ifndef PGBOOT_INIT_PROFILER_H
#define PGBOOT_INIT_PROFILER_H

#include "common/child.h"
#include "common/fields.h"

/* Returns once it is ready; sampling begins delay_ms later. */
struct error *profiler_start(struct child *profiler, int64_t delay_ms);
/* Ends it. Adds the most frequent functions to top, and profile_samples and _lost to figures. */
struct error *profiler_finish(struct child *profiler, struct fields *top, struct fields *figures);

#endif
