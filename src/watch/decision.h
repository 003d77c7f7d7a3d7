/*
 * Whether a candidate is news: how many rounds it needs, and what they show. It has no I/O and no
 * randomness, so a call that resumes makes the same decisions again. docs/watch.md has the method.
 */
#pragma once

#include "analysis/compare/comparison.h"
#include "watch/history.h"

/* The column of the runs that has each run's configuration, as in struct point. */
#define DECISION_CELL_COLUMN "watched_configuration"

struct decision_rules {
    struct compare_options compare; /* by, metric and threshold */
    size_t boots;
    bool counted;
};

enum test_kind {
    TEST_STEP,  /* against the last good candidate */
    TEST_CREEP, /* against the anchor */
    TEST_COUNT,
};

/* The candidate against one older version, in one configuration. */
struct decision_test {
    const struct entry *reference; /* NULL if there is none */
    struct contrast all;   /* of all rounds, without its groups; NAN if a side has no value */
    struct contrast fresh; /* likewise, of the rounds that confirmed it */
    bool open;
    bool confirmed;
};

struct decision_cell {
    const char *label;
    struct decision_test tests[TEST_COUNT];
};

/* It borrows the history, the candidate and the labels. */
struct decision {
    struct decision_rules rules;
    const struct watch_history *history;
    const struct entry *candidate;
    const struct entry **references;
    size_t reference_count;
    struct decision_cell *cells;
    size_t cell_count;

    size_t screening; /* the first rounds, which only raise a suspicion */
    size_t rounds;    /* that the next look needs; once it is done, those that it had */
    bool done;
};

/* The versions that a candidate may be compared with, the last good one first. Free the list. */
const struct entry **decision_list_references(const struct watch_history *history,
                                              const struct entry *candidate, size_t *count);

void decision_start(struct decision *decision, const struct decision_rules *rules,
                    const struct watch_history *history, const struct entry *candidate,
                    const struct strings *cells);
/* Whether each round has to measure this version in this configuration. */
bool decision_wants(const struct decision *decision, const char *name, const char *cell);
/* Looks at the first decision->rounds rounds. Then it is done, or asks for more. */
struct error *decision_look(struct decision *decision, const struct result_set *results);
/* Once it is done: replaces the points of the candidate. */
void decision_record(const struct decision *decision, const struct result_set *results,
                     struct entry *candidate);
void decision_free(struct decision *decision);

/* A version's mean in a configuration, or in all if cell is NULL. NAN if none of its runs counts.
 */
double decision_mean(const struct decision *decision, const struct result_set *results,
                     const char *name, const char *cell);

/* Some runs and boots of a result set. It owns only those, and shares the rest. Start from {0}. */
struct results_view {
    struct result_set results;
};

/* The candidate and one reference, in the fresh rounds or in all that the decision has had. */
void decision_select(const struct decision *decision, const struct result_set *results,
                     const struct entry *reference, bool fresh, struct results_view *view);
void results_view_free(struct results_view *view);
