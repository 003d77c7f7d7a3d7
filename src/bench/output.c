#include "bench/output.h"

#include <inttypes.h>
#include <math.h>

/* Any failure ends the run, so there is none to count; parsers expect the line all the same. */
#define NO_FAILURES "number of failed transactions: 0 (0.000%)\n"

static double tps_of(const struct histogram *latencies, const struct outcome *outcome)
{
    return (double)histogram_count(latencies) / outcome->seconds;
}

static void add_latencies(struct buf *text, const char *indent, const struct histogram *latencies)
{
    static const struct {
        const char *name;
        int64_t per_million;
    } percentiles[] = {
        {"p50", 500000},   {"p95", 950000},    {"p99", 990000},
        {"p99.9", 999000}, {"p99.99", 999900}, {"max", 1000000},
    };
    if (!histogram_count(latencies))
        return;
    buf_printf(text, "%slatency average = %.3f ms\n", indent, histogram_mean(latencies) / 1e6);
    buf_printf(text, "%slatency stddev = %.3f ms\n", indent,
               sqrt(histogram_variance(latencies)) / 1e6);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        buf_printf(text, "%slatency %s = %.3f ms\n", indent, percentiles[i].name,
                   (double)histogram_percentile(latencies, percentiles[i].per_million) / 1e6);
}

static void add_settings(struct buf *text, const struct options *options,
                         const struct workload *workload)
{
    buf_printf(text, "transaction type: %s\n",
               workload->count == 1 ? workload->scripts->script->source.name : "multiple scripts");
    buf_printf(text, "scaling factor: %" PRId64 "\n", workload->scale);
    buf_printf(text, "query mode: %s\n", options_protocol_name(options->protocol));
    buf_printf(text, "number of clients: %" PRId64 "\n", options->clients);
    buf_printf(text, "number of threads: %" PRId64 "\n", options->threads);
    buf_add_text(text, "maximum number of tries: 1\n");
    if (options->transactions)
        buf_printf(text, "number of transactions per client: %" PRId64 "\n", options->transactions);
    else
        buf_printf(text, "duration: %.10g s\n", (double)options->duration_ns / 1e9);
}

static void add_script(struct buf *text, const struct workload *workload, size_t index,
                       const struct outcome *outcome)
{
    const struct workload_script *script = &workload->scripts[index];
    const struct histogram *latencies = outcome->tally.latencies[index];
    int64_t count = histogram_count(latencies);
    buf_printf(text, "SQL script %zu: %s\n", index + 1, script->script->source.name);
    buf_printf(text, " - weight: %" PRId64 " (targets %.1f%% of total)\n", script->weight,
               100 * (double)script->weight / (double)workload->total_weight);
    buf_printf(text, " - %" PRId64 " transactions (%.1f%% of total, tps = %f)\n", count,
               100 * (double)count / (double)histogram_count(outcome->latencies),
               tps_of(latencies, outcome));
    buf_add_text(text, " - " NO_FAILURES);
    add_latencies(text, " - ", latencies);
}

void output_summary(const struct options *options, const struct workload *workload,
                    const struct outcome *outcome, struct buf *text)
{
    const struct tally *tally = &outcome->tally;
    int64_t count = histogram_count(outcome->latencies);
    buf_printf(text, "pgboot-bench (server %s)\n",
               outcome->server_version ? outcome->server_version : "unknown");
    add_settings(text, options, workload);
    if (options->warmup_ns)
        buf_printf(text, "warm-up: %.10g s, %" PRId64 " transactions\n",
                   (double)options->warmup_ns / 1e9, tally->warmup_transactions);
    buf_printf(text, "number of transactions actually processed: %" PRId64, count);
    if (options->transactions)
        buf_printf(text, "/%" PRId64, options->transactions * options->clients);
    buf_add_text(text, "\n" NO_FAILURES);
    add_latencies(text, "", outcome->latencies);
    if (options->rate > 0)
        buf_printf(text, "rate limit schedule lag: avg %.3f (max %.3f) ms\n",
                   tally->total_lag / (double)count / 1e6, (double)tally->most_lag / 1e6);
    buf_printf(text, "initial connection time = %.3f ms\n", outcome->connect_seconds * 1e3);
    buf_printf(text, "tps = %f (without initial connection time)\n",
               tps_of(outcome->latencies, outcome));
    for (size_t i = 0; workload->count > 1 && i < workload->count; i++)
        add_script(text, workload, i, outcome);
}

void output_report(const struct outcome *outcome, struct buf *text)
{
    AUTO(fields) report = {0};
    fields_setf(&report, "transactions", "%" PRId64, histogram_count(outcome->latencies));
    fields_setf(&report, "warmup_transactions", "%" PRId64, outcome->tally.warmup_transactions);
    fields_setf(&report, "seconds", "%.6f", outcome->seconds);
    fields_setf(&report, "tps", "%.6f", tps_of(outcome->latencies, outcome));
    histogram_report(outcome->latencies, &report);
    fields_setf(&report, "client_cpu_seconds", "%.6f", outcome->cpu_seconds);
    fields_setf(&report, "started_us", "%" PRId64, outcome->tally.first_start / 1000);
    fields_encode(&report, text);
    buf_add_char(text, '\n');
}
