#include "analysis/compare/grouping.h"

#include "analysis/compare/axes.h"
#include "analysis/compare/counts.h"

#include <stdlib.h>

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

static struct error *check_limit(const struct comparison *comparison, size_t count, size_t limit,
                                 const char *what)
{
    const struct result_set *results = comparison->results;
    if (count <= limit)
        return NULL;
    return error_input("%s: by %s there are %zu %s, more than the limit of %zu; compare fewer "
                       "runs at a time",
                       results->source_count == 1 ? results->sources->path : "the results",
                       comparison->by.name, count, what, limit);
}

/* Sets the index of each labelled run's configuration in cell_of, by row. */
static struct error *make_cells(struct comparison *comparison, const struct labels *labels,
                                const struct axes *axes, size_t *cell_of)
{
    TRY(check_limit(comparison, axes->count, COMPARISON_MAX_AXES, "other settings that vary"));
    size_t rows = labels->dataframe.rows;
    AUTO_FREE uint32_t *numbers = xcalloc(rows, sizeof(*numbers));
    size_t count =
        axes->count ? dataframe_group(&labels->dataframe, axes->others, axes->count, numbers) : 1;
    TRY(check_limit(comparison, count, COMPARISON_MAX_CELLS, "configurations"));
    AUTO_FREE struct unsorted_cell *cells = xcalloc(count, sizeof(*cells));
    for (size_t i = 0; i < count; i++)
        cells[i] = (struct unsorted_cell){xcalloc(axes->count, sizeof(size_t)), axes->count, i};
    comparison->axes = xcalloc(axes->count, sizeof(*comparison->axes));
    comparison->axis_count = axes->count;
    for (size_t a = 0; a < axes->count; a++) {
        AUTO_FREE size_t *positions = labels_order(labels, axes->others[a], &comparison->axes[a]);
        for (size_t i = 0; i < rows; i++)
            cells[numbers[i]].values[a] = positions[dataframe_code(axes->others[a], i)];
    }
    qsort(cells, count, sizeof(*cells), compare_cells);
    AUTO_FREE size_t *positions = xcalloc(count, sizeof(*positions));
    comparison->cells = xcalloc(count, sizeof(*comparison->cells));
    comparison->cell_count = count;
    for (size_t i = 0; i < count; i++) {
        comparison->cells[i].values = cells[i].values;
        positions[cells[i].number] = i;
    }
    for (size_t i = 0; i < rows; i++)
        cell_of[labels->rows[i]] = positions[numbers[i]];
    return NULL;
}

/* key is the index of the configuration times the number of sides, plus the side. */
static void add_group(struct comparison *comparison, size_t key, const size_t *rows, size_t count)
{
    struct boot_means means = measurements_average(&comparison->measurements, rows, count);
    struct group group = {.cell = key / comparison->by.values.count,
                          .side = key % comparison->by.values.count,
                          .rows = means.rows,
                          .row_count = means.row_count,
                          .samples = means.boots,
                          .sample_count = means.boot_count,
                          .centre = means.mean,
                          .flagged = means.flagged};
    for (size_t i = 0; i < group.sample_count; i++)
        moments_add(&group.logs, log(group.samples[i].value));
    struct estimate mean =
        comparison->counted ? counts_estimate(comparison, &group) : estimate_mean(&group.logs);
    double margin = estimate_margin(&mean, ALPHA);
    group.low = exp(mean.value - margin);
    group.high = exp(mean.value + margin);
    for (size_t i = 0; i < group.row_count; i++)
        comparison->group_of[group.rows[i]] = comparison->group_count;
    *ARRAY_PUSH(comparison->groups, comparison->group_count) = group;
}

static int compare_keys(const void *left, const void *right, void *keys)
{
    size_t a = ((const size_t *)keys)[*(const size_t *)left];
    size_t b = ((const size_t *)keys)[*(const size_t *)right];
    return (a > b) - (a < b);
}

/* Sorts the rows, and makes a group of those that share a key. */
static struct error *make_groups(struct comparison *comparison, size_t *rows, size_t count,
                                 size_t *keys)
{
    qsort_r(rows, count, sizeof(*rows), compare_keys, keys);
    size_t groups = 1;
    for (size_t i = 1; i < count; i++)
        groups += keys[rows[i - 1]] != keys[rows[i]];
    TRY(check_limit(comparison, groups, COMPARISON_MAX_GROUPS,
                    "combinations of side and configuration"));
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && keys[rows[first]] == keys[rows[end]])
            continue;
        add_group(comparison, keys[rows[first]], rows + first, end - first);
        first = end;
    }
    for (size_t i = comparison->group_count; i-- > 0;) {
        struct comparison_cell *cell = &comparison->cells[comparison->groups[i].cell];
        cell->groups = &comparison->groups[i];
        cell->group_count++;
    }
    return NULL;
}

struct error *grouping_make(struct comparison *comparison, const struct compare_options *options)
{
    const struct dataframe *runs = &comparison->results->runs;
    AUTO(labels) labels = {.runs = runs, .rows = xcalloc(runs->rows, sizeof(size_t))};
    comparison->group_of = xcalloc(runs->rows, sizeof(size_t));
    for (size_t row = 0; row < runs->rows; row++) {
        comparison->group_of[row] = NO_GROUP;
        if (comparison->measurements.runs[row].use <= USE_FLAGGED)
            labels.rows[dataframe_add_row(&labels.dataframe)] = row;
    }
    bool empty = !labels.dataframe.rows;
    if (empty && !options->allow_empty)
        return error_failed("none of the %zu runs is ok and has a %s above 0; `pgboot report` "
                            "shows what failed",
                            runs->rows, comparison->metric->name);
    /* If no run counts, the sides and configurations are those that were tried. */
    for (size_t row = 0; empty && row < runs->rows; row++)
        labels.rows[dataframe_add_row(&labels.dataframe)] = row;

    AUTO(axes) axes = {0};
    TRY(axes_choose(&axes, &labels, labels.dataframe.rows ? options->by : NULL, comparison->metric,
                    &comparison->warnings));
    size_t count = labels.dataframe.rows;
    AUTO_FREE size_t *sides = labels_order(&labels, axes.by, &comparison->by);
    size_t side_count = comparison->by.values.count;
    TRY(check_limit(comparison, side_count, COMPARISON_MAX_SIDES, "sides"));
    AUTO_FREE size_t *keys = xcalloc(runs->rows, sizeof(*keys));
    TRY(make_cells(comparison, &labels, &axes, keys));
    for (size_t i = 0; i < count; i++)
        keys[labels.rows[i]] =
            keys[labels.rows[i]] * side_count + sides[dataframe_code(axes.by, i)];
    return empty ? NULL : make_groups(comparison, labels.rows, count, keys);
}
