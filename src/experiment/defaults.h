/* The defaults that grow with the box: scale, shared buffers, connections, duration and warm-up. */
#pragma once

#include "experiment/plan.h"
#include "model/sizing.h"

/* Each of these changes only axes that the experiment leaves out, and gives them a reason. */

/* Leaves the sizes to the guests, as "auto", if they depend on what is unknown of the box. */
void defaults_choose_sizes(struct experiment *experiment, const struct plan *plan,
                           const struct capacity *box);
/* For a box whose speed counts: a real machine, or KVM. */
void defaults_choose_times(struct experiment *experiment, const struct plan *plan);
/* For a box that counts instructions. Call it before the experiment is planned. */
void defaults_choose_counts(struct experiment *experiment);
/* For --quick: overrides the memory settings of pg_conf that are too large. */
void defaults_cap_confs(struct experiment *experiment, const struct plan *plan);
/* For the same box, once it is known which configurations write. */
void defaults_choose_counted_runs(struct experiment *experiment, const struct plan *plan, int cpus);
/* Makes the choices again that defaults_list() has listed. */
void defaults_restore(struct experiment *experiment, const struct fields *chosen);

void defaults_list(const struct experiment *experiment, struct fields *chosen);
/* Sets the fields that a job needs for "auto" sizes; none if the plan has no such size. */
void defaults_encode_demand(const struct plan *plan, struct fields *boot);
