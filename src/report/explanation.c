#include "report/explanation.h"

#include "analysis/wording.h"
#include "common/text.h"
#include "report/json_values.h"
#include "report/prose.h"

#include <stdlib.h>
#include <string.h>

#define EXPLAIN_VERSION 1
#define LABEL_COLUMNS 32
#define CHANGES_SHOWN 10
#define FUNCTIONS_SHOWN 12
#define DIFFERENCES_SHOWN 12

static const char *side_of(const struct explanation *explanation, size_t side)
{
    return wording_side(explanation->comparison, explanation->groups[side]->side);
}

static size_t count_sides(const struct explanation *explanation)
{
    return explanation->groups[0] == explanation->groups[1] ? 1 : 2;
}

/* Whether it lies between the two sides; then its values are set in their order. */
static bool orient(const struct explanation *explanation, const struct difference *difference,
                   const char *values[2])
{
    for (size_t first = 0; first < 2; first++) {
        values[0] = difference->values[first];
        values[1] = difference->values[!first];
        if (difference->sides[first] == explanation->groups[0]->side &&
            difference->sides[!first] == explanation->groups[1]->side)
            return true;
    }
    return false;
}

/* Cut to the width, at a character's start, with "~" to show it. */
static void add_cell(struct buf *text, const char *cell, int width, bool left)
{
    int characters = 0;
    size_t cut = 0;
    for (size_t i = 0; cell[i]; i++)
        if ((cell[i] & 0xc0) != 0x80 && ++characters == width)
            cut = i;
    int padding = MAX_OF(width - characters, 0);
    buf_printf(text, "%*s", left ? 0 : padding, "");
    for (size_t i = 0; i < (characters > width ? cut : strlen(cell)); i++)
        buf_add(text, (unsigned char)cell[i] < ' ' ? " " : cell + i, 1);
    buf_printf(text, "%s%*s", characters > width ? "~" : "", left ? padding : 0, "");
}

/* A label and up to four cells, in 72 columns. */
static void add_row(struct buf *text, const char *label, const char *const *cells, size_t count,
                    int width)
{
    add_cell(text, label, LABEL_COLUMNS, true);
    for (size_t i = 0; i < count; i++) {
        buf_add_char(text, ' ');
        add_cell(text, cells[i], width, false);
    }
    while (text->length && text->data[text->length - 1] == ' ')
        buf_truncate(text, text->length - 1);
    buf_add_char(text, '\n');
}

static void add_heading(const struct explanation *explanation, struct buf *text)
{
    const struct comparison *comparison = explanation->comparison;
    AUTO_FREE char *cell = wording_cell(comparison, explanation->groups[0]->cell, SIZE_MAX);
    AUTO(buf) line = {0};
    buf_printf(&line, "%s: ", comparison->by.name);
    for (size_t i = 0; i < count_sides(explanation); i++) {
        const struct group *group = explanation->groups[i];
        buf_printf(&line, "%s%s (", i ? " -> " : "", side_of(explanation, i));
        if (group->split)
            buf_add_text(&line, "two clusters");
        else
            buf_printf(&line, "%s tps", wording_figure(explanation->tps[i]).text);
        buf_printf(&line, ", %zu run%s in %zu boot%s)", group->row_count,
                   wording_plural(group->row_count), group->sample_count,
                   wording_plural(group->sample_count));
    }
    if (count_sides(explanation) == 2)
        buf_printf(&line, ": %s",
                   wording_change(explanation->tps[1] / explanation->tps[0] - 1).text);
    buf_printf(&line, "%s%s", *cell ? " at " : "", cell);
    prose_add(text, "", line.data);
    if (comparison->emulated)
        prose_add(text, "", "The CPU was emulated: these figures show function, not speed.");
    buf_add_char(text, '\n');
    prose_add(text, "", explanation->conclusion);
    for (size_t i = 0; i < 2; i++) {
        if (explanation->separators[i]) {
            buf_add_char(text, '\n');
            prose_add(text, "", explanation->separators[i]);
        }
    }
}

static void add_bottlenecks(const struct explanation *explanation, struct buf *text)
{
    if (explanation->runs[0] || explanation->runs[1])
        buf_add_text(text, "\nBottleneck\n");
    for (size_t i = 0; i < count_sides(explanation); i++) {
        const char *limit = explanation->bottlenecks[i].text;
        AUTO_FREE char *line =
            xformat("%s: %s", side_of(explanation, i), limit ? limit : "none that the samples show");
        if (explanation->runs[i])
            prose_add(text, "  - ", line);
    }
}

