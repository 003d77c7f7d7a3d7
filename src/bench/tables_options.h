/* What -i is asked to do. Apart from tables.h, so that the command line's options can hold it. */
#ifndef PGBOOT_BENCH_TABLES_OPTIONS_H
#define PGBOOT_BENCH_TABLES_OPTIONS_H

#include "common/error.h"

#include <stdbool.h>
#include <stdint.h>

/* Start from {0}: 0 and NULL stand for an option that is absent. It owns nothing. */
struct tables_options {
    const char *steps;  /* -I */
    int64_t scale;      /* -s */
    int64_t fillfactor; /* -F */
    bool no_vacuum;     /* -n */
    bool quiet;         /* -q */
    bool unlogged;      /* --unlogged-tables */
    bool foreign_keys;
    int64_t partitions;
    const char *partition_method; /* "range" or "hash", in any letter case */
    const char *tablespace;
    const char *index_tablespace;
    int64_t jobs; /* -j: the most server processes to keep busy; absent, as many as CPUs */
};

/* Checks the ranges, the steps and the method, as tables_load() does too. Errors are ERROR_INPUT.
 */
struct error *tables_options_check(const struct tables_options *options);

#endif
