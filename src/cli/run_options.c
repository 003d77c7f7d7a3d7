#include "cli/run_options.h"

#include "experiment/experiment_file.h"

#include <time.h>

void run_options_from_call(const struct call *call, struct run_options *options)
{
    options->experiment = call->arguments.count ? call->arguments.items[0] : NULL;
    options->box = fields_get(&call->options, "box");
    options->encoding = call_encoding(call);
    options->quick = fields_get(&call->options, "quick");
    options->count = fields_get(&call->options, "count");
    call_values(call, "set", &options->sets);
    const char *toolchain = fields_get(&call->options, "toolchain");
    AUTO_FREE char *quoted = toolchain ? experiment_quote("toolchain", toolchain) : NULL;
    if (quoted)
        strings_addf(&options->sets, "toolchain=%s", quoted);
}

struct error *run_options_folder(const struct call *call, const char *prefix, char **folder)
{
    char dated[64];
    time_t now = time(NULL);
    strftime(dated, sizeof(dated), "%Y%m%d-%H%M%S", localtime(&now));
    const char *given = fields_get(&call->options, "output");
    *folder = given ? xstrdup(given) : xformat("%s-%s", prefix, dated);
    return **folder ? NULL : error_input("-o needs the name of a folder");
}
