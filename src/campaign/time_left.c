#include "campaign/time_left.h"

#include <math.h>

/* Until a run has been timed, a figure is shown only if overhead is at most this part of it. */
#define GUESSED_SHARE_MAX 0.2
/* In a second, the figure is corrected by a second and this part of itself. */
#define DRIFT_PER_SECOND 0.01

void time_left_add(struct time_left *left, struct work work)
{
    left->measured += work.cost.measured;
    left->overhead[work.lead_in].open += work.cost.overhead;
}

void time_left_remove(struct time_left *left, struct work work)
{
    left->measured -= work.cost.measured;
    left->overhead[work.lead_in].open -= work.cost.overhead;
}

void time_left_learn(struct time_left *left, struct work work, double seconds)
{
    left->overhead[work.lead_in].estimated += work.cost.overhead;
    left->overhead[work.lead_in].actual += fmax(seconds - work.cost.measured, 0);
}

static double factor_of(const struct time_left *left, enum lead_in lead_in)
{
    double estimated = left->overhead[lead_in].estimated;
    return estimated > 0 ? left->overhead[lead_in].actual / estimated : 1;
}

double time_left_of(const struct time_left *left, struct work work)
{
    return work.cost.measured + work.cost.overhead * factor_of(left, work.lead_in);
}

double time_left_total(const struct time_left *left)
{
    double seconds = left->measured;
    for (enum lead_in i = 0; i < LEAD_IN_COUNT; i++)
        seconds += left->overhead[i].open * factor_of(left, i);
    return fmax(seconds, 0);
}

static bool has_basis(const struct time_left *left)
{
    for (enum lead_in i = 0; i < LEAD_IN_COUNT; i++)
        if (left->overhead[i].estimated > 0)
            return true;
    return left->measured >= (1 - GUESSED_SHARE_MAX) * time_left_total(left);
}

double time_left_show(struct time_left *left, double estimate, double now)
{
    if (!has_basis(left))
        return 0;
    double passed = now - left->shown_at;
    double counted_down = left->shown > 0 ? left->shown - passed : estimate;
    /* Fast enough, too, that it is right by the time the work is done. */
    double catching_up = fmax(counted_down - estimate, 0) / fmax(estimate, 1);
    double drift = passed * fmax(1 + DRIFT_PER_SECOND * left->shown, catching_up);
    left->shown = fmax(counted_down + fmax(fmin(estimate - counted_down, drift), -drift), 1);
    left->shown_at = now;
    return left->shown;
}
