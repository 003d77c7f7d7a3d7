#include "analysis/compare/run_warnings.h"

#include "analysis/compare/counts.h"
#include "analysis/compare/run_metrics.h"
#include "analysis/compare/wording.h"
#include "model/metric.h"
#include "util/text.h"

#include <string.h>

/* One warning for the left-out runs of this use, counted by status and side. */
static void warn_of_runs(struct comparison *comparison, enum run_use use, const char *what)
{
    const struct dataframe *runs = &comparison->results->runs;
    const struct dataframe_column *columns[] = {dataframe_find(runs, comparison->by.name),
                                                runs_column(runs, COLUMN_STATUS)};
    AUTO(intern) kinds = {0};
    AUTO_FREE size_t *counts = xcalloc(runs->rows + 1, sizeof(*counts));
    size_t total = 0;
    for (size_t row = 0; row < runs->rows; row++) {
        if (comparison->measurements.runs[row].use != use || comparison->group_of[row] != NO_GROUP)
            continue;
        const char *side = dataframe_text(columns[0], row);
        AUTO_FREE char *kind =
            xformat("%s%s%s", use == USE_NO_VALUE ? "runs" : dataframe_text(columns[1], row),
                    *side ? " on " : "", side);
        counts[intern_add(&kinds, kind, strlen(kind))]++;
        total++;
    }
    AUTO(strings) parts = {0};
    for (uint32_t kind = 1; kind <= kinds.count; kind++)
        strings_addf(&parts, "%s (%zu)", intern_text(&kinds, kind), counts[kind]);
    AUTO_FREE char *list = wording_list(&parts, 8);
    if (total)
        strings_addf(&comparison->warnings, "Left out %zu run%s %s: %s.", total, text_plural(total),
                     what, list);
}

static void warn_of_samples(struct comparison *comparison)
{
    const struct dataframe_column *device = runs_column(&comparison->results->runs, COLUMN_DEVICE);
    AUTO(strings) flagged = {0};
    bool unnamed = false;
    FOR_EACH (group, comparison->groups, comparison->group_count) {
        unnamed = unnamed || (group->sample_count > 1 && !group->samples->boot);
        if (group->flagged)
            strings_add_owned(&flagged, wording_group(comparison, group));
    }
    AUTO_FREE char *list = wording_list(&flagged, 4);
    if (flagged.count)
        strings_addf(&comparison->warnings,
                     "Runs that the kernel's log flagged are used where there are no others: %s. "
                     "A kernel that has warned may be slow for that reason.",
                     list);
    if (unnamed)
        strings_add(
            &comparison->warnings,
            "Rows that name no boot may all come from one, so the intervals allow for noise "
            "between boots that they cannot show. A column \"boot\" would narrow them.");
    if (comparison->measurements.zero > 0)
        strings_addf(&comparison->warnings, "Changes are ratios, so where %s is 0 it counts as %g.",
                     comparison->metric->name, comparison->measurements.zero);
    if (device && device->texts.count > 1 && !text_equal(comparison->by.name, device->name))
        strings_addf(&comparison->warnings,
                     "The boots of %u lab devices are pooled, so their differences count as "
                     "noise. Use --by device to compare them.",
                     device->texts.count);
}

/* A side can seem fast because its transactions fail early, or slow because they do not count. */
static void warn_of_failed_transactions(struct comparison *comparison)
{
    const struct dataframe *runs = &comparison->results->runs;
    const struct dataframe_column *failed = runs_column(runs, COLUMN_TRANSACTIONS_FAILED);
    const struct dataframe_column *done = runs_column(runs, COLUMN_TRANSACTIONS_DONE);
    if (!failed || failed == comparison->metric)
        return;
    size_t count = 0;
    const struct group *worst = NULL;
    double worst_share = 0;
    double worst_failures = 0;
    FOR_EACH (group, comparison->groups, comparison->group_count) {
        double failures = 0;
        double successes = 0;
        for (size_t i = 0; i < group->row_count; i++) {
            count += dataframe_number(failed, group->rows[i]) > 0;
            failures += fmax(dataframe_number(failed, group->rows[i]), 0);
            successes += fmax(dataframe_number(done, group->rows[i]), 0);
        }
        double share = successes > 0 ? failures / (failures + successes) : 0;
        if (share > worst_share || (share == worst_share && failures > worst_failures)) {
            worst = group;
            worst_share = share;
            worst_failures = failures;
        }
    }
    if (!worst)
        return;
    AUTO_FREE char *who = wording_group(comparison, worst);
    AUTO_FREE char *share =
        worst_share > 0 ? xformat(", or %.3g%%", 100 * worst_share) : xstrdup("");
    strings_addf(&comparison->warnings,
                 "Transactions failed in %zu run%s, and the results count only those that "
                 "succeeded. %s has the most: %.15g%s.",
                 count, text_plural(count), who, worst_failures, share);
}

