/* Estimates the change between two groups, and turns a family of such changes into verdicts. */
#pragma once

#include "analysis/compare/contrast_samples.h"

/* The change and its interval, from these two timed groups alone. Its p is not adjusted yet. */
struct contrast contrast_measure(const struct group *baseline, const struct group *candidate);

/* Whether more boots would narrow its interval. */
bool contrast_gains_from_boots(const struct comparison *comparison,
                               const struct contrast *contrast);

/* Whether its interval is so wide, for lack of boots, that the text does not show it. */
bool contrast_has_too_few_boots(const struct contrast *contrast);

/*
 * In each configuration, compares each side with the baseline, or with the previous side. The
 * caller frees the result.
 */
struct contrast *contrasts_measure(const struct comparison *comparison, bool previous,
                                   size_t *count);

/* Adjusts each p over the family, and sets the verdicts and more_boots. */
void contrasts_judge(const struct comparison *comparison, struct contrast *contrasts, size_t count);
