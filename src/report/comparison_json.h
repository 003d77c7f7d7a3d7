/* A comparison as the JSON of `pgboot compare`. */
#ifndef PGBOOT_REPORT_COMPARISON_JSON_H
#define PGBOOT_REPORT_COMPARISON_JSON_H

#include "analysis/comparison.h"

#include <jansson.h>

/* A new reference. */
json_t *comparison_json(const struct comparison *comparison);

#endif
