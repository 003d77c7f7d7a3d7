/* pgboot bisect */
#include "bisect/bisect.h"

#include "analysis/explain/explain.h"
#include "cli/run_options.h"
#include "model/run_columns.h"
#include "report/bisection.h"
#include "results/load.h"
#include "util/text.h"

#include <stdio.h>

#define DEFAULT_MAX_BOOTS 200
#define MIN_MAX_BOOTS (2 * SEARCH_FIRST_BOOTS)

static struct error *read_options(const struct call *call, struct bisect_options *options)
{
    const struct fields *arguments = &call->options;
    static const char *const needed[] = {"by", "good", "bad"};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!fields_get(arguments, needed[i]))
            return error_input("bisect needs --%s; see `pgboot bisect --help`", needed[i]);
    size_t by = 0;
    struct compare_options compare;
    TRY(call_choice(call, "by", "kernel postgres config", &by));
    TRY(compare_options_read(arguments, &compare));
    options->metric = compare.metric;
    if (options->metric)
        TRY(metric_check(options->metric));
    int64_t boots = fields_get_int(arguments, "max-boots", 0);
    if (fields_get(arguments, "max-boots") && boots < MIN_MAX_BOOTS)
        return error_input("--max-boots must be a whole number from %d", MIN_MAX_BOOTS);
    options->limits = (struct search_limits){
        .threshold = compare.threshold, .max_boots = boots ? (size_t)boots : DEFAULT_MAX_BOOTS};
    options->candidates = (struct candidate_options){
        (enum bisect_by)by, fields_get(arguments, "by"), fields_get(arguments, "good"),
        fields_get(arguments, "bad"), fields_get(arguments, "git")};
    return NULL;
}

/* The command line that repeats this bisection, without -o and --format. */
static void list_command(const struct call *call, struct strings *words)
{
    strings_add_all(words, "pgboot", "bisect",
                    call->arguments.count ? call->arguments.items[0] : NULL, NULL);
    FOR_EACH_FIELD (option, &call->options) {
        if (text_has_word("output format", option->name))
            continue;
        strings_addf(words, "--%s", option->name);
        if (!text_has_word("quick count", option->name))
            strings_add(words, option->value);
    }
}

static struct error *print_answer(const struct call *call, const struct bisection_answer *answer,
                                  const char *folder, bool as_json)
{
    AUTO(strings) paths = {0};
    AUTO(result_set) results = {0};
    strings_add(&paths, folder);
    TRY(load_results(&paths, &(struct result_options){.boots = true, .records = EXPLAIN_RECORDS},
                     &results));
    if (as_json) {
        json_auto_t *json = bisection_json(answer, &results);
        json_dumpf(json, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
        putchar('\n');
    } else {
        AUTO(strings) words = {0};
        AUTO(text_writer) writer = {0};
        list_command(call, &words);
        bisection_text(answer, &results, &words, &writer);
        fputs(buf_text(&writer.text), stdout);
    }
    fflush(stdout);
    return NULL;
}

static struct error *run_bisect(const struct call *call)
{
    size_t as_json = 0;
    AUTO(run_options) campaign = {0};
    AUTO_FREE char *folder = NULL;
    struct bisect_options options = {.campaign = &campaign};
    run_options_from_call(call, &campaign);
    TRY(call_choice(call, "format", "text json", &as_json));
    TRY(read_options(call, &options));
    TRY(run_options_folder(call, "bisect", &folder));
    options.folder = folder;

    AUTO_PTR(bisect) bisect = NULL;
    TRY(bisect_run(&options, &bisect));
    struct bisection_answer answer = bisect_answer(bisect);
    TRY(print_answer(call, &answer, folder, as_json));
    bool named = answer.outcome->end == SEARCH_FOUND;
    for (size_t i = 0; i < answer.outcome->culprit_count; i++)
        named &= answer.outcome->culprits[i].node_count == 1;
    return named ? NULL : error_failed("no culprit was named; the measurements are in %s", folder);
}

const struct command bisect_command = {
    .name = "bisect",
    .summary = "find the kernel, commit or config option that changed the speed",
    .arguments = "[EXPERIMENT] --by kernel|postgres|config --good A --bad B [--git TREE] [-o DIR]",
    .description =
        "It measures both ends, then always tests the most informative candidate, skips\n"
        "those that do not build or boot, and confirms the culprit with fresh boots.\n"
        "A is the older end, even for an improvement. To resume, repeat the command\n"
        "with the same -o. With --count, each step takes one boot.",
    .example = "pgboot bisect test.ini --by kernel --good 3.19.8 --bad 4.7.6 -o since\n"
               "pgboot bisect test.ini --by kernel --git ~/linux --good v4.2 --bad v4.3 -o commit\n"
               "pgboot bisect test.ini --by config --git ~/linux --good a.config --bad b.config",
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"by", 0, "WHAT", "kernel, postgres or config"},
            {"good", 0, "A", "a value of that setting, a revision, or a config"},
            {"bad", 0, "B", "the same for the other end"},
            {"git", 0, "TREE", "search its commits; for --by config, build its HEAD"},
            {"metric", 0, "COLUMN", "by default tps, instructions_per_tx or elapsed_ms"},
            {"threshold", 0, "PERCENT", "the smallest change that matters: 2%, or 0.2% if counted"},
            {"max-boots", 0, "N", "give up after N boots; by default 200"},
            RUN_OPTIONS,
            {"format", 0, "FORMAT", "text (the default) or json"},
            {"output", 'o', "DIR", "the results folder; by default bisect-DATE-TIME"},
            {0},
        },
    .run = run_bisect,
};
