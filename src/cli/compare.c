/* pgboot compare */
#include "analysis/compare/gate.h"
#include "bundle/archive.h"
#include "cli/compare_options.h"
#include "host/notice.h"
#include "report/comparison_json.h"
#include "report/comparison_text.h"
#include "report/json_values.h"
#include "report/reproduction_output.h"
#include "results/where.h"
#include "util/text.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum format {
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON,
};

static void print(const struct comparison *comparison, enum format format)
{
    if (format == FORMAT_JSON) {
        json_auto_t *json = comparison_json(comparison);
        json_print(json);
        return;
    }
    AUTO(text_writer) writer = {.markdown = format == FORMAT_MARKDOWN};
    comparison_text(comparison, &writer);
    fputs(buf_text(&writer.text), stdout);
}

/* The warnings are part of the output. Repeat them on stderr if the output is redirected. */
static void repeat_warnings(const struct comparison *comparison)
{
    struct stat out;
    struct stat err;
    if (fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
        out.st_dev == err.st_dev && out.st_ino == err.st_ino)
        return;
    for (size_t i = 0; i < comparison->warnings.count; i++)
        notice_warning("%s", comparison->warnings.items[i]);
}

/* by may be NULL, and is used unless the call has its own. */
static struct error *compare_paths(const struct call *call, const struct strings *paths,
                                   const char *by, struct result_set *results,
                                   struct comparison *comparison)
{
    struct compare_options options;
    AUTO(strings) conditions = {0};
    call_values(call, "where", &conditions);
    TRY(compare_options_read(&call->options, &options));
    options.by = options.by ? options.by : by;
    TRY(compare_options_load(call, paths, "facts samples", results));
    TRY(where_apply(results, &conditions));
    return comparison_make(results, &options, comparison);
}

static struct error *finish(const struct call *call, const struct comparison *comparison)
{
    if (fflush(stdout) != 0)
        return error_system("cannot write the output");
    return fields_get(&call->options, "fail-on-regression") ? gate_check(comparison) : NULL;
}

/* Each is compared on its own, since the figures of two machines are never pooled. */
static struct error *compare_repeat(const struct call *call, size_t bundle, enum format format)
{
    AUTO(strings) first = STRINGS(call->arguments.items[bundle]);
    AUTO(strings) second = STRINGS(call->arguments.items[!bundle]);
    AUTO(result_set) theirs = {0};
    AUTO(result_set) mine = {0};
    AUTO(comparison) original = {0};
    AUTO(comparison) repeat = {0};
    TRY(compare_paths(call, &first, NULL, &theirs, &original));
    TRY(error_wrap(compare_paths(call, &second, original.by.name, &mine, &repeat), "%s",
                   second.items[0]));
    AUTO(reproduction) reproduction = {.original = &original, .repeat = &repeat};
    reproduction_make(&reproduction);
    for (size_t i = 0; i < repeat.warnings.count; i++)
        notice_warning("%s: %s", second.items[0], repeat.warnings.items[i]);
    if (format == FORMAT_JSON) {
        json_auto_t *json = reproduction_json(&reproduction);
        json_print(json);
    } else {
        AUTO(text_writer) writer = {.markdown = format == FORMAT_MARKDOWN};
        reproduction_text(&reproduction, &writer);
        fputs(buf_text(&writer.text), stdout);
    }
    return finish(call, &repeat);
}

static struct error *run_compare(const struct call *call)
{
    size_t format = 0;
    TRY(call_choice(call, "format", "text markdown json", &format));
    bool pair =
        call->arguments.count == 2 && !text_has_word(RESULT_SET_SOURCE " box " RESULT_SET_HARDWARE,
                                                     fields_get_or(&call->options, "by", ""));
    for (size_t i = 0; pair && i < 2; i++)
        if (bundle_archive_is(call->arguments.items[i]))
            return compare_repeat(call, i, (enum format)format);
    AUTO(result_set) results = {0};
    AUTO(comparison) comparison = {0};
    TRY(compare_paths(call, &call->arguments, NULL, &results, &comparison));
    repeat_warnings(&comparison);
    print(&comparison, (enum format)format);
    return finish(call, &comparison);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "show what changed, how certain that is, and what else differs",
    .arguments = "RESULTS... [--by NAME] [--baseline VALUE|previous] [OPTION]...",
    .description = "RESULTS are results directories, or tables that `import` reads as they are.\n"
                   "Each value of one setting is compared with the baseline, separately for each\n"
                   "configuration of the others. The verdict is slower, faster, same or unsure.\n"
                   "With a bundle and one other result, it says what the other has reproduced.",
    .example = "pgboot compare results\n"
               "pgboot compare results --by kernel --baseline previous --metric latency_p99_ms\n"
               "pgboot compare results --by postgres --fail-on-regression",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .options =
        (const struct command_option[]){
            COMPARE_OPTIONS,
            WHERE_OPTION,
            ENCODING_OPTION,
            {"format", 0, "FORMAT", "text (the default, in 72 columns), markdown or json"},
            {"fail-on-regression", 0, NULL,
             "exit with 3 if slower, with 1 if that cannot be ruled out"},
            {0},
        },
    .run = run_compare,
};
