#include "analysis/search/spans.h"

#include <stdlib.h>
#include <string.h>

/* Counting each node's ancestors takes quadratic time, so a larger span is judged by a sample. */
#define MAX_SAMPLE 4096

void spans_reset(struct spans *spans, double effect)
{
    size_t last = spans->graph->count - 1;
    spans_free(spans);
    spans->span_of = xcalloc(last + 1, sizeof(*spans->span_of));
    *ARRAY_PUSH(spans->items, spans->count) = (struct span){last, last, effect, false};
}

void spans_free(struct spans *spans)
{
    free(TAKE(spans->span_of));
    free(TAKE(spans->items));
    spans->count = 0;
}

double spans_predict(const struct spans *spans, size_t node)
{
    double distance = 0;
    for (size_t i = 1; i <= node; i++) {
        const struct span *span = &spans->items[spans->span_of[i]];
        if (spans->graph->contains[node][i])
            distance += span->effect / (double)span->size;
    }
    return distance;
}

void spans_cut(struct spans *spans, size_t node, double distance)
{
    struct span older = {.top = node, .effect = distance - spans_predict(spans, node)};
    uint32_t cut = spans->span_of[node];
    for (size_t i = 1; i <= node; i++) {
        if (spans->span_of[i] != cut || !spans->graph->contains[node][i])
            continue;
        spans->span_of[i] = (uint32_t)spans->count;
        older.size++;
    }
    struct span *newer = &spans->items[cut];
    older.effect += newer->effect * (double)older.size / (double)newer->size;
    newer->effect -= older.effect;
    newer->size -= older.size;
    *ARRAY_PUSH(spans->items, spans->count) = older;
}

/* Counts, for each node, the sampled nodes of the span that it has. Returns the sample's size. */
static size_t count_ancestors(const struct spans *spans, size_t span, uint32_t *counts)
{
    const struct commit_graph *graph = spans->graph;
    AUTO_FREE uint64_t *bits = xcalloc(graph->count, sizeof(*bits));
    size_t size = spans->items[span].size;
    size_t stride = (size + MAX_SAMPLE - 1) / MAX_SAMPLE;
    size_t sampled = 0;
    for (size_t seen = 0, next = 1; seen < size;) {
        memset(bits, 0, graph->count * sizeof(*bits));
        for (int bit = 0; bit < 64 && seen < size; next++) {
            if (spans->span_of[next] != span || seen++ % stride)
                continue;
            bits[next] = UINT64_C(1) << bit++;
            sampled++;
        }
        commit_graph_inherit(graph, bits);
        for (size_t i = 1; i < graph->count; i++)
            counts[i] += (uint32_t)__builtin_popcountll(bits[i]);
    }
    return sampled;
}

size_t spans_halve(const struct spans *spans, size_t span)
{
    const struct commit_graph *graph = spans->graph;
    AUTO_FREE uint32_t *counts = xcalloc(graph->count, sizeof(*counts));
    size_t sampled = count_ancestors(spans, span, counts);
    size_t top = spans->items[span].top;
    size_t skips = 0;
    for (size_t i = 1; i < top; i++)
        skips += spans->span_of[i] == span && graph->nodes[i].skipped;
    size_t best = 0;
    double max = 0;
    for (size_t i = 1; i < top; i++) {
        if (spans->span_of[i] != span || graph->nodes[i].skipped ||
            (skips >= MAX_SKIPPED_SUSPECTS && commit_graph_between_skips(graph, i)))
            continue;
        double smaller = (double)MIN_OF(counts[i], sampled - counts[i]);
        double score = (smaller + 0.5) * commit_graph_build_chance(graph, i);
        if (score > max) {
            max = score;
            best = i;
        }
    }
    return best;
}

bool spans_overlap(const struct spans *spans, size_t span, size_t node)
{
    AUTO_FREE bool *contains = commit_graph_ancestors(spans->graph, node);
    size_t count = 0;
    for (size_t i = 1; i <= node; i++)
        count += contains[i] && spans->span_of[i] == span;
    return count && count < spans->items[span].size;
}
