#include "report/explanation.h"

#include "analysis/compare/fairness.h"
#include "analysis/compare/wording.h"
#include "analysis/explain/bottleneck.h"
#include "analysis/explain/metric_diffs.h"
#include "report/comparison_json.h"
#include "report/comparison_text.h"
#include "report/count_tables.h"
#include "report/json_values.h"
#include "report/plans.h"
#include "report/what_ran.h"
#include "util/text.h"

#define EXPLAIN_VERSION 1
#define LABEL_COLUMNS 30
#define CHANGES_SHOWN 10
#define FUNCTIONS_SHOWN 12

/* Adds a label and columns of equal width. Text that is too long is cut. */
static void add_row(struct table *table, const char *label, const char *const *texts, size_t count,
                    int width)
{
    struct strings *row = table_add_row(table);
    for (size_t i = 0; i <= count; i++) {
        AUTO_FREE char *text = wording_cut(i ? texts[i - 1] : label, i ? width : LABEL_COLUMNS);
        strings_addf(row, "%*s", i ? width : -LABEL_COLUMNS, text);
    }
}

static void add_head(const struct explanation *explanation, struct text_writer *writer)
{
    const struct comparison *comparison = explanation->comparison;
    AUTO_FREE char *cell = wording_cell(comparison, explanation->groups[0]->cell, SIZE_MAX);
    bool alone = explanation_count_sides(explanation) == 1;
    text_writer_heading(writer, "%s: %s%s%s%s%s", comparison->by.name,
                        explanation_side(explanation, 0), alone ? "" : " -> ",
                        alone ? "" : explanation_side(explanation, 1), *cell ? ", at " : "", cell);
    what_ran_text(comparison, explanation->groups, writer);
    const char *caveat = wording_caveat(comparison->counted, comparison->emulated);
    if (caveat)
        text_writer_paragraph(writer, "%s", caveat);
    text_writer_paragraph(writer, "%s", explanation->conclusion);
    for (size_t i = 0; i < explanation_count_sides(explanation); i++) {
        const struct group *group = explanation->groups[i];
        AUTO(buf) line = {0};
        if (group->split)
            buf_add_text(&line, "two clusters");
        else
            buf_printf(&line, "%s %s", wording_number(explanation->values[i]).text,
                       run_kind_metric(explanation->kind));
        if (i == 1 && !group->split && !explanation->groups[0]->split)
            buf_printf(&line, " (%s)",
                       wording_change_of(comparison->counted,
                                         explanation->values[1] / explanation->values[0] - 1)
                           .text);
        buf_printf(&line, ", from %zu run%s in %zu boot%s.", group->row_count,
                   text_plural(group->row_count), group->sample_count,
                   text_plural(group->sample_count));
        if (explanation->bottlenecks[i].text)
            buf_printf(&line, " The bottleneck is %s.", explanation->bottlenecks[i].text);
        else if (explanation->runs[i])
            buf_add_text(&line, " No bottleneck was found.");
        text_writer_item(writer, "%s: %s", explanation_side(explanation, i), line.data);
    }
    for (size_t i = 0; i < 2; i++)
        if (explanation->cluster_texts[i])
            text_writer_paragraph(writer, "%s", explanation->cluster_texts[i]);
}

static void add_changes(const struct explanation *explanation, struct text_writer *writer)
{
    if (explanation->ranking_count)
        text_writer_heading(writer, "What changed");
    for (size_t i = 0; i < MIN_OF(explanation->ranking_count, CHANGES_SHOWN); i++) {
        const struct metric_diff *diff = &explanation->diffs[explanation->ranking[i]];
        AUTO(buf) role = {0};
        if (!isnan(diff->lost_share))
            buf_printf(&role, ", and %.0f%% of the lost time", 100 * diff->lost_share);
        else if (diff->cause)
            buf_add_text(&role, ", and the bottleneck");
        text_writer_item(writer, "%s%s: %.1f times its noise%s", diff->cause ? "Cause: " : "",
                         diff->text, diff->strength, buf_text(&role));
    }
    if (explanation->ranking_count > CHANGES_SHOWN)
        text_writer_item(writer, "%zu more. The JSON has them all.",
                         explanation->ranking_count - CHANGES_SHOWN);
}