static void add_changes(const struct explanation *explanation, struct buf *text)
{
    if (explanation->ranking_count)
        buf_add_text(text, "\nWhat changed, causes first\n");
    for (size_t i = 0; i < MIN_OF(explanation->ranking_count, CHANGES_SHOWN); i++) {
        const struct clue *clue = &explanation->clues[explanation->ranking[i]];
        AUTO_FREE char *number = xformat("%3zu. ", i + 1);
        AUTO(buf) line = {0};
        buf_printf(&line, "%s: %.1f times its noise", clue->text, clue->strength);
        if (!isnan(clue->lost_share))
            buf_printf(&line, ", and %.0f%% of the lost time", 100 * clue->lost_share);
        else if (clue->cause)
            buf_add_text(&line, ", and the bottleneck");
        prose_add(text, number, line.data);
    }
    if (explanation->ranking_count > CHANGES_SHOWN)
        buf_printf(text, "     and %zu more, marked below\n",
                   explanation->ranking_count - CHANGES_SHOWN);
}

static void add_clue(const struct clue *clue, size_t sides, struct buf *text)
{
    AUTO_FREE char *label = xformat("  %s%s", clue->label, clue->per_transaction ? "/tx" : "");
    AUTO_FREE char *from = clue_format(clue->values[0], clue->unit);
    AUTO_FREE char *to = clue_format(clue->values[1], clue->unit);
    AUTO_FREE char *change = clue_format_change(clue);
    AUTO_FREE char *marked = xformat("%s %c", change, clue->strength > 1 ? '*' : ' ');
    add_row(text, label, (const char *[]){from, to, marked}, sides == 1 ? 1 : 3, 12);
}

static void add_figures(const struct explanation *explanation, struct buf *text)
{
    size_t sides = count_sides(explanation);
    const struct clue *last = NULL;
    for (size_t i = 0; i < explanation->clue_count; i++) {
        const struct clue *clue = &explanation->clues[i];
        if (clue->topic == TOPIC_FUNCTIONS || !(fmax(clue->values[0], clue->values[1]) > 0))
            continue;
        if (!last) {
            buf_add_char(text, '\n');
            add_row(text, "Figures",
                    (const char *[]){side_of(explanation, 0), side_of(explanation, 1), "change  "},
                    sides == 1 ? 1 : 3, 12);
        }
        if (!last || last->topic != clue->topic)
            buf_printf(text, "%s\n", clue_topic_name(clue->topic));
        add_clue(clue, sides, text);
        last = clue;
    }
    if (last)
        prose_add(text, "",
                  sides == 1 ? "/tx: for each transaction. Rows of zeros are left out."
                             : "/tx: for each transaction. *: beyond its noise. -: absent. Rows "
                               "of zeros are left out.");
}

static void add_functions(const struct explanation *explanation, struct buf *text)
{
    if (!explanation->function_count)
        return;
    size_t sides = count_sides(explanation);
    const char *names[] = {side_of(explanation, 0), side_of(explanation, 1)};
    buf_add_char(text, '\n');
    add_row(text, "Functions, of the busy CPU time", names, sides, 19);
    add_row(text, "", (const char *[]){"self", "inclusive", "self", "inclusive"}, 2 * sides, 9);
    for (size_t i = 0; i < MIN_OF(explanation->function_count, FUNCTIONS_SHOWN); i++) {
        const struct function_shares *function = &explanation->functions[i];
        AUTO_FREE char *label = xformat("  %s", function->name);
        AUTO(strings) cells = {0};
        for (size_t side = 0; side < sides; side++) {
            strings_add_owned(&cells, clue_format(function->self[side], UNIT_SHARE));
            strings_add_owned(&cells, clue_format(function->inclusive[side], UNIT_SHARE));
        }
        add_row(text, label, (const char *const *)cells.items, cells.count, 9);
    }
}

static void add_differences(const struct explanation *explanation, struct buf *text)
{
    const struct comparison *comparison = explanation->comparison;
    size_t count = 0;
    for (size_t i = 0; i < comparison->difference_count; i++) {
        const struct difference *difference = &comparison->differences[i];
        const char *values[2];
        if (!orient(explanation, difference, values) || count++ >= DIFFERENCES_SHOWN)
            continue;
        if (count == 1)
            buf_add_text(text, "\nWhat else differs between the sides\n");
        AUTO_FREE char *line =
            xformat("%s %s: %s -> %s", difference->topic, difference->name,
                    values[0] ? values[0] : "(absent)", values[1] ? values[1] : "(absent)");
        prose_add(text, "  - ", line);
    }
    if (count > DIFFERENCES_SHOWN)
        buf_printf(text, "  and %zu more; --format json has them all\n", count - DIFFERENCES_SHOWN);
}

static void gather_warnings(const struct explanation *explanation, struct strings *warnings)
{
    const struct strings *lists[] = {&explanation->warnings, &explanation->comparison->warnings};
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            strings_add(warnings, lists[l]->items[i]);
}

