/*
 * Divides the difference between the ends of a history among spans of its nodes. Measuring a node
 * cuts its span in two: the node with its ancestors, and the rest. All effects are logarithms.
 */
#pragma once

#include "analysis/search/commit_graph.h"

struct span {
    size_t top; /* a measured node, which descends from the others */
    size_t size;
    double effect; /* of its nodes together */
    bool settled;  /* nothing more is to be learnt about it */
};

/* It owns its arrays, and points to the graph. Start from {.graph}. */
struct spans {
    const struct commit_graph *graph;
    uint32_t *span_of; /* by node, from 1 */
    struct span *items;
    size_t count;
};

/* Starts, or starts again, with one span of all nodes. */
void spans_reset(struct spans *spans, double effect);
void spans_free(struct spans *spans);

/* A measured node's distance from the good end, if each span's effect is spread evenly. */
double spans_predict(const struct spans *spans, size_t node);
/* Cuts the span of a node that is not its top, and has this distance from the good end. */
void spans_cut(struct spans *spans, size_t node, double distance);

/* The node worth trying that best halves a span, or 0. */
size_t spans_halve(const struct spans *spans, size_t span);
/* Whether a node, measured or not, has some of the span's nodes but not all. */
bool spans_overlap(const struct spans *spans, size_t span, size_t node);
