/* A campaign has one architecture, which is its box's: image, kernels and builds must have it. */
#pragma once

#include "preflight/resolved_plan.h"

/* If the box file states none, gives the box that of the first artifact that has one. */
void architectures_choose(struct resolved_plan *resolved);
/* Adds a problem for each artifact of another architecture. */
void architectures_check(struct resolved_plan *resolved);
/* Adds to recipe the lines of a section, and the box's architecture unless they state one. */
void architectures_complete_recipe(const struct resolved_plan *resolved, const struct fields *lines,
                                   struct fields *recipe);
