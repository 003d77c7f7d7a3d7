#include "preflight/counting.h"

#include "box/qemu_count.h"
#include "experiment/defaults.h"
#include "model/run_columns.h"
#include "model/settings.h"
#include "util/text.h"

#include <stdlib.h>

/* Times would make a run's work depend on its speed, and each run has its functions anyway. */
static const char *const unused_settings[] = {"duration", "warmup", "profile"};

static void drop_unused_settings(struct resolved_plan *resolved)
{
    AUTO(strings) dropped = {0};
    for (size_t i = 0; i < COUNT_OF(unused_settings); i++) {
        struct axis *axis = experiment_axis(&resolved->experiment, unused_settings[i]);
        const char *otherwise = setting_find(unused_settings[i])->otherwise;
        /* A results folder's experiment spells out the defaults. */
        if (!axis || (axis->values.count == 1 && text_equal(axis->values.items[0], otherwise)))
            continue;
        strings_add(&dropped, axis->name);
        strings_free(&axis->values);
        strings_add(&axis->values, otherwise);
        free(TAKE(axis->where));
    }
    AUTO_FREE char *names = strings_join(&dropped, ", ");
    if (dropped.count && !resolved->begun)
        strings_addf(&resolved->diagnostics.warnings,
                     "counted runs ignore %s; `transactions` sets their length", names);
}

void counting_adapt(struct resolved_plan *resolved, bool asked)
{
    struct box *box = &resolved->box;
    if (asked && !box_is_virtual(box))
        strings_addf(&resolved->diagnostics.problems,
                     "--count needs a QEMU box, but this one has kind = %s", box_kind(box)->name);
    else if (asked)
        fields_set(&box->values, "accelerator", ACCELERATOR_COUNT);
    if (!box_counts(box))
        return;
    box_default(box, "cpus", "1");
    /* A box file that is also used for timing may have these. Pins would only hold boots up. */
    fields_remove(&box->values, "pin");
    fields_remove(&box->values, "disk");
    fields_remove(&box->values, "wal_disk");
    drop_unused_settings(resolved);
    if (!resolved->begun)
        defaults_choose_counts(&resolved->experiment);
}

void counting_check(struct resolved_plan *resolved)
{
    if (!box_counts(&resolved->box))
        return;
    resolved->plan.load_count = resolved->plan.run_count;
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        cell->typed.counted = true;
        if (run_settings_use_disks(&cell->typed))
            diagnostics_add(&resolved->diagnostics,
                            error_input("runs on a disk cannot be counted, since the count would "
                                        "depend on the host's disk; set storage = tmpfs and "
                                        "wal_disk = no, or time them"));
        if (cell->typed.transactions == SETTING_UNSET && !cell->typed.query)
            diagnostics_add(&resolved->diagnostics,
                            error_input("a counted run needs a number of transactions"));
    }
}
