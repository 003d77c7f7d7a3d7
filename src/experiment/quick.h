/* --quick: shrinks an experiment to a smoke test of every kernel, build and script. */
#ifndef PGBOOT_EXPERIMENT_QUICK_H
#define PGBOOT_EXPERIMENT_QUICK_H

#include "experiment/experiment.h"

/* Leaves alone what --set gave. */
void quick_shrink(struct experiment *experiment, int box_cpus);

#endif
