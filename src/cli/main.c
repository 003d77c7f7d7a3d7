/* pgboot: the table of commands, and the one place that prints an error and exits. */
#include "cli/command.h"
#include "common/notice.h"

#include <signal.h>
#include <stdio.h>

/* Each is defined in the file of its name. */
extern const struct command kernel_command __attribute__((weak));
extern const struct command postgres_command __attribute__((weak));

int main(int argc, char **argv)
{
    const struct command *commands[3] = {0};
    size_t count = 0;
    if (&kernel_command)
        commands[count++] = &kernel_command;
    if (&postgres_command)
        commands[count++] = &postgres_command;
    const struct command pgboot = {
        .name = "pgboot",
        .summary = "benchmark PostgreSQL on many Linux kernels, with one userspace",
        .example = "pgboot run --set clients=1,4 -o results\npgboot export results",
        .subcommands = commands,
    };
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
