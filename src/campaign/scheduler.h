/* Starts planned boots, and retries them until each run has a result or has been given up. */
#pragma once

#include "box/driver.h"
#include "campaign/progress.h"
#include "campaign/results_dir.h"
#include "store/database.h"
#include "util/deadline.h"

/* Set the first group of members, which it borrows. It owns the rest. */
struct scheduler {
    const struct resolved_plan *resolved;
    const struct results_dir *folder;
    struct database *database;
    const char *image; /* its path */
    int jobs;          /* the most counted boots at a time; 0 for one on each CPU */

    struct progress progress;
    struct driver driver;     /* opened when the first boot needs it */
    struct strings booted;    /* the signatures of the kernels that have reached init */
    struct fields unbootable; /* by signature, the error of each kernel that was given up */
    char *last_boot;
    int64_t outage_since_us; /* when the box itself began to fail, or 0 */
};

/* Adds the runs of these boots that have no result yet to the progress. */
struct error *scheduler_expect(struct scheduler *scheduler, const struct planned_boot *boots,
                               size_t count);
/* Does those runs, with as many boots at a time as the box allows. It returns early on Ctrl-C. */
struct error *scheduler_run(struct scheduler *scheduler, const struct planned_boot *boots,
                            size_t count);
/* Also releases the box. */
void scheduler_free(struct scheduler *scheduler);
