/* The plans that differ between the sides of an explanation, as text and as JSON. */
#pragma once

#include "analysis/explain/explain_types.h"
#include "report/text_writer.h"

#include <jansson.h>

/* Adds nothing unless a plan differs. */
void plans_text(const struct explanation *explanation, struct text_writer *writer);
/* An array, with an object for each statement whose plan differs. */
json_t *plans_json(const struct explanation *explanation);
