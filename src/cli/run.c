/* pgboot run */
#include "bundle/archive.h"
#include "bundle/open.h"
#include "campaign/campaign.h"
#include "cli/compare_options.h"
#include "cli/run_options.h"
#include "report/summary.h"

#include <stdio.h>

#define JOBS_MAX 256

static struct error *read_jobs(const struct call *call, int *jobs)
{
    const char *given = fields_get(&call->options, "jobs");
    int64_t count = fields_get_int(&call->options, "jobs", 0);
    if (given && (count < 1 || count > JOBS_MAX))
        return error_input("--jobs takes a whole number from 1 to %d, not \"%s\"", JOBS_MAX, given);
    *jobs = (int)count;
    return NULL;
}

static struct error *open_if_bundle(const struct call *call, const char *folder,
                                    struct bundle *bundle, struct run_options *options)
{
    AUTO(strings) paths = {0};
    call_values(call, "with", &paths);
    struct bundle_repeat repeat = {folder, &paths, fields_get(&call->options, "yes")};
    if (options->experiment && bundle_archive_is(options->experiment))
        return bundle_prepare_run(bundle, &repeat, options);
    return paths.count || repeat.agreed ? error_input("--with and --yes are for a light bundle")
                                        : NULL;
}

static struct error *run_run(const struct call *call)
{
    AUTO(run_options) options = {0};
    run_options_from_call(call, &options);
    options.until_sure = &call->options;
    TRY(read_jobs(call, &options.jobs));
    AUTO_FREE char *folder = NULL;
    TRY(run_options_folder(call, "results", &folder));
    AUTO(bundle) bundle = {0};
    TRY(open_if_bundle(call, folder, &bundle, &options));

    AUTO(dataframe) runs = {0};
    AUTO(buf) text = {0};
    struct error *error = campaign_run(&options, folder, &runs);
    summary_format(&runs, &text);
    fputs(buf_text(&text), stdout);
    fflush(stdout);
    return error;
}

const struct command run_command = {
    .name = "run",
    .summary = "boot the kernels of an experiment, and measure",
    .arguments = "[EXPERIMENT|BUNDLE] [--set NAME=VALUE]... [--box FILE] [--quick]\n"
                 "                  [--count [--jobs N]] [--until-sure] [-o DIR]",
    .description = "To resume, run it again with the same -o. Without EXPERIMENT it then uses the\n"
                   "folder's stored experiment, to which --set can add boots, kernels, client\n"
                   "counts or profile=yes. `pgboot settings` lists the settings.\n"
                   "--until-sure adds rounds where `pgboot compare` has no verdict yet, and\n"
                   "takes that command's --by, --baseline, --metric and --threshold.",
    .example = "pgboot run --set clients=1,4 --set duration=2s --set boots=1 -o results\n"
               "pgboot run experiments/kernel-4.3.ini --box big.ini -o big",
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            RUN_OPTIONS,
            {"output", 'o', "DIR", "the results folder; by default results-DATE-TIME"},
            {"jobs", 'j', "N", "the most counted boots at a time; by default one for each CPU"},
            {"until-sure", 0, NULL, "then add boots where there is no verdict yet"},
            {"max-boots", 0, "N", "the most rounds for --until-sure; by default 4 times boots"},
            COMPARE_OPTIONS,
            {"with", 0, "NAME=PATH", "your copy of a source tree that a light bundle needs"},
            {"yes", 0, NULL, "build what a light bundle says, without being asked"},
            {0},
        },
    .run = run_run,
};
