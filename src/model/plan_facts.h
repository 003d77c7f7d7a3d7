/*
 * The plans of a timed script's statements, as facts of its run. For the Nth SELECT, "plan.N" is
 * the text of EXPLAIN, "plan.N.source" its file and line, and "plan.N.shape" a hash for comparing.
 */
#pragma once

#include "util/fields.h"

#define PLAN_FACTS_PREFIX "plan."
#define PLAN_FACTS_SOURCE ".source"
#define PLAN_FACTS_SHAPE ".shape"
/* How many further statements have no plan, because there were too many. */
#define PLAN_FACTS_OMITTED "plan.omitted"

/*
 * The text is cut to whole lines within limit bytes. The shape is that of the whole plan: its
 * nodes, its workers, and which kinds of conditions it has, but not their expressions or constants.
 */
void plan_facts_add(struct fields *facts, size_t number, const char *source, const char *plan,
                    size_t limit);
