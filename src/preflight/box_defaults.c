#include "preflight/box_defaults.h"

#include "box/qemu_count.h"
#include "experiment/defaults.h"
#include "preflight/scripts.h"
#include "util/text.h"

#include <unistd.h>

/* Counts must not depend on the host, so there its memory is taken to be this. */
#define COUNTING_MEMORY (INT64_C(4) << 30)

/* A virtual machine is given the memory that it needs, so the host's is its limit. */
static struct capacity capacity_of(const struct box *box)
{
    struct capacity capacity = {(int)fields_get_int(&box->values, "cpus", 0),
                                box_size(box, "memory"), box_size(box, "disk"),
                                box_size(box, "wal_disk")};
    if (!capacity.memory && box_counts(box))
        capacity.memory = COUNTING_MEMORY;
    if (!capacity.memory && box_is_virtual(box))
        capacity.memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
    return capacity;
}

static size_t count_choices(const struct experiment *experiment)
{
    AUTO(fields) chosen = {0};
    defaults_list(experiment, &chosen);
    return chosen.count;
}

static void plan_again(struct resolved_plan *resolved)
{
    struct plan *plan = &resolved->plan;
    plan_free(plan);
    diagnostics_add(&resolved->diagnostics, plan_expand(plan, &resolved->experiment));
    scripts_mark_cells(resolved);
    if (plan->cell_count)
        plan_order(plan, &resolved->experiment);
}

void box_defaults_choose(struct resolved_plan *resolved)
{
    const struct box *box = &resolved->box;
    struct experiment *experiment = &resolved->experiment;
    struct capacity capacity = capacity_of(box);
    bool may_choose = !resolved->begun && !resolved->quick;
    bool speed_counts = !box_is_virtual(box) || fields_equal(&box->values, "accelerator", "kvm");
    size_t before = count_choices(experiment);
    if (may_choose && !resolved->sized)
        defaults_choose_sizes(experiment, &resolved->plan, &capacity);
    if (may_choose && box_counts(box))
        defaults_choose_counted_runs(experiment, &resolved->plan, capacity.cpus);
    if (resolved->quick && !resolved->begun)
        defaults_cap_confs(experiment, &resolved->plan);
    if (may_choose && speed_counts)
        defaults_choose_times(experiment, &resolved->plan);
    if (count_choices(experiment) > before)
        plan_again(resolved);
    if (!resolved->sized)
        defaults_encode_demand(&resolved->plan, &resolved->demand);
    resolved->sized = true;
}
