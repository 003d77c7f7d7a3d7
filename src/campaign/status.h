/* The state of a campaign, running or stopped, read from its folder without locking or writing. */
#pragma once

#include "model/result_set.h"
#include "util/error.h"

enum campaign_state {
    CAMPAIGN_RUNNING,
    CAMPAIGN_STOPPED, /* resuming it would do more runs */
    CAMPAIGN_FINISHED,
};

/* Runs, or boots that died, with the same kernel and status. */
struct campaign_failure {
    bool is_boot;
    const char *kernel; /* these three point into the results */
    const char *status;
    const char *error; /* of the first */
    size_t count;
};

/* Owns all of its members. Start from {0}. */
struct campaign_status {
    struct result_set results; /* as `compare` loads them */
    enum campaign_state state;
    bool is_bisection; /* which chooses its boots as it goes, so nothing counts as left */
    size_t runs_done;  /* with figures */
    size_t runs_failed;
    size_t runs_left;
    size_t runs_to_retry; /* of the failed ones, those that resuming tries again */
    size_t boots_done;
    size_t boots_left;
    size_t boots_interrupted;
    double seconds_left;      /* NAN if it is not known */
    struct rows under_way;    /* see PROGRESS_FILE */
    struct fields until_sure; /* its options, if it may still add rounds */
    bool adds_rounds;
    struct campaign_failure *failures;
    size_t failure_count;
};

struct error *campaign_status_read(const char *folder, struct campaign_status *status);
const char *campaign_state_name(enum campaign_state state);
void campaign_status_free(struct campaign_status *status);
