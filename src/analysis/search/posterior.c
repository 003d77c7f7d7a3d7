#include "analysis/search/posterior.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How many candidates are drawn to represent all: one for each bit of a word. */
#define DRAWS 64
/* How much more information a node must give to justify a build. */
#define BUILD_COST 1.1
#define PLANNED_COST 1.04

static void start_groups(struct posterior *posterior)
{
    size_t count = posterior->graph.count;
    memset(posterior->group_of, 0, count * sizeof(*posterior->group_of));
    free(TAKE(posterior->groups));
    posterior->group_count = posterior->best = 0;
    *ARRAY_PUSH(posterior->groups, posterior->group_count) =
        (struct posterior_group){.first = 1, .size = count - 1, .chance = 1};
}

void posterior_init(struct posterior *posterior, const struct search_node *nodes, size_t count)
{
    *posterior = (struct posterior){.group_of = xcalloc(count, sizeof(uint32_t)),
                                    .bits = xcalloc(count, sizeof(uint64_t))};
    commit_graph_init(&posterior->graph, nodes, count);
    posterior->scope = count - 1;
    start_groups(posterior);
}

void posterior_free(struct posterior *posterior)
{
    commit_graph_free(&posterior->graph);
    free(posterior->group_of);
    free(posterior->groups);
    free(posterior->bits);
}

static void split_groups(struct posterior *posterior, const bool *contains)
{
    AUTO_FREE uint32_t *split_off = xcalloc(posterior->group_count, sizeof(*split_off));
    for (size_t i = 1; i < posterior->graph.count; i++) {
        uint32_t old = posterior->group_of[i];
        if (contains[i] == contains[posterior->groups[old].first])
            continue;
        if (!split_off[old]) {
            split_off[old] = (uint32_t)posterior->group_count;
            ARRAY_PUSH(posterior->groups, posterior->group_count)->first = i;
        }
        posterior->group_of[i] = split_off[old];
        posterior->groups[old].size--;
        posterior->groups[split_off[old]].size++;
    }
}

void posterior_measure(struct posterior *posterior, size_t node)
{
    if (posterior->graph.contains[node])
        return;
    commit_graph_measure(&posterior->graph, node);
    split_groups(posterior, posterior->graph.contains[node]);
}

void posterior_skip(struct posterior *posterior, size_t node)
{
    bool measured = posterior->graph.contains[node];
    commit_graph_skip(&posterior->graph, node);
    if (!measured)
        return;
    if (node == posterior->scope)
        posterior->scope = posterior->graph.count - 1;
    start_groups(posterior);
    for (size_t i = 0; i < posterior->graph.count; i++)
        if (posterior->graph.contains[i])
            split_groups(posterior, posterior->graph.contains[i]);
}

bool posterior_covers(const struct posterior *posterior, size_t node)
{
    return posterior->graph.contains[posterior->scope][node];
}

double posterior_update(struct posterior *posterior)
{
    struct posterior_group *groups = posterior->groups;
    double max = -INFINITY;
    for (size_t i = 0; i < posterior->group_count; i++) {
        groups[i].chance = groups[i].fit.likelihood + log((double)groups[i].size);
        if (groups[i].chance > max) {
            max = groups[i].chance;
            posterior->best = i;
        }
    }
    if (isinf(max))
        return max;
    double sum = 0;
    for (size_t i = 0; i < posterior->group_count; i++)
        sum += groups[i].chance = exp(groups[i].chance - max);
    for (size_t i = 0; i < posterior->group_count; i++)
        groups[i].chance /= sum;
    return max + log(sum / (double)(posterior->graph.count - 1));
}

static int by_likelihood(const void *left, const void *right)
{
    double a = ((const struct posterior_group *)left)->fit.likelihood;
    double b = ((const struct posterior_group *)right)->fit.likelihood;
    return (a < b) - (a > b);
}

