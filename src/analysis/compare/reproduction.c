#include "analysis/compare/reproduction.h"

#include "analysis/compare/contrast.h"
#include "analysis/compare/fact_rules.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

const char *reproduced_name(enum reproduced outcome)
{
    static const char *const names[REPRODUCED_COUNT] = {[REPRODUCED_YES] = "reproduced",
                                                        [REPRODUCED_PARTLY] = "partly reproduced",
                                                        [REPRODUCED_NO] = "not reproduced",
                                                        [REPRODUCED_UNSURE] = "unsure",
                                                        [REPRODUCED_NOT_RUN] = "not run"};
    return names[outcome];
}

static void list_settings(const struct comparison *comparison, struct strings *names)
{
    strings_add_once(names, comparison->by.name);
    for (size_t i = 0; i < comparison->axis_count; i++) {
        const struct dataframe_column *column =
            dataframe_find(&comparison->results->runs, comparison->axes[i].name);
        if (column && column->setting)
            strings_add_once(names, column->name);
    }
}

/* By the values that the experiment asked for: 2*cpus is another number on another machine. */
static char *name_group(const struct comparison *comparison, const struct group *group,
                        const struct strings *settings)
{
    const struct result_set *results = comparison->results;
    AUTO(fields) asked = {0};
    AUTO(fields) values = {0};
    AUTO(buf) name = {0};
    error_ignore(fields_decode(&asked, stored_text(results, COLUMN_DERIVED, group->rows[0])),
                 "the numbers are then matched");
    for (size_t i = 0; i < settings->count; i++) {
        const char *used = dataframe_get(&results->runs, settings->items[i], group->rows[0]);
        fields_add(&values, settings->items[i], fields_get_or(&asked, settings->items[i], used));
    }
    fields_encode(&values, &name);
    return buf_take(&name);
}

static void match_groups(struct reproduction *reproduction)
{
    const struct comparison *original = reproduction->original;
    const struct comparison *repeat = reproduction->repeat;
    AUTO(strings) settings = {0};
    list_settings(original, &settings);
    list_settings(repeat, &settings);
    AUTO(intern) names = {0};
    AUTO_FREE const struct group **named = xcalloc(repeat->group_count + 1, sizeof(*named));
    FOR_EACH (group, repeat->groups, repeat->group_count) {
        AUTO_FREE char *name = name_group(repeat, group, &settings);
        named[intern_add(&names, name, strlen(name))] = group;
    }
    reproduction->counterparts = xcalloc(original->group_count + 1, sizeof(*named));
    for (size_t i = 0; i < original->group_count; i++) {
        AUTO_FREE char *name = name_group(original, &original->groups[i], &settings);
        reproduction->counterparts[i] = named[intern_find(&names, name, strlen(name))];
    }
}

static const struct group *counterpart(const struct reproduction *reproduction,
                                       const struct group *group)
{
    return reproduction->counterparts[group - reproduction->original->groups];
}

/* The repeat's contrast between the counterparts of two groups, or NULL. */
static const struct contrast *find_contrast(const struct reproduction *reproduction,
                                            const struct group *baseline,
                                            const struct group *candidate)
{
    const struct group *from = counterpart(reproduction, baseline);
    const struct group *to = counterpart(reproduction, candidate);
    FOR_EACH (each, reproduction->repeat->contrasts, reproduction->repeat->contrast_count)
        if (each->baseline == from && each->candidate == to)
            return each;
    FOR_EACH (each, reproduction->neighbours, reproduction->neighbour_count)
        if (each->baseline == from && each->candidate == to)
            return each;
    return NULL;
}

static enum reproduced judge(enum verdict verdict, const struct contrast *repeat)
{
    if (!repeat)
        return REPRODUCED_NOT_RUN;
    if (repeat->verdict == VERDICT_UNSURE)
        return REPRODUCED_UNSURE;
    return repeat->verdict == verdict ? REPRODUCED_YES : REPRODUCED_NO;
}

static enum verdict direction_of(const struct comparison *comparison, const struct group *baseline,
                                 const struct group *candidate)
{
    int sign = candidate->centre > baseline->centre ? 1 : -1;
    if (!comparison_worse_sign(comparison))
        return sign > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
    return sign == comparison_worse_sign(comparison) ? VERDICT_SLOWER : VERDICT_FASTER;
}

