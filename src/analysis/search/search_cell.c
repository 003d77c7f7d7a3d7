/* Chooses the configuration that a bisection measures. */
#include "analysis/search/search.h"

#include "analysis/search/search_fit.h"
#include "analysis/stats/statistics.h"

#include <math.h>

/* A few boots often agree by luck, and among many configurations some will. */
#define MIN_NOISE 0.005
/* In standard errors; by chance, once in 60 configurations. */
#define CLEAR 4

size_t search_pick_cell(const struct search_cell *cells, size_t count, bool lower_is_better)
{
    size_t best = 0;
    int best_rank = -1;
    double best_score = 0;
    for (size_t i = 0; i < count; i++) {
        struct moments ends[2] = {0};
        for (size_t end = 0; end < 2; end++)
            for (size_t boot = 0; boot < SEARCH_FIRST_BOOTS; boot++)
                moments_add(&ends[end], log(cells[i].values[end][boot]));
        double variance = (moments_variance(&ends[0]) + moments_variance(&ends[1])) / 2;
        struct fit fit = {.effect = ends[1].mean - ends[0].mean,
                          .noise = sqrt(variance + MIN_NOISE * MIN_NOISE)};
        double clarity = fabs(fit.effect) / (fit.noise * sqrt(2.0 / SEARCH_FIRST_BOOTS));
        int rank = clarity < CLEAR ? 0 : (fit.effect > 0) == lower_is_better ? 2 : 1;
        /* Cost counts only if the change is clear. At equal cost, the clearer change wins. */
        double score = rank
                           ? (fit_bits_per_boot(&fit) - 0.1 / clarity) / MAX_OF(cells[i].seconds, 1)
                           : clarity;
        if (rank > best_rank || (rank == best_rank && score > best_score)) {
            best = i;
            best_rank = rank;
            best_score = score;
        }
    }
    return best;
}

size_t search_pick_counted_cell(const struct search_cell *cells, size_t count, double threshold)
{
    size_t min = 0;
    size_t max = 0;
    AUTO_FREE double *changes = xcalloc(count, sizeof(*changes));
    for (size_t i = 0; i < count; i++) {
        changes[i] = cells[i].values[1][0] / cells[i].values[0][0] - 1;
        min = changes[i] < changes[min] ? i : min;
        max = changes[i] > changes[max] ? i : max;
    }
    return changes[max] >= fmin(threshold, -changes[min]) ? max : min;
}
