#include "analysis/layout.h"

#include "analysis/axes.h"
#include "analysis/wording.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define FLAGGED_STATUSES "kernel-warning kernel-tainted kernel-log-flood"

enum use {
    USE_OK,
    USE_FLAGGED,
    USE_FAILED,
    USE_NO_FIGURE,
    USE_PROFILED,
};

/* What each run is good for. The caller frees the result. */
static enum use *classify_runs(const struct comparison *comparison)
{
    const struct frame *runs = &comparison->study->runs;
    const struct frame_column *status = frame_find(runs, "status");
    const struct frame_column *profile = frame_find(runs, "profile");
    const struct frame_column *repeat = frame_find(runs, "run");
    enum use *uses = xcalloc(runs->rows + 1, sizeof(*uses));
    for (size_t row = 0; row < runs->rows; row++) {
        const char *text = frame_text(status, row);
        double figure = frame_number(comparison->metric, row);
        bool ok = !*text || text_equal(text, "ok");
        if (text_equal(text, "profile") ||
            (frame_number(repeat, row) == 0 && text_equal(frame_text(profile, row), "yes")))
            uses[row] = USE_PROFILED;
        else if (!ok && !text_has_word(FLAGGED_STATUSES, text))
            uses[row] = USE_FAILED;
        else if (!(figure > 0) || isinf(figure))
            uses[row] = USE_NO_FIGURE;
        else
            uses[row] = ok ? USE_OK : USE_FLAGGED;
    }
    return uses;
}

/* A run with its place. */
struct entry {
    size_t cell;
    size_t side;
    uint32_t boot;
    size_t row;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    if (a->side != b->side)
        return a->side < b->side ? -1 : 1;
    if (a->boot != b->boot)
        return a->boot < b->boot ? -1 : 1;
    return a->row < b->row ? -1 : a->row > b->row;
}

