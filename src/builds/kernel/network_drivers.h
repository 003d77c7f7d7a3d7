/* The network drivers that a kernel's entry keeps for machines that are reached over SSH. */
#pragma once

#include <stdbool.h>

/* Their modules' names, with spaces between them. None of them needs a firmware file. */
extern const char network_drivers_packed[];

bool network_drivers_are_packed(const char *module);
/* The option, without CONFIG_, that builds a driver, packed or not. The caller frees it. */
char *network_drivers_option(const char *module);
