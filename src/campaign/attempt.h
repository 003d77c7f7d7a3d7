/* One attempt at a boot: its log, watching its console against deadlines, and the host's records.
 */
#ifndef PGBOOT_CAMPAIGN_ATTEMPT_H
#define PGBOOT_CAMPAIGN_ATTEMPT_H

#include "campaign/payload.h"
#include "common/deadline.h"
#include "results/collector.h"

/* Set the first group, with .log = -1, and call attempt_open(). It borrows those. */
struct attempt {
    const struct payload *payload;
    struct database *database;
    /* Sees each record of the guest once; or NULLs, as time passes. */
    void (*observe)(void *context, const char *type, const struct fields *fields);
    void *context;

    char *boot;    /* the guest's id, once it has spoken */
    char *running; /* the key of the run that has started and has no result, or NULL */
    char *cause;   /* why the boot ended early, or NULL */
    bool spoke;

    int log;
    char *log_path;
    struct collector collector;
    int64_t host_records;
    int ends; /* copies of the end record */
    bool uncommitted;
    struct deadline deadline;
    int64_t limit_s; /* of the current step */
    char *step;
};

struct error *attempt_open(struct attempt *attempt, const char *logs);
/* Follows a boot to its end, a deadline or Ctrl-C. An error is the host's own, never the guest's.
 */
struct error *attempt_watch(struct attempt *attempt, struct session *session,
                            int64_t boot_timeout_ms);
/* Records, for the guest that could not, that a run of the job has failed. */
struct error *attempt_fail_run(struct attempt *attempt, const struct fields *run,
                               const char *status, const char *cause);
void attempt_free(struct attempt *attempt);

#endif
