#include "report/bisection.h"

#include "analysis/compare/wording.h"
#include "report/comparison_json.h"
#include "report/json_values.h"
#include "util/text.h"

#include <string.h>

#define FORMAT_VERSION 1
#define LISTED_MAX 20

static bool is_emulated(const struct result_set *results)
{
    const struct dataframe_column *emulated = runs_column(&results->runs, COLUMN_EMULATED);
    for (size_t row = 0; row < results->runs.rows; row++)
        if (text_equal(dataframe_text(emulated, row), "yes"))
            return true;
    return false;
}

static bool is_worse(const struct bisection_answer *answer, const struct search_effect *effect)
{
    return metric_better(answer->metric) != BETTER_UNKNOWN &&
           (effect->change > 0) == answer->lower_is_better;
}

static const struct candidate *side(const struct bisection_answer *answer,
                                    const struct search_effect *effect, int after)
{
    return &answer->candidates[effect->nodes[after]];
}

static const char *noun(const struct bisection_answer *answer)
{
    return answer->kind == CANDIDATE_COMMIT     ? "commit"
           : answer->kind == CANDIDATE_OPTION   ? "option"
           : text_equal(answer->axis, "kernel") ? "kernel"
                                                : "build";
}

static void add_effect(const struct bisection_answer *answer, const struct search_effect *effect,
                       const char *lead, struct text_writer *writer)
{
    text_writer_paragraph(
        writer, "%s %s goes from %s to %s: %s (95%% interval %s to %s; %zu and %zu boots).", lead,
        answer->metric, wording_number(effect->centres[0]).text,
        wording_number(effect->centres[1]).text,
        wording_change_of(answer->counted, effect->change).text,
        wording_change_of(answer->counted, effect->low).text,
        wording_change_of(answer->counted, effect->high).text, effect->boots[0], effect->boots[1]);
}

static void add_items(const struct strings *items, size_t first, struct text_writer *writer)
{
    for (size_t i = first; i < MIN_OF(items->count, first + LISTED_MAX); i++)
        text_writer_item(writer, "%s", items->items[i]);
    if (items->count > first + LISTED_MAX)
        text_writer_item(writer, "and %zu more", items->count - first - LISTED_MAX);
}

/* A commit, or upstream's tag for a release such as 4.3.0-rc1; or NULL. The caller frees it. */
static char *revision_of(const struct candidate *candidate)
{
    if (candidate->commit)
        return xstrdup(candidate->commit);
    const char *release = candidate->release ? candidate->release : "";
    size_t length = strspn(release, "0123456789.");
    const char *stage = text_after(release + length, "-rc");
    if (!length || (release[length] && (!stage || stage[strspn(stage, "0123456789")])))
        return NULL;
    AUTO_FREE char *number = xstrndup(release, length);
    bool first_of_series = text_ends_with(number, ".0") && !text_after(number, "2.") &&
                           strchr(number, '.') != strrchr(number, '.');
    return xformat("v%.*s%s", (int)length - 2 * first_of_series, number, release + length);
}

/* The line for the kernel's regression tracker, or NULL. The caller frees it. */
static char *regzbot_line(const struct bisection_answer *answer,
                          const struct search_culprit *culprit)
{
    if (!text_equal(answer->axis, "kernel") || answer->kind == CANDIDATE_OPTION ||
        !culprit->confirmed || !is_worse(answer, &culprit->effect))
        return NULL;
    AUTO_FREE char *before = revision_of(side(answer, &culprit->effect, 0));
    AUTO_FREE char *after = revision_of(side(answer, &culprit->effect, 1));
    if (!before || !after || text_equal(before, after))
        return NULL;
    if (answer->kind == CANDIDATE_COMMIT && culprit->node_count == 1)
        return xformat("#regzbot introduced: %s", after);
    return xformat("#regzbot introduced: %.12s..%.12s", before, after);
}

