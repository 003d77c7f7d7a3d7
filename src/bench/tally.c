#include "bench/tally.h"

#include <stdlib.h>

void tally_init(struct tally *tally, size_t scripts)
{
    *tally = (struct tally){.scripts = scripts, .first_start = INT64_MAX};
    tally->latencies = xcalloc(scripts, sizeof(*tally->latencies));
    for (size_t i = 0; i < scripts; i++)
        tally->latencies[i] = histogram_new();
}

void tally_merge(struct tally *tally, const struct tally *from)
{
    for (size_t i = 0; i < tally->scripts; i++)
        histogram_merge(tally->latencies[i], from->latencies[i]);
    tally->warmup_transactions += from->warmup_transactions;
    tally->total_lag += from->total_lag;
    tally->most_lag = MAX_OF(tally->most_lag, from->most_lag);
    tally->first_start = MIN_OF(tally->first_start, from->first_start);
    tally->last_end = MAX_OF(tally->last_end, from->last_end);
    tally->notices += from->notices;
    if (!tally->first_notice)
        replace_string(&tally->first_notice, from->first_notice);
}

struct histogram *tally_latencies(const struct tally *tally)
{
    struct histogram *all = histogram_new();
    for (size_t i = 0; i < tally->scripts; i++)
        histogram_merge(all, tally->latencies[i]);
    return all;
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->scripts; i++)
        histogram_free(tally->latencies[i]);
    free(tally->latencies);
    free(tally->first_notice);
}
