/* Whether a second campaign, as a rule on another machine, found what the first one found. */
#pragma once

#include "analysis/compare/comparison_types.h"

enum reproduced {
    REPRODUCED_YES,
    REPRODUCED_PARTLY,
    REPRODUCED_NO,
    REPRODUCED_UNSURE, /* the repeat has no verdict there */
    REPRODUCED_NOT_RUN,
    REPRODUCED_COUNT,
};

struct repeated_contrast {
    const struct contrast *original;
    const struct contrast *repeat; /* NULL if it was not run */
    enum reproduced outcome;
};

struct repeated_finding {
    const struct finding *original;
    enum reproduced outcome;
};

struct machine_difference {
    const char *topic;
    char *name;
    char *values[2]; /* in the original and in the repeat; NULL if absent */
};

/* Points into its two comparisons, and owns the rest. Set those two, and leave the others 0. */
struct reproduction {
    const struct comparison *original;
    const struct comparison *repeat;

    struct repeated_finding *findings;   /* one for each of the original's */
    struct repeated_contrast *contrasts; /* for each of the original's that has a verdict */
    size_t contrast_count;
    struct strings new_findings; /* only the repeat has them */
    bool same_bytes;             /* of the image, and of each kernel, build and script */
    struct machine_difference *differences;
    size_t difference_count;

    const struct group **counterparts; /* by the original's group; NULL if the repeat lacks it */
    struct contrast *neighbours;       /* each of the repeat's sides against the one before */
    size_t neighbour_count;
};

void reproduction_make(struct reproduction *reproduction);
/* "reproduced", "not reproduced" and so on. */
const char *reproduced_name(enum reproduced outcome);
void reproduction_free(struct reproduction *reproduction);
