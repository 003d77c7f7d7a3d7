#include "tests/unit/histories.h"

#include "analysis/compare/counts.h"
#include "analysis/stats/statistics.h"

#include <math.h>
#include <stdlib.h>

static void add_node(struct history *history, size_t node, size_t parent, size_t merged)
{
    history->parents[node][0] = parent;
    history->parents[node][1] = merged;
    history->nodes[node] = (struct search_node){history->parents[node], merged ? 2 : 1};
}

static void grow(struct history *history)
{
    AUTO_FREE size_t *trunk = xcalloc(history->count, sizeof(*trunk));
    size_t length = 1;
    for (size_t next = 1; next < history->count; next++) {
        size_t branch = history->spec->merges ? rng_below(&history->rng, 27) : 0;
        branch = MIN_OF(branch, history->count - 1 - next);
        size_t tip = branch ? trunk[length - 1 - rng_below(&history->rng, MIN_OF(length, 70))] : 0;
        for (size_t i = 0; i < branch; i++) {
            add_node(history, next, tip, 0);
            tip = next++;
        }
        add_node(history, next, trunk[length - 1], tip);
        trunk[length++] = next;
    }
}

void history_set_culprit(struct history *history, size_t which, size_t node)
{
    unsigned bit = 1U << which;
    history->culprits[which] = node;
    for (size_t i = 1; i < history->count; i++) {
        unsigned inherited =
            history->changes[history->parents[i][0]] | history->changes[history->parents[i][1]];
        history->changes[i] = (history->changes[i] & ~bit) | (i == node ? bit : inherited & bit);
    }
}

struct history history_make(const struct search_case *spec, uint64_t seed)
{
    size_t count = spec->commits + 1;
    struct history history = {.spec = spec,
                              .rng = {seed},
                              .count = count,
                              .nodes = xcalloc(count, sizeof(*history.nodes)),
                              .parents = xcalloc(count, sizeof(*history.parents)),
                              .changes = xcalloc(count, 1),
                              .broken = xcalloc(count, sizeof(bool))};
    grow(&history);
    size_t first = rng_below(&history.rng, spec->commits);
    if (spec->change != 0)
        history_set_culprit(&history, 0, 1 + first);
    if (spec->second != 0 && spec->commits > 1) {
        size_t second = first + 1 + rng_below(&history.rng, spec->commits - 1);
        history_set_culprit(&history, 1,
                            1 + (second < spec->commits ? second : second - spec->commits));
    }
    size_t run = MAX_OF(spec->run, 1);
    for (size_t i = 1; spec->broken > 0 && i < spec->commits; i += run)
        if (rng_fraction(&history.rng) < spec->broken)
            for (size_t j = i; j < MIN_OF(i + run, spec->commits); j++)
                history.broken[j] = true;
    history.jump_at = 8 + rng_below(&history.rng, 13);
    return history;
}

void history_free(struct history *history)
{
    free(history->nodes);
    free(history->parents);
    free(history->changes);
    free(history->broken);
}

double draw_normal(struct rng *rng)
{
    double radius = sqrt(-2 * log(1 - rng_fraction(rng)));
    return radius * cos(2 * M_PI * rng_fraction(rng));
}

double history_boot(struct history *history, size_t node)
{
    const struct search_case *spec = history->spec;
    struct rng *rng = &history->rng;
    double noise = spec->skewed ? 1 + log(1 - rng_fraction(rng)) : draw_normal(rng);
    double build_offset = draw_normal(&(struct rng){node * history->count + history->culprits[0]});
    double value = 50000 * exp(spec->noise * noise + spec->build_noise * build_offset);
    if (history->changes[node] & 1 && (!spec->intermittent || rng_below(rng, 2)))
        value *= 1 + spec->change;
    if (history->changes[node] & 2)
        value *= 1 + spec->second;
    if (rng_fraction(rng) < spec->outliers)
        value *= 0.5 + 0.4 * rng_fraction(rng);
    if (history->boots >= history->jump_at)
        value *= 1 + spec->jump;
    return value * pow(1 + spec->drift, (double)history->boots++ / 30);
}

