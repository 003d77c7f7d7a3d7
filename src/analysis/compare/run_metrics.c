#include "analysis/compare/run_metrics.h"

#include "analysis/compare/samples.h"
#include "model/metric.h"
#include "model/stacks.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A sum may use those above it. It is absent if all of its parts are. */
static const struct {
    const char *name;
    const char *parts[4];
} sums[] = {
    {"cpu.interrupts", {"cpu.irq", "cpu.softirq"}},
    {"cpu.kernel", {"cpu.system", "cpu.interrupts"}},
    {"cpu.busy", {"cpu.user", "cpu.kernel"}},
    {"cpu.unused", {"cpu.idle", "cpu.iowait"}},
    {"cpu.all", {"cpu.busy", "cpu.unused", "cpu.steal"}},
    {"numa.pages", {"numa.local_pages", "numa.remote_pages"}},
    {"disk.reads", {"data_disk.reads", "wal_disk.reads"}},
    {"disk.writes", {"data_disk.writes", "wal_disk.writes"}},
    {"disk.requests", {"disk.reads", "disk.writes"}},
    {"disk.flushes", {"data_disk.flushes", "wal_disk.flushes"}},
    {"disk.read_bytes", {"data_disk.read_bytes", "wal_disk.read_bytes"}},
    {"disk.written_bytes", {"data_disk.written_bytes", "wal_disk.written_bytes"}},
    {"disk.busy", {"data_disk.busy", "wal_disk.busy"}},
    {"disk.wait", {"data_disk.wait", "wal_disk.wait"}},
};

double run_metrics_get(const struct run_metrics *metrics, const char *name)
{
    uint32_t code = intern_find(&metrics->names, name, strlen(name));
    return code ? metrics->values[code - 1] : NAN;
}

double run_metrics_get_or_zero(const struct run_metrics *metrics, const char *name)
{
    static const char *const markers[][2] = {
        {RUN_METRICS_WAIT, "polls"},
        {RUN_METRICS_SELF, "profile.busy"},
        {RUN_METRICS_INCLUSIVE, "profile.stacks"},
    };
    double value = run_metrics_get(metrics, name);
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (text_after(name, markers[i][0]))
            return !(run_metrics_get(metrics, markers[i][1]) > 0) ? NAN : isnan(value) ? 0 : value;
    return value;
}

void run_metrics_add(struct run_metrics *metrics, const char *name, double value)
{
    if (isnan(value))
        return;
    size_t count = metrics->names.count;
    uint32_t code = intern_add(&metrics->names, name, strlen(name));
    if (code > count)
        *ARRAY_PUSH(metrics->values, count) = 0;
    metrics->values[code - 1] += value;
}

static const char *run_metrics_name(const struct run_metrics *metrics, size_t index)
{
    return intern_text(&metrics->names, (uint32_t)index + 1);
}

static void run_metrics_free(struct run_metrics *metrics)
{
    intern_free(&metrics->names);
    free(TAKE(metrics->values));
}

static struct run_metrics *add_set(struct metric_sets *sets, const struct result_set *results,
                                   size_t row)
{
    struct run_metrics *metrics = ARRAY_PUSH(sets->items, sets->count);
    metrics->boot = stored_text(results, COLUMN_BOOT, row);
    return metrics;
}

