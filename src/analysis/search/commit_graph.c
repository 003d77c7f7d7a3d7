#include "analysis/search/commit_graph.h"

#include <stdlib.h>

#define FAR (UINT32_MAX / 2)

void commit_graph_init(struct commit_graph *graph, const struct search_node *nodes, size_t count)
{
    *graph = (struct commit_graph){.count = count,
                                   .starts = xcalloc(count + 1, sizeof(size_t)),
                                   .nodes = xcalloc(count, sizeof(*graph->nodes)),
                                   .contains = xcalloc(count, sizeof(bool *))};
    for (size_t i = 0; i < count; i++)
        graph->starts[i + 1] = graph->starts[i] + nodes[i].parent_count;
    graph->parents = xcalloc(graph->starts[count] + 1, sizeof(size_t));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < nodes[i].parent_count; j++)
            graph->parents[graph->starts[i] + j] = nodes[i].parents[j];
}

void commit_graph_free(struct commit_graph *graph)
{
    for (size_t i = 0; i < graph->count; i++)
        free(graph->contains[i]);
    free(graph->contains);
    free(graph->nodes);
    free(graph->parents);
    free(graph->starts);
}

static void keep_nearer(struct nearest_tried *mark, struct nearest_tried neighbours)
{
    if (neighbours.distance + 1 < mark->distance)
        *mark = (struct nearest_tried){neighbours.distance + 1, neighbours.skipped};
}

static void find_nearest_tried(struct commit_graph *graph)
{
    struct commit_graph_node *nodes = graph->nodes;
    for (size_t i = 0; i < graph->count; i++) {
        bool tried = nodes[i].skipped || graph->contains[i];
        nodes[i].older = nodes[i].newer = (struct nearest_tried){tried ? 0 : FAR, nodes[i].skipped};
        for (size_t j = graph->starts[i]; j < graph->starts[i + 1]; j++)
            keep_nearer(&nodes[i].older, nodes[graph->parents[j]].older);
    }
    for (size_t i = graph->count; i-- > 0;)
        for (size_t j = graph->starts[i]; j < graph->starts[i + 1]; j++)
            keep_nearer(&nodes[graph->parents[j]].newer, nodes[i].newer);
}

bool *commit_graph_ancestors(const struct commit_graph *graph, size_t node)
{
    bool *contains = xcalloc(graph->count, sizeof(bool));
    contains[node] = true;
    for (size_t i = node; i > 0; i--)
        for (size_t j = graph->starts[i]; contains[i] && j < graph->starts[i + 1]; j++)
            contains[graph->parents[j]] = true;
    return contains;
}

void commit_graph_measure(struct commit_graph *graph, size_t node)
{
    graph->contains[node] = commit_graph_ancestors(graph, node);
    if (graph->skip_count)
        find_nearest_tried(graph);
}

void commit_graph_skip(struct commit_graph *graph, size_t node)
{
    graph->nodes[node].skipped = true;
    free(TAKE(graph->contains[node]));
    graph->skip_count++;
    find_nearest_tried(graph);
}

void commit_graph_inherit(const struct commit_graph *graph, uint64_t *bits)
{
    for (size_t i = 1; i < graph->count; i++)
        for (size_t j = graph->starts[i]; j < graph->starts[i + 1]; j++)
            bits[i] |= bits[graph->parents[j]];
}

bool commit_graph_between_skips(const struct commit_graph *graph, size_t node)
{
    return graph->nodes[node].older.skipped && graph->nodes[node].newer.skipped;
}

double commit_graph_build_chance(const struct commit_graph *graph, size_t node)
{
    const struct commit_graph_node *at = &graph->nodes[node];
    if (!at->older.skipped && !at->newer.skipped)
        return 1;
    if (commit_graph_between_skips(graph, node))
        return at->skipped ? 0 : 0.1;
    /* The broken range may end anywhere between the broken node and the working one. */
    double away = at->older.skipped ? at->older.distance : at->newer.distance;
    return 0.2 + 0.8 * away / ((double)at->older.distance + at->newer.distance);
}