struct search *history_search(const struct history *history, size_t max_boots)
{
    return search_new(history->nodes, history->count,
                      history->spec->counted
                          ? (struct search_limits){COUNTED_THRESHOLD, max_boots, COUNT_NOISE}
                          : (struct search_limits){DEFAULT_THRESHOLD, max_boots, 0});
}

bool history_step(struct history *history, struct search *search)
{
    struct search_step step = search_next(search);
    if (step.purpose == SEARCH_DONE)
        return false;
    if (history->broken[step.node])
        search_skip(search, step.node);
    else
        search_observe(search, step.node, history_boot(history, step.node));
    return true;
}

/* A bit for each real change that the answer contains. */
static unsigned changes_named(const struct history *history, const struct search_culprit *culprit)
{
    unsigned named = 0;
    for (size_t i = 0; i < culprit->node_count; i++)
        for (size_t which = 0; which < 2; which++)
            named |= (unsigned)(culprit->nodes[i] == history->culprits[which]) << which;
    return named;
}

static void judge(const struct history *history, const struct search_outcome *outcome, double share,
                  struct search_rates *rates)
{
    unsigned planted = history->changes[history->count - 1];
    unsigned named = 0;
    bool wrong = false;
    bool vague = false;
    FOR_EACH (culprit, outcome->culprits, outcome->culprit_count) {
        if (!culprit->confirmed)
            continue;
        named |= changes_named(history, culprit);
        wrong |= !changes_named(history, culprit);
        size_t working = 0;
        for (size_t j = 0; j < culprit->node_count; j++)
            working += !history->broken[culprit->nodes[j]];
        vague |= working > 1;
    }
    enum search_end expected = planted ? SEARCH_FOUND : SEARCH_NO_DIFFERENCE;
    rates->right += share * (outcome->end == expected && named == planted && !wrong && !vague);
    rates->wrong += share * wrong;
    rates->drifted += share * (outcome->drift != 0);
    rates->stopped += share * (outcome->end == SEARCH_DRIFTED);
    rates->boots += share * (double)history->boots;
}

struct search_rates search_case_run(const struct search_case *spec, int trials)
{
    struct search_rates rates = {0};
    for (int trial = 0; trial < trials; trial++) {
        AUTO(history) history = history_make(spec, (uint64_t)trial);
        AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
        AUTO_FREE bool *built = xcalloc(history.count, sizeof(bool));
        do {
            size_t node = search_next(search).node;
            rates.builds += built[node] ? 0 : 1.0 / trials;
            built[node] = true;
        } while (history_step(&history, search));
        judge(&history, search_outcome(search), 1.0 / trials, &rates);
    }
    return rates;
}

static double median_boot(struct history *history, size_t node, size_t boots)
{
    AUTO_FREE double *values = xcalloc(boots, sizeof(*values));
    for (size_t i = 0; i < boots; i++)
        values[i] = history_boot(history, node);
    return numbers_median(values, boots);
}

/* The working node nearest to the middle, or 0. */
static size_t middle_of(const struct history *history, size_t good, size_t bad)
{
    size_t middle = (good + bad) / 2;
    for (size_t away = 0; middle + away < bad; away++) {
        if (middle - away > good && !history->broken[middle - away])
            return middle - away;
        if (middle + away > good && !history->broken[middle + away])
            return middle + away;
    }
    return 0;
}

double search_case_git_bisect(const struct search_case *spec, int trials, size_t boots)
{
    int right = 0;
    for (int trial = 0; trial < trials; trial++) {
        AUTO(history) history = history_make(spec, (uint64_t)trial);
        size_t good = 0;
        size_t bad = spec->commits;
        double high = median_boot(&history, good, boots);
        double low = median_boot(&history, bad, boots);
        for (size_t node; (node = middle_of(&history, good, bad));) {
            double value = median_boot(&history, node, boots);
            *(fabs(value - low) < fabs(value - high) ? &bad : &good) = node;
        }
        right += spec->second == 0 && good < history.culprits[0] && history.culprits[0] <= bad;
    }
    return (double)right / trials;
}
