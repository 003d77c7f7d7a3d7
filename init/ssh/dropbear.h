/* The SSH server of a boot that has the appended archive for it. */
#pragma once

#include "util/fields.h"

/* Forks a process that sets up the network and becomes Dropbear. A failure is printed. */
void dropbear_start(struct fields *config);
