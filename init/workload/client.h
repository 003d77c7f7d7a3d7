/* Running the workload, with pgboot-bench or PostgreSQL's own pgbench, or a query with psql. */
#pragma once

#include "format/job.h"
#include "init/base/knobs.h"
#include "init/workload/client_pgbench.h"
#include "model/run_settings.h"

/* How long warm-up and measurement may take. */
int64_t client_limit_ms(const struct run_settings *settings);

/* Warms up and measures, and adds the metrics to result. The settings must be derived. */
struct error *client_run(const struct job *job, const struct run_settings *settings,
                         struct knobs *knobs, struct fields *result);

/* Adds the latencies in pgbench's logs, and removes the logs, even if one cannot be read. */
struct error *client_take_latency_logs(const char *pattern, struct pgbench_sample *sample);