static void add_metric_diff(const struct metric_diff *diff, size_t columns, struct table *table)
{
    AUTO_FREE char *label = xformat("  %s%s", diff->label, diff->per_transaction ? "/tx" : "");
    AUTO_FREE char *from = metric_diff_format(diff->values[0], diff->unit);
    AUTO_FREE char *to = metric_diff_format(diff->values[1], diff->unit);
    AUTO_FREE char *change = metric_diff_format_change(diff);
    AUTO_FREE char *marked = xformat("%s %c", change, diff->strength > 1 ? '*' : ' ');
    add_row(table, label, (const char *[]){from, to, marked}, columns, 12);
}

static void add_metrics(const struct explanation *explanation, struct text_writer *writer)
{
    size_t columns = explanation_count_sides(explanation) == 1 ? 1 : 3;
    AUTO(table) table = {0};
    add_row(&table, "",
            (const char *[]){explanation_side(explanation, 0), explanation_side(explanation, 1),
                             "change  "},
            columns, 12);
    const struct metric_diff *last = NULL;
    FOR_EACH (diff, explanation->diffs, explanation->metric_diff_count) {
        if (diff->topic == TOPIC_FUNCTIONS || !(fmax(diff->values[0], diff->values[1]) > 0))
            continue;
        if (!last || last->topic != diff->topic)
            add_row(&table, metric_diff_topic_name(diff->topic), NULL, 0, 0);
        add_metric_diff(diff, columns, &table);
        last = diff;
    }
    if (!last)
        return;
    text_writer_heading(writer, "Metrics");
    text_writer_table(writer, &table);
    text_writer_paragraph(writer, "/tx: per transaction. %sRows of zeros are left out.",
                          columns == 1 ? "" : "*: beyond its noise. -: absent. ");
}

static void add_functions(const struct explanation *explanation, struct text_writer *writer)
{
    if (!explanation->function_count)
        return;
    size_t sides = explanation_count_sides(explanation);
    AUTO(table) table = {0};
    add_row(&table, "",
            (const char *[]){explanation_side(explanation, 0), explanation_side(explanation, 1)},
            sides, 19);
    const char *kinds = "self  inclusive";
    add_row(&table, "", (const char *[]){kinds, kinds}, sides, 19);
    for (size_t i = 0; i < MIN_OF(explanation->function_count, FUNCTIONS_SHOWN); i++) {
        const struct function_shares *function = &explanation->functions[i];
        AUTO(strings) texts = {0};
        for (size_t side = 0; side < sides; side++) {
            AUTO_FREE char *self = metric_diff_format(function->self[side], UNIT_SHARE);
            AUTO_FREE char *inclusive = metric_diff_format(function->inclusive[side], UNIT_SHARE);
            strings_addf(&texts, "%s %10s", self, inclusive);
        }
        add_row(&table, function->name, (const char *const *)texts.items, sides, 19);
    }
    text_writer_heading(writer, "Functions, as shares of the busy CPU time");
    text_writer_table(writer, &table);
}

static void gather_warnings(const struct explanation *explanation, struct strings *warnings)
{
    const struct strings *lists[] = {&explanation->warnings, &explanation->comparison->warnings};
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            strings_add(warnings, lists[l]->items[i]);
}

void explanation_text(const struct explanation *explanation, struct text_writer *writer)
{
    add_head(explanation, writer);
    plans_text(explanation, writer);
    add_changes(explanation, writer);
    add_metrics(explanation, writer);
    add_functions(explanation, writer);
    if (explanation->comparison->counted)
        count_tables_text(explanation, writer);
    struct comparison view =
        fairness_of_pair(explanation->comparison, explanation->groups[0], explanation->groups[1]);
    if (explanation_count_sides(explanation) == 2)
        comparison_text_differences(&view, writer);
    fairness_view_free(&view);
    AUTO(strings) warnings = {0};
    gather_warnings(explanation, &warnings);
    if (warnings.count)
        text_writer_heading(writer, "Warnings");
    for (size_t i = 0; i < warnings.count; i++)
        text_writer_item(writer, "%s", warnings.items[i]);
}

