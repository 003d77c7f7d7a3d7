/* Reads and checks the user's scripts, and tells each configuration what follows from its files. */
#pragma once

#include "preflight/resolved_plan.h"

/* The part of resolver_find() for the user's files. It compiles each workload's scripts. */
void scripts_resolve(struct resolved_plan *resolved, const char *objects);
/* Sets writes and conf in each configuration. Call it again after a new plan_expand(). */
void scripts_mark_cells(struct resolved_plan *resolved);
