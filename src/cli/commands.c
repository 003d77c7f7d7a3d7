#include "cli/commands.h"

#include "host/paths.h"
#include "model/version.h"

#include <stdio.h>

/* Each is defined in the file of its name. */
extern const struct command run_command, disk_command, compare_command, report_command,
    explain_command, pxe_command, plan_command, collect_command, export_command, import_command,
    shell_command, box_command, bisect_command, watch_command, kernel_command, postgres_command,
    cache_command, settings_command, status_command, bundle_command;

static struct error *run_pgboot(const struct call *call)
{
    if (!fields_get(&call->options, "version"))
        return error_input("a command is missing; see pgboot --help");
    puts("pgboot " PGBOOT_VERSION);
    return NULL;
}

static void print_paths(void)
{
    AUTO_FREE char *experiments = paths_source("experiments");
    AUTO_FREE char *cache = paths_cache("");
    printf("\nReady-made experiments and box files: %s/\nThe cache: %s\n", experiments, cache);
}

const struct command pgboot_command = {
    .name = "pgboot",
    .summary = "benchmark PostgreSQL on many Linux kernels, with one userspace",
    .description = "Each command has --help. The exit status is 0 for success, 1 if the work\n"
                   "failed or is incomplete, 2 for bad usage or input, and 3 for a regression.",
    .example = "pgboot run --set clients=1,4 -o results\npgboot export results",
    .options = (const struct command_option[]){{"version", 'V', NULL, "show the version"}, {0}},
    .run = run_pgboot,
    .end_help = print_paths,
    .subcommands =
        (const struct command *const[]){
            &run_command,      &plan_command,     &status_command,
            &collect_command,  &import_command,   &export_command,
            &compare_command,  &report_command,   &explain_command,
            &bisect_command,   &watch_command,    &bundle_command,
            &pxe_command,      &box_command,      &disk_command,
            &shell_command,    &settings_command, &kernel_command,
            &postgres_command, &cache_command,    NULL,
        },
};
