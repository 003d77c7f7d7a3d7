/* The scripts that the setting workload names: one, or a mix such as "a.sql@9+select-only@1". */
#pragma once

#include "model/run_columns.h"

#define MIX_MAX_SCRIPTS 32
#define MIX_MAX_WEIGHT 1000000
#define MIX_BUILTINS "select-only tpcb-like simple-update group-clog"

/* Owns its names. Start from {0}. */
struct mix {
    struct mix_script {
        char *name;
        int64_t weight;
    } * scripts;
    size_t count;
};

/*
 * A path may contain "+" and "@", so a text is a mix only if it has several parts that each end
 * with "@" and digits. Any other text is one script of weight 1.
 */
struct mix mix_parse(const char *text);
/* The text that reads back as this mix. The caller frees it. */
char *mix_format(const struct mix *mix);
/* Fails for a weight out of range, a script that occurs twice, or too many scripts. */
struct error *mix_check(const struct mix *mix);
void mix_free(struct mix *mix);

bool mix_is_builtin(const char *name);

/* Sets each of a script's outcomes under its column's name. */
void mix_add_outcomes(const char *script, const struct fields *outcomes, struct fields *result);
