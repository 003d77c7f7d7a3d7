/* --quick: shrinks an experiment to a smoke test of every kernel, build and script. */
#pragma once

#include "experiment/experiment.h"

/* Leaves alone what --set gave. */
void quick_shrink(struct experiment *experiment, int box_cpus);
/* Sets the pg.* settings that would shrink these lines of a pg_conf in the same way. */
void quick_list_caps(const struct fields *conf, struct fields *caps);
