#include "experiment/plan.h"

#include "experiment/exclusions.h"
#include "model/settings.h"
#include "util/rng.h"
#include "util/sha256.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* The memory that a configuration needs for one setting, besides its text. */
#define FIELD_BYTES 64

static struct digest digest_of(const struct fields *settings, enum scope scope)
{
    AUTO_FREE char *signature = settings_signature(settings, scope);
    return sha256_of(signature, strlen(signature));
}

void plan_add_cell(struct plan *plan, const struct fields *settings)
{
    struct cell *cell = ARRAY_PUSH(plan->cells, plan->cell_count);
    FOR_EACH_FIELD (field, settings)
        fields_add(&cell->settings, field->name, field->value);
    struct digest digest = digest_of(settings, SCOPE_RUN);
    memcpy(cell->id, digest.hex, CELL_ID_DIGITS);
    cell->typed = run_settings_parse(&cell->settings);
    bool moved = plan->cells[0].typed.text != &plan->cells[0].settings;
    for (size_t i = 0; moved && i < plan->cell_count; i++)
        plan->cells[i].typed.text = &plan->cells[i].settings;
}

void plan_name_cells_as_if(struct plan *plan, const char *name, const char *value)
{
    FOR_EACH (cell, plan->cells, plan->cell_count) {
        AUTO(fields) settings = {0};
        fields_merge(&settings, &cell->settings);
        if (*value)
            fields_set(&settings, name, value);
        else
            fields_remove(&settings, name);
        memcpy(cell->id, digest_of(&settings, SCOPE_RUN).hex, CELL_ID_DIGITS);
    }
}

static struct error *at_axis(const struct axis *axis, struct error *error)
{
    return axis->where ? error_wrap(error, "%s", axis->where) : error;
}

static struct error *count_combinations(const struct experiment *experiment, size_t *count)
{
    double product = 1;
    const struct axis *too_large = NULL;
    for (size_t i = 0; i < experiment->axis_count; i++) {
        product *= (double)experiment->axes[i].values.count;
        if (product > PLAN_MAX_CELLS && !too_large)
            too_large = &experiment->axes[i];
    }
    if (too_large)
        return at_axis(too_large, error_input("the matrix has %s%.0f configurations before "
                                              "exclusions, and the limit is %d",
                                              product > 1e15 ? "over " : "", MIN_OF(product, 1e15),
                                              PLAN_MAX_CELLS));
    *count = (size_t)product;
    return NULL;
}

static struct error *check_size(const struct experiment *experiment, size_t cells)
{
    int64_t boots = experiment_count(experiment, "boots");
    int64_t runs = experiment_count(experiment, "runs");
    double all_runs = (double)cells * (double)boots * (double)runs;
    if (all_runs > PLAN_MAX_RUNS)
        return at_axis(
            experiment_axis(experiment, runs > boots ? "runs" : "boots"),
            error_input("configurations, boots and runs multiply to %.0f runs, and the limit is %d",
                        all_runs, PLAN_MAX_RUNS));

    size_t bytes = 0;
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        size_t longest = 0;
        for (size_t i = 0; i < axis->values.count; i++)
            longest = MAX_OF(longest, strlen(axis->values.items[i]));
        bytes += FIELD_BYTES + strlen(axis->name) * (axis->optional ? 2 : 1) + longest;
        if (bytes * cells > PLAN_MAX_BYTES)
            return at_axis(axis, error_input("%zu configurations with %zu settings each need more "
                                             "than the limit of %dMB",
                                             cells, experiment->axis_count, PLAN_MAX_BYTES >> 20));
    }
    return cells ? NULL : error_input("every configuration is excluded");
}

static void add_cells(struct plan *plan, const struct experiment *experiment, size_t combinations,
                      const bool *excluded)
{
    AUTO(fields) optional = {0};
    AUTO_FREE bool *of_cell = xcalloc(experiment->axis_count, sizeof(bool));
    for (size_t a = 0; a < experiment->axis_count; a++) {
        of_cell[a] = setting_find(experiment->axes[a].name)->scope != SCOPE_CAMPAIGN;
        if (experiment->axes[a].optional)
            settings_mark_optional(&optional, experiment->axes[a].name);
    }
    AUTO_FREE struct field *borrowed = xcalloc(experiment->axis_count + 1, sizeof(*borrowed));
    for (size_t index = 0; index < combinations; index++) {
        if (excluded[index])
            continue;
        struct fields settings = {borrowed, 0};
        for (size_t a = 0, stride = combinations; a < experiment->axis_count; a++) {
            const struct axis *axis = &experiment->axes[a];
            stride /= axis->values.count;
            char *value = axis->values.items[index / stride % axis->values.count];
            if (*value && of_cell[a])
                borrowed[settings.count++] = (struct field){axis->name, value};
        }
        if (optional.count)
            borrowed[settings.count++] = optional.items[0];
        plan_add_cell(plan, &settings);
    }
}

