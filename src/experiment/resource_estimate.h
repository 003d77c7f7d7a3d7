/* Estimates the time, memory and disk that a plan needs, and checks it against a box. */
#pragma once

#include "experiment/plan.h"
#include "model/sizing.h"

/* Its settings, with the pg.* lines of its pg_conf. The result may be merged, which starts empty.
 */
const struct fields *resource_estimate_settings(const struct cell *cell, struct fields *merged);

/* Enough for every configuration, with room for what a writing workload adds. */
struct capacity resource_estimate_capacity(const struct plan *plan, int cpus);
/* Adds a problem, once, for each thing that cannot work at all or on this box. */
void resource_estimate_check(const struct plan *plan, const struct capacity *box,
                             struct strings *problems);

/* A run's estimated seconds: warm-up and measurement, and all else, such as booting and loading. */
struct cost {
    double measured;
    double overhead;
};
struct cost resource_estimate_cost(const struct planned_boot *boot, size_t run, int cpus,
                                   bool emulated);
/* The sum over all of its runs. */
double resource_estimate_seconds(const struct plan *plan, int cpus, bool emulated);
