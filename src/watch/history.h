/* What `pgboot watch` knows of its candidates, oldest first. No I/O. */
#pragma once

#include "util/mem.h"

#include <stdbool.h>

/* A candidate's mail is named after the last of these that it has. */
enum news {
    NEWS_NONE,
    NEWS_IMPROVEMENT,
    NEWS_RECOVERY,
    NEWS_REGRESSION,
};

/* A candidate in one configuration. Changes are fractions, and an unknown number is NAN. */
struct point {
    char *cell;   /* "workload=select-only, clients=8" */
    double value; /* of the metric, on the day */
    double total; /* the change since the first version */
    /*
     * The candidate that later ones are compared with to find small steps that add up: the first
     * version, until something is told about this configuration.
     */
    size_t anchor;

    /* With news, the next four come from the fresh boots alone. */
    enum news news;
    size_t against; /* the candidate that the change is from, or 0 */
    double change;
    double low; /* its 95% interval */
    double high;
    bool gradual;    /* the news is from the anchor, and no step was confirmed */
    size_t recovers; /* the candidate whose regression a recovery makes up for */
};

enum entry_state {
    ENTRY_PENDING,
    ENTRY_MEASURED, /* it is good: later candidates can be compared with it */
    ENTRY_FAILED,   /* it does not build or boot */
    ENTRY_IGNORED,  /* a package that is a repeat, or is older than an earlier one */
};

/* A candidate. It owns its members, and the strings that do not apply are NULL. */
struct entry {
    size_t number; /* from 1 */
    enum entry_state state;
    char *name; /* in the results, and unique */
    char *date; /* of its last run, or else of the day it was found */
    char *note; /* what went wrong */

    char *commit;
    char *tag;
    char *files;   /* of its packages: a hash of their names, modes, sizes and times */
    char *release; /* of the kernel in them */
    bool listed;   /* those files are still there; not stored */

    bool counted;
    bool emulated;
    size_t setbacks; /* how often an older version or the bisection has failed it */
    char *subject;   /* of its mail */
    char *message_id;
    struct point *points;
    size_t point_count;
};

/* Owns its entries. Start from {0}. */
struct watch_history {
    struct entry *entries;
    size_t count;
};

/*
 * Adds a pending candidate. Its name is made from the label, and is safe as a setting's value, as a
 * file's name and in a mail's header. Pointers to other entries become invalid.
 */
struct entry *watch_history_add(struct watch_history *history, const char *label);
void watch_history_remove(struct watch_history *history, struct entry *entry);
/* Each of these returns NULL if there is none. */
struct entry *watch_history_find(const struct watch_history *history, size_t number);
/* The last measured candidate before the one with this number. */
const struct entry *watch_history_last_good(const struct watch_history *history, size_t before);
const struct entry *watch_history_first_good(const struct watch_history *history);
/* Whether it is yet to be measured, or later candidates will be compared with it. */
bool watch_history_needs(const struct watch_history *history, const struct entry *entry);
void watch_history_free(struct watch_history *history);

bool entry_is_valid_name(const char *name);
const struct point *entry_point(const struct entry *entry, const char *cell);
/* The point with the most important news: by kind, then a step, then by size. NULL without news. */
const struct point *entry_headline(const struct entry *entry);
/* The same among the steps. */
const struct point *entry_main_step(const struct entry *entry);
void entry_clear_points(struct entry *entry);
void entry_free(struct entry *entry);

/* "regression", "gradual recovery"; "" without news. The caller frees it. */
char *point_describe_news(const struct point *point);
extern const char *const news_names[NEWS_REGRESSION + 1];
