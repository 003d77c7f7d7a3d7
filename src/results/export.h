/* Writes a table of a results folder as CSV or JSON. */
#ifndef PGBOOT_RESULTS_EXPORT_H
#define PGBOOT_RESULTS_EXPORT_H

#include "results/database.h"

#include <stdio.h>

/* In the order of the words that name them. */
#define EXPORT_TABLES "runs boots facts profiles"
enum export_table {
    EXPORT_RUNS,
    EXPORT_BOOTS,
    EXPORT_FACTS,
    EXPORT_PROFILES,
};
#define EXPORT_FORMATS "csv json"
enum export_format {
    EXPORT_CSV,
    EXPORT_JSON
};

struct error *export_write(struct database *database, enum export_table table,
                           enum export_format format, FILE *out);

#endif