void metric_sets_add_samples(struct metric_sets *sets, const struct result_set *results, size_t row)
{
    AUTO(fields) samples = {0};
    samples_read(results, row, &samples);
    double seconds = samples_number(&samples, "seconds");
    /* A timed statement is one transaction. */
    bool statement = run_kind_of(&results->runs, row) == RUN_KIND_STATEMENT;
    double tps = statement ? 1000 / stored_number(results, COLUMN_ELAPSED, row)
                           : stored_number(results, COLUMN_TPS, row);
    if (!(seconds > 0 && tps > 0))
        return;
    struct run_metrics *metrics = add_set(sets, results, row);
    FOR_EACH_FIELD (field, &samples) {
        /* Converts the mean number of waiting backends to seconds, like the CPU times. */
        double scale = text_after(field->name, RUN_METRICS_WAIT) ? seconds : 1;
        if (isnan(run_metrics_get(metrics, field->name)))
            run_metrics_add(metrics, field->name, scale * samples_number(&samples, field->name));
    }
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        for (const char *const *part = sums[i].parts; *part; part++)
            run_metrics_add(metrics, sums[i].name, run_metrics_get(metrics, *part));
    /* Without a pooler or a disk, the time spent on it is 0 and not unknown. */
    if (text_equal(dataframe_get(&results->runs, "pooler", row), "none"))
        run_metrics_add(metrics, "process.pooler", 0);
    if (text_equal(dataframe_get(&results->runs, "storage", row), "tmpfs") &&
        !text_equal(dataframe_get(&results->runs, "wal_disk", row), "yes"))
        run_metrics_add(metrics, "disk.busy", 0);
    run_metrics_add(metrics, "tps", tps);
    run_metrics_add(metrics, "transactions", statement ? 1 : tps * seconds);
    run_metrics_add(metrics, "backend_seconds", run_metrics_get(metrics, "backends") * seconds);
    run_metrics_add(metrics, "poll_seconds",
                    seconds / MAX_OF(run_metrics_get(metrics, "polls"), 1));
    double clients = dataframe_number(dataframe_find(&results->runs, "clients"), row);
    run_metrics_add(metrics, "client_seconds", clients * seconds);

    /* pgbench does not report its busiest thread, which is at least as busy as their mean. */
    double busiest = stored_number(results, COLUMN_CLIENT_BUSIEST_THREAD, row);
    double threads = dataframe_number(dataframe_find(&results->runs, "threads"), row);
    if (isnan(busiest) && threads > 0)
        busiest = run_metrics_get(metrics, "process.client") / seconds / threads;
    run_metrics_add(metrics, "client_busiest_thread", busiest);
}

static void add_function(struct run_metrics *metrics, const char *prefix,
                         const struct strings *frames, size_t index, double samples)
{
    /* "[unnamed]" is meaningless without its program. */
    const char *frame = frames->items[index];
    bool unnamed = *frame == '[';
    AUTO_FREE char *name =
        xformat("%s%s%s%s", prefix, unnamed ? frames->items[0] : "", unnamed ? " " : "", frame);
    run_metrics_add(metrics, name, samples);
}

/* A stack is "program;outermost;...;innermost". */
static void add_stack(struct run_metrics *metrics, const char *stack, double samples)
{
    AUTO(strings) frames = strings_of_split(stack, ";");
    if (!frames.count || stacks_is_idle(frames.items[frames.count - 1]))
        return;
    run_metrics_add(metrics, "profile.busy", samples);
    if (frames.count > 2)
        run_metrics_add(metrics, "profile.stacks", samples);
    for (size_t i = 1; i < frames.count; i++) {
        if (text_equal(frames.items[i], STACKS_OTHER))
            continue;
        if (i == frames.count - 1)
            add_function(metrics, RUN_METRICS_SELF, &frames, i, samples);
        bool recursive = false;
        for (size_t outer = 1; outer < i; outer++)
            recursive |= text_equal(frames.items[outer], frames.items[i]);
        if (!recursive)
            add_function(metrics, RUN_METRICS_INCLUSIVE, &frames, i, samples);
    }
}

void metric_sets_add_profile(struct metric_sets *sets, const struct result_set *results, size_t row)
{
    AUTO(fields) stacks = {0};
    samples_read_profile(results, row, &stacks);
    struct run_metrics *metrics = add_set(sets, results, row);
    FOR_EACH_FIELD (stack, &stacks) {
        int64_t samples = 0;
        if (text_to_int(stack->value, &samples) && samples > 0)
            add_stack(metrics, stack->name, (double)samples);
    }
    if (!metrics->names.count)
        run_metrics_free(&sets->items[--sets->count]);
}

double metric_sets_ratio(const struct metric_sets *sets, const char *name, const char *per)
{
    double numerator = 0;
    double denominator = 0;
    for (size_t i = 0; i < sets->count; i++) {
        double value = run_metrics_get_or_zero(&sets->items[i], name);
        double divisor = per ? run_metrics_get(&sets->items[i], per) : 1;
        if (!isnan(value) && divisor > 0) {
            numerator += value;
            denominator += divisor;
        }
    }
    return denominator > 0 ? numerator / denominator : NAN;
}

void metric_sets_names(const struct metric_sets *sets, const char *prefix, struct intern *names)
{
    for (size_t s = 0; s < sets->count; s++) {
        for (size_t i = 0; i < sets->items[s].names.count; i++) {
            const char *name = run_metrics_name(&sets->items[s], i);
            if (text_after(name, prefix))
                intern_add(names, name, strlen(name));
        }
    }
}

void metric_sets_free(struct metric_sets *sets)
{
    for (size_t i = 0; i < sets->count; i++)
        run_metrics_free(&sets->items[i]);
    free(sets->items);
    *sets = (struct metric_sets){0};
}
