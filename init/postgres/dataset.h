/* The benchmark's tables: loading, warming and checking them. Each is a step of its own. */
#pragma once

#include "format/job.h"
#include "model/run_settings.h"

/* Fills an empty cluster, and leaves it vacuumed and checkpointed. */
struct error *dataset_load(const struct job *job, const struct run_settings *settings);
struct error *dataset_warm(const struct run_settings *settings);
/* Runs the script of the setting before. */
struct error *dataset_run_before(const struct job *job, const struct run_settings *settings);
/*
 * After built-in workloads that write: checks that the tables contain the transactions counted
 * in result, and adds history_rows and balanced. Does nothing after any other workload.
 */
struct error *dataset_check(const struct run_settings *settings, struct fields *result);
