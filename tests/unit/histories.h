/* Synthetic histories with known culprits, and bisections of them by the real search. */
#pragma once

#include "analysis/search/search.h"
#include "util/rng.h"

#define SEARCH_CASE_MAX_BOOTS 200

/* The history to generate. All changes and shares are fractions. */
struct search_case {
    const char *name;
    size_t commits;
    double change;
    double noise;
    double build_noise; /* the standard deviation of an offset that all boots of a build share */
    double second;      /* another change, at another place */
    double broken;      /* the share of commits that do not build */
    size_t run;         /* how many of them come in a row, if more than one */
    double outliers;    /* the share of boots that lose a further 10 to 50% */
    double drift;       /* of the box: over every 30 boots, */
    double jump;        /* or at once, somewhere between boots 8 and 20 */
    bool counted;       /* the search is the one for counted runs */
    bool merges;        /* one commit in 14, of branches that fork up to 1,000 commits back */
    bool intermittent;  /* the change shows in half of the boots */
    bool skewed;        /* the noise is exponential: now and then much slower */
};

struct history {
    const struct search_case *spec;
    struct rng rng;
    size_t count;
    struct search_node *nodes;
    size_t (*parents)[2];
    unsigned char *changes; /* by node, a bit for each */
    bool *broken;
    size_t culprits[2]; /* 0 for none */
    size_t jump_at;
    size_t boots;
};

double draw_normal(struct rng *rng);

/* The caller frees it. */
struct history history_make(const struct search_case *spec, uint64_t seed);
void history_free(struct history *history);
/* Moves the first change to this node, or the second. */
void history_set_culprit(struct history *history, size_t which, size_t node);
double history_boot(struct history *history, size_t node);
/* With the default threshold. The caller frees it. */
struct search *history_search(const struct history *history, size_t max_boots);
/* Takes the search's next step; false if it is done. */
bool history_step(struct history *history, struct search *search);

/* Over many trials: shares, and means for a trial. */
struct search_rates {
    double right;   /* every change is confirmed, alone or in a range of broken commits; no other */
    double wrong;   /* something is confirmed that is not a change */
    double drifted; /* a drift is reported */
    double stopped; /* the search stopped because of drift */
    double boots;
    double builds;
};

struct search_rates search_case_run(const struct search_case *spec, int trials);
/* How often `git bisect` is right if it compares the median of some boots with the midpoint. */
double search_case_git_bisect(const struct search_case *spec, int trials, size_t boots);
