/* pgboot shell */
#include "campaign/terminal.h"
#include "cli/run_options.h"

static struct error *run_shell(const struct call *call)
{
    AUTO(run_options) options = {0};
    run_options_from_call(call, &options);
    return terminal_run(&options);
}

const struct command shell_command = {
    .name = "shell",
    .summary = "boot to a BusyBox prompt, with PostgreSQL up and loaded",
    .arguments = "[EXPERIMENT] [--set NAME=VALUE]... [--box FILE] [--quick]",
    .description = "The guest is set up as for the experiment's first run. Commands can also be\n"
                   "piped in. Nothing is kept.",
    .example =
        "pgboot shell --set scale=10\necho 'uname -r' | pgboot shell --set kernel=debian:trixie",
    .max_arguments = 1,
    .options = (const struct command_option[]){EXPERIMENT_OPTIONS, {0}},
    .run = run_shell,
};
