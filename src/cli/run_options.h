/* The arguments of all commands that take an experiment. */
#pragma once

#include "cli/command.h"
#include "preflight/preflight.h"

/* clang-format off */
#define EXPERIMENT_OPTIONS \
    {"set", 0, "NAME=VALUE", "set or replace a setting; commas separate several values"}, \
    {"box", 0, "FILE", "the box to use; by default QEMU with 2 CPUs"}, \
    {"toolchain", 0, "WHAT", "build kernels with this; see `pgboot kernel build --help`"}, \
    {"quick", 0, NULL, "shrink the experiment to a smoke test"}, \
    ENCODING_OPTION
/* For the commands that measure. */
#define RUN_OPTIONS \
    {"count", 0, NULL, "count instructions under QEMU, instead of measuring time"}, \
    EXPERIMENT_OPTIONS
/* clang-format on */

/* The options point into the call. */
void run_options_from_call(const struct call *call, struct run_options *options);
/* What -o names, or else PREFIX-DATE-TIME. The caller frees it. */
struct error *run_options_folder(const struct call *call, const char *prefix, char **folder);
