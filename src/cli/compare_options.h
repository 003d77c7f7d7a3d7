/* The options that say what to compare, which compare, report and run --until-sure share. */
#pragma once

#include "analysis/compare/comparison.h"
#include "cli/command.h"

/* clang-format off */
#define COMPARE_OPTIONS \
    {"by", 0, "NAME", "the setting to compare; default: the first that varies"}, \
    {"baseline", 0, "VALUE", "a value of it, or previous; default: the first value"}, \
    {"metric", 0, "COLUMN", "by default tps, instructions_per_tx or elapsed_ms"}, \
    {"threshold", 0, "PERCENT", "the smallest change that matters: 2%, or 0.2% if counted"}
#define WHERE_OPTION \
    {"where", 0, "NAME=VALUE", "use only the runs with this value; commas separate several"}
/* clang-format on */

/*
 * Loads RESULTS with their boots. records are the record types to load (see results/load.h), at
 * least "facts". The caller frees results, even after an error.
 */
struct error *compare_options_load(const struct call *call, const struct strings *paths,
                                   const char *records, struct result_set *results);
/* Loads the call's arguments, and compares them as its options say. The caller frees both. */
struct error *compare_options_apply(const struct call *call, const char *records, bool allow_empty,
                                    struct result_set *results, struct comparison *comparison);
