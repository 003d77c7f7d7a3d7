#include "experiment/quick.h"

#include "model/settings.h"
#include "util/cpulist.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define PG_MEMORY_MAX (64 << 20)

/* Each shrinker returns the new value. low is set for the smaller of an axis's two values. */
typedef char *shrinker(const char *value, int64_t max, bool low);

static char *shrink_count(const char *value, int64_t max, bool low)
{
    int64_t count = 0;
    max = MAX_OF(low ? max / 2 : max, 1);
    return xformat("%" PRId64, text_to_int(value, &count) ? MIN_OF(count, max) : max);
}

static char *shrink_duration(const char *value, int64_t max, bool low)
{
    (void)low;
    int64_t ms = 0;
    return text_from_duration(text_to_duration(value, &ms) ? MIN_OF(ms, max) : max);
}

static char *shrink_memory(const char *value, int64_t max, bool low)
{
    AUTO(fields) setting = {0};
    fields_add(&setting, "size", value);
    max = low ? max / 2 : max;
    /* A bare number is read as 8kB pages. If its unit is larger, it may stay unshrunk. */
    bool large = settings_get_pg_bytes(&setting, "size", 8192, 0) > max;
    return large ? text_from_size(max) : xstrdup(value);
}

static char *shrink_list(const char *value, int64_t cpus, bool low)
{
    (void)low;
    struct cpulist given;
    struct cpulist wrapped = {0};
    cpulist_parse(&given, value);
    for (int cpu = cpulist_last(&given); cpu >= 0; cpu--)
        if (cpulist_has(&given, cpu))
            cpulist_add(&wrapped, cpu % (int)cpus);
    return cpulist_format(&wrapped);
}

static char *shrink_cpus(const char *value, int64_t cpus, bool low)
{
    return text_equal(value, "all") ? xstrdup(value) : shrink_count(value, cpus, low);
}

static const struct rule {
    const char *names;
    shrinker *shrink;
    int64_t max; /* -1 for the box's CPUs */
} rules[] = {
    {"boots runs scale", shrink_count, 1},
    {"clients", shrink_count, 4},
    {"transactions", shrink_count, 20},
    {"duration", shrink_duration, 1000},
    {"warmup", shrink_duration, 0},
    {"cpus", shrink_cpus, -1},
    {"client_cpus server_cpus pooler_cpus", shrink_list, -1},
    {"pg.shared_buffers pg.maintenance_work_mem pg.wal_buffers", shrink_memory, PG_MEMORY_MAX},
    {"pg.max_wal_size pg.min_wal_size", shrink_memory, INT64_C(2) * PG_MEMORY_MAX},
};

static int compare_values(const void *a, const void *b)
{
    return text_compare_versions(*(char *const *)a, *(char *const *)b);
}

/* Gives exclusions the shrunk values. One whose value was dropped or merged matches nothing. */
static void rename_in_exclusions(struct experiment *experiment, const char *name,
                                 const struct fields *renamed)
{
    for (size_t i = 0; i < experiment->section_count; i++) {
        struct fields *lines = &experiment->sections[i].lines;
        const char *old = fields_get(lines, name);
        if (old && experiment->sections[i].kind == SECTION_EXCLUDE)
            fields_set(lines, name, fields_get_or(renamed, old, "(gone)"));
    }
}

/* Keeps the smallest and the largest value, and "absent". */
static void shrink_axis(struct experiment *experiment, struct axis *axis, const struct rule *rule,
                        int box_cpus)
{
    struct strings *values = &axis->values;
    if (!values->items)
        return;
    qsort(values->items, values->count, sizeof(char *), compare_values);
    size_t first = !*values->items[0];
    struct strings shrunk = {0};
    AUTO(fields) renamed = {0};
    bool merged = false;
    for (size_t i = 0; i < values->count; i++) {
        if (i > first && i + 1 < values->count)
            continue;
        const char *old = values->items[i];
        AUTO_FREE char *value = i < first ? xstrdup("")
                                          : rule->shrink(old, rule->max < 0 ? box_cpus : rule->max,
                                                         i + 1 < values->count);
        merged |= strings_contain(&shrunk, value);
        strings_add_once(&shrunk, value);
        fields_add(&renamed, old, value);
    }
    if (merged)
        fields_free(&renamed);
    rename_in_exclusions(experiment, axis->name, &renamed);
    strings_free(values);
    *values = shrunk;
}

void quick_shrink(struct experiment *experiment, int box_cpus)
{
    bool has_query = experiment_has_query(experiment);
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        if (has_query && text_has_word("clients duration warmup", axis->name))
            continue;
        for (size_t r = 0; r < COUNT_OF(rules); r++)
            if (!axis_is_from_set(axis) && text_has_word(rules[r].names, axis->name))
                shrink_axis(experiment, axis, &rules[r], box_cpus);
    }
}

void quick_list_caps(const struct fields *conf, struct fields *caps)
{
    FOR_EACH_FIELD (line, conf) {
        FOR_EACH (rule, rules, COUNT_OF(rules)) {
            if (!text_has_word(rule->names, line->name))
                continue;
            AUTO_FREE char *value = rule->shrink(line->value, rule->max, false);
            if (!text_equal(value, line->value))
                fields_set(caps, line->name, value);
        }
    }
}
