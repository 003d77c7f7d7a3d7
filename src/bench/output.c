#include "bench/output.h"

#include "model/run_columns.h"

#include <inttypes.h>

const struct percentile output_percentiles[] = {
    {"p50", 500000},   {"p90", 900000},    {"p95", 950000},  {"p99", 990000},
    {"p99.9", 999000}, {"p99.99", 999900}, {"max", 1000000}, {0},
};

static double percent(int64_t part, int64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static void add_share(struct buf *text, const char *indent, const char *what, int64_t count,
                      const struct counts *counts)
{
    buf_printf(text, "%snumber of %s: %" PRId64 " (%.3f%%)\n", indent, what, count,
               percent(count, counts_all(counts)));
}

static void add_failures(struct buf *text, const char *indent, const struct options *options,
                         const struct counts *counts)
{
    add_share(text, indent, "failed transactions", counts_failed(counts), counts);
    if (options->failures_detailed) {
        add_share(text, indent, "serialization failures", counts->of[TXN_SERIALIZATION], counts);
        add_share(text, indent, "deadlock failures", counts->of[TXN_DEADLOCK], counts);
    }
    if (options->max_tries != 1) {
        add_share(text, indent, "transactions retried", counts->retried, counts);
        buf_printf(text, "%stotal number of retries: %" PRId64 "\n", indent, counts->retries);
    }
    if (options->rate > 0 && options->latency_limit_ns)
        add_share(text, indent, "transactions skipped", counts->of[TXN_SKIPPED], counts);
}

static void add_latencies(struct buf *text, const char *indent, const struct script_stats *stats)
{
    const struct counts *counts = &stats->counts;
    if (!counts->of[TXN_DONE])
        return;
    buf_printf(text, "%slatency average = %.3f ms\n", indent,
               counts_mean_ms(counts, &counts->latency));
    buf_printf(text, "%slatency stddev = %.3f ms\n", indent,
               counts_deviation_ms(counts, &counts->latency));
    for (const struct percentile *each = output_percentiles; each->name; each++)
        buf_printf(text, "%slatency %s = %.3f ms\n", indent, each->name,
                   (double)histogram_percentile(stats->latencies, each->per_million) / 1e6);
}

static void add_settings(struct buf *text, const struct options *options,
                         const struct workload *workload)
{
    buf_printf(text, "transaction type: %s\n",
               workload->count == 1 ? workload->scripts->script->name : "multiple scripts");
    buf_printf(text, "scaling factor: %" PRId64 "\n", workload->scale);
    if (workload->partition_method)
        buf_printf(text, "partition method: %s\npartitions: %" PRId64 "\n",
                   partition_method_names[workload->partition_method], workload->partitions);
    buf_printf(text, "query mode: %s\n", protocol_names[options->protocol]);
    buf_printf(text, "number of clients: %" PRId64 "\n", options->clients);
    buf_printf(text, "number of threads: %" PRId64 "\n", options->threads);
    if (options->max_tries)
        buf_printf(text, "maximum number of tries: %" PRId64 "\n", options->max_tries);
    if (options->transactions)
        buf_printf(text, "number of transactions per client: %" PRId64 "\n", options->transactions);
    else
        buf_printf(text, "duration: %.10g s\n", (double)options->duration_ns / 1e9);
}

static void add_script(struct buf *text, const struct bench_result *result, size_t index)
{
    const struct workload *workload = result->workload;
    const struct workload_script *script = &workload->scripts[index];
    const struct script_stats *stats = &result->stats.scripts[index];
    int64_t done = stats->counts.of[TXN_DONE];
    buf_printf(text, "SQL script %zu: %s\n", index + 1, script->script->name);
    buf_printf(text, " - weight: %" PRId64 " (targets %.1f%% of total)\n", script->weight,
               percent(script->weight, workload->total_weight));
    buf_printf(text, " - %" PRId64 " transactions (%.1f%% of total, tps = %f)\n", done,
               percent(done, result->total.counts.of[TXN_DONE]), bench_result_tps(result, stats));
    add_failures(text, " - ", result->options, &stats->counts);
    add_latencies(text, " - ", stats);
}

static void add_commands(struct buf *text, const char *indent, const struct options *options,
                         const struct workload_script *script, const struct thread_stats *stats)
{
    bool retries = options->max_tries != 1;
    buf_printf(text, "%sstatement latencies in milliseconds%s:\n", indent,
               retries ? ", failures and retries" : " and failures");
    for (size_t i = 0; i < script->script->count; i++) {
        const struct command_stats *command = &stats->commands[script->first_instruction + i];
        buf_printf(text, "   %11.3f  %10" PRId64, command_mean_ms(command), command->failures);
        if (retries)
            buf_printf(text, "  %10" PRId64, command->retries);
        buf_printf(text, "  %s\n", script->script->instructions[i].title);
    }
}

/* pgbench has no such lines, so they avoid words that its output is grepped for. */
static void add_client(struct buf *text, const struct bench_result *result)
{
    if (result->options->clients > 1)
        buf_printf(text, "work per client: %.1f%% to %.1f%% of the mean\n",
                   100 * result->spread.min_share, 100 * result->spread.max_share);
    if (result->cpu_seconds >= 0)
        buf_printf(text, "own CPU use: %.3f s, busiest thread %.1f%%\n", result->cpu_seconds,
                   100 * result->busiest_thread);
}

void output_summary(const struct bench_result *result, struct buf *text)
{
    const struct options *options = result->options;
    const struct workload *workload = result->workload;
    const struct counts *counts = &result->total.counts;
    int64_t done = counts->of[TXN_DONE];
    buf_printf(text, "pgboot-bench (server %s)\n", result->server_version);
    add_settings(text, options, workload);
    if (options->warmup_ns)
        buf_printf(text, "warm-up: %.10g s, %" PRId64 " transactions\n",
                   (double)options->warmup_ns / 1e9, result->stats.warmup_transactions);
    buf_printf(text, "number of transactions actually processed: %" PRId64, done);
    if (options->transactions)
        buf_printf(text, "/%" PRId64, options->transactions * options->clients);
    buf_add_char(text, '\n');
    add_failures(text, "", options, counts);
    if (options->latency_limit_ns)
        buf_printf(text,
                   "number of transactions above the %.1f ms latency limit: %" PRId64 "/%" PRId64
                   " (%.3f%%)\n",
                   (double)options->latency_limit_ns / 1e6, counts->late, done,
                   percent(counts->late, done));
    add_latencies(text, "", &result->total);
    if (options->rate > 0)
        buf_printf(text, "rate limit schedule lag: avg %.3f (max %.3f) ms\n",
                   counts_mean_ms(counts, &counts->lag), (double)counts->lag.max / 1e6);
    add_client(text, result);
    buf_printf(text, "%s connection time = %.3f ms\n", options->reconnect ? "average" : "initial",
               result->connect_ms);
    buf_printf(text, "tps = %f (%s)\n", bench_result_tps(result, &result->total),
               options->reconnect ? "including reconnection times"
                                  : "without initial connection time");
    for (size_t i = 0; i < workload->count; i++) {
        if (workload->count > 1)
            add_script(text, result, i);
        if (options->per_command)
            add_commands(text, workload->count > 1 ? " - " : "", options, &workload->scripts[i],
                         &result->stats);
    }
}

void output_progress(const struct options *options, const struct counts *counts, int64_t shown,
                     int64_t interval, struct buf *text)
{
    buf_printf(text, "progress: %.*f s, %.1f tps, lat %.3f ms stddev %.3f, %" PRId64 " failed",
               options->progress_timestamp ? 3 : 1, (double)shown / 1e9,
               (double)counts->of[TXN_DONE] * 1e9 / (double)MAX_OF(interval, 1),
               counts_mean_ms(counts, &counts->latency),
               counts_deviation_ms(counts, &counts->latency), counts_failed(counts));
    if (options->rate > 0)
        buf_printf(text, ", lag %.3f ms", counts_mean_ms(counts, &counts->lag));
    if (options->rate > 0 && options->latency_limit_ns)
        buf_printf(text, ", %" PRId64 " skipped", counts->of[TXN_SKIPPED]);
    if (options->max_tries != 1)
        buf_printf(text, ", %" PRId64 " retried, %" PRId64 " retries", counts->retried,
                   counts->retries);
    buf_add_char(text, '\n');
}

static void report_script(const struct bench_result *result, const struct script_stats *script,
                          struct buf *text)
{
    AUTO(fields) report = {0};
    fields_setf(&report, run_column_name(COLUMN_TRANSACTIONS_DONE), "%" PRId64,
                script->counts.of[TXN_DONE]);
    fields_setf(&report, run_column_name(COLUMN_TRANSACTIONS_FAILED), "%" PRId64,
                counts_failed(&script->counts));
    fields_setf(&report, run_column_name(COLUMN_TPS), "%.6f", bench_result_tps(result, script));
    histogram_report(script->latencies, &report);
    fields_encode(&report, text);
    buf_add_char(text, '\n');
}

void output_report(const struct bench_result *result, struct buf *text)
{
    const struct counts *counts = &result->total.counts;
    AUTO(fields) report = {0};
    /* init turns "transactions" and "started_us" into run columns with other names. */
    fields_setf(&report, "transactions", "%" PRId64, counts->of[TXN_DONE]);
    fields_setf(&report, run_column_name(COLUMN_TRANSACTIONS_FAILED), "%" PRId64,
                counts_failed(counts));
    fields_setf(&report, run_column_name(COLUMN_WARMUP_TRANSACTIONS), "%" PRId64,
                result->stats.warmup_transactions);
    fields_setf(&report, run_column_name(COLUMN_SECONDS), "%.6f", (double)result->length / 1e9);
    fields_setf(&report, run_column_name(COLUMN_TPS), "%.6f",
                bench_result_tps(result, &result->total));
    histogram_report(result->total.latencies, &report);
    if (result->cpu_seconds >= 0) {
        fields_setf(&report, run_column_name(COLUMN_CLIENT_CPU_SECONDS), "%.6f",
                    result->cpu_seconds);
        fields_setf(&report, run_column_name(COLUMN_CLIENT_BUSIEST_THREAD), "%.3f",
                    result->busiest_thread);
    }
    fields_setf(&report, run_column_name(COLUMN_CLIENT_SPREAD), "%.4f", result->spread.variation);
    fields_setf(&report, run_column_name(COLUMN_CLIENT_LEAST_SHARE), "%.4f",
                result->spread.min_share);
    fields_setf(&report, "started_us", "%" PRId64, result->stats.first_start / 1000);
    timeline_report(&result->stats.timeline, result->length, &report);
    fields_encode(&report, text);
    buf_add_char(text, '\n');
    for (size_t i = 0; result->workload->count > 1 && i < result->workload->count; i++)
        report_script(result, &result->stats.scripts[i], text);
}
