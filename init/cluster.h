/* A new, empty data directory: a copy of the build's template, or else made by initdb. */
#ifndef PGBOOT_INIT_CLUSTER_H
#define PGBOOT_INIT_CLUSTER_H

#include "init/storage.h"

#define CLUSTER_DIR STORAGE_DATA "/pg"

struct error *cluster_create(const char *bindir, bool wal_apart);

#endif
