/* The progress of a campaign: its line on the terminal, and its file for `pgboot status`. */
#pragma once

#include "campaign/time_left.h"
#include "preflight/preflight.h"
#include "util/deadline.h"

/*
 * Its head has runs, runs_left, lanes, and seconds_left as of the time `written`. There is a row
 * with boot, step and settings for each boot under way.
 */
#define PROGRESS_FILE "campaign-progress"

/* One of the boots that run at the same time. */
struct progress_lane {
    const struct planned_boot *boot; /* NULL while it is idle */
    size_t number;                   /* of that boot, from 1, in the order of starting */
    size_t run;                      /* the first of its runs that may still be open */
    bool untimed;                    /* that run follows a failure or a resume */
    const struct cell *cell;         /* of the current step, or NULL */
    char step[16];
    int64_t since_us; /* its last result, or when it ceased to be idle */
};

/* Set resolved and emulated, call progress_expect() for each open run, then progress_start(). */
struct progress {
    const struct resolved_plan *resolved;
    bool emulated;
    size_t runs_left;
    size_t boots_left; /* that have open runs and have not begun */
    struct time_left time;

    const struct planned_boot *last_expected;
    struct progress_lane *lanes; /* borrowed, between progress_start() and progress_stop() */
    int lane_count;
    const struct progress_lane *latest; /* the lane that the line shows */
    const char *folder;
    struct deadline next_write;
    struct deadline next_draw;
};

void progress_expect(struct progress *progress, const struct planned_boot *boot, size_t run);
/* Takes over how long runs took before the campaign was resumed. It borrows folder. */
void progress_start(struct progress *progress, const char *folder, struct progress_lane *lanes,
                    int lane_count);
/* Stores the time that a resumed campaign would need. */
void progress_stop(struct progress *progress);

/* The lane begins another boot; NULL if it has none left. */
void progress_boot(struct progress *progress, int lane, const struct planned_boot *boot);
/* The box is started for that boot, whose first open run is this. */
void progress_attempt(struct progress *progress, int lane, size_t run, bool is_retry);
/* cell is NULL for a step that belongs to no run. */
void progress_step(struct progress *progress, int lane, const struct cell *cell, const char *step);
/* Counts a run of the lane's boot as done. Unless it has figures, its time says nothing. */
void progress_done(struct progress *progress, int lane, size_t run, bool has_figures);
/* Redraws the line, on a terminal, and keeps the file up to date. */
void progress_tick(struct progress *progress);

/* The settings that vary in the experiment, as "kernel=debian clients=4". The caller frees it. */
char *progress_describe_cell(const struct experiment *experiment, const struct cell *cell);
