/* pgboot export */
#include "results/export.h"
#include "analysis/compare/wording.h"
#include "bundle/open.h"
#include "cli/compare_options.h"
#include "host/notice.h"
#include "results/folded.h"
#include "results/where.h"

static bool has_counted_runs(const struct dataframe *runs)
{
    for (size_t row = 0; row < runs->rows; row++)
        if (runs_is_counted(runs, row))
            return true;
    return false;
}

static struct error *run_export(const struct call *call)
{
    size_t table = 0;
    size_t format = 0;
    TRY(call_choice(call, "table", EXPORT_TABLES, &table));
    TRY(call_choice(call, "format", EXPORT_FORMATS, &format));
    AUTO(strings) conditions = {0};
    call_values(call, "where", &conditions);
    bool folded = format == EXPORT_FOLDED;
    if (folded && fields_get(&call->options, "table") && table != EXPORT_PROFILES)
        return error_input("--format folded works only with --table profiles");
    table = folded ? EXPORT_PROFILES : table;
    AUTO(result_set) results = {0};
    struct result_options options = *export_needs((enum export_table)table);
    options.encoding = call_encoding(call);
    TRY(bundle_load_results(&call->arguments, &options, &results));
    TRY(where_apply(&results, &conditions));
    if (folded)
        TRY(folded_write(&results, stdout));
    if (has_counted_runs(&results.runs))
        notice("%s", WORDING_COUNTED);
    for (size_t i = 0; i < results.warnings.count; i++)
        notice_warning("%s", results.warnings.items[i]);
    if (!folded)
        export_write(&results, (enum export_table)table, (enum export_format)format, stdout);
    return NULL;
}

const struct command export_command = {
    .name = "export",
    .summary = "write results as CSV or JSON, or profiles as folded stacks",
    .arguments = "RESULTS [--format csv|json|folded] [--table TABLE] [--where NAME=VALUE]...",
    .description = "RESULTS is a results folder, a bundle, a table or pgbench's output. The table\n"
                   "of runs has a row for each run: its settings, then its outcome.",
    .example =
        "pgboot export results > runs.csv\npgboot export results --table facts --format json\n"
        "pgboot export results --format folded --where kernel=4.3.0 | flamegraph.pl > 4.3.0.svg",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"format", 0, "FORMAT", "csv (the default), json, or folded for the profiles' stacks"},
            {"table", 0, "TABLE", "runs (the default), boots, facts, samples or profiles"},
            WHERE_OPTION,
            ENCODING_OPTION,
            {0},
        },
    .run = run_export,
};
