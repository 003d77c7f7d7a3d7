/* Seeded years of weekly candidates on a drifting box, decided by the code of `pgboot watch`. */
#pragma once

#include "util/rng.h"
#include "watch/decision.h"

#define WEEKS_IN_YEAR 52

/* Changes and noise are fractions. A planted change is in the first configuration only. */
struct watched_year {
    const char *name;
    size_t cells;
    size_t boots;
    double noise;
    double outliers; /* the share of the boots that lose a further 10 to 50% */
    double step;     /* in a random week */
    double creep;    /* in every week */
};

/* One box and the history of what it has measured. Start from {.year, .rng}. */
struct watched_box {
    const struct watched_year *year;
    struct rng rng;
    double speed; /* as a logarithm */
    double trend; /* of that, in each boot of this week */
    size_t boots;
    struct watch_history history;
    double *levels; /* for each candidate and configuration, its true speed as a logarithm */
    size_t level_count;
};

/* Adds and decides a candidate with these true changes since the first version, by configuration.
 */
const struct entry *watched_box_add(struct watched_box *box, const double *totals);
void watched_box_free(struct watched_box *box);

/* The first three are shares of the years. */
struct watched_rates {
    double any_mail;
    double told_at_once; /* the step, as a step and in its week */
    double other_mail;   /* a second one, or one before there is any change */
    double first_week;   /* the mean week of the first mail */
    double boots;        /* the mean of a week */
};

struct watched_rates watched_years_run(const struct watched_year *year, int trials);
