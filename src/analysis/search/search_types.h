/* The inputs, steps and outcome of a bisection's search. */
#pragma once

#include "util/mem.h"

#include <stdbool.h>

/* How often each end is timed before anything else. It is counted once. */
#define SEARCH_FIRST_BOOTS 3

/*
 * Node 0 is the good end, and the last the bad end, which descends from all. Every other node has
 * parents, which come before it. A change is in the node that made it and in all that descend from
 * it.
 */
struct search_node {
    const size_t *parents;
    size_t parent_count;
};

struct search_limits {
    double threshold; /* the smallest change that matters, as a fraction */
    size_t max_boots;
    double known_noise; /* of one counted boot, as a fraction; 0 for timed boots */
};

enum search_purpose {
    SEARCH_ENDS,    /* whether the ends differ */
    SEARCH_NARROW,  /* where the change is */
    SEARCH_DRIFT,   /* whether an end still measures as it did */
    SEARCH_CONFIRM, /* fresh boots of the suspect and its parent */
    SEARCH_DONE,
};

struct search_step {
    enum search_purpose purpose;
    size_t node;
    size_t candidates_left; /* that make up nearly all of the probability */
    size_t boots_left;      /* an estimate, including this one */
};

/* A change between two nodes, as a fraction, with its 95% interval. */
struct search_effect {
    size_t nodes[2]; /* before and after */
    size_t boots[2];
    double centres[2];
    double change;
    double low;
    double high;
};

struct search_culprit {
    /* One node; or all possible ones, in order, if skipped nodes hide it or the search gave up. */
    size_t *nodes;
    size_t node_count;
    bool confirmed; /* the effect is from fresh boots, which confirm it */
    struct search_effect effect;
};

enum search_end {
    SEARCH_FOUND,         /* each culprit is confirmed; some may be ranges */
    SEARCH_NO_DIFFERENCE, /* between the ends */
    SEARCH_GRADUAL,       /* the ends differ, but in steps that are each below the threshold */
    SEARCH_DRIFTED,       /* the machine's speed changed too much to compare measurements */
    SEARCH_GAVE_UP,       /* at max_boots */
};

/* It belongs to the search. */
struct search_outcome {
    enum search_end end;
    struct search_effect ends;
    struct search_culprit *culprits; /* in the order of their nodes */
    size_t culprit_count;
    double drift;   /* how far an end's value moved during the search, or 0 */
    double gradual; /* the change that came in steps below the threshold, if that matters, or 0 */
};
