#include "analysis/compare/gate.h"

#include "analysis/compare/contrast.h"
#include "analysis/compare/wording.h"
#include "analysis/stats/statistics.h"
#include "util/text.h"

/* An unsure timed change that is this much worse does not pass. The margin is for rounding. */
#define SUSPECT_CHANGE (0.10 - 1e-9)
/* Nor does a rise of this much in the share of the transactions that fail. */
#define SUSPECT_FAILURES 0.01
#define NOT_RULED_OUT "a regression cannot be ruled out: "

static double mean_change(const struct contrast *contrast)
{
    return contrast->change;
}

static double median_boot(const struct group *group)
{
    AUTO_FREE double *values = xcalloc(group->sample_count, sizeof(*values));
    for (size_t i = 0; i < group->sample_count; i++)
        values[i] = group->samples[i].value;
    return numbers_median(values, group->sample_count);
}

/* One bad boot of the baseline, or one lucky boot of the candidate, can cancel out in the mean. */
static double median_change(const struct contrast *contrast)
{
    if (MAX_OF(contrast->n[0], contrast->n[1]) < 3)
        return 0;
    return median_boot(contrast->candidate) / median_boot(contrast->baseline) - 1;
}

static struct error *check_unsure(const struct comparison *comparison,
                                  double (*change_of)(const struct contrast *), const char *how)
{
    const struct contrast *worst = NULL;
    double max = comparison->counted ? comparison->threshold : SUSPECT_CHANGE;
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count) {
        double worsening = comparison_worse_sign(comparison) * change_of(contrast);
        if (contrast->verdict == VERDICT_UNSURE && worsening >= max) {
            worst = contrast;
            max = worsening;
        }
    }
    if (!worst)
        return NULL;
    AUTO_FREE char *who = wording_group(comparison, worst->candidate);
    return error_failed(NOT_RULED_OUT "%s is unsure, at %s%s%s", who,
                        wording_change_of(comparison->counted, change_of(worst)).text, how,
                        contrast_gains_from_boots(comparison, worst) ? "; run more boots" : "");
}

static double failed_share(const struct dataframe *runs, const struct group *group)
{
    const struct dataframe_column *failed = runs_column(runs, COLUMN_TRANSACTIONS_FAILED);
    const struct dataframe_column *done = runs_column(runs, COLUMN_TRANSACTIONS_DONE);
    double failures = 0;
    double successes = 0;
    for (size_t i = 0; failed && i < group->row_count; i++) {
        failures += fmax(dataframe_number(failed, group->rows[i]), 0);
        successes += fmax(dataframe_number(done, group->rows[i]), 0);
    }
    return failures > 0 ? failures / (failures + successes) : 0;
}

static struct error *check_transactions(const struct comparison *comparison)
{
    const struct dataframe *runs = &comparison->results->runs;
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count) {
        if (failed_share(runs, contrast->candidate) - failed_share(runs, contrast->baseline) <
            SUSPECT_FAILURES)
            continue;
        AUTO_FREE char *who = wording_group(comparison, contrast->candidate);
        return error_failed(NOT_RULED_OUT "more transactions failed on %s than on its baseline",
                            who);
    }
    return NULL;
}

struct error *gate_check(const struct comparison *comparison)
{
    size_t slower = comparison_count(comparison, VERDICT_SLOWER);
    if (slower) {
        struct error *error =
            error_failed("a regression: slower in %zu of %zu comparison%s", slower,
                         comparison->contrast_count, text_plural(comparison->contrast_count));
        error->kind = ERROR_REGRESSION;
        return error;
    }
    if (comparison->loss)
        return error_failed(NOT_RULED_OUT "%s", comparison->loss);
    if (!comparison->contrast_count)
        return error_failed(NOT_RULED_OUT "nothing was compared");
    if (comparison->partial)
        return error_failed(NOT_RULED_OUT
                            "some runs are of a kind that has no %s; check each kind with --metric",
                            comparison->metric->name);
    if (comparison->better == BETTER_UNKNOWN)
        return error_failed(NOT_RULED_OUT "the name \"%s\" does not say whether higher or lower is "
                                          "better",
                            comparison->metric->name);
    TRY(check_transactions(comparison));
    TRY(check_unsure(comparison, mean_change, ""));
    return check_unsure(comparison, median_change, " in the median boot");
}
