/* Formats numbers, changes, sides and configurations. The caller frees a non-const result. */
#pragma once

#include "analysis/compare/comparison_types.h"

#define WORDING_EMULATED "The CPU was emulated: not a measure of speed."
#define WORDING_COUNTED                                                                            \
    "Counted: blind to cache and TLB misses, contention between CPUs, and the disk."

/* The line that every output has about how its figures were taken, or NULL if it needs none. */
const char *wording_caveat(bool counted, bool emulated);

/* Returned by value, for use within one expression: wording_change(x).text */
struct short_text {
    char text[32];
};

/* "48901", "205.8", "0.9490" */
struct short_text wording_number(double value);
/* "-34%", "+4.2%" */
struct short_text wording_change(double change);
/* The same, but a count is exact enough for "+0.52%". */
struct short_text wording_change_of(bool counted, double change);

/* At most `room` bytes of the text. If it had to be cut, it ends with "~". */
char *wording_cut(const char *text, int room);
/* "a, b and c", or "a, b and 7 more" if there are more than max items. */
char *wording_list(const struct strings *items, size_t max);

/* A value of an axis: the value, or "(none)" for an absent one. */
const char *wording_value(const char *value);
const char *wording_side(const struct comparison *comparison, size_t side);
/* A kernel's or a build's name stands alone; other sides are written like "cpus=32". */
char *wording_named_side(const struct comparison *comparison, size_t side);
/* "postgres=master, clients=32", without the axis `except`; "" if that leaves none. */
char *wording_cell(const struct comparison *comparison, size_t cell, size_t except);
/* "4.5.5 (postgres=master, clients=32)" */
char *wording_group(const struct comparison *comparison, const struct group *group);
/* The same without one of the axes. */
char *wording_side_in(const struct comparison *comparison, const struct group *group,
                      size_t except);
