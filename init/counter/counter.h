/* Counts the instructions of a run, by function. docs/counting.md describes it. */
#pragma once

#include "init/counter/code_map.h"
#include "model/run_settings.h"
#include "util/error.h"

/* Call it before the client starts. Counting begins with the client's first statement. */
struct error *counter_begin(struct code_map *map, const struct run_settings *settings);
/*
 * Call it after every counter_begin(). Unless the run has failed, it replaces the client's times in
 * metrics with the counts, and adds the functions as the rows of `profile` records.
 */
struct error *counter_end(struct code_map *map, struct error *failure, struct fields *metrics,
                          struct rows *records);
