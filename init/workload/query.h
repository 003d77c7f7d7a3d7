/* Runs the psql script of the setting query once, times it, and takes the plans of its SELECTs. */
#pragma once

#include "format/job.h"
#include "model/run_settings.h"
#include "util/strings.h"

/* address has psql's options for host and port. Adds the metrics to result, and the plans to facts.
 */
struct error *query_run(const struct job *job, const struct run_settings *settings,
                        const struct strings *address, struct fields *result, struct fields *facts);
