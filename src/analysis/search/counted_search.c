/*
 * The search for counted runs. Their noise is known and small, so one boot settles a node, and each
 * step halves the span that has the largest change.
 */
#include "analysis/search/search_method.h"

#include "analysis/search/spans.h"
#include "analysis/stats/statistics.h"

#include <math.h>
#include <stdlib.h>

#define NO_SPAN SIZE_MAX
/* Two measurements of one change lie within this many margins of each other. */
#define AGREEMENT 3

struct counted_search {
    double threshold;
    double margin; /* of the 95% interval of a difference between two boots */
    struct commit_graph graph;
    size_t last;   /* the bad end */
    double *logs;  /* by node, from its latest boot, once graph.contains has it */
    bool *refuted; /* by node: fresh boots of the span that it tops have disagreed once */
    struct spans spans;

    size_t span;          /* that the step is about, or NO_SPAN */
    size_t confirming[2]; /* the nodes before and after it */
    bool fresh[2];        /* which of them have been booted since */
    struct search_culprit *culprits;
    size_t culprit_count;
    double explained; /* by the culprits */

    struct search_step step;
    struct search_outcome outcome;
    struct search_culprit unconfirmed;
};

static bool matters(const struct counted_search *search, double effect)
{
    return fabs(expm1(effect)) >= search->threshold && fabs(effect) > search->margin;
}

static bool is_open(const struct counted_search *search, size_t span)
{
    return !search->spans.items[span].settled && matters(search, search->spans.items[span].effect);
}

static double ends_gap(const struct counted_search *search)
{
    return search->logs[search->last] - search->logs[0];
}

static struct search_effect effect_between(const struct counted_search *search, size_t before,
                                           size_t after)
{
    double effect = search->logs[after] - search->logs[before];
    return (struct search_effect){.nodes = {before, after},
                                  .boots = {1, 1},
                                  .centres = {exp(search->logs[before]), exp(search->logs[after])},
                                  .change = expm1(effect),
                                  .low = expm1(effect - search->margin),
                                  .high = expm1(effect + search->margin)};
}

static struct search_culprit list_suspects(const struct counted_search *search)
{
    struct search_culprit culprit = {0};
    for (size_t i = 1; i <= search->last; i++)
        if (search->spans.span_of[i] == search->span)
            *ARRAY_PUSH(culprit.nodes, culprit.node_count) = i;
    return culprit;
}

static void drop_culprits(struct counted_search *search)
{
    FOR_EACH (culprit, search->culprits, search->culprit_count)
        free(culprit->nodes);
    free(TAKE(search->culprits));
    search->culprit_count = 0;
    search->explained = 0;
}

/* Nodes that have been measured are not booted again on the way back to the suspects. */
static void restart(struct counted_search *search)
{
    drop_culprits(search);
    spans_reset(&search->spans, ends_gap(search));
    search->confirming[1] = 0;
}

static size_t largest_open_span(const struct counted_search *search)
{
    const struct span *items = search->spans.items;
    size_t best = NO_SPAN;
    for (size_t i = 0; i < search->spans.count; i++)
        if (is_open(search, i) &&
            (best == NO_SPAN || fabs(items[i].effect) > fabs(items[best].effect)))
            best = i;
    return best;
}

/*
 * Sets search->span, and returns the node that halves it, or 0. A merged branch may have part of an
 * older span's change. That one comes first, or the two changes could not be told apart.
 */
static size_t choose_span(struct counted_search *search)
{
    search->span = largest_open_span(search);
    while (search->span != NO_SPAN) {
        size_t node = spans_halve(&search->spans, search->span);
        size_t other = 0;
        while (other < search->spans.count && !(other != search->span && is_open(search, other) &&
                                                node && spans_overlap(&search->spans, other, node)))
            other++;
        if (other == search->spans.count)
            return node;
        search->span = other;
    }
    return 0;
}

/* The first parent of a single suspect; or else, since builds near broken ones mostly fail too, the
 * latest ancestor that has worked. */
static size_t node_before(const struct counted_search *search, const struct span *span)
{
    const struct commit_graph *graph = &search->graph;
    size_t before = graph->parents[graph->starts[span->top]];
    if (span->size == 1 && !graph->nodes[before].skipped)
        return before;
    before = span->top - 1;
    while (!graph->contains[before] || !graph->contains[span->top][before])
        before--;
    return before;
}

static void judge_fresh_boots(struct counted_search *search)
{
    struct span *span = &search->spans.items[search->span];
    size_t before = search->confirming[0];
    double fresh = search->logs[span->top] - search->logs[before];
    double expected =
        spans_predict(&search->spans, span->top) - spans_predict(&search->spans, before);
    /* Between the two, a merge also brings in the changes of its branch. */
    double own = fresh - (expected - span->effect);
    bool agrees = fabs(own - span->effect) <= AGREEMENT * search->margin;
    span->settled = true;
    if (!agrees && !search->refuted[span->top]) {
        /* Some boot was a fluke, or another change is mixed in. */
        search->refuted[span->top] = true;
        restart(search);
    } else if (agrees ? fabs(own) > search->margin : matters(search, own)) {
        struct search_culprit culprit = list_suspects(search);
        culprit.confirmed = true;
        culprit.effect = effect_between(search, before, span->top);
        *ARRAY_PUSH(search->culprits, search->culprit_count) = culprit;
        search->explained += own;
    }
}

