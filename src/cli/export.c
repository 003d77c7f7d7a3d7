/* pgboot export */
#include "results/export.h"
#include "cli/command.h"
#include "common/notice.h"

static struct error *run_export(const struct call *call)
{
    size_t table = 0;
    size_t format = 0;
    TRY(call_choice(call, "table", EXPORT_TABLES, &table));
    TRY(call_choice(call, "format", EXPORT_FORMATS, &format));
    AUTO(study) study = {0};
    TRY(load_study(&call->arguments, export_needs((enum export_table)table), &study));
    for (size_t i = 0; i < study.warnings.count; i++)
        notice_warning("%s", study.warnings.items[i]);
    export_write(&study, (enum export_table)table, (enum export_format)format, stdout);
    return NULL;
}

const struct command export_command = {
    .name = "export",
    .summary = "write results as CSV or JSON",
    .arguments = "RESULTS [--format csv|json] [--table runs|boots|facts|samples|profiles]",
    .description = "RESULTS is a results folder, a table or pgbench's output. The table of runs\n"
                   "has a row for each run: its settings, then its outcome.",
    .example =
        "pgboot export results > runs.csv\npgboot export results --table facts --format json",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"format", 0, "FORMAT", "csv (the default) or json"},
            {"table", 0, "TABLE", "runs (the default), boots, facts, samples or profiles"},
            {0},
        },
    .run = run_export,
};
