/* An experiment: the values of each setting, its exclusions, and the recipes for its builds. */
#pragma once

#include "util/fields.h"
#include "util/strings.h"

#define AXIS_FROM_SET "--set"

/* One setting with its canonical values; "" means absent. */
struct axis {
    char *name;
    struct strings values;
    char *where;    /* "clog.ini:7" or AXIS_FROM_SET; NULL for a default */
    char *base_dir; /* its paths are relative to this */
    char *reason;   /* why a default has this value, if it depends on the box; otherwise NULL */
    bool in_matrix;
    bool optional;
};

enum section_kind {
    SECTION_EXCLUDE,
    SECTION_KERNEL,
    SECTION_POSTGRES,
    SECTION_KIND_COUNT,
};
/* As in a header. A recipe's kind is also the name of the setting that selects it. */
extern const char *const section_kind_names[SECTION_KIND_COUNT];

/* [exclude LABEL], [kernel LABEL] or [postgres LABEL] */
struct section {
    enum section_kind kind;
    char *label;
    char *where;
    size_t header_line;
    struct fields lines;
};

/* Owns all of its members. */
struct experiment {
    char *base_dir;    /* the paths in its sections are relative to this */
    struct axis *axes; /* every setting that has a default or was given */
    size_t axis_count;
    struct section *sections;
    size_t section_count;
    bool unread; /* its file was missing, too new or unreadable, so there is nothing to plan */
};

struct experiment experiment_defaults(void);
/* These two return NULL if there is none. */
struct axis *experiment_axis(const struct experiment *experiment, const char *name);
const struct section *experiment_section(const struct experiment *experiment,
                                         enum section_kind kind, const char *label);
/* The first value of an integer setting that has a default, such as "boots". */
int64_t experiment_count(const struct experiment *experiment, const char *name);
/* Whether it times a query, instead of running a workload. */
bool experiment_has_query(const struct experiment *experiment);
void experiment_free(struct experiment *experiment);

bool axis_is_from_set(const struct axis *axis);
/* Puts the axis's file and line before the message. Returns error, which may be NULL. */
struct error *axis_locate(const struct axis *axis, struct error *error);
