/* What changes about an experiment when its box counts instructions. */
#pragma once

#include "preflight/resolved_plan.h"

/* Before the experiment is planned. asked is whether --count was given. */
void counting_adapt(struct resolved_plan *resolved, bool asked);
/* Adds a problem for what cannot be counted. */
void counting_check(struct resolved_plan *resolved);
