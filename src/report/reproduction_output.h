/* The answer of `pgboot compare BUNDLE RESULTS`, for people and as JSON. */
#pragma once

#include "analysis/compare/reproduction.h"
#include "report/text_writer.h"

#include <jansson.h>

void reproduction_text(const struct reproduction *reproduction, struct text_writer *writer);
/* Returns a new reference. */
json_t *reproduction_json(const struct reproduction *reproduction);
