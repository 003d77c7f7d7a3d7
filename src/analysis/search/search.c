#include "analysis/search/search.h"

#include "analysis/search/search_method.h"

#include <stdlib.h>

struct search {
    const struct search_method *method;
    void *state;
    size_t boots;
    size_t max_boots;
};

struct search *search_new(const struct search_node *nodes, size_t count,
                          struct search_limits limits)
{
    struct search *search = xcalloc(1, sizeof(*search));
    search->method = limits.known_noise > 0 ? &counted_search_method : &timed_search_method;
    search->state = search->method->start(nodes, count, limits);
    search->max_boots = limits.max_boots;
    return search;
}

void search_free(struct search *search)
{
    search->method->release(search->state);
    free(search);
}

struct search_step search_next(struct search *search)
{
    if (search->boots >= search->max_boots)
        return (struct search_step){.purpose = SEARCH_DONE};
    struct search_step step = search->method->next(search->state);
    step.boots_left = MIN_OF(step.boots_left, search->max_boots - search->boots);
    return step;
}

static bool is_over(const struct search *search)
{
    return search->method->next(search->state).purpose == SEARCH_DONE;
}

void search_observe(struct search *search, size_t node, double value)
{
    if (is_over(search))
        return;
    search->boots++;
    search->method->observe(search->state, node, value);
}

void search_skip(struct search *search, size_t node)
{
    if (!is_over(search))
        search->method->skip(search->state, node);
}

size_t search_predict(struct search *search, size_t nodes[2])
{
    if (search_next(search).purpose == SEARCH_DONE || !search->method->predict)
        return 0;
    return search->method->predict(search->state, nodes);
}

static int by_first_node(const void *left, const void *right)
{
    size_t a = ((const struct search_culprit *)left)->nodes[0];
    size_t b = ((const struct search_culprit *)right)->nodes[0];
    return (a > b) - (a < b);
}

const struct search_outcome *search_outcome(struct search *search)
{
    struct search_outcome *outcome = search->method->outcome(search->state);
    if (outcome->culprit_count)
        qsort(outcome->culprits, outcome->culprit_count, sizeof(*outcome->culprits), by_first_node);
    return outcome;
}
