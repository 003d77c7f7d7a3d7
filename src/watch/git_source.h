/* The candidates of a git tree: its tags, or the tip of a branch. The tree is only read. */
#pragma once

#include "watch/watch_dir.h"
#include "watch/watch_options.h"

/* Stores each new candidate as pending, and pins the setting that they are values of, as "by". */
struct error *git_source_scan(struct watch_dir *dir, const struct watch_options *options);

/* Orders tags as releases: v6.2-rc1 before v6.2, and REL_17_BETA1 before REL_17_0. */
int git_source_compare_tags(const char *a, const char *b);
