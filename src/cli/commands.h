/* The table of all commands, behind the program and its man pages. */
#ifndef PGBOOT_CLI_COMMANDS_H
#define PGBOOT_CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command pgboot_command;

#endif
