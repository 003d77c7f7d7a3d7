#include "report/summary.h"

#include "analysis/compare/wording.h"
#include "model/measurements.h"
#include "model/metric.h"
#include "model/run_columns.h"
#include "model/settings.h"
#include "util/printable.h"
#include "util/table.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* The table for each kind of run: its metric, and the columns that follow its range. */
static const struct layout {
    const char *heading;
    int decimals;
    struct detail {
        enum run_column column;
        const char *heading;
        int decimals;
    } details[2];
    const char *subject; /* of the sentence under the table */
} layouts[RUN_KIND_COUNT] = {
    [RUN_KIND_THROUGHPUT] = {"tps",
                             1,
                             {{COLUMN_LATENCY_P50, "p50 ms", 3}, {COLUMN_LATENCY_P99, "p99 ms", 3}},
                             "tps and latencies"},
    [RUN_KIND_STATEMENT] = {"elapsed_ms", 1, .subject = "Times"},
    [RUN_KIND_COUNTED] = {"instructions/tx",
                          0,
                          {{COLUMN_KERNEL_INSTRUCTIONS, "kernel", 0},
                           {COLUMN_USER_INSTRUCTIONS, "user", 0}},
                          "Counts"},
};

/* The runs of one kind. */
struct run_summary {
    const struct dataframe *runs;
    const struct layout *layout;
    struct strings settings; /* those that the table shows */
    struct measurements metric;
    struct measurements details[2];
    size_t detail_count;
    bool *included; /* by row: the run is part of a mean */
};

static void run_summary_free(struct run_summary *summary)
{
    strings_free(&summary->settings);
    measurements_free(&summary->metric);
    for (size_t i = 0; i < summary->detail_count; i++)
        measurements_free(&summary->details[i]);
    free(summary->included);
}

static const char *run_text(const struct dataframe *runs, enum run_column column, size_t row)
{
    return dataframe_text(runs_column(runs, column), row);
}

/* A setting as the experiment gave it, such as "auto", before the guest derived a number. */
static char *given_value(const struct dataframe *runs, const struct dataframe_column *setting,
                         size_t row)
{
    AUTO(fields) derived = {0};
    error_ignore(fields_decode(&derived, run_text(runs, COLUMN_DERIVED, row)),
                 "the column has a value too");
    return xstrdup(fields_get_or(&derived, setting->name, dataframe_text(setting, row)));
}

static bool is_shown(const struct dataframe *runs, const struct dataframe_column *setting)
{
    AUTO_FREE char *first = given_value(runs, setting, 0);
    if (*dataframe_text(setting, 0) &&
        text_has_word("kernel workload query clients", setting->name))
        return true;
    for (size_t row = 1; row < runs->rows; row++) {
        AUTO_FREE char *value = given_value(runs, setting, row);
        if (!text_equal(first, value))
            return true;
    }
    return false;
}

static void choose_settings(const struct dataframe *runs, struct strings *names)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        for (size_t i = 0; i < runs->column_count; i++)
            if (setting_find(runs->columns[i]->name) == setting && is_shown(runs, runs->columns[i]))
                strings_add(names, runs->columns[i]->name);
}

static const char *shown_value(const struct run_summary *summary, size_t setting, size_t row)
{
    const char *value = dataframe_get(summary->runs, summary->settings.items[setting], row);
    return *value ? value : "-";
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct run_summary *summary = context;
    for (size_t i = 0; i < summary->settings.count; i++) {
        const char *a = shown_value(summary, i, *(const size_t *)left);
        const char *b = shown_value(summary, i, *(const size_t *)right);
        int order = text_compare_versions(a, b);
        if (order || (order = strcmp(a, b)))
            return order;
    }
    return 0;
}

static void add_number(struct strings *line, double value, int decimals)
{
    strings_add_owned(line, isnan(value) ? xstrdup("-") : xformat("%.*f", decimals, value));
}

/* rows are the runs of one configuration. Returns whether flagged runs had to be used. */
static bool add_line(struct run_summary *summary, const size_t *rows, size_t count,
                     struct strings *line)
{
    for (size_t i = 0; i < summary->settings.count; i++)
        strings_add(line, shown_value(summary, i, rows[0]));
    size_t ok = 0;
    size_t measured = 0;
    for (size_t i = 0; i < count; i++) {
        ok += summary->metric.runs[rows[i]].status == RUN_OK;
        measured += summary->metric.runs[rows[i]].use != USE_PROFILE;
    }
    strings_addf(line, "%zu/%zu", ok, measured);

    AUTO(boot_means) means = measurements_average(&summary->metric, rows, count);
    double min = NAN;
    double max = NAN;
    for (size_t i = 0; i < means.row_count; i++) {
        summary->included[means.rows[i]] = true;
        min = fmin(min, dataframe_number(summary->metric.metric, means.rows[i]));
        max = fmax(max, dataframe_number(summary->metric.metric, means.rows[i]));
    }
    add_number(line, means.mean, summary->layout->decimals);
    add_number(line, min, summary->layout->decimals);
    add_number(line, max, summary->layout->decimals);
    for (size_t i = 0; i < summary->detail_count; i++) {
        AUTO(boot_means) detail =
            measurements_average(&summary->details[i], means.rows, means.row_count);
        add_number(line, detail.mean, summary->layout->details[i].decimals);
    }
    return means.flagged;
}

