/* Opens a bundle, which is a stranger's file, to read its results or to repeat it. */
#pragma once

#include "host/workdir.h"
#include "preflight/preflight.h"
#include "results/load.h"

/* A bundle, checked and unpacked into a scratch folder. Start from {0}. */
struct bundle {
    const char *path;
    struct workdir work;
    char *id;
    struct fields head; /* see bundle_describe() */
    char *experiment;   /* its path */
};

/* Like load_results(), but any of the paths may be a bundle. */
struct error *bundle_load_results(const struct strings *paths, const struct result_options *options,
                                  struct result_set *results);

struct bundle_repeat {
    const char *folder;          /* for the results */
    const struct strings *paths; /* NAME=PATH, for what a light bundle needs */
    bool agreed;                 /* to whatever a light bundle builds */
};

/*
 * Opens the bundle that options->experiment names, and points the options at its experiment, which
 * lasts until bundle_free(). For a light bundle it first asks the user.
 */
struct error *bundle_prepare_run(struct bundle *bundle, const struct bundle_repeat *repeat,
                                 struct run_options *options);
void bundle_free(struct bundle *bundle);
