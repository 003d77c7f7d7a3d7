#include "bench/schedule.h"

#include "script/random.h"

struct schedule schedule_make(const struct options *options, size_t clients, int64_t start,
                              uint64_t seed)
{
    int64_t measure_from = start + options->warmup_ns;
    double rate = options->rate * (double)clients / (double)options->clients;
    return (struct schedule){
        .measure_from = measure_from,
        .end = options->duration_ns ? measure_from + options->duration_ns : INT64_MAX,
        .transactions = options->transactions,
        .mean_gap = rate > 0 ? 1e9 / rate : 0,
        .last_due = (double)-options->warmup_ns,
        .measuring = !options->warmup_ns,
        .rng = {seed},
    };
}

struct schedule schedule_make_warmup(int64_t transactions)
{
    return (struct schedule){
        .measure_from = INT64_MAX, .end = INT64_MAX, .transactions = transactions};
}

/* A thread's clients all draw their start times from one Poisson process. */
static int64_t draw_due(struct schedule *schedule, int64_t now)
{
    /* A backlog from a cold start belongs to the warm-up, and ends with it. */
    if (!schedule->measuring && now >= schedule->measure_from) {
        schedule->measuring = true;
        schedule->last_due = MAX_OF(schedule->last_due, 0);
    }
    schedule->last_due += random_gap(&schedule->rng, schedule->mean_gap);
    return schedule->measure_from + (int64_t)MIN_OF(schedule->last_due, 0x1p62);
}

struct txn_plan schedule_next(struct schedule *schedule, int64_t now, int64_t measured)
{
    if (schedule->transactions && measured >= schedule->transactions)
        return (struct txn_plan){now, PHASE_STOP};
    bool limited = schedule->mean_gap > 0;
    int64_t due = limited ? draw_due(schedule, now) : now;
    /* Without a rate each client is measured at least once, however long its warm-up took. */
    if (MAX_OF(due, now) >= schedule->end && (limited || measured)) {
        schedule->unstarted = MAX_OF(schedule->unstarted, schedule->end - due);
        return (struct txn_plan){schedule->end, PHASE_STOP};
    }
    return (struct txn_plan){due, due >= schedule->measure_from ? PHASE_MEASURED : PHASE_WARMUP};
}
