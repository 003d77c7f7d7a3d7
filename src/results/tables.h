/* The records of a results folder as tables: runs, boots, facts and profiles. */
#ifndef PGBOOT_RESULTS_TABLES_H
#define PGBOOT_RESULTS_TABLES_H

#include "common/fields.h"
#include "common/strings.h"
#include "results/database.h"

/* The status of a boot without an end record. */
#define BOOT_NEVER_ENDED "never-ended"

struct column {
    const char *name;
    bool numeric;
};

/* The reserved columns, which are no settings and never form a cell. Each list ends with {0}. */
extern const struct column run_columns[];
extern const struct column boot_columns[];
extern const struct column fact_columns[];
extern const struct column profile_columns[];

/* Each adds rows in the order of the boots. A row lacks the columns that it has no value for. */

/* A run has its settings and run_columns. One that a later boot made up for is left out. */
struct error *tables_read_runs(struct database *database, struct rows *runs);
struct error *tables_read_boots(struct database *database, struct rows *boots);
struct error *tables_read_facts(struct database *database, struct rows *facts);
struct error *tables_read_profiles(struct database *database, struct rows *profiles);

/* Sets the boot_columns of one boot. */
struct error *tables_read_boot(struct database *database, const char *id, struct fields *boot);

/* Sets a run's settings and run_columns from its boot's record and its result. */
void tables_make_run(const struct fields *boot, const struct fields *result, struct fields *run);

/* Whether a guest has reported on the run with this key, for better or worse. */
struct error *tables_has_run(struct database *database, const char *key, bool *found);

#endif