/* The groups of a step or a reversal are pairs of a baseline and a candidate. */
static enum reproduced judge_pairs(const struct reproduction *reproduction,
                                   const struct finding *finding)
{
    size_t counts[REPRODUCED_COUNT] = {0};
    for (size_t i = 0; i + 1 < finding->group_count; i += 2) {
        const struct group *baseline = &reproduction->original->groups[finding->groups[i]];
        const struct group *candidate = &reproduction->original->groups[finding->groups[i + 1]];
        counts[judge(direction_of(reproduction->original, baseline, candidate),
                     find_contrast(reproduction, baseline, candidate))]++;
    }
    if (counts[REPRODUCED_YES])
        return counts[REPRODUCED_YES] == finding->group_count / 2 ? REPRODUCED_YES
                                                                  : REPRODUCED_PARTLY;
    return counts[REPRODUCED_UNSURE] ? REPRODUCED_UNSURE
           : counts[REPRODUCED_NO]   ? REPRODUCED_NO
                                     : REPRODUCED_NOT_RUN;
}

/* Whether they are of one kind, and about some of the same runs or both about all. */
static bool are_alike(const struct reproduction *reproduction, const struct finding *original,
                      const struct finding *repeat)
{
    if (original->kind != repeat->kind)
        return false;
    if (!original->group_count || !repeat->group_count)
        return original->group_count == repeat->group_count;
    /* Steps from one baseline differ in their candidates, which come second. */
    size_t stride = original->kind == FINDING_STEP || original->kind == FINDING_REVERSAL ? 2 : 1;
    for (size_t a = stride - 1; a < original->group_count; a += stride)
        for (size_t b = stride - 1; b < repeat->group_count; b += stride)
            if (reproduction->counterparts[original->groups[a]] ==
                &reproduction->repeat->groups[repeat->groups[b]])
                return true;
    return false;
}

static enum reproduced judge_finding(const struct reproduction *reproduction,
                                     const struct finding *finding)
{
    if (finding->kind == FINDING_STEP || finding->kind == FINDING_REVERSAL)
        return judge_pairs(reproduction, finding);
    enum reproduced outcome = REPRODUCED_NO;
    for (size_t i = 0; i < finding->group_count; i++)
        if (!reproduction->counterparts[finding->groups[i]])
            outcome = REPRODUCED_NOT_RUN;
    FOR_EACH (other, reproduction->repeat->findings, reproduction->repeat->finding_count) {
        if (!are_alike(reproduction, finding, other))
            continue;
        /* Runs may have been lost on another side, and a drift may go the other way. */
        if (finding->group_count || text_equal(finding->text, other->text))
            return REPRODUCED_YES;
        outcome = REPRODUCED_UNSURE;
    }
    return outcome;
}

static void judge_findings(struct reproduction *reproduction)
{
    const struct comparison *original = reproduction->original;
    reproduction->findings = xcalloc(original->finding_count + 1, sizeof(*reproduction->findings));
    for (size_t i = 0; i < original->finding_count; i++)
        reproduction->findings[i] = (struct repeated_finding){
            &original->findings[i], judge_finding(reproduction, &original->findings[i])};
    FOR_EACH (other, reproduction->repeat->findings, reproduction->repeat->finding_count) {
        bool known = false;
        FOR_EACH (each, reproduction->findings, original->finding_count)
            known |=
                each->outcome == REPRODUCED_YES && are_alike(reproduction, each->original, other);
        if (!known)
            strings_add(&reproduction->new_findings, other->text);
    }
}

static void add_difference(struct reproduction *reproduction, const char *topic, const char *name,
                           const char *first, const char *second)
{
    struct machine_difference *difference =
        ARRAY_PUSH(reproduction->differences, reproduction->difference_count);
    *difference = (struct machine_difference){.topic = topic, .name = xstrdup(name)};
    replace_string(&difference->values[0], first);
    replace_string(&difference->values[1], second);
}

