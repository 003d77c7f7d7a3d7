/* Measures one candidate of `pgboot watch` beside its references, as a campaign of its own. */
#pragma once

#include "campaign/campaign.h"
#include "watch/decision.h"
#include "watch/watch_dir.h"
#include "watch/watch_options.h"

/* Set the first group of members, which it borrows, and campaign.folder.lock = -1. */
struct check {
    const struct watch_options *options;
    struct watch_dir *dir;
    struct entry *candidate;

    char *failure;            /* why the candidate does not build or boot, or NULL */
    bool refused;             /* that cause is bad input */
    struct strings troubles;  /* what else is missing from its results */
    struct decision decision; /* done, unless there is a failure */
    struct result_set results;
    struct campaign campaign;

    const struct entry **sides; /* those that build; the candidate is the last */
    size_t side_count;
    struct strings cells;
};

/*
 * Starts or resumes it, and gives the candidate its points and its date. An error means that the
 * host, the box or the experiment is at fault, and that a later call should try again.
 */
struct error *check_run(struct check *check);
void check_free(struct check *check);

/* The setting that the candidates are values of: "kernel" or "postgres". */
const char *check_axis(const struct check *check);
bool check_watches_kernels(const struct check *check);
/* Sets the settings that make up one of its configurations, as far as they vary. */
void check_describe_cell(const struct check *check, const char *cell, struct fields *settings);
/* Keeps what the first version's check chose, so that each candidate is built only once. */
struct error *check_keep_choices(const struct check *check, struct experiment *experiment);