static void add_suspects(const struct bisection_answer *answer,
                         const struct search_culprit *culprit, struct text_writer *writer)
{
    const char *what = metric_better(answer->metric) == BETTER_UNKNOWN ? "change"
                       : is_worse(answer, &culprit->effect)            ? "regression"
                                                                       : "improvement";
    AUTO(strings) titles = {0};
    size_t skipped = 0;
    for (size_t i = 0; i < culprit->node_count; i++) {
        const struct candidate *candidate = &answer->candidates[culprit->nodes[i]];
        strings_addf(&titles, "%s%s", candidate->title, candidate->skipped ? " [skipped]" : "");
        skipped += candidate->skipped != NULL;
    }
    if (!culprit->confirmed)
        text_writer_paragraph(writer, "Nothing is confirmed. The change is most likely in:");
    else if (culprit->node_count == 1)
        text_writer_paragraph(writer, "The %s comes with this %s:", what, noun(answer));
    else
        text_writer_paragraph(
            writer,
            "The %s comes with one of these %zu %ss, of which %zu did not build or "
            "boot:",
            what, culprit->node_count, noun(answer), skipped);
    add_items(&titles, 0, writer);
}

static void add_culprit(const struct bisection_answer *answer, const struct result_set *results,
                        const struct search_culprit *culprit, struct text_writer *writer)
{
    add_suspects(answer, culprit, writer);
    if (!culprit->confirmed)
        return;
    AUTO_FREE char *lead =
        answer->kind == CANDIDATE_OPTION
            ? xstrdup("In fresh boots without and with it,")
            : xformat("In fresh boots, against %s,", side(answer, &culprit->effect, 0)->title);
    add_effect(answer, &culprit->effect, lead, writer);

    AUTO(strings) changes = {0};
    bisection_list_options(answer, results, &culprit->effect, &changes);
    if (changes.count > culprit->node_count) {
        text_writer_paragraph(
            writer, "Including the options that Kconfig changed along with it, the two kernels "
                    "differ in:");
        add_items(&changes, 0, writer);
    }
    AUTO(strings) sentences = {0};
    bisection_explain(answer, results, &culprit->effect, &sentences);
    if (sentences.count)
        text_writer_paragraph(writer, "%s", sentences.items[0]);
    add_items(&sentences, 1, writer);
}

static void add_method(const struct bisection_answer *answer, const struct result_set *results,
                       struct text_writer *writer)
{
    AUTO(strings) settings = {0};
    FOR_EACH_FIELD (field, answer->cell)
        strings_addf(&settings, "%s=%s", field->name, field->value);
    AUTO_FREE char *cell = strings_join(&settings, ", ");
    size_t skipped = 0;
    for (size_t i = 0; i < answer->candidate_count; i++)
        skipped += answer->candidates[i].skipped != NULL;
    AUTO_FREE char *skips = xformat(", and %zu did not build or boot", skipped);
    size_t count = answer->candidate_count - 1;
    text_writer_paragraph(
        writer, "The search over %zu %s%s took %zu boots%s. The configuration was %s.", count,
        noun(answer), text_plural(count), answer->boots, skipped ? skips : "", cell);
    if (answer->outcome->drift != 0)
        text_writer_paragraph(writer,
                              "The machine's speed drifted during the search: one end moved by %s.",
                              wording_change(answer->outcome->drift).text);
    const char *caveat = wording_caveat(answer->counted, is_emulated(results));
    if (caveat)
        text_writer_paragraph(writer, "%s", caveat);
}

void bisection_text(const struct bisection_answer *answer, const struct result_set *results,
                    const struct strings *command, struct text_writer *writer)
{
    static const char *const endings[] = {
        [SEARCH_NO_DIFFERENCE] = "The two ends do not differ clearly, so there is nothing to "
                                 "bisect. Longer runs or another load may show more.",
        [SEARCH_GRADUAL] = "The two ends differ, but in steps that are each below the threshold. "
                           "To find those, run the same command with a lower --threshold.",
        [SEARCH_DRIFTED] = "The machine's speed drifted so far that its results cannot be "
                           "compared. Find out why, and start again in a new directory.",
        [SEARCH_GAVE_UP] = "The search reached its limit of boots. To continue, run the same "
                           "command with a higher --max-boots.",
    };
    const struct search_outcome *outcome = answer->outcome;
    if (outcome->end != SEARCH_FOUND)
        text_writer_paragraph(writer, "%s", endings[outcome->end]);
    if (outcome->culprit_count > 1)
        text_writer_paragraph(writer, "There are %zu separate changes.", outcome->culprit_count);
    for (size_t i = 0; i < outcome->culprit_count; i++)
        add_culprit(answer, results, &outcome->culprits[i], writer);
    if (outcome->culprit_count && outcome->gradual != 0)
        text_writer_paragraph(writer,
                              "A further %s comes in steps that are each below the threshold.",
                              wording_change_of(answer->counted, outcome->gradual).text);
    /* The bad config's title is that of its last option. */
    AUTO_FREE char *lead =
        answer->kind == CANDIDATE_OPTION
            ? xstrdup("Between the two configs,")
            : xformat("Between the ends, %s and %s,", side(answer, &outcome->ends, 0)->title,
                      side(answer, &outcome->ends, 1)->title);
    add_effect(answer, &outcome->ends, lead, writer);
    add_method(answer, results, writer);
    text_writer_paragraph(writer, "To repeat it:");
    text_writer_command(writer, command);
    for (size_t i = 0; i < outcome->culprit_count; i++) {
        AUTO_FREE char *line = regzbot_line(answer, &outcome->culprits[i]);
        if (line)
            buf_printf(&writer->text, "\n%s\n", line);
    }
}

