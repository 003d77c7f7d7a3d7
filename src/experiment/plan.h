/* An experiment as an ordered list of boots. Only its configurations and seed decide the order. */
#pragma once

#include "experiment/experiment.h"
#include "model/run_settings.h"

#define CELL_ID_DIGITS 12
#define PLAN_MAX_CELLS 100000
#define PLAN_MAX_RUNS 1000000
#define PLAN_MAX_BYTES (256 << 20) /* for the settings of all configurations */

/* One configuration: a value for each setting. */
struct cell {
    struct fields settings; /* their canonical text */
    struct run_settings typed;
    char id[CELL_ID_DIGITS + 1]; /* the start of a hash of the settings */
    bool writes;                 /* or may write; set by the caller before plan_order() */
    const struct fields *conf;   /* the pg.* lines of its pg_conf, or NULL; set like writes */
};

struct planned_run {
    const struct cell *cell;
    int repeat; /* from 1; 0 is the run that is profiled */
    bool loads; /* the data may have to be loaded anew before it */
};

struct planned_boot {
    int round; /* from 1 */
    struct planned_run *runs;
    size_t run_count;
};

/* Owns all of its members. Start from {0}. */
struct plan {
    struct cell *cells;
    size_t cell_count;
    struct planned_boot *boots;
    size_t boot_count;
    size_t run_count;
    size_t load_count;
};

/* Adds each configuration that is not excluded. It checks the limits before it allocates them. */
struct error *plan_expand(struct plan *plan, const struct experiment *experiment);
/* Adds a configuration with a copy of the settings. Call it before there are any boots. */
void plan_add_cell(struct plan *plan, const struct fields *settings);
/* Gives each configuration the id that it would have with this value; "" stands for none. */
void plan_name_cells_as_if(struct plan *plan, const char *name, const char *value);
/* Adds the boots of all planned rounds. */
void plan_order(struct plan *plan, const struct experiment *experiment);
/* Adds one round, for cells[i] if wanted[i] or wanted is NULL. plan->boots may move. */
void plan_add_round(struct plan *plan, const struct experiment *experiment, int round,
                    const bool *wanted);
void plan_free(struct plan *plan);
