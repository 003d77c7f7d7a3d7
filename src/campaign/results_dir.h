/* A campaign's results folder: its lock, and the stored experiment, box and artifacts. */
#pragma once

#include "model/result_set.h"
#include "preflight/preflight.h"
#include "store/campaign_file.h"

#define BISECT_FILE "bisect"
#define UNTIL_SURE_FILE "until-sure"
/* In the head of the file "campaign", this precedes each value of the box's identity. */
#define PINNED_BOX "box."

/* Owns all of its members. Start from {.lock = -1}. */
struct results_dir {
    char *path;
    char *word; /* the path quoted for a shell, for commands in messages */
    char *objects;
    char *logs;
    char *work; /* scratch space; results_dir_free() removes it */
    int lock;
    bool resumed;
    bool from_own_experiment; /* it was resumed from its own copy of that file */
    bool from_own_box;
    struct fields campaign; /* the head of the file "campaign" */
};

/*
 * Plans the experiment, which must continue the folder's campaign if there is one. Problems and
 * changes go to resolved->diagnostics. It does not create a new folder yet.
 */
struct error *results_dir_plan(struct results_dir *folder, const char *path,
                               const struct run_options *options, struct resolved_plan *resolved);
/* Reads the experiment as it was last run, whatever the user has done to experiment.ini since. */
struct error *results_dir_read_experiment(const char *folder, const struct fields *campaign,
                                          struct experiment *experiment);
/* After preflight_fit(): adds to the diagnostics how the box differs from the stored one. */
void results_dir_compare_box(const struct results_dir *folder, struct resolved_plan *resolved);
/* Creates and locks a new folder. */
struct error *results_dir_claim(struct results_dir *folder);
/*
 * Once the database has all logs: removes what a killed pgboot has left, and stores the experiment,
 * box and artifacts.
 */
struct error *results_dir_store(struct results_dir *folder, const struct resolved_plan *resolved);
/* Stores the artifacts again, after some were added. */
struct error *results_dir_store_artifacts(const struct results_dir *folder,
                                          const struct resolved_plan *resolved);
const char *results_dir_campaign_id(const struct results_dir *folder);
/* Loads the folder's runs as `pgboot compare` does, imported ones included. */
struct error *results_dir_load(const struct results_dir *folder, struct result_set *results);
void results_dir_free(struct results_dir *folder);
