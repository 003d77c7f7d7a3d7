/* A small result set written out in a test, and its comparison. */
#pragma once

#include "analysis/compare/comparison.h"

/* Start from {0}. */
struct compared {
    struct result_set results;
    struct comparison comparison;
    struct buf text;
};

/*
 * Adds a run for each value in tps, "100 101". fields are in their line form: "kernel=a". Each run
 * has a boot of its own, unless they name one or, with "boot=", none.
 */
void compared_add(struct compared *compared, const char *fields, const char *tps);
/* The same with another metric. */
void compared_add_metric(struct compared *compared, const char *fields, const char *metric,
                         const char *list);
/* Compares anew, under options such as "by=kernel threshold=5". */
struct error *compared_run(struct compared *compared, const char *arguments);

/* Each of these returns a line for each item, and is valid until the next call. */

/* "clients=8: a b 3 3 slower" */
const char *compared_verdicts(struct compared *compared);
/* "step: A step between ..." */
const char *compared_findings(struct compared *compared);
/* "clock.source: tsc hpet", with "(minor) " before those that are not known to matter. */
const char *compared_differences(struct compared *compared);
const char *compared_warnings(struct compared *compared);

void compared_free(struct compared *compared);
