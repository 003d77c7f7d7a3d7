/* The main loop of `pgboot bisect`: choose a candidate, build it, boot it, record the result. */
#pragma once

#include "bisect/candidates.h"
#include "preflight/preflight.h"

/* It owns nothing. */
struct bisect_options {
    const struct run_options *campaign;
    struct candidate_options candidates;
    const char *metric;          /* NULL for the default */
    struct search_limits limits; /* a threshold of NAN is the default */
    const char *folder;
};

struct bisect;

/* Starts or resumes a bisection, and runs it to the end. The caller frees *out in any case. */
struct error *bisect_run(const struct bisect_options *options, struct bisect **out);
struct bisection_answer bisect_answer(struct bisect *bisect);
void bisect_free(struct bisect *bisect);
DEFINE_AUTO_PTR(bisect)
