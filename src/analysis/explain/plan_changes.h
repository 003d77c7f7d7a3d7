/* The statements of a timed script whose plans differ between two groups. */
#pragma once

#include "analysis/compare/comparison_types.h"

/* Each pair is baseline and candidate. */
struct plan_change {
    char *sources[2]; /* "FILE:LINE"; they differ if the scripts do */
    char *plans[2];   /* of the shape whose share of the runs is most above the other side's */
    size_t runs[2];   /* that had this shape */
    size_t of_runs[2];
};

/* Owns its members. */
struct plan_changes {
    struct plan_change *items;
    size_t count;
    size_t compared; /* statements that have a plan on both sides */
    bool incomplete; /* further ones had none taken */
};

/* Statements are matched by their position in the script. The results need their facts. */
struct plan_changes plan_changes_find(const struct result_set *results,
                                      const struct group *const groups[2]);
/* A sentence that names the first change, or NULL if there is none. The caller frees it. */
char *plan_changes_describe(const struct plan_changes *changes, const struct strings *sides);
void plan_changes_free(struct plan_changes *changes);
