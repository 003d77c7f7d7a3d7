#include "model/run_columns.h"

#include "util/text.h"

#include <string.h>

/* The words that give a metric's direction. */
#define FAILURE_WORDS                                                                              \
    "error errors err errs failed failure failures fail fails aborts aborted timeouts deadlocks retries retried rollbacks crashes"
#define DELAY_WORDS "latency latencies lat delay lag elapsed runtime"
#define TIME_WORDS                                                                                 \
    "time duration seconds second secs sec s ms msec millis milliseconds us usec microseconds ns minutes minute"
#define THROUGHPUT_WORDS "tps qps rps tpm tpmc nopm qph qphh iops throughput bandwidth"
#define WORK_WORDS "transactions txn txns tx queries requests ops operations"
/* These make it another quantity: the spread of tps, or the time between failures. */
#define SPREAD_WORDS "stddev stdev sd std dev deviation variance var cv spread stderr sem ci margin"
#define UNCLEAR_WORDS                                                                              \
    "diff delta change gain loss drop no non without free between until idle saved within under below"

const struct column run_columns[RUN_COLUMN_COUNT + 1] = {
    [COLUMN_BOOT] = {.name = "boot"},
    [COLUMN_STATUS] = {.name = "status"},
    [COLUMN_TPS] = {.name = "tps", .numeric = true, .better = BETTER_HIGHER},
    [COLUMN_LATENCY_P50] = {.name = "latency_p50_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_LATENCY_P99] = {.name = "latency_p99_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_KERNEL_RELEASE] = {.name = "kernel_release"},
    [COLUMN_IMAGE_SHA256] = {.name = "image_sha256"},
    [COLUMN_EMULATED] = {.name = "emulated"},
    [COLUMN_ROUND] = {.name = "round", .numeric = true},
    [COLUMN_REPEAT] = {.name = "run", .numeric = true},
    [COLUMN_UNTIL_SURE] = {.name = "until_sure"},
    [COLUMN_LATENCY_MEAN] = {.name = "latency_mean_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_LATENCY_P95] = {.name = "latency_p95_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_LATENCY_P999] = {.name = "latency_p999_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_LATENCY_P9999] = {.name = "latency_p9999_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_LATENCY_MAX] = {.name = "latency_max_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_ELAPSED] = {.name = "elapsed_ms", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_INSTRUCTIONS] = {.name = "instructions_per_tx",
                             .numeric = true,
                             .better = BETTER_LOWER},
    [COLUMN_KERNEL_INSTRUCTIONS] = {.name = "kernel_instructions_per_tx",
                                    .numeric = true,
                                    .better = BETTER_LOWER},
    [COLUMN_USER_INSTRUCTIONS] = {.name = "user_instructions_per_tx",
                                  .numeric = true,
                                  .better = BETTER_LOWER},
    [COLUMN_SERVER_INSTRUCTIONS] = {.name = "server_instructions_per_tx",
                                    .numeric = true,
                                    .better = BETTER_LOWER},
    [COLUMN_CLIENT_INSTRUCTIONS] = {.name = "client_instructions_per_tx",
                                    .numeric = true,
                                    .better = BETTER_LOWER},
    [COLUMN_OTHER_INSTRUCTIONS] = {.name = "other_instructions_per_tx",
                                   .numeric = true,
                                   .better = BETTER_LOWER},
    [COLUMN_SECONDS] = {.name = "seconds", .numeric = true, .better = BETTER_LOWER},
    [COLUMN_TRANSACTIONS_DONE] = {.name = "transactions_done",
                                  .numeric = true,
                                  .better = BETTER_HIGHER},
    [COLUMN_TRANSACTIONS_FAILED] = {.name = "transactions_failed",
                                    .numeric = true,
                                    .better = BETTER_LOWER},
    [COLUMN_WARMUP_TRANSACTIONS] = {.name = "warmup_transactions", .numeric = true},
    [COLUMN_HISTORY_ROWS] = {.name = "history_rows", .numeric = true},
    [COLUMN_BALANCED] = {.name = "balanced"},
    [COLUMN_CLIENT_CPU_SECONDS] = {.name = "client_cpu_seconds",
                                   .numeric = true,
                                   .better = BETTER_LOWER},
    [COLUMN_CLIENT_BUSIEST_THREAD] = {.name = "client_busiest_thread", .numeric = true},
    [COLUMN_CLIENT_SPREAD] = {.name = "client_spread", .numeric = true},
    [COLUMN_CLIENT_LEAST_SHARE] = {.name = "client_least_share", .numeric = true},
    [COLUMN_FIRST_TRANSACTION_S] = {.name = "first_transaction_s",
                                    .numeric = true,
                                    .better = BETTER_LOWER},
    [COLUMN_IN_HUGE_PAGES_MB] = {.name = "in_huge_pages_mb", .numeric = true},
    [COLUMN_DATA_DISK_READ_MB_PER_S] = {.name = "data_disk_read_mb_per_s",
                                        .numeric = true,
                                        .better = BETTER_HIGHER},
    [COLUMN_DATA_DISK_FSYNCS_PER_S] = {.name = "data_disk_fsyncs_per_s",
                                       .numeric = true,
                                       .better = BETTER_HIGHER},
    [COLUMN_WAL_DISK_READ_MB_PER_S] = {.name = "wal_disk_read_mb_per_s",
                                       .numeric = true,
                                       .better = BETTER_HIGHER},
    [COLUMN_WAL_DISK_FSYNCS_PER_S] = {.name = "wal_disk_fsyncs_per_s",
                                      .numeric = true,
                                      .better = BETTER_HIGHER},
    [COLUMN_PROFILE_SAMPLES] = {.name = "profile_samples", .numeric = true},
    [COLUMN_PROFILE_LOST] = {.name = "profile_lost", .numeric = true},
    [COLUMN_PROFILE_EVENT] = {.name = "profile_event"},
    [COLUMN_PROFILE_GRAIN] = {.name = "profile_grain", .numeric = true},
    [COLUMN_TAINT] = {.name = "taint", .numeric = true},
    [COLUMN_TIMELINE] = {.name = "timeline"},
    [COLUMN_NOT_APPLIED] = {.name = "not_applied"},
    [COLUMN_DERIVED] = {.name = "derived"},
    [COLUMN_ERROR] = {.name = "error"},
    [COLUMN_BOX] = {.name = "box"},
    [COLUMN_DEVICE] = {.name = "device"},
    [COLUMN_ACCELERATOR] = {.name = "accelerator"},
    [COLUMN_KERNEL_SHA256] = {.name = "kernel_sha256"},
    [COLUMN_POSTGRES_SHA256] = {.name = "postgres_sha256"},
    [COLUMN_WORKLOAD_SHA256] = {.name = "workload_sha256"},
    [COLUMN_FACTS] = {.name = "facts"},
    [COLUMN_KEY] = {.name = "key"},
    [COLUMN_IMPORTED_FROM] = {.name = "imported_from"},
    [COLUMN_DATE] = {.name = "date"},
};

