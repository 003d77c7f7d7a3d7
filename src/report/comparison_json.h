/* A comparison as the JSON of `pgboot compare`. */
#pragma once

#include "analysis/compare/counts.h"

#include <jansson.h>

/* Each returns a new reference: the whole, and the parts that other output has too. */
json_t *comparison_json(const struct comparison *comparison);
json_t *comparison_json_cell(const struct comparison *comparison, size_t cell);
json_t *comparison_json_findings(const struct comparison *comparison);
json_t *comparison_json_differences(const struct comparison *comparison);
/* An object with each part of a count under its name. */
json_t *comparison_json_parts(const struct count_part parts[PART_COUNT]);
/* Sets "emulated", "counted" and "caveat". */
void comparison_json_add_method(json_t *object, bool counted, bool emulated);