void explanation_format_text(const struct explanation *explanation, struct buf *text)
{
    add_heading(explanation, text);
    add_bottlenecks(explanation, text);
    add_changes(explanation, text);
    add_figures(explanation, text);
    add_functions(explanation, text);
    add_differences(explanation, text);
    AUTO(strings) warnings = {0};
    gather_warnings(explanation, &warnings);
    if (warnings.count)
        buf_add_text(text, "\nWarnings\n");
    for (size_t i = 0; i < warnings.count; i++)
        prose_add(text, "  - ", warnings.items[i]);
}

static json_t *json_pair(const double values[2])
{
    return json_pack("[oo]", json_figure(values[0]), json_figure(values[1]));
}

static json_t *json_clue(const struct clue *clue)
{
    static const char *const units[] = {"seconds", "bytes", "number", "share"};
    return json_pack("{so so ss ss sb so so so sb so so}", "name", json_text(clue->name), "label",
                     json_text(clue->label), "topic", clue_topic_name(clue->topic), "unit",
                     units[clue->unit], "per_transaction", clue->per_transaction, "values",
                     json_pair(clue->values), "shares", json_pair(clue->shares), "strength",
                     json_figure(clue->strength), "cause", clue->cause, "lost_share",
                     json_figure(clue->lost_share), "text", json_text(clue->text));
}

static json_t *json_side(const struct explanation *explanation, size_t side)
{
    const struct group *group = explanation->groups[side];
    const struct bottleneck *limit = &explanation->bottlenecks[side];
    json_t *bottleneck = limit->text ? json_pack("{ss so}", "kind", bottleneck_kind_name(limit->kind),
                                                 "text", json_text(limit->text))
                                     : json_null();
    json_t *clusters =
        explanation->separators[side]
            ? json_pack("{so so so}", "tps",
                        json_pair((double[]){group->clusters[0].centre, group->clusters[1].centre}),
                        "separator", json_text(explanation->separator_names[side]), "text",
                        json_text(explanation->separators[side]))
            : json_null();
    return json_pack("{so so sI sI sI so so}", "value",
                     json_text(explanation->comparison->by.values.items[group->side]), "tps",
                     json_figure(explanation->tps[side]), "boots", (json_int_t)group->sample_count,
                     "runs", (json_int_t)explanation->runs[side], "profiles",
                     (json_int_t)explanation->profiles[side], "bottleneck", bottleneck, "clusters",
                     clusters);
}

static json_t *add_array(json_t *object, const char *name)
{
    json_t *array = json_array();
    json_object_set_new(object, name, array);
    return array;
}

static void add_lists(const struct explanation *explanation, json_t *root)
{
    json_t *list = add_array(root, "changes");
    for (size_t i = 0; i < explanation->ranking_count; i++)
        json_array_append_new(list, json_clue(&explanation->clues[explanation->ranking[i]]));
    list = add_array(root, "figures");
    for (size_t i = 0; i < explanation->clue_count; i++)
        json_array_append_new(list, json_clue(&explanation->clues[i]));
    list = add_array(root, "functions");
    for (size_t i = 0; i < explanation->function_count; i++) {
        const struct function_shares *function = &explanation->functions[i];
        json_array_append_new(list, json_pack("{so so so}", "name", json_text(function->name), "self",
                                              json_pair(function->self), "inclusive",
                                              json_pair(function->inclusive)));
    }
    list = add_array(root, "differences");
    for (size_t i = 0; i < explanation->comparison->difference_count; i++) {
        const struct difference *difference = &explanation->comparison->differences[i];
        const char *values[2];
        if (orient(explanation, difference, values))
            json_array_append_new(list, json_pack("{ss so s[oo] sb}", "topic", difference->topic,
                                                  "name", json_text(difference->name), "values",
                                                  json_text(values[0]), json_text(values[1]),
                                                  "matters", difference->matters));
    }
}

void explanation_format_json(const struct explanation *explanation, struct buf *text)
{
    static const char *const bases[] = {"boots", "runs", "assumed"};
    const struct comparison *comparison = explanation->comparison;
    json_t *cell = json_object();
    for (size_t axis = 0; axis < comparison->axis_count; axis++)
        json_object_set_new(
            cell, comparison->axes[axis].name,
            json_text(comparison_value(comparison, explanation->groups[0]->cell, axis)));
    json_t *root = json_pack(
        "{si so sb so so so so sb ss so}", "version", EXPLAIN_VERSION, "by",
        json_text(comparison->by.name), "emulated", comparison->emulated, "cell", cell, "baseline",
        json_side(explanation, 0), "candidate", json_side(explanation, 1), "change",
        json_figure(explanation->tps[1] / explanation->tps[0] - 1), "differs", explanation->differs,
        "noise", bases[explanation->basis], "conclusion", json_text(explanation->conclusion));
    add_lists(explanation, root);
    AUTO(strings) warnings = {0};
    gather_warnings(explanation, &warnings);
    json_object_set_new(root, "warnings", json_texts(&warnings));
    AUTO_FREE char *dump = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    json_decref(root);
    buf_printf(text, "%s\n", dump ? dump : "null");
}