static json_t *effect_json(const struct bisection_answer *answer,
                           const struct search_effect *effect)
{
    return json_pack("{s:o s:o s:[II] s:o s:o s:o s:o}", "baseline",
                     json_text(side(answer, effect, 0)->name), "candidate",
                     json_text(side(answer, effect, 1)->name), "n", (json_int_t)effect->boots[0],
                     (json_int_t)effect->boots[1], "values", json_pair(effect->centres), "change",
                     json_finite(effect->change), "low", json_finite(effect->low), "high",
                     json_finite(effect->high));
}

static json_t *candidate_json(const struct candidate *candidate)
{
    return json_pack("{s:o s:o s:o s:o}", "name", json_text(candidate->name), "title",
                     json_text(candidate->title), "commit", json_text(candidate->commit), "skipped",
                     json_text(candidate->skipped));
}

static json_t *culprit_json(const struct bisection_answer *answer, const struct result_set *results,
                            const struct search_culprit *culprit)
{
    json_t *suspects = json_array();
    for (size_t i = 0; i < culprit->node_count; i++)
        json_array_append_new(suspects, candidate_json(&answer->candidates[culprit->nodes[i]]));
    AUTO(strings) sentences = {0};
    if (culprit->confirmed)
        bisection_explain(answer, results, &culprit->effect, &sentences);
    AUTO_FREE char *regzbot = regzbot_line(answer, culprit);
    return json_pack("{s:o s:b s:o s:o s:o}", "candidates", suspects, "confirmed",
                     culprit->confirmed, "effect",
                     culprit->confirmed ? effect_json(answer, &culprit->effect) : json_null(),
                     "explanation", json_texts(&sentences), "regzbot", json_text(regzbot));
}

json_t *bisection_json(const struct bisection_answer *answer, const struct result_set *results)
{
    static const char *const ends[] = {[SEARCH_FOUND] = "found",
                                       [SEARCH_NO_DIFFERENCE] = "no-difference",
                                       [SEARCH_GRADUAL] = "gradual",
                                       [SEARCH_DRIFTED] = "drifted",
                                       [SEARCH_GAVE_UP] = "gave-up"};
    const struct search_outcome *outcome = answer->outcome;
    json_t *culprits = json_array();
    json_t *skipped = json_array();
    json_t *cell = json_object();
    for (size_t i = 0; i < outcome->culprit_count; i++)
        json_array_append_new(culprits, culprit_json(answer, results, &outcome->culprits[i]));
    for (size_t i = 0; i < answer->candidate_count; i++)
        if (answer->candidates[i].skipped)
            json_array_append_new(skipped, candidate_json(&answer->candidates[i]));
    FOR_EACH_FIELD (field, answer->cell)
        json_object_set_new(cell, field->name, json_text(field->value));
    json_t *root = json_pack(
        "{s:i s:s s:s s:o s:o s:I s:I s:o s:o s:o s:o}", "version", FORMAT_VERSION, "end",
        ends[outcome->end], "metric", answer->metric, "gradual", json_finite(outcome->gradual),
        "cell", cell, "candidates", (json_int_t)answer->candidate_count - 1, "boots",
        (json_int_t)answer->boots, "ends", effect_json(answer, &outcome->ends), "drift",
        json_finite(outcome->drift), "culprits", culprits, "skipped", skipped);
    comparison_json_add_method(root, answer->counted, is_emulated(results));
    return root;
}
