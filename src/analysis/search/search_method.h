/* What search.c needs of a way to search. Each function is that of search.h, on the method's state.
 */
#pragma once

#include "analysis/search/search_types.h"

struct search_method {
    void *(*start)(const struct search_node *nodes, size_t count, struct search_limits limits);
    void (*release)(void *state);
    /* Whatever limits.max_boots is, so that a search that gave up can be replayed and resumed. */
    struct search_step (*next)(const void *state);
    /* These two are not called after the last step. */
    void (*observe)(void *state, size_t node, double value);
    void (*skip)(void *state, size_t node);
    size_t (*predict)(void *state, size_t nodes[2]); /* may be NULL */
    struct search_outcome *(*outcome)(void *state);  /* with its culprits in any order */
};

extern const struct search_method timed_search_method;
extern const struct search_method counted_search_method;
