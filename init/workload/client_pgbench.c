#include "init/workload/client_pgbench.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From a line such as "progress: 2.0 s, 1520.1 tps, ...". False for any other line. */
static bool take_progress(const char *line, struct txn_series *series)
{
    char *rest = NULL;
    const char *numbers = text_after(line, "progress: ");
    double end = numbers ? strtod(numbers, &rest) : 0;
    if (!numbers || !text_after(rest, " s, "))
        return false;
    double start = series->count ? series->points[series->count - 1].seconds : 0;
    if (end > start && isfinite(end))
        txn_series_add(series, end, strtod(rest + strlen(" s, "), NULL) * (end - start));
    return true;
}

void pgbench_split_stderr(char *text, struct txn_series *series, struct buf *errors)
{
    for (const char *line; (line = text_next_line(&text));) {
        bool wanted = errors->length || text_after(line, "pgbench:");
        if (!take_progress(line, series) && wanted && errors->length < 1000)
            buf_printf(errors, "%s%.500s", errors->length ? "\n" : ": ", line);
    }
}

/* The third word of each line is a latency in microseconds, and the fourth the script's index. */
void pgbench_take_log(char *text, struct pgbench_sample *sample)
{
    for (char *line; (line = text_next_line(&text));) {
        strsep(&line, " ");
        strsep(&line, " ");
        int64_t us = 0;
        int64_t index = 0;
        if (!line || !text_to_int(strsep(&line, " "), &us) || us > INT64_MAX / 1000 || !line ||
            !text_to_int(strsep(&line, " "), &index) || index < 0 || index >= MIX_MAX_SCRIPTS)
            continue;
        if (!sample->scripts[index])
            sample->scripts[index] = histogram_new();
        histogram_add(sample->scripts[index], MAX_OF(us, 0) * 1000);
    }
}

void pgbench_sample_free(struct pgbench_sample *sample)
{
    for (size_t i = 0; i < COUNT_OF(sample->scripts); i++)
        histogram_auto_free(&sample->scripts[i]);
}

/* Sets the percentiles of some of the scripts. */
static void take_percentiles(struct histogram *const *scripts, size_t count, struct fields *result)
{
    AUTO_PTR(histogram) latencies = histogram_new();
    for (size_t i = 0; i < count; i++)
        if (scripts[i])
            histogram_merge(latencies, scripts[i]);
    histogram_report(latencies, result);
    /* A sample is too small for these. */
    fields_remove(result, run_column_name(COLUMN_LATENCY_P9999));
    fields_remove(result, run_column_name(COLUMN_LATENCY_MAX));
}

/* Sets the number that follows a label in pgbench's output. */
static struct error *take_number(const char *output, const char *label, enum run_column column,
                                 struct fields *result)
{
    const char *found = strstr(output, label);
    if (!found)
        return error_failed("pgbench printed no \"%s\"", label);
    found += strlen(label);
    fields_setf(result, run_column_name(column), "%.*s", (int)strspn(found, "0123456789."), found);
    return NULL;
}

struct error *pgbench_take_count(const char *output, enum run_column column, struct fields *result)
{
    return take_number(output, "actually processed: ", column, result);
}

/* pgbench may exit before it reports its last second, which then gets the rest of the total. */
static void take_timeline(const char *output, struct txn_series *series, struct fields *result)
{
    /* Its progress counts from before it connects, and its tps from after. */
    static const char label[] = "initial connection time = ";
    const char *found = strstr(output, label);
    double connecting = found ? strtod(found + strlen(label), NULL) / 1e3 : 0;
    for (size_t i = 0; i < series->count; i++)
        series->points[i].seconds = MAX_OF(series->points[i].seconds - connecting, 0);

    double tps = 0;
    double done = (double)fields_get_int(result, run_column_name(COLUMN_TRANSACTIONS_DONE), 0);
    if (!text_to_double(fields_get_or(result, run_column_name(COLUMN_TPS), ""), &tps) || tps <= 0)
        return;
    double seconds = done / tps;
    while (series->count && series->points[series->count - 1].seconds > seconds - 0.5)
        series->count--;
    double reported = series->count ? series->points[series->count - 1].transactions : 0;
    txn_series_add(series, seconds, MAX_OF(done - reported, 0));
    txn_series_report(series, result);
    fields_setf(result, run_column_name(COLUMN_SECONDS), "%.6f", seconds);
}

struct error *pgbench_take_metrics(const char *output, struct txn_series *series,
                                   const struct pgbench_sample *sample, struct fields *result)
{
    take_percentiles(sample->scripts, COUNT_OF(sample->scripts), result);
    TRY(pgbench_take_count(output, COLUMN_TRANSACTIONS_DONE, result));
    TRY(take_number(output, "latency average = ", COLUMN_LATENCY_MEAN, result));
    TRY(take_number(output, "failed transactions: ", COLUMN_TRANSACTIONS_FAILED, result));
    TRY(take_number(output, "\ntps = ", COLUMN_TPS, result));
    take_timeline(output, series, result);
    return NULL;
}

/* section has lines such as " - 271 transactions (9.0% of total, tps = 135.2)". */
static struct error *take_script(const char *section, struct fields *outcomes)
{
    TRY(take_number(section, "% of total)\n - ", COLUMN_TRANSACTIONS_DONE, outcomes));
    TRY(take_number(section, "tps = ", COLUMN_TPS, outcomes));
    if (!fields_get_int(outcomes, run_column_name(COLUMN_TRANSACTIONS_DONE), 0))
        return NULL;
    TRY(take_number(section, "failed transactions: ", COLUMN_TRANSACTIONS_FAILED, outcomes));
    return take_number(section, "latency average = ", COLUMN_LATENCY_MEAN, outcomes);
}

struct error *pgbench_take_scripts(const char *output, const struct mix *mix,
                                   const struct pgbench_sample *sample, struct fields *result)
{
    static const char heading[] = "\nSQL script ";
    for (size_t i = 0; mix->count > 1 && i < mix->count; i++) {
        output = strstr(output, heading);
        if (!output)
            return error_failed("pgbench printed nothing of %s", mix->scripts[i].name);
        output += strlen(heading);
        const char *next = strstr(output, heading);
        AUTO_FREE char *section = xstrndup(output, next ? (size_t)(next - output) : strlen(output));
        AUTO(fields) outcomes = {0};
        take_percentiles(&sample->scripts[i], 1, &outcomes);
        TRY(take_script(section, &outcomes));
        mix_add_outcomes(mix->scripts[i].name, &outcomes, result);
    }
    return NULL;
}
