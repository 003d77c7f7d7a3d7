/* A campaign's records as logs that a stranger may read: no console, and nothing private. */
#pragma once

#include "bundle/privacy.h"

struct bundle_logs {
    const char *results; /* the folder */
    const char *campaign_id;
    const char *cmdlines; /* the experiment's own parameters, which are no secret */
    struct privacy *privacy;
};

/*
 * Writes a log for each boot into folder/logs, and adds its path to files under its name in the
 * bundle. *left_out is the number of imports and of other campaigns' boots.
 */
struct error *bundle_logs_write(const struct bundle_logs *source, const char *folder,
                                struct fields *files, size_t *left_out);
