#include "model/measurements.h"

#include "model/metric.h"
#include "model/result_set.h"
#include "model/run_columns.h"
#include "util/text.h"

#include <stdlib.h>

/* A value beyond this factor from 1 is ignored: the ratio of two such could overflow. */
#define MAX_VALUE 1e150

/* Tables may number each kernel's boots from 1, but two kernels never share a boot. */
static void number_boots(const struct dataframe *runs, struct measurement *decoded)
{
    static const char *const names[] = {"boot", RESULT_SET_SOURCE, "kernel", "cmdline", "box"};
    const struct dataframe_column *boot = runs_column(runs, COLUMN_BOOT);
    if (!boot)
        return;
    const struct dataframe_column *columns[COUNT_OF(names)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (dataframe_find(runs, names[i]))
            columns[count++] = dataframe_find(runs, names[i]);
    AUTO_FREE uint32_t *numbers = xcalloc(runs->rows, sizeof(*numbers));
    dataframe_group(runs, columns, count, numbers);
    for (size_t row = 0; row < runs->rows; row++)
        decoded[row].boot = dataframe_code(boot, row) ? numbers[row] + 1 : 0;
}

/* No errors is the best result, but has no logarithm. It counts as half an error, or less. */
static double replace_zero(const struct dataframe *runs, const struct dataframe_column *metric)
{
    double least = 1;
    bool found = false;
    size_t rows = metric && metric_counts_failures(metric->name) ? runs->rows : 0;
    for (size_t row = 0; row < rows; row++) {
        double value = dataframe_number(metric, row);
        found = found || value == 0;
        least = value > 0 ? fmin(least, value) : least;
    }
    return found ? least / 2 : 0;
}

static double value_of(const struct measurements *measurements, size_t row)
{
    double value = dataframe_number(measurements->metric, row);
    return value == 0 ? measurements->zero : value;
}

static bool is_other_kind(const struct dataframe *runs, size_t row, const char *metric,
                          bool counted)
{
    enum run_kind kind = run_kind_of(runs, row);
    if (counted || kind == RUN_KIND_COUNTED)
        return counted != (kind == RUN_KIND_COUNTED);
    if (kind == RUN_KIND_STATEMENT)
        return text_equal(metric, run_kind_metric(RUN_KIND_THROUGHPUT));
    return text_equal(metric, run_kind_metric(RUN_KIND_STATEMENT)) &&
           dataframe_code(runs_column(runs, COLUMN_KEY), row);
}

struct measurements measurements_make(const struct dataframe *runs,
                                      const struct dataframe_column *metric)
{
    const struct dataframe_column *status = runs_column(runs, COLUMN_STATUS);
    const struct dataframe_column *repeat = runs_column(runs, COLUMN_REPEAT);
    const struct dataframe_column *profile = dataframe_find(runs, "profile");
    struct measurement *decoded = xcalloc(runs->rows, sizeof(*decoded));
    struct measurements measurements = {metric, decoded, replace_zero(runs, metric)};
    bool counted = metric && metric_is_counted(runs, metric->name);
    for (size_t row = 0; row < runs->rows; row++) {
        struct measurement *run = &decoded[row];
        double value = value_of(&measurements, row);
        run->status = run_status_parse(dataframe_text(status, row));
        run->use = run_status_use(run->status);
        /* A profiled run that failed or was flagged has that status, and not "profile". */
        if (dataframe_number(repeat, row) == 0 && text_equal(dataframe_text(profile, row), "yes"))
            run->use = USE_PROFILE;
        if (run->use != USE_PROFILE && metric && is_other_kind(runs, row, metric->name, counted))
            run->use = USE_OTHER_KIND;
        if (run->use <= USE_FLAGGED && !(value > 1 / MAX_VALUE && value < MAX_VALUE))
            run->use = USE_NO_VALUE;
    }
    number_boots(runs, decoded);
    return measurements;
}

void measurements_free(struct measurements *measurements)
{
    free(TAKE(measurements->runs));
}

static int compare_by_boot(const void *left, const void *right, void *runs)
{
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    const struct measurement *decoded = runs;
    if (decoded[a].boot != decoded[b].boot)
        return decoded[a].boot < decoded[b].boot ? -1 : 1;
    return a < b ? -1 : a > b;
}

static void choose_rows(const struct measurements *measurements, enum run_use use,
                        const size_t *rows, size_t count, struct boot_means *means)
{
    for (size_t i = 0; i < count; i++)
        if (measurements->runs[rows[i]].use == use)
            means->rows[means->row_count++] = rows[i];
}

struct boot_means measurements_average(const struct measurements *measurements, const size_t *rows,
                                       size_t count)
{
    struct boot_means means = {.rows = xcalloc(count, sizeof(*means.rows)),
                               .boots = xcalloc(count, sizeof(*means.boots))};
    choose_rows(measurements, USE_COUNTS, rows, count, &means);
    if (!means.row_count) {
        choose_rows(measurements, USE_FLAGGED, rows, count, &means);
        means.flagged = means.row_count > 0;
    }
    qsort_r(means.rows, means.row_count, sizeof(*means.rows), compare_by_boot, measurements->runs);

    double sum_of_boots = 0;
    for (size_t first = 0, end = 0; first < means.row_count; first = end) {
        size_t row = means.rows[first];
        uint32_t boot = measurements->runs[row].boot;
        double sum = 0;
        do
            sum += log(value_of(measurements, means.rows[end++]));
        while (boot && end < means.row_count && measurements->runs[means.rows[end]].boot == boot);
        double mean = sum / (double)(end - first);
        /* A single value stays exact. */
        double value = end - first == 1 ? value_of(measurements, row) : exp(mean);
        means.boots[means.boot_count++] = (struct boot_mean){value, boot, row};
        sum_of_boots += mean;
    }
    means.mean = means.boot_count == 0   ? NAN
                 : means.boot_count == 1 ? means.boots->value
                                         : exp(sum_of_boots / (double)means.boot_count);
    return means;
}

void boot_means_free(struct boot_means *means)
{
    free(TAKE(means->rows));
    free(TAKE(means->boots));
}
