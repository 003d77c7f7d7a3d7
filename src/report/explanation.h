/* An explanation as text in 72 columns, and as JSON. docs/explain.md has both. */
#ifndef PGBOOT_REPORT_EXPLANATION_H
#define PGBOOT_REPORT_EXPLANATION_H

#include "analysis/explain.h"

void explanation_format_text(const struct explanation *explanation, struct buf *text);
void explanation_format_json(const struct explanation *explanation, struct buf *text);

#endif
