/* The records of a results folder as tables: runs, boots and further records. */
#pragma once

#include "model/result_set.h"
#include "model/run_columns.h"
#include "store/database.h"

/* The status of a boot without an end record. */
#define BOOT_NEVER_ENDED "never-ended"
/* That of such a boot which the user has stopped, and the status of its error record. */
#define BOOT_INTERRUPTED "interrupted"

/* An import's records are stored like a boot's, under an id with this prefix. */
#define IMPORT_PREFIX "import-"
#define IMPORT_VERSION 1
/* SQL for whether a later import has replaced the file whose "file" record has this number. */
#define SQL_IS_REPLACED(boot, number)                                                              \
    "('import=' || " boot " || ' file=' || " number                                                \
    " IN (SELECT body FROM records WHERE type = 'replaced'))"

/* For one folder's table of runs. Each row and column takes memory, with or without a value. */
#define TABLES_MAX_RUNS 2000000
#define TABLES_MAX_COLUMNS 2000
#define TABLES_MAX_CELLS 250000000
/* For all of its profiles, with their stacks expanded. */
#define TABLES_MAX_STACK_MB 1024

/* The columns of the other exported tables. Each list ends with {0}. */
extern const struct column boot_columns[];
extern const struct column fact_columns[];
extern const struct column sample_columns[];
extern const struct column profile_columns[];

/*
 * The name of the run column for a field of a boot, a result or an imported row. It points into
 * field, and is NULL if this version does not know the field.
 */
const char *tables_column_of(const char *field, bool imported, bool *setting);

/* Each of these adds rows in the order of the boots. */

/*
 * The measured runs with their settings and run_columns, then the imported ones. A run that the
 * host gave up on is left out if a later boot repeated it, and so are those of a replaced import.
 */
struct error *tables_read_all_runs(struct database *database, struct dataframe *runs);
struct error *tables_read_boots(struct database *database, struct dataframe *boots);
/* The records of one type. */
struct error *tables_read_records(struct database *database, const char *type,
                                  struct result_set *results);

/* Sets the boot_columns of one boot. */
struct error *tables_read_boot(struct database *database, const char *id, struct fields *boot);

/* Whether a guest has reported on the run with this key, successfully or not. */
struct error *tables_has_run(struct database *database, const char *key, bool *found);
