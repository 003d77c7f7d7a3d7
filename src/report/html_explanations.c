#include "report/html_data.h"

#include "analysis/explain/metric_diffs.h"
#include "report/count_tables.h"
#include "report/explanation.h"
#include "report/json_values.h"
#include "report/plans.h"

#include <stdlib.h>

/* Each takes about 10 kB. */
#define MAX_EXPLANATIONS 100
#define MAX_COUNTED_FUNCTIONS 200

struct pair {
    const struct group *groups[2];
    bool notable;
    double size;
};

static json_t *take_text(char *text)
{
    json_t *value = json_text(text);
    free(text);
    return value;
}

static json_t *metric_diff_json(const struct metric_diff *diff)
{
    return json_pack("{ss so sb s[oo] so sb sb}", "topic", metric_diff_topic_name(diff->topic),
                     "label", json_text(diff->label), "per_transaction", diff->per_transaction,
                     "values", take_text(metric_diff_format(diff->values[0], diff->unit)),
                     take_text(metric_diff_format(diff->values[1], diff->unit)), "change",
                     take_text(metric_diff_format_change(diff)), "changed", diff->text != NULL,
                     "cause", diff->cause);
}

static json_t *shown_json(const struct explanation *explanation)
{
    json_t *ranking = json_array();
    for (size_t i = 0; i < explanation->ranking_count; i++) {
        const struct metric_diff *diff = &explanation->diffs[explanation->ranking[i]];
        json_array_append_new(
            ranking, json_pack("{so sb}", "text", json_text(diff->text), "cause", diff->cause));
    }
    json_t *diffs = json_array();
    for (size_t i = 0; i < explanation->metric_diff_count; i++)
        if (explanation->diffs[i].topic != TOPIC_FUNCTIONS)
            json_array_append_new(diffs, metric_diff_json(&explanation->diffs[i]));
    json_t *sides = json_array();
    for (size_t i = 0; i < 2; i++)
        json_array_append_new(
            sides, json_pack("{sI so so}", "group",
                             (json_int_t)(explanation->groups[i] - explanation->comparison->groups),
                             "bottleneck", json_text(explanation->bottlenecks[i].text), "separator",
                             json_text(explanation->cluster_texts[i])));
    return json_pack("{so so so so so so so so}", "sides", sides, "conclusion",
                     json_text(explanation->conclusion), "warnings",
                     json_texts(&explanation->warnings), "ranking", ranking, "metrics", diffs,
                     "plans", plans_json(explanation), "functions",
                     explanation_json_functions(explanation), "counts",
                     explanation->comparison->counted
                         ? count_tables_json(&explanation->counts, MAX_COUNTED_FUNCTIONS)
                         : json_null());
}

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *a = left;
    const struct pair *b = right;
    if (a->notable != b->notable)
        return a->notable ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->groups[1] < b->groups[1] ? -1 : a->groups[1] > b->groups[1];
}

/* Every contrast, and each group that is in none. The caller frees the list. */
static struct pair *list_pairs(const struct comparison *comparison, size_t *count)
{
    struct pair *pairs =
        xcalloc(comparison->contrast_count + comparison->group_count, sizeof(*pairs));
    AUTO_FREE bool *listed = xcalloc(comparison->group_count, sizeof(*listed));
    FOR_EACH (each, comparison->contrasts, comparison->contrast_count) {
        bool notable =
            verdict_is_change(each->verdict) || each->baseline->split || each->candidate->split;
        pairs[(*count)++] =
            (struct pair){{each->baseline, each->candidate}, notable, fabs(log1p(each->change))};
        listed[each->baseline - comparison->groups] = true;
        listed[each->candidate - comparison->groups] = true;
    }
    for (size_t i = 0; i < comparison->group_count; i++) {
        const struct group *group = &comparison->groups[i];
        if (!listed[i])
            pairs[(*count)++] = (struct pair){{group, group}, group->split, 0};
    }
    qsort(pairs, *count, sizeof(*pairs), compare_pairs);
    return pairs;
}

void html_add_explanations(struct html_data *data)
{
    size_t count = 0;
    AUTO_FREE struct pair *pairs = list_pairs(data->comparison, &count);
    data->explained = xcalloc(data->comparison->group_count, sizeof(*data->explained));
    json_t *list = json_add_array(data->root, "explanations");
    json_object_set_new(data->root, "unexplained",
                        json_integer((json_int_t)(count - MIN_OF(count, MAX_EXPLANATIONS))));
    for (size_t i = 0; i < MIN_OF(count, MAX_EXPLANATIONS); i++) {
        AUTO(explanation) explanation = {0};
        explanation_make(data->comparison, pairs[i].groups[0], pairs[i].groups[1], &explanation);
        if (explanation.metric_diff_count || explanation.function_count ||
            explanation.plans.count || data->comparison->counted)
            json_array_append_new(list, shown_json(&explanation));
        for (size_t side = 0; side < 2; side++)
            data->explained[pairs[i].groups[side] - data->comparison->groups] = true;
    }
}
