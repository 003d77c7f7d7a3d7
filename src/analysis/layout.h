/* Sorts a study's runs into a comparison's sides, cells, groups and samples. */
#ifndef PGBOOT_ANALYSIS_LAYOUT_H
#define PGBOOT_ANALYSIS_LAYOUT_H

#include "analysis/comparison.h"

/* The comparison has its study and metric. by is NULL for the default. */
struct error *layout_make(struct comparison *comparison, const char *by);

#endif
