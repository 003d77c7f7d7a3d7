/*
 * The search of a bisection: which candidate to measure next, and when the answer is sure. It has
 * no I/O and no randomness, so the same calls always give the same steps. docs/bisect.md has
 * the method.
 */
#pragma once

#include "analysis/search/search_types.h"

struct search;

/* It copies what it needs. The caller frees it. */
struct search *search_new(const struct search_node *nodes, size_t count,
                          struct search_limits limits);
void search_free(struct search *search);
DEFINE_AUTO_PTR(search)

/* Returns the same step until search_observe() or search_skip() is called. */
struct search_step search_next(struct search *search);
/* Records one boot's value, above 0. The node need not be the one that the step named. */
void search_observe(struct search *search, size_t node, double value);
/* The node (not an end) does not build or boot. It is never retried, and its boots are ignored. */
void search_skip(struct search *search, size_t node);

/* Predicts the unmeasured nodes that will be needed after the next step. Returns how many. */
size_t search_predict(struct search *search, size_t nodes[2]);
/* Call it once the step is SEARCH_DONE. */
const struct search_outcome *search_outcome(struct search *search);

/* What the first boots of both ends measured in one configuration. */
struct search_cell {
    double values[2][SEARCH_FIRST_BOOTS];
    double seconds; /* of a boot that measures only this configuration */
};

/*
 * The configuration that shows the change most clearly for its cost. One in which the bad end is
 * clearly worse comes before any in which it is better.
 */
size_t search_pick_cell(const struct search_cell *cells, size_t count, bool lower_is_better);
/* The same from one counted boot of each end: the largest change, first of those for the worse. */
size_t search_pick_counted_cell(const struct search_cell *cells, size_t count, double threshold);
