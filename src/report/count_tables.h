/* The instructions of two counted sides, by part and by function, as text and as JSON. */
#pragma once

#include "analysis/explain/explain.h"
#include "report/text_writer.h"

#include <jansson.h>

void count_tables_text(const struct explanation *explanation, struct text_writer *writer);
/* With at most `max` functions; "rest" sums the others. The caller owns the result. */
json_t *count_tables_json(const struct count_diffs *diffs, size_t max);
