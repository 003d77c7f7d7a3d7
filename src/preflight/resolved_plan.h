/* A plan with its box and artifacts, and what the checks before the first boot have found. */
#pragma once

#include "box/box.h"
#include "experiment/plan.h"
#include "preflight/artifacts.h"
#include "preflight/pg_conf_file.h"

struct diagnostics {
    struct strings problems;
    struct strings warnings;
    struct strings changes; /* from the campaign that is being resumed */
    size_t warnings_shown;
    bool host_at_fault; /* a problem had REASON_HOST_RESOURCES */
};

/* A list, since configurations point into it. */
struct named_conf {
    char *name;
    struct pg_conf_file conf;
    struct named_conf *next;
};

/* Owns all of its members but encoding. Start from {0}. */
struct resolved_plan {
    struct experiment experiment;
    struct box box;
    struct plan plan;
    struct artifacts artifacts;
    struct diagnostics diagnostics;
    const char *encoding;     /* of the user's scripts; see text_decode() */
    struct named_conf *confs; /* one for each value of pg_conf */
    int64_t data_bytes;       /* of the data files that the setting files names */

    bool begun;                  /* the campaign is stored in its folder, and keeps what it chose */
    bool from_1_0;               /* pgboot 1.0.0 began it, so all is chosen as that version did */
    char *oldest_kernel;         /* see preflight/oldest_kernel.h; NULL while it is unknown */
    struct fields kept_defaults; /* of a resumed campaign; see defaults_list() */
    bool quick;
    bool sized;           /* the scale and the shared buffers are settled */
    struct fields demand; /* for each job; see defaults_encode_demand() */
};

/* Adds the error to the problems, unless it is NULL or a repeat, and frees it. */
void diagnostics_add(struct diagnostics *diagnostics, struct error *error);
void diagnostics_free(struct diagnostics *diagnostics);
void resolved_plan_free(struct resolved_plan *resolved);