static void compare_hashes(struct reproduction *reproduction)
{
    const struct rows *first = &reproduction->original->results->sources[0].artifacts;
    const struct rows *second = &reproduction->repeat->results->sources[0].artifacts;
    size_t same = 0;
    FOR_EACH (row, first->items, first->count) {
        FOR_EACH (other, second->items, second->count) {
            const char *hash = fields_get_or(row, "sha256", "");
            if (!fields_equal(other, "kind", fields_get(row, "kind")) ||
                !fields_equal(other, "name", fields_get(row, "name")))
                continue;
            AUTO_FREE char *name = xformat("SHA-256 of %s", fields_get(row, "name"));
            same += fields_equal(other, "sha256", hash);
            if (!fields_equal(other, "sha256", hash))
                add_difference(reproduction, "build", name, hash, fields_get(other, "sha256"));
        }
    }
    reproduction->same_bytes = same && same == first->count;
}

/* What is known of a group's first run: its settings, where it ran, and its facts. */
static void describe_run(const struct comparison *comparison, const struct group *group,
                         struct fields *known)
{
    const struct result_set *results = comparison->results;
    size_t row = group->rows[0];
    fields_set(known, "accelerator", stored_text(results, COLUMN_ACCELERATOR, row));
    AUTO(strings) sets = STRINGS("0");
    AUTO(fields) facts = {0};
    strings_split(&sets, stored_text(results, COLUMN_FACTS, row), ",");
    for (size_t i = 0; i < sets.count; i++)
        result_set_read_facts(results, stored_text(results, COLUMN_BOOT, row), sets.items[i],
                              &facts);
    FOR_EACH_FIELD (fact, &facts) {
        AUTO_FREE char *stable = fact_rule_stable_value(fact->name, fact->value);
        if (fact_rule_of(fact->name).weight <= WEIGHT_MATTERS)
            fields_set(known, fact->name, stable);
    }
    for (size_t c = 0; c < results->runs.column_count; c++)
        if (results->runs.columns[c]->setting)
            fields_set(known, results->runs.columns[c]->name,
                       dataframe_text(results->runs.columns[c], row));
}

static bool are_equal(const char *name, const char *first, const char *second)
{
    double tolerance = fact_rule_of(name).tolerance;
    double a = 0;
    double b = 0;
    if (tolerance && text_to_double(first, &a) && text_to_double(second, &b))
        return fmax(a, b) <= tolerance * fmin(a, b);
    return text_equal(first, second);
}

static void compare_machines(struct reproduction *reproduction)
{
    const struct comparison *original = reproduction->original;
    size_t first = 0;
    while (first < original->group_count && !reproduction->counterparts[first])
        first++;
    if (first == original->group_count)
        return;
    AUTO(fields) before = {0};
    AUTO(fields) after = {0};
    AUTO(fields) both = {0};
    describe_run(original, &original->groups[first], &before);
    describe_run(reproduction->repeat, reproduction->counterparts[first], &after);
    fields_merge(&both, &before);
    fields_merge(&both, &after);
    FOR_EACH_FIELD (field, &both) {
        const char *was = fields_get_or(&before, field->name, "");
        const char *is = fields_get_or(&after, field->name, "");
        struct fact_rule rule = fact_rule_of(field->name);
        if (!are_equal(field->name, was, is))
            add_difference(reproduction, rule.weight <= WEIGHT_MATTERS ? rule.topic : "setting",
                           field->name, *was ? was : NULL, *is ? is : NULL);
    }
}

void reproduction_make(struct reproduction *reproduction)
{
    const struct comparison *repeat = reproduction->repeat;
    match_groups(reproduction);
    reproduction->neighbours = contrasts_measure(repeat, true, &reproduction->neighbour_count);
    contrasts_judge(repeat, reproduction->neighbours, reproduction->neighbour_count);
    FOR_EACH (each, reproduction->original->contrasts, reproduction->original->contrast_count) {
        const struct contrast *other = find_contrast(reproduction, each->baseline, each->candidate);
        if (each->verdict != VERDICT_UNSURE)
            *ARRAY_PUSH(reproduction->contrasts, reproduction->contrast_count) =
                (struct repeated_contrast){each, other, judge(each->verdict, other)};
    }
    judge_findings(reproduction);
    compare_hashes(reproduction);
    compare_machines(reproduction);
}

void reproduction_free(struct reproduction *reproduction)
{
    FOR_EACH (difference, reproduction->differences, reproduction->difference_count) {
        free(difference->name);
        free(difference->values[0]);
        free(difference->values[1]);
    }
    free(reproduction->differences);
    free(reproduction->findings);
    free(reproduction->contrasts);
    free(reproduction->counterparts);
    free(reproduction->neighbours);
    strings_free(&reproduction->new_findings);
}
