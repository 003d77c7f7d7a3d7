/* Writes profiles as folded stacks, the input of flamegraph.pl and similar tools. */
#pragma once

#include "model/result_set.h"
#include "util/error.h"

#include <stdio.h>

/*
 * Adds up the runs' profiles into a line for each stack. If the profiled runs differ in their
 * settings, it adds a warning to the results.
 */
struct error *folded_write(struct result_set *results, FILE *out);
