/* The paragraph that opens a text, and says what was run as far as the results record it. */
#pragma once

#include "analysis/compare/comparison_types.h"
#include "report/text_writer.h"

/* Describes a pair of groups, or all of the comparison's if pair is NULL. */
void what_ran_text(const struct comparison *comparison, const struct group *const *pair,
                   struct text_writer *writer);
/* The same as fields, such as "PostgreSQL" with "17.2". It adds none for what is not recorded. */
void what_ran_list(const struct comparison *comparison, const struct group *const *pair,
                   struct fields *ran);
