/* How a run ended. One table gives each status its stored name, and what such a run is used for. */
#pragma once

/* docs/results.md gives the cause of each. */
enum run_status {
    RUN_OK,
    RUN_PROFILE,
    RUN_KERNEL_WARNING,
    RUN_KERNEL_TAINTED,
    RUN_KERNEL_LOG_FLOOD,
    RUN_SETTING_REFUSED,
    RUN_SETUP_FAILED,
    RUN_LOAD_FAILED,
    RUN_SERVER_FAILED,
    RUN_POOLER_FAILED,
    RUN_SERVER_CRASHED,
    RUN_CLIENT_FAILED,
    RUN_DISK_FULL,
    RUN_OUT_OF_MEMORY,
    RUN_TIMEOUT,
    RUN_INCONSISTENT,
    RUN_ABORTED,
    RUN_FAILED,
    RUN_GUEST_DIED,
    RUN_BOOT_FAILED,
    RUN_OTHER, /* any other text in an imported table; the table of runs keeps that text */
};

enum run_use {
    USE_COUNTS,
    USE_FLAGGED, /* the kernel logged trouble: it counts only where no run is ok */
    USE_PROFILE, /* it ran under the profiler, and is never averaged in */
    USE_FAILED,
    USE_NO_VALUE,   /* it did not fail, but has no positive value of the metric */
    USE_OTHER_KIND, /* its kind of run has no such metric, as a counted run has no tps */
};

/* An empty name, as in an imported row without a status, is RUN_OK. */
enum run_status run_status_parse(const char *name);
/* The stored name. */
const char *run_status_name(enum run_status status);
/* Never one of the last two, which depend on the metric: see model/measurements.h. */
enum run_use run_status_use(enum run_status status);
