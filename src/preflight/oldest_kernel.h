/*
 * An experiment's oldest kernel decides what all of its kernels get: PostgreSQL's system calls, the
 * file systems' features and the pinned kernel options. A campaign keeps the one it began with.
 */
#pragma once

#include "preflight/resolved_plan.h"

/* These lower resolved->oldest_kernel, unless the campaign has begun. */

/* By the setting oldest_kernel, and by the plan's kernels, whether they are built or not. */
void oldest_kernel_choose(struct resolved_plan *resolved);
/* By a value of the setting kernel that is not in the plan, but may be booted later. */
void oldest_kernel_add_name(struct resolved_plan *resolved, const char *name);
void oldest_kernel_add_recipe(struct resolved_plan *resolved, const struct fields *recipe);

/* Adds to recipe the lines of a [kernel NAME] section, and what the campaign decides for it. */
void oldest_kernel_complete_recipe(const struct resolved_plan *resolved, const struct fields *lines,
                                   struct fields *recipe);
/* Adds a problem for each kernel of the plan that would have needed other choices. */
void oldest_kernel_check(struct resolved_plan *resolved);
/* The oldest that the box has to boot: a kernel that was added may be older still. May be NULL. */
const char *oldest_kernel_for_box(const struct resolved_plan *resolved);