bool runs_is_counted(const struct dataframe *runs, size_t row)
{
    return text_equal(dataframe_text(runs_column(runs, COLUMN_ACCELERATOR), row),
                      ACCELERATOR_COUNT);
}

const struct column *column_find(const struct column *columns, const char *name)
{
    for (; columns->name; columns++)
        if (*columns->name == *name && text_equal(columns->name, name))
            return columns;
    return NULL;
}

const struct column *column_find_of_script(const char *name)
{
    const char *rest = text_after(name, SCRIPT_COLUMN_PREFIX);
    const char *dot = rest ? strrchr(rest, '.') : NULL;
    return dot ? column_find(run_columns, dot + 1) : NULL;
}

struct error *metric_check(const char *name)
{
    AUTO(strings) names = {0};
    for (const struct column *column = run_columns; column->name; column++)
        if (column->numeric)
            strings_add(&names, column->name);
    if (strings_contain(&names, name) || column_find_of_script(name))
        return NULL;
    AUTO_FREE char *hint = text_suggest(name, &names);
    return error_input("--metric: runs have no outcome \"%s\"%s", name, hint);
}

static bool has_any(const struct strings *words, const char *list)
{
    for (size_t i = 0; i < words->count; i++)
        if (text_has_word(list, words->items[i]))
            return true;
    return false;
}

static void split_name(const char *name, struct strings *words)
{
    AUTO_FREE char *lower = text_lower(xstrdup(name));
    AUTO(buf) text = {0};
    for (const char *c = text_after(lower, "out.") ? lower + 4 : lower; *c; c++)
        buf_printf(&text, "%.*s", *c == '/' ? 5 : 1, *c == '/' ? " per " : c);
    strings_split(words, buf_text(&text), " _-.,:%()[]");
}

bool metric_counts_failures(const char *name)
{
    AUTO(strings) words = {0};
    split_name(name, &words);
    return has_any(&words, FAILURE_WORDS) && metric_lower_is_better(name);
}

/* In "rows_s" and "mb_sec", the unit is probably not that of a time. */
static bool may_be_rate(const struct strings *words)
{
    if (words->count < 2 || !text_has_word("s sec second minute", words->items[words->count - 1]))
        return false;
    const char *before = words->items[words->count - 2];
    return text_ends_with(before, "s") ||
           text_has_word(WORK_WORDS " kb mb gb kib mib gib req op", before);
}

enum better metric_better(const char *name)
{
    const struct column *column = column_find(run_columns, name);
    column = column ? column : column_find_of_script(name);
    if (column)
        return column->better;
    AUTO(strings) words = {0};
    split_name(name, &words);
    /* "ms per query" is a time, and "queries per s" a rate. */
    struct strings top = {words.items, 0};
    while (top.count < words.count && !text_equal(words.items[top.count], "per"))
        top.count++;
    struct strings bottom = {words.items + top.count, words.count - top.count};
    bool higher = has_any(&top, THROUGHPUT_WORDS) ||
                  (has_any(&top, WORK_WORDS) && has_any(&bottom, TIME_WORDS) &&
                   !has_any(&top, FAILURE_WORDS));
    bool lower = has_any(&top, FAILURE_WORDS) || has_any(&top, DELAY_WORDS) ||
                 (has_any(&top, TIME_WORDS) && !may_be_rate(&top));
    if (higher == lower || has_any(&words, UNCLEAR_WORDS) ||
        (has_any(&words, SPREAD_WORDS) && !has_any(&top, DELAY_WORDS)))
        return BETTER_UNKNOWN;
    return higher ? BETTER_HIGHER : BETTER_LOWER;
}

bool metric_lower_is_better(const char *name)
{
    return metric_better(name) == BETTER_LOWER;
}