static json_t *json_metric_diff(const struct metric_diff *diff)
{
    static const char *const units[] = {"seconds", "bytes", "number", "share"};
    return json_pack("{so so ss ss sb so so so sb so so}", "name", json_text(diff->name), "label",
                     json_text(diff->label), "topic", metric_diff_topic_name(diff->topic), "unit",
                     units[diff->unit], "per_transaction", diff->per_transaction, "values",
                     json_pair(diff->values), "shares", json_pair(diff->shares), "strength",
                     json_finite(diff->strength), "cause", diff->cause, "lost_share",
                     json_finite(diff->lost_share), "text", json_text(diff->text));
}

static json_t *json_side(const struct explanation *explanation, size_t side)
{
    const struct group *group = explanation->groups[side];
    const struct bottleneck *limit = &explanation->bottlenecks[side];
    json_t *bottleneck = limit->text
                             ? json_pack("{ss so}", "kind", bottleneck_kind_name(limit->kind),
                                         "text", json_text(limit->text))
                             : json_null();
    json_t *clusters =
        explanation->cluster_texts[side]
            ? json_pack("{so so so}", "tps",
                        json_pair((double[]){group->clusters[0].centre, group->clusters[1].centre}),
                        "separator", json_text(explanation->cluster_metrics[side]), "text",
                        json_text(explanation->cluster_texts[side]))
            : json_null();
    return json_pack("{so so sI sI sI sI so so}", "value",
                     json_text(explanation->comparison->by.values.items[group->side]),
                     run_kind_metric(explanation->kind), json_finite(explanation->values[side]),
                     "boots", (json_int_t)group->sample_count, "runs", (json_int_t)group->row_count,
                     "sampled_runs", (json_int_t)explanation->runs[side], "profiles",
                     (json_int_t)explanation->profiles[side], "bottleneck", bottleneck, "clusters",
                     clusters);
}

json_t *explanation_json_functions(const struct explanation *explanation)
{
    json_t *list = json_array();
    FOR_EACH (function, explanation->functions, explanation->function_count)
        json_array_append_new(list, json_pack("{so so so}", "name", json_text(function->name),
                                              "self", json_pair(function->self), "inclusive",
                                              json_pair(function->inclusive)));
    return list;
}

static void add_lists(const struct explanation *explanation, json_t *root)
{
    json_t *list = json_add_array(root, "changes");
    for (size_t i = 0; i < explanation->ranking_count; i++)
        json_array_append_new(list, json_metric_diff(&explanation->diffs[explanation->ranking[i]]));
    list = json_add_array(root, "figures");
    for (size_t i = 0; i < explanation->metric_diff_count; i++)
        json_array_append_new(list, json_metric_diff(&explanation->diffs[i]));
    json_object_set_new(root, "plans", plans_json(explanation));
    json_object_set_new(root, "functions", explanation_json_functions(explanation));
    if (explanation->comparison->counted)
        json_object_set_new(root, "counts", count_tables_json(&explanation->counts, SIZE_MAX));
    struct comparison view =
        fairness_of_pair(explanation->comparison, explanation->groups[0], explanation->groups[1]);
    json_object_set_new(root, "differences", comparison_json_differences(&view));
    fairness_view_free(&view);
}

json_t *explanation_json(const struct explanation *explanation)
{
    static const char *const bases[] = {"boots", "runs", "assumed", "counting"};
    const struct comparison *comparison = explanation->comparison;
    json_t *cell = comparison_json_cell(comparison, explanation->groups[0]->cell);
    json_t *root = json_pack(
        "{si so so so so so so ss so}", "version", EXPLAIN_VERSION, "by",
        json_text(comparison->by.name), "cell", cell, "baseline", json_side(explanation, 0),
        "candidate", json_side(explanation, 1), "change",
        json_finite(explanation->values[1] / explanation->values[0] - 1), "differs",
        explanation->basis == NOISE_ASSUMED ? json_null() : json_boolean(explanation->differs),
        "noise", bases[explanation->basis], "conclusion", json_text(explanation->conclusion));
    comparison_json_add_method(root, comparison->counted, comparison->emulated);
    add_lists(explanation, root);
    AUTO(strings) warnings = {0};
    gather_warnings(explanation, &warnings);
    json_object_set_new(root, "warnings", json_texts(&warnings));
    return root;
}
