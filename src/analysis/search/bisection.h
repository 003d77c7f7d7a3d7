/* The answer of a bisection, with the candidate that each node stands for. */
#pragma once

#include "analysis/search/search.h"
#include "model/result_set.h"

enum candidate_kind {
    CANDIDATE_BUILD,
    CANDIDATE_COMMIT,
    CANDIDATE_OPTION,
};

struct candidate {
    char *name;    /* in the results */
    char *title;   /* for people */
    char *commit;  /* its full id, or NULL */
    char *release; /* of a kernel that has been built, or NULL */
    char *config;  /* likewise, the SHA-256 of its config */
    char *skipped; /* why, or NULL */
    size_t *parents;
    size_t parent_count;
};

/* It points into the bisection that made it. */
struct bisection_answer {
    enum candidate_kind kind;
    const char *axis;
    const char *metric;
    bool lower_is_better;
    bool counted;
    const struct candidate *candidates;
    size_t candidate_count;
    const struct fields *cell; /* the settings that were measured, as far as the user chose them */
    size_t boots;
    const struct search_outcome *outcome;
};

/* Adds the conclusion of `explain` on an effect and its top-ranked changes, if there are any. */
void bisection_explain(const struct bisection_answer *answer, const struct result_set *results,
                       const struct search_effect *effect, struct strings *sentences);
/* Adds the options that really differ: Kconfig may change others along with the requested one. */
void bisection_list_options(const struct bisection_answer *answer, const struct result_set *results,
                            const struct search_effect *effect, struct strings *lines);
