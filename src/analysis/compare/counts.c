#include "analysis/compare/counts.h"

#include "analysis/compare/wording.h"

/* A spread of this many times the method's noise does not come by chance. */
#define DISAGREEMENT 3

static double mean_of(const struct comparison *comparison, const struct group *group,
                      enum run_column column)
{
    const struct dataframe_column *values = runs_column(&comparison->results->runs, column);
    struct moments mean = {0};
    FOR_EACH (row, group->rows, group->row_count)
        if (!isnan(dataframe_number(values, *row)))
            moments_add(&mean, dataframe_number(values, *row));
    return mean.count ? mean.mean : NAN;
}

double counts_noise(const struct dataframe *runs, const struct dataframe_column *metric, size_t row)
{
    double total = dataframe_number(runs_column(runs, COLUMN_INSTRUCTIONS), row);
    return COUNT_NOISE * fmax(1, total / dataframe_number(metric, row));
}

static double method_noise(const struct comparison *comparison, const struct group *group)
{
    return counts_noise(&comparison->results->runs, comparison->metric, group->rows[0]);
}

static double spread_of_runs(const struct comparison *comparison, const struct group *group)
{
    struct moments logs = {0};
    FOR_EACH (row, group->rows, group->row_count)
        moments_add(&logs, log(dataframe_number(comparison->metric, *row)));
    return logs.count > 1 ? sqrt(moments_variance(&logs)) : 0;
}

bool counts_disagree(const struct comparison *comparison, const struct group *group)
{
    return spread_of_runs(comparison, group) > DISAGREEMENT * method_noise(comparison, group);
}

struct estimate counts_estimate(const struct comparison *comparison, const struct group *group)
{
    /* Boots that repeat each other share their luck, so more of them do not lower this. */
    struct estimate method = {group->logs.mean, method_noise(comparison, group), KNOWN_DF};
    if (group->row_count < 2)
        return method;
    /* Each run starts from a new cluster, so those of one boot differ as much as boots do. */
    double error = spread_of_runs(comparison, group) / sqrt((double)group->row_count);
    return estimate_subtract(method, (struct estimate){0, error, (double)group->row_count - 1});
}

struct estimate counts_change(const struct comparison *comparison,
                              const struct group *const groups[2])
{
    return estimate_subtract(counts_estimate(comparison, groups[1]),
                             counts_estimate(comparison, groups[0]));
}

double counts_margin(const struct comparison *comparison, const struct group *const groups[2])
{
    struct estimate change = counts_change(comparison, groups);
    return estimate_margin(&change, ALPHA) * groups[0]->centre;
}

struct count_part counts_part(const struct comparison *comparison,
                              const struct group *const groups[2], const char *name,
                              enum run_column column)
{
    struct count_part part = {.name = name};
    for (size_t side = 0; side < 2; side++)
        part.values[side] = mean_of(comparison, groups[side], column);
    part.changed = fabs(part.values[1] - part.values[0]) > counts_margin(comparison, groups);
    return part;
}

void counts_split(const struct comparison *comparison, const struct group *const groups[2],
                  struct count_part parts[PART_COUNT])
{
    static const struct {
        const char *name;
        enum run_column column;
    } table[PART_COUNT] = {
        {"kernel", COLUMN_KERNEL_INSTRUCTIONS}, {"user", COLUMN_USER_INSTRUCTIONS},
        {"server", COLUMN_SERVER_INSTRUCTIONS}, {"client", COLUMN_CLIENT_INSTRUCTIONS},
        {"other", COLUMN_OTHER_INSTRUCTIONS},
    };
    for (size_t i = 0; i < PART_COUNT; i++)
        parts[i] = counts_part(comparison, groups, table[i].name, table[i].column);
}

static void describe_part(const struct count_part *part, struct buf *text)
{
    double difference = part->values[1] - part->values[0];
    if (isnan(difference))
        buf_printf(text, "no count of %s instructions", part->name);
    else if (!part->changed)
        buf_printf(text, "the same %s instructions", part->name);
    else
        buf_printf(text, "%.0f %s %s instructions (%s)", fabs(difference),
                   difference > 0 ? "more" : "fewer", part->name,
                   wording_change_of(true, difference / part->values[0]).text);
}

char *counts_describe(const struct count_part parts[PART_COUNT])
{
    struct buf text = {0};
    describe_part(&parts[PART_KERNEL], &text);
    buf_add_text(&text, ", and ");
    describe_part(&parts[PART_USER], &text);
    return buf_take(&text);
}
