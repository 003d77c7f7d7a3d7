#include "results/folded.h"

#include "model/run_columns.h"
#include "util/printable.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void list_values(const struct dataframe *runs, const struct dataframe_column *column,
                        const bool *chosen, struct strings *values)
{
    AUTO_FREE bool *listed = xcalloc(column->texts.count + 1, sizeof(bool));
    for (size_t row = 0; row < runs->rows; row++) {
        if (chosen[row] && !listed[dataframe_code(column, row)])
            strings_add(values, dataframe_text(column, row));
        listed[dataframe_code(column, row)] |= chosen[row];
    }
}

static void warn_if_mixed(struct result_set *results, const bool *chosen)
{
    AUTO(strings) differing = {0};
    for (size_t c = 0; c < results->runs.column_count; c++) {
        const struct dataframe_column *column = results->runs.columns[c];
        AUTO(strings) values = {0};
        if (column->setting)
            list_values(&results->runs, column, chosen, &values);
        if (values.count > 1)
            strings_add(&differing, column->name);
    }
    AUTO_FREE char *list = strings_join(&differing, ", ");
    if (differing.count)
        strings_addf(&results->warnings,
                     "this adds up profiles that differ in %s; choose with --where NAME=VALUE",
                     list);
}

struct stack_sums {
    struct intern stacks;
    int64_t *samples; /* by code, from 1 */
    size_t count;
};

static void stack_sums_free(struct stack_sums *sums)
{
    intern_free(&sums->stacks);
    free(sums->samples);
}

static void add_run(const struct result_set *results, size_t row, struct stack_sums *sums)
{
    AUTO(fields) stacks = {0};
    result_set_read_records(results, dataframe_text(runs_column(&results->runs, COLUMN_BOOT), row),
                            "profile", dataframe_text(runs_column(&results->runs, COLUMN_KEY), row),
                            &stacks);
    FOR_EACH_FIELD (stack, &stacks) {
        int64_t samples = 0;
        if (!text_to_int(stack->value, &samples) || samples <= 0 || !*stack->name)
            continue;
        AUTO_FREE char *name = printable_line(stack->name);
        uint32_t code = intern_add(&sums->stacks, name, strlen(name));
        while (sums->count < code)
            *ARRAY_PUSH(sums->samples, sums->count) = 0;
        sums->samples[code - 1] += MIN_OF(samples, INT64_MAX - sums->samples[code - 1]);
    }
}

struct error *folded_write(struct result_set *results, FILE *out)
{
    const struct dataframe *runs = &results->runs;
    AUTO_FREE bool *chosen = xcalloc(runs->rows + 1, sizeof(bool));
    bool any = false;
    for (size_t row = 0; row < runs->rows; row++) {
        const char *boot = dataframe_text(runs_column(runs, COLUMN_BOOT), row);
        const char *key = dataframe_text(runs_column(runs, COLUMN_KEY), row);
        any |= chosen[row] = result_set_find_records(results, boot, "profile", key).count > 0;
    }
    if (!any)
        return error_input("no run has a profile; run the experiment with --set profile=yes");
    warn_if_mixed(results, chosen);

    AUTO(stack_sums) sums = {0};
    for (size_t row = 0; row < runs->rows; row++)
        if (chosen[row])
            add_run(results, row, &sums);
    AUTO(strings) lines = {0};
    for (uint32_t code = 1; code <= sums.count; code++)
        strings_addf(&lines, "%s %" PRId64 "\n", intern_text(&sums.stacks, code),
                     sums.samples[code - 1]);
    strings_sort(&lines);
    for (size_t i = 0; i < lines.count; i++)
        fputs(lines.items[i], out);
    return NULL;
}
