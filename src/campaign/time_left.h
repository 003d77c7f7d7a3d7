/* Estimates the time that a campaign still needs, from the runs that it has done. No I/O. */
#pragma once

#include "experiment/resource_estimate.h"

/* What precedes a run. The estimate of each is off by another factor on each box. */
enum lead_in {
    LEAD_IN_BOOT,
    LEAD_IN_LOAD,
    LEAD_IN_NONE,
    LEAD_IN_COUNT,
};

struct work {
    enum lead_in lead_in;
    struct cost cost;
};

/* All in seconds. Start from {0}. */
struct time_left {
    double measured; /* of the open runs */
    struct {
        double open;      /* the estimated overhead of the open runs */
        double estimated; /* that of the timed runs */
        double actual;
    } overhead[LEAD_IN_COUNT];
    double shown; /* 0 until there is a basis */
    double shown_at;
};

void time_left_add(struct time_left *left, struct work work);
void time_left_remove(struct time_left *left, struct work work);
/* Notes how long a run took, with its lead-in. */
void time_left_learn(struct time_left *left, struct work work, double seconds);

/* How long this run should take, and all open runs one after another. */
double time_left_of(const struct time_left *left, struct work work);
double time_left_total(const struct time_left *left);
/*
 * The figure to show at the time `now`, or 0 while it would be a guess. It counts down with the
 * clock, and drifts toward the estimate rather than jumping to it.
 */
double time_left_show(struct time_left *left, double estimate, double now);
