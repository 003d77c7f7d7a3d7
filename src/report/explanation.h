/* An explanation for people, and as JSON. docs/explain.md has both. */
#ifndef PGBOOT_REPORT_EXPLANATION_H
#define PGBOOT_REPORT_EXPLANATION_H

#include "analysis/explain.h"
#include "report/sheet.h"

#include <jansson.h>

void explanation_sheet(const struct explanation *explanation, struct sheet *sheet);
/* A new reference. */
json_t *explanation_json(const struct explanation *explanation);

#endif