/* Returns whether it needs a boot, which is then search->step.node. */
static bool confirm(struct counted_search *search)
{
    const struct span *span = &search->spans.items[search->span];
    size_t before = node_before(search, span);
    if (search->confirming[0] != before || search->confirming[1] != span->top) {
        search->confirming[0] = before;
        search->confirming[1] = span->top;
        search->fresh[0] = search->fresh[1] = false;
    }
    size_t left = (size_t)!search->fresh[0] + !search->fresh[1];
    if (left)
        search->step = (struct search_step){SEARCH_CONFIRM, search->confirming[search->fresh[0]],
                                            span->size, left};
    else
        judge_fresh_boots(search);
    return left;
}

static void advance(struct counted_search *search)
{
    bool *const *measured = search->graph.contains;
    if (!measured[0] || !measured[search->last]) {
        search->step =
            (struct search_step){SEARCH_ENDS, measured[0] ? search->last : 0, search->last, 0};
        return;
    }
    if (!search->spans.count)
        restart(search);
    for (;;) {
        size_t node = choose_span(search);
        if (search->span == NO_SPAN) {
            search->step = (struct search_step){.purpose = SEARCH_DONE};
            return;
        }
        if (node && measured[node]) {
            spans_cut(&search->spans, node, search->logs[node] - search->logs[0]);
        } else if (node) {
            size_t size = search->spans.items[search->span].size;
            search->step = (struct search_step){SEARCH_NARROW, node, size,
                                                (size_t)ceil(log2((double)size)) + 2};
            return;
        } else if (confirm(search)) {
            return;
        }
    }
}

static void *start(const struct search_node *nodes, size_t count, struct search_limits limits)
{
    struct counted_search *search = xcalloc(1, sizeof(*search));
    *search =
        (struct counted_search){.threshold = limits.threshold,
                                .margin = normal_critical(0.05) * M_SQRT2 * limits.known_noise,
                                .last = count - 1,
                                .logs = xcalloc(count, sizeof(double)),
                                .refuted = xcalloc(count, sizeof(bool)),
                                .spans.graph = &search->graph,
                                .span = NO_SPAN};
    commit_graph_init(&search->graph, nodes, count);
    advance(search);
    return search;
}

static void release(void *state)
{
    struct counted_search *search = state;
    drop_culprits(search);
    spans_free(&search->spans);
    commit_graph_free(&search->graph);
    free(search->outcome.culprits);
    free(search->unconfirmed.nodes);
    free(search->refuted);
    free(search->logs);
    free(search);
}

static struct search_step next(const void *state)
{
    return ((const struct counted_search *)state)->step;
}

static void observe(void *state, size_t node, double value)
{
    struct counted_search *search = state;
    if (!search->graph.contains[node])
        commit_graph_measure(&search->graph, node);
    search->logs[node] = log(value);
    for (size_t i = 0; i < 2; i++)
        search->fresh[i] |= search->confirming[i] == node;
    /* Here, because measuring it may have changed which node looks best. */
    if (search->step.purpose == SEARCH_NARROW && search->step.node == node)
        spans_cut(&search->spans, node, search->logs[node] - search->logs[0]);
    advance(search);
}

static void skip(void *state, size_t node)
{
    struct counted_search *search = state;
    bool measured = search->graph.contains[node];
    commit_graph_skip(&search->graph, node);
    if (measured)
        restart(search);
    advance(search);
}

static struct search_outcome *outcome(void *state)
{
    struct counted_search *search = state;
    struct search_outcome *outcome = &search->outcome;
    double rest = ends_gap(search) - search->explained;
    bool done = search->step.purpose == SEARCH_DONE;
    free(outcome->culprits);
    *outcome = (struct search_outcome){.end = !done                   ? SEARCH_GAVE_UP
                                              : search->culprit_count ? SEARCH_FOUND
                                              : matters(search, rest) ? SEARCH_GRADUAL
                                                                      : SEARCH_NO_DIFFERENCE,
                                       .ends = effect_between(search, 0, search->last),
                                       .gradual = done && matters(search, rest) ? expm1(rest) : 0};
    FOR_EACH (culprit, search->culprits, search->culprit_count)
        *ARRAY_PUSH(outcome->culprits, outcome->culprit_count) = *culprit;
    if (search->span != NO_SPAN) {
        free(search->unconfirmed.nodes);
        search->unconfirmed = list_suspects(search);
        *ARRAY_PUSH(outcome->culprits, outcome->culprit_count) = search->unconfirmed;
    }
    return outcome;
}

const struct search_method counted_search_method = {start, release, next,   observe,
                                                    skip,  NULL,    outcome};
