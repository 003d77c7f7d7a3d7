/* pgboot explain */
#include "analysis/explain/pairing.h"
#include "cli/compare_options.h"
#include "report/explanation.h"
#include "report/json_values.h"

#include <stdio.h>

static struct error *run_explain(const struct call *call)
{
    size_t as_json = 0;
    TRY(call_choice(call, "format", "text json", &as_json));
    AUTO(result_set) results = {0};
    AUTO(comparison) comparison = {0};
    TRY(compare_options_apply(call, EXPLAIN_RECORDS, false, &results, &comparison));
    AUTO(strings) conditions = {0};
    call_values(call, "where", &conditions);
    struct pairing pairing;
    TRY(pairing_choose(&comparison, fields_get(&call->options, "candidate"), &conditions,
                       &pairing));

    AUTO(explanation) explanation = {0};
    explanation_make(&comparison, pairing.groups[0], pairing.groups[1], &explanation);
    if (pairing.matches > 1)
        strings_addf(&explanation.warnings,
                     "Of %zu configurations, this one differs most. Choose another with --where "
                     "NAME=VALUE.",
                     pairing.matches);
    if (as_json) {
        json_auto_t *json = explanation_json(&explanation);
        json_print(json);
        return NULL;
    }
    AUTO(text_writer) writer = {0};
    explanation_text(&explanation, &writer);
    fputs(buf_text(&writer.text), stdout);
    return NULL;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "show why the candidate is slower or faster than the baseline",
    .arguments = "RESULTS... --baseline VALUE --candidate VALUE [OPTION]...",
    .description =
        "Compares the per-transaction metrics of the baseline and the candidate in one\n"
        "configuration, and ranks those that changed by more than their noise.\n"
        "Functions are ranked too if the runs were counted or had profile = yes. If the\n"
        "setting has at most two values, --baseline and --candidate can be left out.",
    .example = "pgboot explain results --baseline 4.2.8 --candidate 4.3.0 --where clients=32\n"
               "pgboot explain results --by pooler --format json",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"by", 0, "NAME", "the setting to compare; default: the first that varies"},
            {"baseline", 0, "VALUE", "the value to compare with; by default the first"},
            {"candidate", 0, "VALUE", "the value to explain"},
            {"where", 0, "NAME=VALUE", "the configuration; by default the most changed"},
            {"format", 0, "FORMAT", "text (the default) or json"},
            ENCODING_OPTION,
            {0},
        },
    .run = run_explain,
};