static void add_table(struct run_summary *summary, struct buf *text)
{
    AUTO(table) table = {0};
    struct strings *header = table_add_row(&table);
    strings_append(header, &summary->settings);
    strings_add_all(header, "ok", summary->layout->heading, "min", "max", NULL);
    for (size_t i = 0; i < summary->detail_count; i++)
        strings_add(header, summary->layout->details[i].heading);
    size_t count = summary->runs->rows;
    AUTO_FREE size_t *rows = xcalloc(count, sizeof(*rows));
    for (size_t row = 0; row < count; row++)
        rows[row] = row;
    qsort_r(rows, count, sizeof(*rows), compare_rows, summary);
    bool flagged = false;
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && compare_rows(&rows[first], &rows[end], summary) == 0)
            continue;
        flagged |= add_line(summary, rows + first, end - first, table_add_row(&table));
        first = end;
    }
    table_format(&table, text);
    buf_printf(text, "\n%s are geometric means over the boots, as in `pgboot compare`.\n",
               summary->layout->subject);
    if (flagged)
        buf_add_text(text,
                     "Where no run is ok, they come from runs that the kernel's log flagged.\n");
}

static void add_notes(const struct run_summary *summary, struct buf *text)
{
    bool emulated = false;
    bool profiled = false;
    AUTO(strings) skipped = {0};
    for (size_t row = 0; row < summary->runs->rows; row++) {
        emulated |= text_equal(run_text(summary->runs, COLUMN_EMULATED, row), "yes");
        profiled |= summary->metric.runs[row].status == RUN_PROFILE;
        AUTO(strings) names =
            strings_of_split(run_text(summary->runs, COLUMN_NOT_APPLIED, row), " ");
        for (size_t i = 0; i < names.count; i++)
            strings_add_once(&skipped, names.items[i]);
    }
    const char *caveat = wording_caveat(summary->layout == &layouts[RUN_KIND_COUNTED], emulated);
    if (caveat)
        buf_printf(text, "%s\n", caveat);
    if (profiled)
        buf_add_text(
            text,
            "`pgboot report` draws the profiles, and `pgboot export --format folded` writes them.\n");
    AUTO_FREE char *list = strings_join(&skipped, ", ");
    if (*list)
        buf_printf(text, "Not applied in some runs: %s\n", list);
}

/* Adds a line for each kernel and status of failed or flagged runs, with the first one's error. */
static void add_problems(const struct run_summary *summary, bool included, struct buf *text)
{
    const struct dataframe *runs = summary->runs;
    AUTO(fields) counts = {0};
    AUTO(fields) causes = {0};
    for (size_t row = 0; row < runs->rows; row++) {
        enum run_status status = summary->metric.runs[row].status;
        if (status == RUN_OK || status == RUN_PROFILE || summary->included[row] != included)
            continue;
        const char *kernel = dataframe_get(runs, "kernel", row);
        AUTO_FREE char *kind = xformat("%s on %s", run_text(runs, COLUMN_STATUS, row),
                                       *kernel ? kernel : "this kernel");
        fields_setf(&counts, kind, "%d", (int)fields_get_int(&counts, kind, 0) + 1);
        if (!fields_get(&causes, kind))
            fields_set(&causes, kind, run_text(runs, COLUMN_ERROR, row));
    }
    FOR_EACH_FIELD (count, &counts) {
        const char *cause = fields_get(&causes, count->name);
        /* Only the first line is shown, and the second too if the first ends with a colon. */
        size_t length = strcspn(cause, "\n");
        const char *quote = length && cause[length - 1] == ':' ? cause + length : "";
        quote += strspn(quote, "\n ");
        AUTO_FREE char *line = xformat(
            "%s, %s run%s with the status %s: %.*s%s%.*s", included ? "Included" : "Left out",
            count->value, text_equal(count->value, "1") ? "" : "s", count->name, (int)length, cause,
            *quote ? " " : "", (int)strcspn(quote, "\n"), quote);
        AUTO_FREE char *printable = printable_line(line);
        buf_printf(text, "%s\n", printable);
    }
}

static void add_kind(const struct dataframe *runs, enum run_kind kind, struct buf *text)
{
    AUTO(run_summary) summary = {
        .runs = runs,
        .layout = &layouts[kind],
        .metric = measurements_make(runs, dataframe_find(runs, run_kind_metric(kind))),
        .included = xcalloc(runs->rows, sizeof(bool))};
    FOR_EACH (detail, summary.layout->details, COUNT_OF(summary.details))
        if (detail->heading)
            summary.details[summary.detail_count++] =
                measurements_make(runs, runs_column(runs, detail->column));
    choose_settings(runs, &summary.settings);
    add_table(&summary, text);
    add_notes(&summary, text);
    add_problems(&summary, true, text);
    add_problems(&summary, false, text);
}

void summary_format(const struct dataframe *runs, struct buf *text)
{
    AUTO_FREE bool *wanted = xcalloc(runs->rows, sizeof(*wanted));
    size_t start = text->length;
    for (enum run_kind kind = 0; kind < RUN_KIND_COUNT; kind++) {
        for (size_t row = 0; row < runs->rows; row++)
            wanted[row] = run_kind_of(runs, row) == kind;
        AUTO(dataframe) some = {0};
        dataframe_append(&some, runs, wanted);
        if (!some.rows)
            continue;
        if (text->length > start)
            buf_add_char(text, '\n');
        add_kind(&some, kind, text);
    }
}
