#include "init/base/step.h"

#include "init/base/supervisor_link.h"

#include <inttypes.h>

static const struct {
    const char *name;
    enum run_status failure;
    int64_t limit_minutes; /* 0 if it depends on the settings */
} steps[] = {
    [STEP_DRIVERS] = {"drivers", RUN_FAILED, 5}, /* a RAID adapter's firmware can take minutes */
    [STEP_RESUME] = {"resume", RUN_FAILED, 10},
    [STEP_CHECK] = {"check", RUN_FAILED, 5},
    [STEP_SURVEY] = {"survey", RUN_FAILED, 5},
    [STEP_INSPECT] = {"inspect", RUN_SERVER_FAILED, 2},
    [STEP_STOP] = {"stop", RUN_SERVER_FAILED, 10},
    [STEP_TUNE] = {"tune", RUN_SETUP_FAILED, 10},     /* huge pages are slow on a large machine */
    [STEP_CREATE] = {"create", RUN_SETUP_FAILED, 10}, /* and so is mkfs */
    [STEP_START] = {"start", RUN_SERVER_FAILED, 2},
    [STEP_LOAD] = {"load", RUN_LOAD_FAILED, 0},
    [STEP_WARM] = {"warm", RUN_LOAD_FAILED, 0},
    [STEP_BEFORE] = {"before", RUN_SETUP_FAILED, 0},
    [STEP_POOLER] = {"pooler", RUN_POOLER_FAILED, 1},
    [STEP_SYMBOLS] = {"symbols", RUN_SETUP_FAILED, 2},
    [STEP_RUN] = {"run", RUN_CLIENT_FAILED, 0},
    [STEP_FOLD] = {"fold", RUN_FAILED, 1},
    [STEP_VERIFY] = {"verify", RUN_INCONSISTENT, 0},
    [STEP_CLEAN] = {"clean", RUN_FAILED, 2},
    [STEP_FINISH] = {"finish", RUN_FAILED, 5},
    [STEP_SHELL] = {"shell", RUN_FAILED, 365 * 24 * 60},
};

static struct {
    char *run;
    enum step step;
    struct deadline deadline;
} current;

void step_set_run(const char *key)
{
    replace_string(&current.run, key);
}

void step_start(enum step step)
{
    step_start_within(step, steps[step].limit_minutes * 60000);
}

void step_start_within(enum step step, int64_t limit_ms)
{
    AUTO(fields) record = {0};
    fields_set(&record, "name", step_name(step));
    if (current.run)
        fields_set(&record, "key", current.run);
    fields_setf(&record, "at_s", "%.2f", supervisor_link_seconds(clock_now_us()));
    fields_setf(&record, "limit_s", "%" PRId64, (limit_ms + 999) / 1000);
    supervisor_link_send("step", &record);
    current.step = step;
    current.deadline = deadline_in_ms(limit_ms);
}

enum step step_current(void)
{
    return current.step;
}

struct deadline step_deadline(void)
{
    return current.deadline;
}

const char *step_name(enum step step)
{
    return steps[step].name;
}

enum run_status step_failure_status(enum step step)
{
    return steps[step].failure;
}
