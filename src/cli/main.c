/* pgboot: the table of commands, and the one place that prints an error and exits. */
#include "cli/command.h"
#include "common/notice.h"

#include <signal.h>
#include <stdio.h>

/* Each is defined in the file of its name. */
extern const struct command run_command, disk_command, compare_command, report_command,
    explain_command, pxe_command, plan_command, collect_command, export_command, import_command,
    shell_command, box_command, bisect_command, kernel_command, postgres_command, settings_command;

static const struct command pgboot = {
    .name = "pgboot",
    .summary = "benchmark PostgreSQL on many Linux kernels, with one userspace",
    .description = "Each command has --help. The exit status is 0 for success, 1 if the work\n"
                   "failed or is incomplete, 2 for bad usage or input, and 3 for a regression.",
    .example = "pgboot run --set clients=1,4 -o results\npgboot export results",
    .subcommands =
        (const struct command *const[]){
            &run_command,
            &plan_command,
            &collect_command,
            &import_command,
            &export_command,
            &compare_command,
            &report_command,
            &explain_command,
            &bisect_command,
            &pxe_command,
            &box_command,
            &disk_command,
            &shell_command,
            &settings_command,
            &kernel_command,
            &postgres_command,
            NULL,
        },
};

int main(int argc, char **argv)
{
    /* A file that reaches its size limit is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    AUTO_PTR(error) error = command_dispatch(&pgboot, argc, argv);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error = error_system("cannot write the output");
    if (!error)
        return 0;
    notice("%s", error->message);
    return (int)error->kind;
}
