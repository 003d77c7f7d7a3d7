/*
 * What `explain` found about two groups of a comparison.
 *
 * An explanation owns its contents, but points into its comparison. Each pair of values is baseline
 * and candidate, shares and changes are fractions, and a missing value is NAN.
 */
#pragma once

#include "analysis/explain/count_diffs.h"
#include "analysis/explain/plan_changes.h"
#include "model/metric.h"

enum metric_diff_unit {
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_NUMBER,
    UNIT_SHARE,
};

enum metric_diff_topic {
    TOPIC_CPU,
    TOPIC_PROCESSES,
    TOPIC_WAITS,
    TOPIC_SCHEDULER,
    TOPIC_MEMORY,
    TOPIC_STORAGE,
    TOPIC_FUNCTIONS,
};

/* One metric on the baseline and the candidate. */
struct metric_diff {
    char *name;  /* as in the JSON: "kernel_time", "wait.Lock:tuple", "function.s_lock" */
    char *label; /* for people */
    enum metric_diff_topic topic;
    enum metric_diff_unit unit;
    bool per_transaction;
    double values[2];
    double shares[2];  /* of the busy CPU time or of the backends; otherwise NAN */
    double strength;   /* its change in multiples of its noise: above 1, it has changed */
    double lost_share; /* for a cause, its share of the extra time per transaction */
    bool cause;
    char *text; /* if it has changed: "kernel time per transaction +61% (...)" */
};

/* Shares of the samples in which a CPU was busy. */
struct function_shares {
    char *name;
    double self[2];
    double inclusive[2]; /* including its callees; NAN for a flat profile */
};

enum bottleneck_kind {
    BOTTLENECK_NONE,
    BOTTLENECK_CLIENT,
    BOTTLENECK_POOLER,
    BOTTLENECK_DISK,
    BOTTLENECK_LOCK,
    BOTTLENECK_SCHEDULER, /* CPUs idle while tasks wait */
    BOTTLENECK_CPU,
};

struct bottleneck {
    enum bottleneck_kind kind;
    char *text; /* "PgBouncer's single thread, at 99% of a CPU"; NULL for none */
};

/* What the noise was estimated from. */
enum noise_basis {
    NOISE_OF_BOOTS,
    NOISE_OF_RUNS, /* a side has a single boot */
    NOISE_ASSUMED, /* a side has a single run */
    NOISE_OF_COUNTING,
};

/* Start from {0}. */
struct explanation {
    const struct comparison *comparison;
    const struct group *groups[2];
    size_t runs[2];     /* that have samples */
    size_t profiles[2]; /* runs that have a profile */
    enum noise_basis basis;
    enum run_kind kind;
    double values[2]; /* of that kind's metric */
    double tps[2];    /* of a timed statement, the inverse of its time */
    bool differs;     /* the values differ by more than their noise */

    struct count_diffs counts; /* counted runs have these, and no diffs, functions or bottlenecks */

    struct metric_diff *diffs; /* every metric that either side has, by topic */
    size_t metric_diff_count;
    size_t *ranking; /* the diffs that changed: the causes, then the rest by strength */
    size_t ranking_count;
    struct function_shares *functions; /* those with 1% on a side; the largest change first */
    size_t function_count;
    struct bottleneck bottlenecks[2];
    char *cluster_texts[2];    /* if that side has two clusters, how they differ */
    char *cluster_metrics[2];  /* the metric that separates them, or NULL */
    struct plan_changes plans; /* of a timed script */
    char *conclusion;          /* a few sentences, on one line */
    struct strings warnings;   /* sentences, besides the comparison's */
};
