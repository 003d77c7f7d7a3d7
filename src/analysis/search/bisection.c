#include "analysis/search/bisection.h"

#include "analysis/compare/comparison.h"
#include "analysis/compare/configs.h"
#include "analysis/explain/explain.h"
#include "analysis/explain/pairing.h"

#define MAX_METRIC_DIFFS 4

void bisection_explain(const struct bisection_answer *answer, const struct result_set *results,
                       const struct search_effect *effect, struct strings *sentences)
{
    struct compare_options options = {answer->axis, answer->candidates[effect->nodes[0]].name,
                                      .threshold = NAN};
    AUTO(comparison) comparison = {0};
    struct pairing pairing;
    AUTO_PTR(error) error = comparison_make(results, &options, &comparison);
    if (!error)
        error = pairing_choose(&comparison, answer->candidates[effect->nodes[1]].name,
                               &(struct strings){0}, &pairing);
    if (error)
        return;
    /* A commit's position in the search means nothing to the answer's reader. */
    for (size_t side = 0; side < 2 && answer->kind == CANDIDATE_COMMIT; side++) {
        AUTO_FREE char *id = xstrndup(answer->candidates[effect->nodes[side]].commit, 12);
        replace_string(&comparison.by.values.items[pairing.groups[side]->side], id);
    }
    AUTO(explanation) explanation = {0};
    explanation_make(&comparison, pairing.groups[0], pairing.groups[1], &explanation);
    strings_add(sentences, explanation.conclusion);
    for (size_t i = 0; i < MIN_OF(explanation.ranking_count, MAX_METRIC_DIFFS); i++)
        strings_add(sentences, explanation.diffs[explanation.ranking[i]].text);
    FOR_EACH (function, explanation.counts.functions,
              MIN_OF(explanation.counts.function_count, MAX_METRIC_DIFFS))
        if (fabs(function->values[1] - function->values[0]) >= 0.5)
            strings_add_owned(sentences, function_count_describe(function));
}

void bisection_list_options(const struct bisection_answer *answer, const struct result_set *results,
                            const struct search_effect *effect, struct strings *lines)
{
    const char *before = answer->candidates[effect->nodes[0]].config;
    const char *after = answer->candidates[effect->nodes[1]].config;
    AUTO(configs) configs = {0};
    if (answer->kind != CANDIDATE_OPTION || !before || !after ||
        !configs_compare(results, before, after, &configs))
        return;
    for (size_t i = 0; i < configs.diff.count; i++)
        strings_add_owned(lines, kconfig_describe_change(&configs.diff.changes[i]));
}
