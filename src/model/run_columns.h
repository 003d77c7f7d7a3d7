/*
 * The columns that a run has besides its settings: its metrics, and facts such as its status and
 * boot. One table gives their stored names, their order in an export, and which direction is
 * better.
 */
#pragma once

#include "util/dataframe.h"
#include "util/error.h"

/* The `accelerator` of a counted run, and its `profile_event`. */
#define ACCELERATOR_COUNT "count"
#define PROFILE_EVENT_COUNTED "instructions"

enum run_column {
    COLUMN_BOOT,
    COLUMN_STATUS,
    COLUMN_TPS,
    COLUMN_LATENCY_P50,
    COLUMN_LATENCY_P99,
    COLUMN_KERNEL_RELEASE,
    COLUMN_IMAGE_SHA256,
    COLUMN_EMULATED,
    COLUMN_ROUND,
    COLUMN_REPEAT,     /* "run": counts from 1 within a boot; 0 is the profiled run */
    COLUMN_UNTIL_SURE, /* has a value in the runs that --until-sure added */
    COLUMN_LATENCY_MEAN,
    COLUMN_LATENCY_P95,
    COLUMN_LATENCY_P999,
    COLUMN_LATENCY_P9999,
    COLUMN_LATENCY_MAX,
    COLUMN_ELAPSED,      /* of a timed statement */
    COLUMN_INSTRUCTIONS, /* of a counted run: kernel and user, and also server, client and other */
    COLUMN_KERNEL_INSTRUCTIONS,
    COLUMN_USER_INSTRUCTIONS,
    COLUMN_SERVER_INSTRUCTIONS,
    COLUMN_CLIENT_INSTRUCTIONS,
    COLUMN_OTHER_INSTRUCTIONS,
    COLUMN_SECONDS,
    COLUMN_TRANSACTIONS_DONE,
    COLUMN_TRANSACTIONS_FAILED,
    COLUMN_WARMUP_TRANSACTIONS,
    COLUMN_HISTORY_ROWS,
    COLUMN_BALANCED,
    COLUMN_CLIENT_CPU_SECONDS,
    COLUMN_CLIENT_BUSIEST_THREAD,
    COLUMN_CLIENT_SPREAD,
    COLUMN_CLIENT_LEAST_SHARE,
    COLUMN_FIRST_TRANSACTION_S,
    COLUMN_IN_HUGE_PAGES_MB,
    COLUMN_DATA_DISK_READ_MB_PER_S,
    COLUMN_DATA_DISK_FSYNCS_PER_S,
    COLUMN_WAL_DISK_READ_MB_PER_S,
    COLUMN_WAL_DISK_FSYNCS_PER_S,
    COLUMN_PROFILE_SAMPLES,
    COLUMN_PROFILE_LOST,
    COLUMN_PROFILE_EVENT,
    COLUMN_PROFILE_GRAIN,
    COLUMN_TAINT,
    COLUMN_TIMELINE,
    COLUMN_NOT_APPLIED,
    COLUMN_DERIVED,
    COLUMN_ERROR,
    COLUMN_BOX,
    COLUMN_DEVICE,
    COLUMN_ACCELERATOR,
    COLUMN_KERNEL_SHA256,
    COLUMN_POSTGRES_SHA256,
    COLUMN_WORKLOAD_SHA256,
    COLUMN_FACTS,
    COLUMN_KEY,
    COLUMN_IMPORTED_FROM,
    COLUMN_DATE,
    RUN_COLUMN_COUNT,
};

enum better {
    BETTER_UNKNOWN,
    BETTER_HIGHER,
    BETTER_LOWER,
};

struct column {
    const char *name; /* a metric's name ends with its unit */
    bool numeric;
    enum better better;
};

/* Indexed by enum run_column, and ends with {0}. */
extern const struct column run_columns[RUN_COLUMN_COUNT + 1];

static inline const char *run_column_name(enum run_column id)
{
    return run_columns[id].name;
}

/* That column of a table of runs, or NULL if no run has a value in it. */
static inline struct dataframe_column *runs_column(const struct dataframe *runs, enum run_column id)
{
    return dataframe_find(runs, run_column_name(id));
}

/* Whether the run's instructions were counted. It then has no tps and no times. */
bool runs_is_counted(const struct dataframe *runs, size_t row);

/* The column of that name in a list that ends with {0}, or NULL. */
const struct column *column_find(const struct column *columns, const char *name);

/* The outcomes of each script of a mix are columns such as "script.select-only.tps". */
#define SCRIPT_COLUMN_PREFIX "script."
/* The built-in column that such a column is named after; NULL for any other name. */
const struct column *column_find_of_script(const char *name);

/* Fails unless pgboot's own runs have a metric of that name. */
struct error *metric_check(const char *name);
/* From the table. For any other metric, from the whole words of its name. */
enum better metric_better(const char *name);
bool metric_lower_is_better(const char *name);
/* Whether it counts errors or the like, so that 0 is a result and not the lack of one. */
bool metric_counts_failures(const char *name);
