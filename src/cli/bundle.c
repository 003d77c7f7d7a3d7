/* pgboot bundle */
#include "bundle/create.h"
#include "cli/command.h"
#include "host/notice.h"
#include "host/shell_word.h"

static struct error *run_bundle(const struct call *call)
{
    AUTO(strings) kept = {0};
    call_values(call, "keep", &kept);
    struct bundle_request request = {.results = call->arguments.items[0],
                                     .output = fields_get_or(&call->options, "output", ""),
                                     .light = fields_get(&call->options, "light"),
                                     .kept = &kept};
    if (!*request.output)
        return error_input("-o FILE is missing, such as -o study.tar.gz");
    TRY(bundle_create(&request));
    AUTO_FREE char *word = shell_word(request.output);
    notice("wrote %s; `pgboot run %s -o mine` repeats it", request.output, word);
    return NULL;
}

const struct command bundle_command = {
    .name = "bundle",
    .summary = "pack a campaign into one file, for someone else to repeat",
    .arguments = "DIR -o FILE [--light] [--keep TEXT]...",
    .description = "FILE has the experiment, its scripts, the image, kernels, builds and results,\n"
                   "without your host names, addresses and paths. `run`, `compare`, `explain`,\n"
                   "`report` and `export` take it as it is.",
    .example = "pgboot bundle study -o study.tar.gz\n"
               "pgboot run study.tar.gz --box theirs.ini -o mine\n"
               "pgboot compare study.tar.gz mine",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"output", 'o', "FILE", "the bundle, a gzipped tar archive"},
            {"light", 0, NULL, "with recipes and hashes in place of the binaries"},
            {"keep", 0, "TEXT", "a text that looks private, but may be given away"},
            {0},
        },
    .run = run_bundle,
};
