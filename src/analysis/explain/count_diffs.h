/*
 * Where two groups of counted runs spend their instructions. Every value is per transaction, and
 * each pair is baseline and candidate.
 */
#pragma once

#include "analysis/compare/counts.h"

/* A function's own instructions, without those of its callees. */
struct function_count {
    char *name;
    char *where; /* "kernel", or else the program: "server", "client" or "other" */
    double values[2];
};

/* It owns its functions. */
struct count_diffs {
    struct count_part total;
    double margin; /* the smallest difference that is not noise */
    struct count_part parts[PART_COUNT];
    /* The largest difference first. They add up to the total; none if a run lacks them. */
    struct function_count *functions;
    size_t function_count;
};

struct count_diffs count_diffs_make(const struct comparison *comparison,
                                    const struct group *const groups[2]);
void count_diffs_free(struct count_diffs *diffs);

/* Sums the functions that follow the first `shown`. */
void count_diffs_rest(const struct count_diffs *diffs, size_t shown, double rest[2]);
/* "s_lock (server), from 12 to 592 instructions". The caller frees it. */
char *function_count_describe(const struct function_count *function);
/* What differs, in a few sentences. The caller frees it. */
char *count_diffs_conclude(const struct count_diffs *diffs, const char *baseline,
                           const char *candidate);
