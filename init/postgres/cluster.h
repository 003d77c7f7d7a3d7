/* A new, empty data directory: a copy of the build's template, or else the work of initdb. */
#pragma once

#include "init/machine/storage.h"

#define CLUSTER_DIR STORAGE_DATA "/pg"

/* With lowmem it has no template databases, and its WAL segment is a sparse file. */
struct error *cluster_create(const char *bindir, const struct run_settings *settings, bool lowmem);
