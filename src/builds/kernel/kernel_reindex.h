/* pgboot 1.0.0 indexed modules with the host's depmod, whose version so became part of the id. */
#pragma once

#include "builds/kernel/kernel_entry.h"

/* Replaces the kernel with the entry that this host's depmod makes of it, if that has this id. */
struct error *kernel_reindex_as(const char *id, struct kernel *kernel);