/* Tables may number each kernel's boots from 1, but two kernels never share one. */
static void number_boots(const struct labels *labels, struct entry *entries)
{
    static const char *const names[] = {"boot", STUDY_SOURCE, "kernel", "cmdline", "box"};
    const struct frame_column *columns[COUNT_OF(names)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (frame_find(labels->runs, names[i]))
            columns[count++] = frame_find(labels->runs, names[i]);
    const struct frame_column *boot = frame_find(labels->runs, "boot");
    if (!boot)
        return;
    AUTO_FREE uint32_t *numbers = xcalloc(labels->runs->rows, sizeof(*numbers));
    frame_group(labels->runs, columns, count, numbers);
    for (size_t i = 0; i < labels->frame.rows; i++)
        entries[i].boot = frame_code(boot, labels->rows[i]) ? numbers[labels->rows[i]] + 1 : 0;
}

struct unsorted_cell {
    size_t *values;
    size_t count;
    size_t number;
};

static int compare_cells(const void *left, const void *right)
{
    const struct unsorted_cell *a = left;
    const struct unsorted_cell *b = right;
    for (size_t i = 0; i < a->count; i++)
        if (a->values[i] != b->values[i])
            return a->values[i] < b->values[i] ? -1 : 1;
    return 0;
}

static void make_cells(struct comparison *comparison, const struct labels *labels,
                       const struct axes *axes, struct entry *entries)
{
    size_t rows = labels->frame.rows;
    AUTO_FREE uint32_t *numbers = xcalloc(rows, sizeof(*numbers));
    size_t count =
        axes->count ? frame_group(&labels->frame, axes->others, axes->count, numbers) : 1;
    AUTO_FREE struct unsorted_cell *cells = xcalloc(count, sizeof(*cells));
    for (size_t i = 0; i < count; i++)
        cells[i] = (struct unsorted_cell){xcalloc(axes->count + 1, sizeof(size_t)), axes->count, i};
    comparison->axes = xcalloc(axes->count + 1, sizeof(*comparison->axes));
    comparison->axis_count = axes->count;
    for (size_t a = 0; a < axes->count; a++) {
        AUTO_FREE size_t *places = labels_order(labels, axes->others[a], &comparison->axes[a]);
        for (size_t i = 0; i < rows; i++)
            cells[numbers[i]].values[a] = places[frame_code(axes->others[a], i)];
    }
    qsort(cells, count, sizeof(*cells), compare_cells);
    AUTO_FREE size_t *places = xcalloc(count, sizeof(*places));
    comparison->cells = xcalloc(count, sizeof(*comparison->cells));
    comparison->cell_count = count;
    for (size_t i = 0; i < count; i++) {
        comparison->cells[i].values = cells[i].values;
        places[cells[i].number] = i;
    }
    for (size_t i = 0; i < rows; i++)
        entries[i].cell = places[numbers[i]];
}

/* Takes the runs that are ok, or else the flagged ones, which then count as ok. */
static void fill_group(struct group *group, const struct frame_column *metric,
                       const struct entry *entries, size_t count, enum use *uses)
{
    *group = (struct group){.cell = entries->cell, .side = entries->side, .flagged = true};
    for (size_t i = 0; i < count; i++)
        group->flagged = group->flagged && uses[entries[i].row] == USE_FLAGGED;
    group->rows = xcalloc(count, sizeof(*group->rows));
    group->samples = xcalloc(count, sizeof(*group->samples));
    for (size_t i = 0; i < count;) {
        struct sample sample = {.boot = entries[i].boot};
        struct moments logs = {0};
        do {
            size_t row = entries[i++].row;
            if (uses[row] == USE_FLAGGED && !group->flagged)
                continue;
            uses[row] = USE_OK;
            group->rows[group->row_count++] = row;
            sample.row = logs.count ? sample.row : row;
            moments_add(&logs, log(frame_number(metric, row)));
        } while (i < count && sample.boot && entries[i].boot == sample.boot);
        if (!logs.count)
            continue;
        sample.value = logs.count == 1 ? frame_number(metric, sample.row) : exp(logs.mean);
        group->samples[group->sample_count++] = sample;
        moments_add(&group->logs, logs.mean);
    }
    struct estimate mean = estimate_mean(&group->logs);
    double margin = estimate_margin(&mean, ALPHA);
    group->centre = group->sample_count == 1 ? group->samples->value : exp(mean.value);
    group->low = exp(mean.value - margin);
    group->high = exp(mean.value + margin);
}

static void make_groups(struct comparison *comparison, struct entry *entries, size_t count,
                        enum use *uses)
{
    qsort(entries, count, sizeof(*entries), compare_entries);
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && entries[end].cell == entries[first].cell &&
            entries[end].side == entries[first].side)
            continue;
        fill_group(ARRAY_PUSH(comparison->groups, comparison->group_count), comparison->metric,
                   entries + first, end - first, uses);
        first = end;
    }
    for (size_t i = comparison->group_count; i-- > 0;) {
        struct comparison_cell *cell = &comparison->cells[comparison->groups[i].cell];
        cell->groups = &comparison->groups[i];
        cell->group_count++;
    }
}

/* One warning for the runs of this use, with their number on each side and their statuses. */
static void warn_of_runs(struct comparison *comparison, const enum use *uses, enum use use,
                         const char *what)
{
    const struct frame *runs = &comparison->study->runs;
    const struct frame_column *columns[] = {frame_find(runs, comparison->by.name),
                                            frame_find(runs, "status")};
    AUTO(pool) kinds = {0};
    AUTO_FREE size_t *counts = xcalloc(runs->rows + 1, sizeof(*counts));
    size_t total = 0;
    for (size_t row = 0; row < runs->rows; row++) {
        if (uses[row] != use)
            continue;
        const char *side = frame_text(columns[0], row);
        AUTO_FREE char *kind =
            xformat("%s%s%s", use == USE_NO_FIGURE ? "runs" : frame_text(columns[1], row),
                    *side ? " on " : "", side);
        counts[pool_add(&kinds, kind, strlen(kind))]++;
        total++;
    }
    AUTO(strings) parts = {0};
    for (uint32_t kind = 1; kind <= kinds.count; kind++)
        strings_addf(&parts, "%s (%zu)", pool_text(&kinds, kind), counts[kind]);
    AUTO_FREE char *list = wording_list(&parts, 8);
    if (total)
        strings_addf(&comparison->warnings, "Left out, %zu run%s %s: %s.", total,
                     wording_plural(total), what, list);
}

