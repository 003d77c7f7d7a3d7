/* What the processor is, as x86-64 and arm64 each tell it. */
#pragma once

#include "util/fields.h"

#include <stdbool.h>

/* Adds cpu.model, cpu.stepping, cpu.microcode and cpu.flags, as far as root/proc/cpuinfo has them.
 */
void processor_read_facts(const char *root, struct fields *facts);
/* Whether QEMU translates its instructions. */
bool processor_is_emulated(void);
