/* Reads, resolves and checks all inputs before the first boot. */
#pragma once

#include "experiment/resource_estimate.h"
#include "preflight/resolved_plan.h"

/* From the command line. The paths may be NULL. */
struct run_options {
    const char *experiment;
    const char *box;
    const char *encoding;   /* of the user's files; see text_decode() */
    bool stored_experiment; /* the file is a results folder's own copy, not the user's */
    bool stored_box;
    struct strings sets;
    bool quick;
    bool count;                      /* the box counts instructions, whatever its file says */
    int jobs;                        /* the most counted boots at a time; 0 for as many as fit */
    const struct fields *until_sure; /* see campaign/until_sure.h; may be NULL */
    /* If not NULL, may change the experiment before it is planned. */
    struct error *(*adapt)(void *context, struct experiment *experiment);
    void *context;
};

/* Reads and plans, and finds the artifacts that exist. It builds nothing. objects may be NULL. */
void preflight_plan(struct resolved_plan *resolved, const struct run_options *options,
                    const char *objects);
/*
 * Sets the experiment's defaults to suit the box, and the box's to suit the plan and the kernels.
 * Then checks them against each other. The plan's configurations and boots may be replaced.
 */
void preflight_fit(struct resolved_plan *resolved);
/* The part of preflight_fit() that checks each configuration against its kernel. */
void preflight_check_cells(struct resolved_plan *resolved);
/* Fails on any problem that can be found without building, so that no build is wasted. */
struct error *preflight_check(struct resolved_plan *resolved);
/* After that: builds what is missing, finds out whether KVM works, and fits and checks again. */
struct error *preflight_build(struct resolved_plan *resolved);
/* preflight_check(), then preflight_build(). */
struct error *preflight_complete(struct resolved_plan *resolved);
/* Prints the new warnings, and returns any problems or changes as one error. */
struct error *preflight_report(struct resolved_plan *resolved);
/* Tells the user which defaults were chosen for the box, if any. */
void preflight_show_defaults(const struct resolved_plan *resolved);

/* The kernel's command line for a boot. own_cmdline may be NULL. The caller frees it. */
char *preflight_cmdline(const struct box *box, const char *job_hash, const char *own_cmdline,
                        bool flat_profile);
/* Whether a kernel is too old for perf events, and needs profile=2 on its command line. */
bool preflight_profiles_flat(const char *release);

void run_options_free(struct run_options *options);
