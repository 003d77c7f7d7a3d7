#include "report/html_data.h"

#include "report/json_values.h"
#include "util/text.h"

#include <stdlib.h>

/* A line takes up to 1 kB, and a run's samples are a dozen lines. */
#define MAX_RUNS 2500
#define MAX_SAMPLED_RUNS 300
/* More would only hide each other. */
#define MAX_RUNS_OF_A_GROUP 10

/* The timelines among a run's samples. */
static const struct {
    const char *name;
    const char *label;
    const char *unit;
} timelines[] = {
    {"timeline.user_percent", "user time", "%"},
    {"timeline.kernel_percent", "kernel time", "%"},
    {"timeline.idle_percent", "idle", "%"},
    {"timeline.runnable", "runnable tasks", ""},
    {"timeline.context_switches_per_s", "context switches", "/s"},
    {"timeline.mhz", "CPU frequency", "MHz"},
    {"timeline.pooler_percent", "PgBouncer", "% of a CPU"},
    {"timeline.waiting_backends", "waiting backends", ""},
    {"timeline.wal_mb_per_s", "WAL", "MB/s"},
    {"timeline.disk_read_mb_per_s", "disk reads", "MB/s"},
    {"timeline.disk_written_mb_per_s", "disk writes", "MB/s"},
};

struct ranked_run {
    double value;
    size_t row;
};

static int compare_runs(const void *left, const void *right)
{
    const struct ranked_run *a = left;
    const struct ranked_run *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return a->row < b->row ? -1 : a->row > b->row;
}

static void add_line(struct html_data *data, size_t group, size_t kind, double seconds,
                     json_t *values)
{
    if (!(seconds > 0 && isfinite(seconds)) || !json_array_size(values)) {
        json_decref(values);
        return;
    }
    json_array_append_new(html_group_list(data, group, "timelines"),
                          json_pack("{sI so so}", "kind", (json_int_t)kind, "seconds",
                                    json_finite(seconds), "values", values));
}

/* Anything that is not a number becomes a gap in the line. */
static void add_throughput(struct html_data *data, size_t group, size_t row)
{
    const struct result_set *results = data->comparison->results;
    AUTO(strings) words = strings_of_split(stored_text(results, COLUMN_TIMELINE, row), " ");
    json_t *values = json_array();
    for (size_t i = 0; i < words.count; i++) {
        double value = 0;
        json_array_append_new(values,
                              json_finite(text_to_double(words.items[i], &value) ? value : NAN));
    }
    /* An imported run has only its configured duration. */
    double seconds = stored_number(results, COLUMN_SECONDS, row);
    int64_t ms = 0;
    if (isnan(seconds) && text_to_duration(dataframe_get(&results->runs, "duration", row), &ms))
        seconds = (double)ms / 1000;
    add_line(data, group, 0, seconds, values);
}

static void add_samples(struct html_data *data, size_t group, size_t row)
{
    AUTO(fields) samples = {0};
    samples_read(data->comparison->results, row, &samples);
    for (size_t kind = 0; kind < COUNT_OF(timelines); kind++) {
        size_t count = 0;
        AUTO_FREE double *points = samples_series(&samples, timelines[kind].name, &count);
        json_t *values = json_array();
        for (size_t i = 0; i < count; i++)
            json_array_append_new(values, json_finite(points[i]));
        add_line(data, group, kind + 1, (double)count * samples_number(&samples, SAMPLES_STEP),
                 values);
    }
}

/* The group's runs that have a timeline or samples, lowest first. The caller frees them. */
static struct ranked_run *rank_runs(const struct comparison *comparison, const struct group *group,
                                    size_t *count)
{
    const struct result_set *results = comparison->results;
    struct ranked_run *runs = xcalloc(group->row_count, sizeof(*runs));
    for (size_t i = 0; i < group->row_count; i++) {
        size_t row = group->rows[i];
        struct result_set_chain samples =
            result_set_find_records(results, stored_text(results, COLUMN_BOOT, row),
                                    SAMPLES_RECORDS, stored_text(results, COLUMN_KEY, row));
        if (*stored_text(results, COLUMN_TIMELINE, row) || samples.count)
            runs[(*count)++] = (struct ranked_run){dataframe_number(comparison->metric, row), row};
    }
    qsort(runs, *count, sizeof(*runs), compare_runs);
    return runs;
}

/* Takes runs at even steps from the lowest to the highest, so that clusters and outliers show. */
static void add_some(struct html_data *data, size_t group, size_t max,
                     void (*add)(struct html_data *data, size_t group, size_t row))
{
    size_t count = 0;
    AUTO_FREE struct ranked_run *runs =
        rank_runs(data->comparison, &data->comparison->groups[group], &count);
    size_t wanted = MIN_OF(count, MAX_OF(1, MIN_OF(max, MAX_RUNS_OF_A_GROUP)));
    for (size_t i = 0; i < wanted; i++)
        add(data, group, runs[wanted > 1 ? i * (count - 1) / (wanted - 1) : count / 2].row);
}

void html_add_timelines(struct html_data *data)
{
    if (data->comparison->counted) {
        json_add_array(data->root, "timelines");
        return;
    }
    json_t *kinds = json_pack("[{ss ss}]", "title", "throughput", "unit", "tps");
    for (size_t i = 0; i < COUNT_OF(timelines); i++)
        json_array_append_new(
            kinds, json_pack("{ss ss}", "title", timelines[i].label, "unit", timelines[i].unit));
    json_object_set_new(data->root, "timelines", kinds);

    size_t groups = data->comparison->group_count;
    for (size_t i = 0; i < groups; i++) {
        add_some(data, i, MAX_RUNS / groups, add_throughput);
        if (groups <= MAX_SAMPLED_RUNS || data->explained[i])
            add_some(data, i, MAX_SAMPLED_RUNS / groups, add_samples);
    }
}
