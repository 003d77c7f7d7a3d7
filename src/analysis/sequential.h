/*
 * When to stop adding boots. Looking after each round and stopping at the first p below 0.05 would
 * multiply the false alarms. So all early stops together may spend only SEQUENTIAL_ALPHA, and the
 * verdicts on results that have added boots get the rest.
 */
#ifndef PGBOOT_ANALYSIS_SEQUENTIAL_H
#define PGBOOT_ANALYSIS_SEQUENTIAL_H

#include "analysis/comparison.h"

#define SEQUENTIAL_ALPHA 0.01

/*
 * Whether a contrast needs another boot of each side, after `done` rounds of which `planned` were
 * planned from the start. The rule does not know the limit, so that may be any.
 */
bool sequential_is_open(const struct comparison *comparison, const struct contrast *contrast,
                        size_t planned, size_t done);

#endif