static void warn_of_other_kinds(struct comparison *comparison)
{
    size_t counts[RUN_KIND_COUNT] = {0};
    for (size_t row = 0; row < comparison->results->runs.rows; row++)
        if (comparison->measurements.runs[row].use == USE_OTHER_KIND)
            counts[run_kind_of(&comparison->results->runs, row)]++;
    for (enum run_kind kind = 0; kind < RUN_KIND_COUNT; kind++)
        if (counts[kind])
            strings_addf(
                &comparison->warnings,
                "Left out %zu %s run%s, which cannot be pooled with the others. Use --metric %s for those.",
                counts[kind], kind == RUN_KIND_COUNTED ? "counted" : "timed",
                text_plural(counts[kind]), run_kind_metric(kind));
}

static void warn_of_disagreement(struct comparison *comparison)
{
    AUTO(strings) groups = {0};
    FOR_EACH (group, comparison->groups, comparison->group_count)
        if (comparison->counted && counts_disagree(comparison, group))
            strings_add_owned(&groups, wording_group(comparison, group));
    AUTO_FREE char *list = wording_list(&groups, 4);
    if (groups.count)
        strings_addf(
            &comparison->warnings,
            "The counts of %s differ from run to run by more than the method's noise, so the intervals are wider.",
            list);
}

void run_warnings_add(struct comparison *comparison)
{
    const struct dataframe *runs = &comparison->results->runs;
    const struct dataframe_column *emulated = runs_column(runs, COLUMN_EMULATED);
    const struct dataframe_column *added = runs_column(runs, COLUMN_UNTIL_SURE);
    for (size_t row = 0; row < runs->rows; row++) {
        bool yes = false;
        if (comparison->group_of[row] != NO_GROUP && !comparison->counted &&
            text_to_bool(dataframe_text(emulated, row), &yes))
            comparison->emulated |= yes;
        comparison->sequential |= dataframe_code(added, row) != 0;
    }
    AUTO_FREE char *lacking = xformat("without a %s above 0", comparison->metric->name);
    warn_of_runs(comparison, USE_FAILED, "that failed");
    warn_of_runs(comparison, USE_FLAGGED, "that the kernel's log flagged");
    warn_of_runs(comparison, USE_NO_VALUE, lacking);
    warn_of_other_kinds(comparison);
    warn_of_samples(comparison);
    warn_of_disagreement(comparison);
    warn_of_failed_transactions(comparison);
}

/* Prefers the runs' column, which avoids decoding their samples. */
static double busiest_thread(const struct result_set *results, const struct group *group)
{
    const struct dataframe_column *column =
        runs_column(&results->runs, COLUMN_CLIENT_BUSIEST_THREAD);
    struct moments shares = {0};
    AUTO(metric_sets) runs = {0};
    for (size_t i = 0; i < group->row_count; i++) {
        if (!isnan(dataframe_number(column, group->rows[i])))
            moments_add(&shares, dataframe_number(column, group->rows[i]));
        else if (results->records.rows)
            metric_sets_add_samples(&runs, results, group->rows[i]);
    }
    return shares.count ? shares.mean : metric_sets_ratio(&runs, "client_busiest_thread", NULL);
}

void run_warnings_check_client(struct comparison *comparison)
{
    const struct group *worst = NULL;
    double max = 0;
    size_t count = 0;
    /* A busy client does not limit a count. */
    for (size_t i = 0; i < comparison->group_count && !comparison->counted; i++) {
        double share = busiest_thread(comparison->results, &comparison->groups[i]);
        count += share >= SATURATED_SHARE;
        if (share >= SATURATED_SHARE && share > max) {
            max = share;
            worst = &comparison->groups[i];
        }
    }
    if (!worst)
        return;
    AUTO_FREE char *where = wording_group(comparison, worst);
    AUTO_FREE char *others = count > 1 ? xformat(" and %zu more", count - 1) : xstrdup("");
    strings_addf(
        &comparison->warnings,
        "The client is the bottleneck of %s%s: one of its threads takes %.0f%% of a CPU, so "
        "the results may show the client's limit and not the server's. Raise the setting threads.",
        where, others, 100 * max);
}
