/* --where NAME=VALUE: chooses runs by their columns. */
#pragma once

#include "model/result_set.h"
#include "util/error.h"

/*
 * Keeps the runs that meet the conditions, with their boots and records. Conditions on one name,
 * and values with commas between them, are alternatives. A value that no run has is an error.
 */
struct error *where_apply(struct result_set *results, const struct strings *conditions);
