/* What a bisection searches: a list of builds, the commits of a git tree, or a config's options. */
#pragma once

#include "analysis/search/bisection.h"
#include "experiment/experiment.h"
#include "kconfig/diff.h"

/* In the order of the choices of --by. */
enum bisect_by {
    BISECT_BY_KERNEL,
    BISECT_BY_POSTGRES,
    BISECT_BY_CONFIG,
};

/* From the command line. git may be NULL. */
struct candidate_options {
    enum bisect_by by;
    const char *by_name;
    const char *good;
    const char *bad;
    const char *git;
};

/* Owns all of its members. Start from {0}. */
struct candidates {
    enum candidate_kind kind;
    enum section_kind section; /* of their recipes */
    const char *axis;          /* the setting that selects one: "kernel" or "postgres" */
    struct candidate *items;   /* in the order of the search's nodes */
    size_t count;

    struct fields recipe; /* what their builds share */
    char *config_paths[2];
    struct kconfig configs[2];
    struct kconfig_diff diff; /* its changes are in the order of the candidates */
};

/* Lists the candidates, and sets the experiment's axis to the two ends. */
struct error *candidates_list(struct candidates *candidates,
                              const struct candidate_options *options,
                              struct experiment *experiment);
/*
 * Part of that, once section and axis are set. If the experiment has a single recipe, all
 * candidates use its patches, config and compiler.
 */
struct error *candidates_take_recipe(struct candidates *candidates, const char *git,
                                     const struct experiment *experiment);
/*
 * Adds a candidate's recipe to the experiment, if it needs one and has none. A generated kernel
 * config goes into work_dir.
 */
struct error *candidates_declare(const struct candidates *candidates, size_t node,
                                 struct experiment *experiment, const char *work_dir);
/* Replaces commit with the full id of a revision. The error names the option that gave it. */
struct error *candidates_resolve(const char *tree, const char *option, const char *revision,
                                 struct buf *commit);
/* Adds a commit for each line that git has listed, parents first. It modifies the text. */
void candidates_read_commits(struct candidates *candidates, char *listing);
/* The node of that name, or count. */
size_t candidates_find(const struct candidates *candidates, const char *name);
void candidates_free(struct candidates *candidates);
