#include "model/metric.h"

#include "model/run_columns.h"
#include "util/text.h"

enum run_kind run_kind_for(bool counted, bool has_query)
{
    return counted ? RUN_KIND_COUNTED : has_query ? RUN_KIND_STATEMENT : RUN_KIND_THROUGHPUT;
}

enum run_kind run_kind_of(const struct dataframe *runs, size_t row)
{
    /* Only pgboot's own runs have a key. In another table, "query" may mean anything. */
    bool own = dataframe_code(runs_column(runs, COLUMN_KEY), row);
    return run_kind_for(runs_is_counted(runs, row), own && *dataframe_get(runs, "query", row));
}

const char *run_kind_metric(enum run_kind kind)
{
    static const enum run_column metrics[RUN_KIND_COUNT] = {COLUMN_TPS, COLUMN_ELAPSED,
                                                            COLUMN_INSTRUCTIONS};
    return run_column_name(metrics[kind]);
}

enum run_kind run_kind_default(const struct dataframe *runs)
{
    enum run_kind last = RUN_KIND_THROUGHPUT;
    for (size_t row = 0; row < runs->rows; row++) {
        enum run_kind kind = run_kind_of(runs, row);
        last = MAX_OF(last, kind);
    }
    return last;
}

const char *metric_default(const struct dataframe *runs)
{
    return run_kind_metric(run_kind_default(runs));
}

bool metric_is_count(const char *name)
{
    return text_ends_with(name, run_column_name(COLUMN_INSTRUCTIONS));
}

bool metric_is_counted(const struct dataframe *runs, const char *name)
{
    return metric_is_count(name) && run_kind_default(runs) == RUN_KIND_COUNTED;
}
