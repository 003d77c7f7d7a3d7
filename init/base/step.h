/* The worker's steps. Each has a time limit, and is announced to PID 1, which enforces it. */
#pragma once

#include "model/run_status.h"
#include "util/deadline.h"

/* docs/architecture.md says what each does. */
enum step {
    STEP_DRIVERS,
    STEP_RESUME,
    STEP_CHECK,
    STEP_SURVEY,
    STEP_INSPECT,
    STEP_STOP,
    STEP_TUNE,
    STEP_CREATE,
    STEP_START,
    STEP_LOAD,
    STEP_WARM,
    STEP_BEFORE,
    STEP_POOLER,
    STEP_SYMBOLS,
    STEP_RUN,
    STEP_FOLD,
    STEP_VERIFY,
    STEP_CLEAN,
    STEP_FINISH,
    STEP_SHELL,
};

/* Sets the key of the run that the next steps belong to; NULL for none. */
void step_set_run(const char *key);
/* Starts a step that has a fixed limit. */
void step_start(enum step step);
/* Starts a step whose limit depends on the settings. */
void step_start_within(enum step step, int64_t limit_ms);

enum step step_current(void);
struct deadline step_deadline(void);

const char *step_name(enum step step);
/* The status of a run that fails in this step, unless a more specific cause is found. */
enum run_status step_failure_status(enum step step);
