/* Writes out an experiment as it was run, and finds how a later one differs from it. */
#pragma once

#include "experiment/experiment.h"

/* Appends an experiment file that needs no --set, no --quick and no default. */
void snapshot_format(const struct experiment *experiment, struct buf *text);

/* Adds a line for each change, other than added boots, kernels, client counts or profiles. */
void snapshot_compare(const struct experiment *before, const struct experiment *after,
                      struct strings *changes);
/* Adds "NAME was A, and is now B" for each name whose values differ. */
void snapshot_compare_fields(const struct fields *before, const struct fields *after,
                             struct strings *changes);
/* The id of a campaign that starts with this experiment. The caller frees it. */
char *snapshot_id(const struct experiment *experiment);
