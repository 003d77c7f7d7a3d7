/* pgboot box */
#include "campaign/box_check.h"
#include "cli/command.h"

#include <stdio.h>

static void print_part(const char *part, bool ok, const char *text)
{
    AUTO(strings) lines = strings_of_split(text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        printf("%-13s %-7s %s\n", i ? "" : part, i ? "" : ok ? "ok" : "FAILED", lines.items[i]);
    fflush(stdout);
}

static struct error *run_check(const struct call *call)
{
    AUTO(run_options) options = {
        .box = call->arguments.items[0], .quick = true, .encoding = call_encoding(call)};
    call_values(call, "set", &options.sets);
    return box_check_run(&options, !fields_get(&call->options, "no-boot"), print_part);
}

static const struct command check_command = {
    .name = "check",
    .summary = "test each part of a box, and report which is misconfigured",
    .arguments = "FILE [--no-boot] [--set NAME=VALUE]...",
    .description = "Tests the power switch, the console and the boot root; over SSH, the login,\n"
                   "kexec and the drivers. Then it RESETS the box, runs a short benchmark on it,\n"
                   "and returns it to its own disk.",
    .example = "pgboot box check box7.ini --no-boot\n"
               "pgboot box check box7.ini --set kernel=4.3.0 --set storage=disk",
    .min_arguments = 1,
    .max_arguments = 1,
    .options =
        (const struct command_option[]){
            {"no-boot", 0, NULL, "do not reset the box; skip the trial boot"},
            {"set", 0, "NAME=VALUE", "a setting for the trial boot"},
            ENCODING_OPTION,
            {0},
        },
    .run = run_check,
};

const struct command box_command = {
    .name = "box",
    .summary = "check a box",
    .example = "pgboot box check box7.ini",
    .subcommands = (const struct command *const[]){&check_command, NULL},
};
