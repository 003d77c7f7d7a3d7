#include "tests/unit/compared.h"

#include "analysis/compare/wording.h"
#include "store/tables.h"
#include "tests/unit/support.h"

void compared_add(struct compared *compared, const char *fields, const char *tps)
{
    compared_add_metric(compared, fields, "tps", tps);
}

void compared_add_metric(struct compared *compared, const char *fields, const char *metric,
                         const char *list)
{
    struct dataframe *runs = &compared->results.runs;
    AUTO(strings) values = strings_of_split(list, " ");
    for (size_t i = 0; i < values.count; i++) {
        AUTO(fields) run = {0};
        assert_ok(fields_decode(&run, fields));
        fields_set(&run, metric, values.items[i]);
        if (!fields_get(&run, "boot"))
            fields_setf(&run, "boot", "own-%zu", runs->rows);
        dataframe_add_fields(runs, &run);
        FOR_EACH_FIELD (field, &run)
            dataframe_column(runs, field->name)->setting = !column_find(run_columns, field->name);
    }
    if (dataframe_find(runs, RESULT_SET_SOURCE))
        dataframe_find(runs, RESULT_SET_SOURCE)->setting = false;
}

struct error *compared_run(struct compared *compared, const char *arguments)
{
    AUTO(fields) fields = {0};
    struct compare_options options;
    comparison_free(&compared->comparison);
    TRY(fields_decode(&fields, arguments));
    TRY(compare_options_read(&fields, &options));
    return comparison_make(&compared->results, &options, &compared->comparison);
}

const char *compared_verdicts(struct compared *compared)
{
    const struct comparison *comparison = &compared->comparison;
    buf_truncate(&compared->text, 0);
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count) {
        AUTO_FREE char *cell = wording_cell(comparison, contrast->baseline->cell, SIZE_MAX);
        buf_printf(&compared->text, "%s%s%s %s %zu %zu %s\n", cell, *cell ? ": " : "",
                   wording_side(comparison, contrast->baseline->side),
                   wording_side(comparison, contrast->candidate->side), contrast->n[0],
                   contrast->n[1], verdict_name(contrast->verdict));
    }
    return buf_text(&compared->text);
}

const char *compared_findings(struct compared *compared)
{
    const struct finding *findings = compared->comparison.findings;
    buf_truncate(&compared->text, 0);
    for (size_t i = 0; i < compared->comparison.finding_count; i++)
        buf_printf(&compared->text, "%s: %s\n", finding_kind_name(findings[i].kind),
                   findings[i].text);
    return buf_text(&compared->text);
}

const char *compared_differences(struct compared *compared)
{
    buf_truncate(&compared->text, 0);
    FOR_EACH (each, compared->comparison.differences, compared->comparison.difference_count)
        buf_printf(&compared->text, "%s%s: %s %s\n", each->matters ? "" : "(minor) ", each->name,
                   wording_value(each->values[0]), wording_value(each->values[1]));
    return buf_text(&compared->text);
}

const char *compared_warnings(struct compared *compared)
{
    buf_truncate(&compared->text, 0);
    for (size_t i = 0; i < compared->comparison.warnings.count; i++)
        buf_printf(&compared->text, "%s\n", compared->comparison.warnings.items[i]);
    return buf_text(&compared->text);
}

void compared_free(struct compared *compared)
{
    comparison_free(&compared->comparison);
    result_set_free(&compared->results);
    buf_free(&compared->text);
}
