/* What a campaign must keep as it was when client counts or profiles are added to it. */
#pragma once

#include "preflight/resolved_plan.h"

/*
 * After planning, with the experiment as the folder had it. campaign is the head of the file
 * "campaign", to which this may add. Obstacles go to resolved->diagnostics.
 */
void additions_apply(struct resolved_plan *resolved, const struct experiment *before,
                     struct fields *campaign, const char *objects);
/* Gives the configurations the ids that they had before profiles were added. */
void additions_keep_ids(struct plan *plan, const struct fields *campaign);
