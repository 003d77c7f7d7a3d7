/* The history of `pgboot watch` as a page without scripts, with a chart for each configuration. */
#pragma once

#include "watch/watch_dir.h"

/* Replaces WATCH_INDEX. */
struct error *index_page_write(const struct watch_dir *dir);
