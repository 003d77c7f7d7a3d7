#include "report/count_tables.h"

#include "analysis/compare/wording.h"
#include "report/comparison_json.h"
#include "report/json_values.h"

#include <string.h>

#define FUNCTIONS_SHOWN 20
#define NAME_COLUMNS 34
#define SIDE_COLUMNS 9

static void add_header(const struct explanation *explanation, const char *first, const char *second,
                       struct table *table)
{
    struct strings *row = table_add_row(table);
    strings_add_all(row, first, second, NULL);
    const char *names[] = {explanation_side(explanation, 0), explanation_side(explanation, 1)};
    bool fit = MAX_OF(strlen(names[0]), strlen(names[1])) <= SIDE_COLUMNS;
    for (size_t side = 0; side < explanation_count_sides(explanation); side++)
        strings_add(row, fit    ? explanation_side(explanation, side)
                         : side ? "candidate"
                                : "baseline");
    if (explanation_count_sides(explanation) == 2)
        strings_add(row, "change");
}

static struct strings *add_row(const struct explanation *explanation, const char *name,
                               const char *where, const double values[2], struct table *table)
{
    struct strings *row = table_add_row(table);
    strings_add_owned(row, wording_cut(name, NAME_COLUMNS));
    strings_add_all(row, where, NULL);
    for (size_t side = 0; side < explanation_count_sides(explanation); side++)
        strings_addf(row, "%.0f", values[side]);
    if (explanation_count_sides(explanation) == 2)
        strings_addf(row, "%+.0f", round(values[1] - values[0]) + 0.0);
    return row;
}

static void add_part(const struct explanation *explanation, const struct count_part *part,
                     struct table *table)
{
    if (isnan(part->values[0] + part->values[1]))
        return;
    struct strings *row = add_row(explanation, part->name, NULL, part->values, table);
    if (part->changed)
        strings_add(row, wording_change_of(true, part->values[1] / part->values[0] - 1).text);
}

static void add_parts(const struct explanation *explanation, struct text_writer *writer)
{
    const struct count_diffs *diffs = &explanation->counts;
    AUTO(table) table = {0};
    add_header(explanation, "part", NULL, &table);
    FOR_EACH (part, diffs->parts, PART_COUNT)
        add_part(explanation, part, &table);
    add_part(explanation, &diffs->total, &table);
    text_writer_heading(writer, "Instructions per transaction");
    text_writer_table(writer, &table);
    text_writer_paragraph(
        writer,
        "Kernel and user add up to the total. So do server, client and other, each with its work in the kernel.%s",
        explanation_count_sides(explanation) == 2 ? " A percentage marks a change beyond the noise."
                                                  : "");
}

static void add_functions(const struct explanation *explanation, struct text_writer *writer)
{
    const struct count_diffs *diffs = &explanation->counts;
    size_t shown = MIN_OF(diffs->function_count, FUNCTIONS_SHOWN);
    AUTO(table) table = {0};
    add_header(explanation, "function", "in", &table);
    FOR_EACH (function, diffs->functions, shown)
        add_row(explanation, function->name, function->where, function->values, &table);
    if (shown < diffs->function_count) {
        double rest[2];
        count_diffs_rest(diffs, shown, rest);
        AUTO_FREE char *name = xformat("%zu more", diffs->function_count - shown);
        add_row(explanation, name, "", rest, &table);
    }
    add_row(explanation, "total", "", diffs->total.values, &table);
    text_writer_heading(writer, "Functions, without their callees");
    text_writer_table(writer, &table);
}

void count_tables_text(const struct explanation *explanation, struct text_writer *writer)
{
    add_parts(explanation, writer);
    if (explanation->counts.function_count)
        add_functions(explanation, writer);
}

json_t *count_tables_json(const struct count_diffs *diffs, size_t max)
{
    size_t shown = MIN_OF(diffs->function_count, max);
    json_t *functions = json_array();
    FOR_EACH (function, diffs->functions, shown)
        json_array_append_new(functions, json_pack("{so so so}", "name", json_text(function->name),
                                                   "where", json_text(function->where), "values",
                                                   json_pair(function->values)));
    json_t *root = json_pack("{so so so so}", "total", json_pair(diffs->total.values), "noise",
                             json_finite(diffs->margin), "parts",
                             comparison_json_parts(diffs->parts), "functions", functions);
    double rest[2];
    count_diffs_rest(diffs, shown, rest);
    if (shown < diffs->function_count)
        json_object_set_new(root, "rest",
                            json_pack("{sI so}", "functions",
                                      (json_int_t)(diffs->function_count - shown), "values",
                                      json_pair(rest)));
    return root;
}
