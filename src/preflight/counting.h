/* What changes about an experiment when its box counts instructions. */
#pragma once

#include "preflight/resolved_plan.h"

/* Before the experiment is planned. asked is whether --count was given. */
void counting_adapt(struct resolved_plan *resolved, bool asked);
/* Once it is planned: marks the configurations as counted, and adds a problem if one cannot be. */
void counting_check(struct resolved_plan *resolved);
