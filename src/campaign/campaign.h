/* A campaign in its results folder, and the main loop of `pgboot run`. */
#pragma once

#include "campaign/scheduler.h"

/*
 * Starts or resumes the campaign in a results folder. It ends with campaign_load_runs(), so runs is
 * also filled in if the error is that some runs are missing or have failed.
 */
struct error *campaign_run(const struct run_options *options, const char *folder,
                           struct dataframe *runs);

/* For a caller that chooses the boots itself. Owns its members. Start from {.folder.lock = -1}. */
struct campaign {
    struct resolved_plan resolved;
    struct results_dir folder;
    struct database *database;
    char *image;  /* the path of its copy in objects/ */
    char *origin; /* of a new campaign, or NULL; see preflight/origin.h */
    int jobs;     /* see struct scheduler */
    struct scheduler scheduler;
};

/* Plans, and fails on any problem that can be found without building. It creates nothing. */
struct error *campaign_plan(struct campaign *campaign, const struct run_options *options,
                            const char *folder);
/* Builds what is missing, locks the folder, and brings its database up to date with its logs. */
struct error *campaign_claim(struct campaign *campaign);
/* Then stores the campaign in the folder, and sets up the scheduler. */
struct error *campaign_open(struct campaign *campaign);
/* Replaces runs with those that were measured into the folder, without any imported ones. */
struct error *campaign_load_runs(const struct campaign *campaign, struct dataframe *runs);
void campaign_free(struct campaign *campaign);