size_t posterior_candidates(const struct posterior *posterior)
{
    AUTO_FREE struct posterior_group *sorted = xcalloc(posterior->group_count, sizeof(*sorted));
    memcpy(sorted, posterior->groups, posterior->group_count * sizeof(*sorted));
    qsort(sorted, posterior->group_count, sizeof(*sorted), by_likelihood);
    size_t count = 0;
    double chance = 0;
    for (size_t i = 0; i < posterior->group_count && chance < 0.95; i++) {
        chance += sorted[i].chance;
        count += sorted[i].size;
    }
    return count;
}

double posterior_entropy(const struct posterior *posterior)
{
    double bits = 0;
    FOR_EACH (group, posterior->groups, posterior->group_count) {
        if (group->chance > 1e-9)
            bits -= group->chance * log2(group->chance / (double)group->size);
    }
    return bits;
}

static bool is_suspect(const struct posterior *posterior, size_t node)
{
    return node > 0 && posterior->group_of[node] == posterior->best;
}

static bool may_try_again(const struct posterior *posterior)
{
    size_t skips = 0;
    for (size_t i = 1;
         posterior->graph.skip_count >= MAX_SKIPPED_SUSPECTS && i < posterior->graph.count; i++)
        skips += posterior->graph.nodes[i].skipped && is_suspect(posterior, i);
    return skips < MAX_SKIPPED_SUSPECTS;
}

static bool is_excluded(const struct posterior *posterior, size_t node, bool try_between_skips)
{
    return posterior->graph.nodes[node].skipped || !posterior_covers(posterior, node) ||
           (!try_between_skips && commit_graph_between_skips(&posterior->graph, node));
}

/*
 * The exact probability of each node's ancestors takes quadratic time in a graph with merges. So
 * candidates are drawn at even steps of probability, and each node gets the bits of those it has.
 */
static void draw(struct posterior *posterior)
{
    AUTO_FREE double *each = xcalloc(posterior->group_count, sizeof(*each));
    for (size_t i = 0; i < posterior->group_count; i++)
        each[i] = DRAWS * posterior->groups[i].chance / (double)posterior->groups[i].size;
    double passed = 0.5;
    int drawn = 0;
    posterior->bits[0] = 0;
    for (size_t i = 1; i < posterior->graph.count; i++) {
        posterior->bits[i] = 0;
        passed += each[posterior->group_of[i]];
        for (; drawn < DRAWS && drawn + 1 <= passed; drawn++)
            posterior->bits[i] |= UINT64_C(1) << drawn;
    }
    commit_graph_inherit(&posterior->graph, posterior->bits);
}

/* The node that best halves these draws. */
static size_t halve(const struct posterior *posterior, uint64_t draws)
{
    int total = __builtin_popcountll(draws);
    double information[DRAWS + 1] = {0};
    for (int i = 1; i < total; i++) {
        double share = (double)i / total;
        information[i] = -share * log2(share) - (1 - share) * log2(1 - share);
    }
    bool try_between_skips = may_try_again(posterior);
    size_t best = NO_NODE;
    double max = 0;
    for (size_t i = 1; i < posterior->graph.count; i++) {
        uint64_t contained = posterior->bits[i] & draws;
        double score =
            contained && contained != draws ? information[__builtin_popcountll(contained)] : 0;
        if (score <= max || is_excluded(posterior, i, try_between_skips))
            continue;
        bool planned = i == posterior->planned[0] || i == posterior->planned[1];
        if (!posterior->graph.contains[i])
            score *= commit_graph_build_chance(&posterior->graph, i) /
                     (planned ? PLANNED_COST : BUILD_COST);
        if (score > max) {
            max = score;
            best = i;
        }
    }
    return best;
}

size_t posterior_choose(struct posterior *posterior)
{
    draw(posterior);
    return halve(posterior, UINT64_MAX);
}

void posterior_plan_after(struct posterior *posterior, size_t node)
{
    draw(posterior);
    size_t older = halve(posterior, posterior->bits[node]);
    posterior->planned[1] = halve(posterior, ~posterior->bits[node]);
    posterior->planned[0] = older;
}

