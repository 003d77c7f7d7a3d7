/* The history that a bisection searches: the nodes' ancestry, and which are likely to build. */
#pragma once

#include "analysis/search/search_types.h"

#include <stdint.h>

/* After so many skips among the suspects, what lies between two skips counts as broken too. */
#define MAX_SKIPPED_SUSPECTS 10

/* The nearest node in one direction that has been tried. */
struct nearest_tried {
    uint32_t distance;
    bool skipped;
};

struct commit_graph_node {
    struct nearest_tried older;
    struct nearest_tried newer;
    bool skipped;
};

struct commit_graph {
    size_t count;
    size_t *starts; /* of each node's parents, and one more */
    size_t *parents;
    struct commit_graph_node *nodes;
    bool **contains; /* by node, once it is measured: whether it has each node's change */
    size_t skip_count;
};

void commit_graph_init(struct commit_graph *graph, const struct search_node *nodes, size_t count);
void commit_graph_free(struct commit_graph *graph);

/* Marks a node and its ancestors, by node. The caller frees the result. */
bool *commit_graph_ancestors(const struct commit_graph *graph, size_t node);
/* Fills contains[node]. */
void commit_graph_measure(struct commit_graph *graph, size_t node);
/* Marks a node as skipped, and frees contains[node] if it was measured. */
void commit_graph_skip(struct commit_graph *graph, size_t node);

/* ORs into each node the bits of all its ancestors: 64 ancestry tests in one pass. */
void commit_graph_inherit(const struct commit_graph *graph, uint64_t *bits);

/* Whether the nearest nodes tried, both before and after it, were skipped. */
bool commit_graph_between_skips(const struct commit_graph *graph, size_t node);
/* Estimates the chance that it builds and boots, given that broken nodes tend to be adjacent. */
double commit_graph_build_chance(const struct commit_graph *graph, size_t node);
