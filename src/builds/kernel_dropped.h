/* Finds the options that a recipe asked for and Kconfig did not grant. */
#ifndef PGBOOT_BUILDS_KERNEL_DROPPED_H
#define PGBOOT_BUILDS_KERNEL_DROPPED_H

#include "builds/kernel_recipe.h"

/* Adds a line for each. tree is the source, which tells an unknown option from a hidden one. */
struct error *kernel_find_dropped(const struct kernel_recipe *recipe, const struct kconfig *granted,
                                  const char *tree, struct strings *lines);

#endif