/* Marks the nodes that have some of the suspects, and those that lack some. */
static void compare_with_suspects(struct posterior *posterior, bool *has, bool *lacks)
{
    size_t count = posterior->graph.count;
    size_t next = posterior->groups[posterior->best].first;
    for (size_t left = posterior->groups[posterior->best].size; left > 0;) {
        memset(posterior->bits, 0, count * sizeof(*posterior->bits));
        uint64_t all = 0;
        for (int bit = 0; bit < DRAWS && left > 0; next++) {
            if (!is_suspect(posterior, next))
                continue;
            all |= posterior->bits[next] = UINT64_C(1) << bit++;
            left--;
        }
        commit_graph_inherit(&posterior->graph, posterior->bits);
        for (size_t i = 0; i < count; i++) {
            has[i] |= posterior->bits[i] != 0;
            lacks[i] |= posterior->bits[i] != all;
        }
    }
}

size_t posterior_splitter(struct posterior *posterior)
{
    const struct commit_graph *graph = &posterior->graph;
    if (posterior->groups[posterior->best].size == 1)
        return NO_NODE;
    AUTO_FREE bool *has = xcalloc(graph->count, sizeof(bool));
    AUTO_FREE bool *lacks = xcalloc(graph->count, sizeof(bool));
    compare_with_suspects(posterior, has, lacks);
    bool try_between_skips = may_try_again(posterior);
    size_t best = NO_NODE;
    double max = -1;
    for (size_t i = 1; i < graph->count; i++) {
        if (!has[i] || !lacks[i] || is_excluded(posterior, i, try_between_skips))
            continue;
        /* Prefer nodes far from any that were tried, which bisects the edge of a broken range. */
        double room = MIN_OF(graph->nodes[i].older.distance, graph->nodes[i].newer.distance);
        if (room > max) {
            max = room;
            best = i;
        }
    }
    return best;
}

size_t posterior_tiebreaker(const struct posterior *posterior,
                            const struct confirm_set *confirm_set)
{
    const struct posterior_group *best = &posterior->groups[posterior->best];
    const struct posterior_group *rival = NULL;
    for (size_t i = 0; i < posterior->group_count; i++)
        if (i != posterior->best && (!rival || posterior->groups[i].chance > rival->chance))
            rival = &posterior->groups[i];
    size_t node = NO_NODE;
    for (size_t i = 1; rival && i < posterior->graph.count; i++) {
        const bool *contains = posterior->graph.contains[i];
        if (!contains || !posterior_covers(posterior, i) ||
            contains[best->first] == contains[rival->first])
            continue;
        for (size_t j = 0; j < confirm_set->count; j++)
            if (confirm_set->nodes[j] == i)
                return NO_NODE;
        node = i;
    }
    return node;
}

struct confirm_set posterior_confirm_set(struct posterior *posterior)
{
    const struct commit_graph *graph = &posterior->graph;
    bool try_between_skips = may_try_again(posterior);
    size_t first = posterior->groups[posterior->best].first;
    size_t after = first;
    while (after < posterior->scope && (is_excluded(posterior, after, try_between_skips) ||
                                        !(graph->contains[after] ? graph->contains[after][first]
                                                                 : is_suspect(posterior, after))))
        after++;

    struct confirm_set confirm_set = {{after}, 1};
    for (size_t i = graph->starts[after]; after == first && i < graph->starts[after + 1]; i++)
        if (!is_excluded(posterior, graph->parents[i], try_between_skips) &&
            confirm_set.count < COUNT_OF(confirm_set.nodes))
            confirm_set.nodes[confirm_set.count++] = graph->parents[i];
    if (confirm_set.count > 1 || !graph->contains[after])
        return confirm_set;

    /* Builds near broken nodes mostly fail too, so use the latest ancestor that has worked. */
    size_t before = after - 1;
    while (!graph->contains[before] || !graph->contains[after][before])
        before--;
    confirm_set.nodes[confirm_set.count++] = before;
    return confirm_set;
}