/* A side that was tried, and has nothing to show for it, is not among the sides. */
static void warn_of_lost_sides(struct comparison *comparison, const enum use *uses)
{
    const struct frame *runs = &comparison->study->runs;
    const struct frame_column *by = frame_find(runs, comparison->by.name);
    if (!by)
        return;
    AUTO_FREE bool *shown = xcalloc(by->texts.count + 1, sizeof(*shown));
    for (size_t row = 0; row < runs->rows; row++)
        shown[frame_code(by, row)] |= uses[row] == USE_OK;
    AUTO(strings) lost = {0};
    for (uint32_t code = 1; code <= by->texts.count; code++)
        if (!shown[code])
            strings_add(&lost, pool_text(&by->texts, code));
    AUTO_FREE char *list = wording_list(&lost, 8);
    comparison->lost_sides = lost.count;
    if (lost.count)
        strings_addf(&comparison->warnings, "There are no figures for the %s %s.", by->name, list);
}

static void warn_of_samples(struct comparison *comparison)
{
    const struct frame_column *device = frame_find(&comparison->study->runs, "device");
    bool unnamed = false;
    for (size_t i = 0; i < comparison->group_count; i++) {
        const struct group *group = &comparison->groups[i];
        unnamed = unnamed || (group->sample_count > 1 && !group->samples->boot);
    }
    if (unnamed)
        strings_add(&comparison->warnings,
                    "Rows that name no boot are each counted as a boot. If they shared boots, the "
                    "intervals are too narrow; a column \"boot\" would mend that.");
    if (device && device->texts.count > 1 && !text_equal(comparison->by.name, "device"))
        strings_addf(&comparison->warnings,
                     "The boots of %u devices of the lab are pooled, so their differences count as "
                     "noise. --by device compares them.",
                     device->texts.count);
}

static void describe_runs(struct comparison *comparison, const enum use *uses)
{
    const struct frame *runs = &comparison->study->runs;
    const struct frame_column *emulated = frame_find(runs, "emulated");
    const struct frame_column *added = frame_find(runs, COLUMN_UNTIL_SURE);
    for (size_t row = 0; row < runs->rows; row++) {
        bool yes = false;
        if (uses[row] == USE_OK && text_to_bool(frame_text(emulated, row), &yes))
            comparison->emulated |= yes;
        comparison->sequential |= frame_code(added, row) != 0;
    }
    AUTO_FREE char *lacking = xformat("without a %s above 0", comparison->metric->name);
    warn_of_runs(comparison, uses, USE_FAILED, "that failed");
    warn_of_runs(comparison, uses, USE_FLAGGED, "that the kernel's log flagged");
    warn_of_runs(comparison, uses, USE_NO_FIGURE, lacking);
    warn_of_lost_sides(comparison, uses);
    AUTO(strings) flagged = {0};
    for (size_t i = 0; i < comparison->group_count; i++)
        if (comparison->groups[i].flagged)
            strings_add_owned(&flagged, wording_group(comparison, &comparison->groups[i]));
    AUTO_FREE char *list = wording_list(&flagged, 4);
    if (flagged.count)
        strings_addf(&comparison->warnings,
                     "Runs that the kernel's log flagged are used where there are no others: %s. "
                     "A kernel that has warned may be slow for that reason.",
                     list);
}

struct error *layout_make(struct comparison *comparison, const char *by)
{
    const struct frame *runs = &comparison->study->runs;
    AUTO_FREE enum use *uses = classify_runs(comparison);
    AUTO(labels) labels = {.runs = runs, .rows = xcalloc(runs->rows + 1, sizeof(size_t))};
    for (size_t row = 0; row < runs->rows; row++)
        if (uses[row] <= USE_FLAGGED)
            labels.rows[frame_add_row(&labels.frame)] = row;
    size_t count = labels.frame.rows;
    if (!count)
        return error_failed("none of the %zu runs is ok and has a %s above 0; `pgboot export` "
                            "shows their statuses",
                            runs->rows, comparison->metric->name);

    AUTO(axes) axes = {0};
    TRY(axes_choose(&axes, &labels, by, comparison->metric, &comparison->warnings));
    AUTO_FREE size_t *sides = labels_order(&labels, axes.by, &comparison->by);
    AUTO_FREE struct entry *entries = xcalloc(count, sizeof(*entries));
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct entry){.side = sides[frame_code(axes.by, i)], .row = labels.rows[i]};
    number_boots(&labels, entries);
    make_cells(comparison, &labels, &axes, entries);
    make_groups(comparison, entries, count, uses);
    describe_runs(comparison, uses);
    warn_of_samples(comparison);
    return NULL;
}
