#include "experiment/plan.h"

#include "common/rng.h"
#include "common/settings.h"
#include "common/sha256.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_excluded(const struct experiment *experiment, const struct fields *settings)
{
    for (size_t i = 0; i < experiment->section_count; i++) {
        const struct section *section = &experiment->sections[i];
        bool matches = text_equal(section->kind, "exclude") && section->lines.count > 0;
        FOR_EACH_FIELD (line, &section->lines)
            matches = matches && text_equal(fields_get_or(settings, line->name, ""), line->value);
        if (matches)
            return true;
    }
    return false;
}

static struct digest digest_of(const struct fields *settings, enum scope scope)
{
    AUTO_FREE char *signature = settings_signature(settings, scope);
    return sha256_of(signature, strlen(signature));
}

/* The index counts through the combinations, the last axis fastest. */
static void make_settings(const struct experiment *experiment, size_t combinations, size_t index,
                          struct fields *settings)
{
    for (size_t i = 0; i < experiment->axis_count; i++) {
        const struct axis *axis = &experiment->axes[i];
        combinations /= axis->values.count;
        const char *value = axis->values.items[index / combinations % axis->values.count];
        if (*value && setting_find(axis->name)->scope != SCOPE_CAMPAIGN)
            fields_add(settings, axis->name, value);
        if (axis->optional)
            settings_mark_optional(settings, axis->name);
    }
}

void plan_add_cell(struct plan *plan, const struct fields *settings)
{
    struct cell *cell = ARRAY_PUSH(plan->cells, plan->cell_count);
    FOR_EACH_FIELD (field, settings)
        fields_add(&cell->settings, field->name, field->value);
    struct digest digest = digest_of(settings, SCOPE_RUN);
    memcpy(cell->id, digest.hex, sizeof(cell->id) - 1);
}

struct error *plan_expand(struct plan *plan, const struct experiment *experiment)
{
    double combinations = 1;
    for (size_t i = 0; i < experiment->axis_count; i++)
        combinations *= (double)experiment->axes[i].values.count;
    if (combinations > PLAN_MAX_CELLS)
        return error_input("the matrix has %.0f cells, and the limit is %d", combinations,
                           PLAN_MAX_CELLS);
    double runs = combinations * (double)experiment_count(experiment, "boots") *
                  (double)experiment_count(experiment, "runs");
    if (runs > PLAN_MAX_RUNS)
        return error_input("the experiment has %.0f runs, and the limit is %d", runs,
                           PLAN_MAX_RUNS);

    for (size_t index = 0; index < (size_t)combinations; index++) {
        AUTO(fields) settings = {0};
        make_settings(experiment, (size_t)combinations, index, &settings);
        if (!is_excluded(experiment, &settings))
            plan_add_cell(plan, &settings);
    }
    return plan->cell_count ? NULL : error_input("every cell is excluded");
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

static struct slot make_slot(const struct cell *cell)
{
    static const enum scope scopes[LEVELS] = {[BY_BOOT] = SCOPE_BOOT,
                                              [BY_DATA] = SCOPE_DATA,
                                              [BY_SERVER] = SCOPE_SERVER,
                                              [BY_RUN] = SCOPE_RUN};
    struct slot slot = {.run.cell = cell};
    for (int level = 0; level < LEVELS; level++) {
        struct digest digest = digest_of(&cell->settings, scopes[level]);
        text_to_hex(digest.hex, 16, &slot.keys[level]);
    }
    /* Each writing run restarts the server anyway, so those are shuffled freely. */
    if (cell->writes)
        slot.keys[BY_SERVER] = 0;
    return slot;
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

/* A slot for each run of a round. Until they are sorted, repeat tells only which is profiled. */
static struct slot *make_slots(const struct plan *plan, const bool *wanted, int repeats,
                               size_t *count)
{
    struct slot *slots = NULL;
    for (size_t c = 0; c < plan->cell_count; c++) {
        if (wanted && !wanted[c])
            continue;
        struct slot slot = make_slot(&plan->cells[c]);
        bool profiled = fields_equal(&plan->cells[c].settings, "profile", "yes");
        for (slot.run.repeat = !profiled; slot.run.repeat <= repeats; slot.run.repeat++) {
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
