/*
 * The statistics of counted runs. Their noise is a property of the method, which docs/counting.md
 * measures, so one boot of each side is enough for a verdict.
 */
#pragma once

#include "analysis/compare/comparison_types.h"

/* The standard deviation of a boot's instructions_per_tx, as a share of it. */
#define COUNT_NOISE 0.0003

/* That of a run's metric. All of it may lie in one part of the total, and is then a larger share.
 */
double counts_noise(const struct dataframe *runs, const struct dataframe_column *metric,
                    size_t row);

/* The logarithm of a group's centre. Its error grows if the group's runs disagree. */
struct estimate counts_estimate(const struct comparison *comparison, const struct group *group);
/* That of the second group minus that of the first. */
struct estimate counts_change(const struct comparison *comparison,
                              const struct group *const groups[2]);
/* Whether a group's runs differ by more than the method's noise explains. */
bool counts_disagree(const struct comparison *comparison, const struct group *group);

/* A part of the instructions per transaction, on a baseline and a candidate. */
struct count_part {
    const char *name; /* "kernel" */
    double values[2]; /* NAN if the runs lack it */
    bool changed;     /* by more than the noise */
};

/* The first two add up to the total, and so do the other three. */
enum {
    PART_KERNEL,
    PART_USER,
    PART_SERVER,
    PART_CLIENT,
    PART_OTHER,
    PART_COUNT
};

/* The smallest difference in instructions per transaction that is not noise. */
double counts_margin(const struct comparison *comparison, const struct group *const groups[2]);
struct count_part counts_part(const struct comparison *comparison,
                              const struct group *const groups[2], const char *name,
                              enum run_column column);
void counts_split(const struct comparison *comparison, const struct group *const groups[2],
                  struct count_part parts[PART_COUNT]);
/* "250 more kernel instructions (+0.61%), and the same user instructions". The caller frees it. */
char *counts_describe(const struct count_part parts[PART_COUNT]);
