/* What `pgboot watch` is asked to do. */
#pragma once

#include "analysis/compare/comparison.h"
#include "preflight/preflight.h"

/* From the command line. It owns nothing, and the strings that were not given are NULL. */
struct watch_options {
    const struct run_options *campaign;
    const char *output;

    const char *git;
    const char *tags;
    const char *branch;
    const char *since;
    const char *packages; /* --folder */

    struct compare_options compare; /* metric and threshold */
    size_t keep;

    const struct strings *notify; /* a command; empty if there is none */
    const char *to;
    const char *from;
    const struct strings *repeat; /* the arguments that a reader's `pgboot bisect` needs too */
};