struct error *plan_expand(struct plan *plan, const struct experiment *experiment)
{
    if (experiment->unread)
        return NULL;
    size_t combinations = 0;
    TRY(count_combinations(experiment, &combinations));
    AUTO_FREE bool *excluded = exclusions_mark(experiment, combinations);
    size_t cells = 0;
    for (size_t index = 0; index < combinations; index++)
        cells += !excluded[index];
    TRY(check_size(experiment, cells));
    add_cells(plan, experiment, combinations, excluded);
    return NULL;
}

/*
 * Sorting by these shuffles each level and keeps its groups together. Among the runs on one data
 * set those that only read go first, so that they share a load with the first that writes.
 */
enum level {
    BY_BOOT,
    BY_DATA,
    BY_WRITING,
    BY_SERVER,
    BY_RUN,
    LEVELS
};

struct slot {
    uint64_t keys[LEVELS];
    struct planned_run run;
};

static int compare_slots(const void *left, const void *right)
{
    const struct slot *a = left;
    const struct slot *b = right;
    for (int level = 0; level < LEVELS; level++)
        if (a->keys[level] != b->keys[level])
            return a->keys[level] < b->keys[level] ? -1 : 1;
    return 0;
}

static uint64_t key_of(const struct cell *cell, enum scope scope)
{
    uint64_t key = 0;
    struct digest digest = digest_of(&cell->settings, scope);
    text_to_hex(digest.hex, 16, &key);
    return key;
}

static struct slot make_slot(const struct cell *cell)
{
    /* Each writing run restarts the server anyway, so those are shuffled freely. */
    return (struct slot){.keys = {[BY_BOOT] = key_of(cell, SCOPE_BOOT),
                                  [BY_DATA] = key_of(cell, SCOPE_DATA),
                                  [BY_SERVER] = cell->writes ? 0 : key_of(cell, SCOPE_SERVER),
                                  [BY_RUN] = key_of(cell, SCOPE_RUN)},
                         .run.cell = cell};
}

static void add_round(struct plan *plan, int round, const struct slot *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool new_boot = i == 0 || slots[i].keys[BY_BOOT] != slots[i - 1].keys[BY_BOOT];
        if (new_boot)
            ARRAY_PUSH(plan->boots, plan->boot_count)->round = round;
        struct planned_boot *boot = &plan->boots[plan->boot_count - 1];
        struct planned_run *run = ARRAY_PUSH(boot->runs, boot->run_count);
        *run = slots[i].run;
        run->loads = new_boot || slots[i].keys[BY_DATA] != slots[i - 1].keys[BY_DATA] ||
                     slots[i - 1].run.cell->writes;
        plan->load_count += run->loads;
        plan->run_count++;
    }
}

/* A slot for each run of a round. Until they are sorted, repeat only marks the profiled runs. */
static struct slot *make_slots(const struct plan *plan, const bool *wanted, int repeats,
                               size_t *count)
{
    struct slot *slots = NULL;
    for (size_t c = 0; c < plan->cell_count; c++) {
        if (wanted && !wanted[c])
            continue;
        struct slot slot = make_slot(&plan->cells[c]);
        for (slot.run.repeat = plan->cells[c].typed.profile ? 0 : 1; slot.run.repeat <= repeats;
             slot.run.repeat++) {
            slot.keys[BY_RUN]++;
            *ARRAY_PUSH(slots, *count) = slot;
        }
    }
    return slots;
}

static void order_rounds(struct plan *plan, const struct experiment *experiment, int first,
                         int last, const bool *wanted)
{
    size_t count = 0;
    AUTO_FREE struct slot *plain =
        make_slots(plan, wanted, (int)experiment_count(experiment, "runs"), &count);
    AUTO_FREE struct slot *slots = xcalloc(count, sizeof(*slots));
    struct rng rng = {(uint64_t)experiment_count(experiment, "seed")};
    for (int round = 1; round <= last; round++) {
        uint64_t salt = rng_next(&rng);
        if (round < first)
            continue;
        for (size_t i = 0; i < count; i++) {
            slots[i] = plain[i];
            for (int level = 0; level < LEVELS; level++)
                slots[i].keys[level] = rng_next(&(struct rng){slots[i].keys[level] ^ salt});
            slots[i].keys[BY_WRITING] = slots[i].run.cell->writes;
        }
        qsort(slots, count, sizeof(*slots), compare_slots);
        AUTO_FREE int *done = xcalloc(plan->cell_count, sizeof(int));
        for (size_t i = 0; i < count; i++)
            if (slots[i].run.repeat > 0)
                slots[i].run.repeat = ++done[slots[i].run.cell - plan->cells];
        add_round(plan, round, slots, count);
    }
}

void plan_order(struct plan *plan, const struct experiment *experiment)
{
    order_rounds(plan, experiment, 1, (int)experiment_count(experiment, "boots"), NULL);
}

void plan_add_round(struct plan *plan, const struct experiment *experiment, int round,
                    const bool *wanted)
{
    order_rounds(plan, experiment, round, round, wanted);
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->cell_count; i++)
        fields_free(&plan->cells[i].settings);
    for (size_t i = 0; i < plan->boot_count; i++)
        free(plan->boots[i].runs);
    free(plan->cells);
    free(plan->boots);
    *plan = (struct plan){0};
}
