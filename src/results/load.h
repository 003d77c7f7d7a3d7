/* Loads a result set from results folders, and from files that `import` reads without options. */
#pragma once

#include "model/result_set.h"
#include "util/error.h"

/* What is loaded besides the runs. Start from {0}. */
struct result_options {
    bool boots;           /* the boots, and the kernel configs that they name */
    const char *records;  /* types of records, with spaces between them: "facts profile" */
    const char *encoding; /* of files that are imported on the way; see text_decode() */
    /* By its path, the folder into which an archive was unpacked; or NULL. */
    const struct fields *unpacked;
};

/*
 * Fills an empty result set, which the caller frees also after an error. It writes nothing. A boot
 * that is in two of the paths is taken from the first, with a warning.
 */
struct error *load_results(const struct strings *paths, const struct result_options *options,
                           struct result_set *results);
