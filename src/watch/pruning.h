/* Keeps the folder of `pgboot watch`, and what it adds to the cache, from growing without bound. */
#pragma once

#include "watch/watch_dir.h"

/* The most candidates in a history, besides those that are still needed or listed. */
#define PRUNING_MAX_CANDIDATES 1000

/*
 * Keeps the results of the last `keep` candidates, and of the last `keep` that were news. Removes
 * the builds that this watch has made and no longer needs. Pointers to entries become invalid.
 */
struct error *pruning_run(struct watch_dir *dir, size_t keep);
