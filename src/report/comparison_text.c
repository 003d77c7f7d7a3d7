#include "report/comparison_text.h"

#include "analysis/compare/contrast.h"
#include "analysis/compare/counts.h"
#include "analysis/compare/wording.h"
#include "report/what_ran.h"
#include "util/text.h"

#include <string.h>

/* The text shows this many findings of each kind, and differences of each topic. */
#define MAX_FINDINGS 10
#define MAX_DIFFERENCES 8
#define MAX_DIFFERENCES_OF_MANY 2
#define MANY_SIDES 3
#define LONG_VALUE 60

static void add_head(const struct comparison *comparison, struct text_writer *writer)
{
    AUTO(buf) title = {0};
    buf_printf(&title, "%s by %s", comparison->metric->name, comparison->by.name);
    if (comparison->contrast_count)
        buf_printf(&title, ", against %s",
                   comparison->previous ? "the previous one"
                                        : wording_side(comparison, comparison->baseline));
    text_writer_heading(writer, "%s%s", buf_text(&title),
                        comparison->better == BETTER_LOWER ? " (lower is better)" : "");
    what_ran_text(comparison, NULL, writer);
    const char *caveat = wording_caveat(comparison->counted, comparison->emulated);
    if (caveat)
        text_writer_paragraph(writer, "%s", caveat);
}

static void add_findings(const struct comparison *comparison, struct text_writer *writer)
{
    const struct finding *findings = comparison->findings;
    for (size_t first = 0, end = 1; first < comparison->finding_count; end++) {
        if (end - first <= MAX_FINDINGS)
            text_writer_item(writer, "%s", findings[end - 1].text);
        if (end < comparison->finding_count && findings[end].kind == findings[first].kind)
            continue;
        if (end - first > MAX_FINDINGS)
            text_writer_item(writer,
                             "Smaller findings of the kind \"%s\": %zu. The JSON has them all.",
                             finding_kind_name(findings[first].kind), end - first - MAX_FINDINGS);
        first = end;
    }
    text_writer_paragraph(writer, "%s", comparison->summary);
    for (size_t i = 0; i < comparison->warnings.count; i++)
        text_writer_paragraph(writer, "Warning: %s", comparison->warnings.items[i]);
}

/* Each table has the configurations that differ only in clients. */
struct table_context {
    const struct comparison *comparison;
    size_t clients;                    /* the axis, or axis_count */
    const struct contrast **contrasts; /* by the index of their candidate */
    bool intervals;                    /* some contrast has one */
    size_t longest_name;               /* longer names of sides are replaced by their numbers */
    const struct group **named;        /* by side: the first group of the last table that had it */
};

static bool has_clients(const struct table_context *context)
{
    return context->clients < context->comparison->axis_count;
}

static void add_percent(const struct table_context *context, struct strings *row, double change)
{
    if (isnan(change))
        strings_add(row, "");
    else if (change >= 9.995 || context->comparison->counted)
        strings_add(row, wording_change_of(context->comparison->counted, change).text);
    else
        strings_addf(row, "%+.1f%%", fabs(change) < 0.0005 ? 0 : 100 * change);
}

static struct strings *start_row(const struct table_context *context, const struct group *group,
                                 bool first, struct table *table)
{
    const struct comparison *comparison = context->comparison;
    struct strings *row = table_add_row(table);
    const char *name = wording_side(comparison, group->side);
    if (has_clients(context))
        strings_add(row,
                    first && group == comparison->cells[group->cell].groups
                        ? wording_value(comparison_value(comparison, group->cell, context->clients))
                        : "");
    if (strlen(name) > context->longest_name)
        strings_addf(row, "[%zu]", group->side + 1);
    else
        strings_add(row, name);
    return row;
}

/* A group with two clusters has a row for each, and no number based on their mean. */
static void add_group(const struct table_context *context, const struct group *group,
                      struct table *table)
{
    const struct contrast *contrast = context->contrasts[group - context->comparison->groups];
    for (size_t part = 0; part <= group->split; part++) {
        struct cluster shown = group->split ? group->clusters[!part]
                                            : (struct cluster){group->centre, group->sample_count};
        struct strings *row = start_row(context, group, part == 0, table);
        strings_addf(row, "%zu", contrast && !group->split ? contrast->n[1] : shown.count);
        strings_add(row, wording_number(shown.centre).text);
        if (!contrast)
            continue;
        bool whole = !group->split && !contrast->baseline->split;
        add_percent(context, row,
                    whole                       ? contrast->change
                    : contrast->baseline->split ? NAN
                                                : shown.centre / contrast->baseline->centre - 1);
        if (context->intervals && whole && contrast_has_too_few_boots(contrast)) {
            strings_add_all(row, "too few", "boots", NULL);
        } else if (context->intervals) {
            add_percent(context, row, whole ? contrast->low : NAN);
            add_percent(context, row, whole ? contrast->high : NAN);
        }
        strings_add(row, part == group->split ? verdict_name(contrast->verdict) : "");
    }
}

static void fill_table(const struct table_context *context, const struct group *first,
                       const struct group *end, struct table *table)
{
    const struct comparison *comparison = context->comparison;
    const char *metric = comparison->metric->name;
    struct strings *header = table_add_row(table);
    if (has_clients(context))
        strings_add(header, "clients");
    strings_add_all(
        header, strlen(comparison->by.name) > context->longest_name ? "side" : comparison->by.name,
        "n", strlen(metric) > 7 ? "value" : metric, NULL);
    if (comparison->contrast_count)
        strings_add(header, "change");
    if (context->intervals)
        strings_add_all(header, "low", "high", NULL);
    if (comparison->contrast_count)
        strings_add(header, "verdict");
    for (const struct group *group = first; group < end; group++)
        add_group(context, group, table);
}

/* The length of the longest name in a table that is not above the limit. */
static size_t longest_name(const struct comparison *comparison, const struct group *group,
                           const struct group *end, size_t limit)
{
    size_t longest = strlen(comparison->by.name) <= limit ? strlen(comparison->by.name) : 0;
    for (; group < end; group++) {
        size_t length = strlen(wording_side(comparison, group->side));
        longest = length <= limit ? MAX_OF(longest, length) : longest;
    }
    return longest;
}

/* Replaces the longest names by numbers until the table fits. */
static void fit_table(struct table_context *context, const struct group *first,
                      const struct group *end, const struct text_writer *writer,
                      struct table *table)
{
    for (size_t limit = writer->markdown ? SIZE_MAX : TEXT_WRITER_WIDTH;; table_free(table)) {
        context->longest_name = longest_name(context->comparison, first, end, limit);
        fill_table(context, first, end, table);
        if (context->longest_name <= 4 || text_writer_fits(writer, table))
            return;
        limit = MIN_OF(context->longest_name - 1, TEXT_WRITER_WIDTH / 2);
    }
}

static void add_table(struct table_context *context, const struct group *first,
                      const struct group *end, struct text_writer *writer)
{
    const struct comparison *comparison = context->comparison;
    AUTO_FREE char *title = wording_cell(comparison, first->cell, context->clients);
    if (*title)
        text_writer_paragraph(writer, "%s:", title);
    AUTO(table) table = {0};
    fit_table(context, first, end, writer, &table);
    text_writer_table(writer, &table);
    for (const struct group *group = first; group < end; group++) {
        const char *name = wording_side(comparison, group->side);
        if (strlen(name) > context->longest_name && context->named[group->side] != first)
            text_writer_item(writer, "[%zu] is %s", group->side + 1, name);
        context->named[group->side] = first;
    }
}

static void add_tables(const struct comparison *comparison, struct text_writer *writer)
{
    AUTO_FREE const struct contrast **contrasts =
        xcalloc(comparison->group_count, sizeof(*contrasts));
    AUTO_FREE const struct group **named = xcalloc(comparison->by.values.count, sizeof(*named));
    struct table_context context = {comparison, comparison_axis(comparison, "clients"), contrasts,
                                    .named = named};
    bool paired = false;
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count) {
        contrasts[contrast->candidate - comparison->groups] = contrast;
        context.intervals |= !isnan(contrast->low);
        paired |= contrast->paired;
    }
    const struct group *groups = comparison->groups;
    for (size_t first = 0, end = 1; first < comparison->group_count; end++) {
        if (end < comparison->group_count &&
            comparison_in_line(comparison, groups[first].cell, groups[end].cell))
            continue;
        add_table(&context, groups + first, groups + end, writer);
        first = end;
    }
    if (context.intervals)
        text_writer_paragraph(
            writer,
            "Values are geometric means over n boots; low and high are the change's "
            "95%% interval%s. %s need p < 0.05 after Holm's correction%s, "
            "and a change beyond %g%%.",
            comparison->counted ? ", from the noise of counting"
            : paired            ? ", from pairs where the sides shared their boots"
                                : "",
            comparison->better == BETTER_UNKNOWN ? "Lower and higher" : "Slower and faster",
            comparison->sequential ? " and one for --until-sure" : "", 100 * comparison->threshold);
}

static void add_count_parts(const struct comparison *comparison, struct text_writer *writer)
{
    size_t changed = 0;
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count) {
        struct count_part parts[PART_COUNT];
        counts_split(comparison, (const struct group *[]){contrast->baseline, contrast->candidate},
                     parts);
        if (!(parts[PART_KERNEL].changed || parts[PART_USER].changed) || ++changed > MAX_FINDINGS)
            continue;
        if (changed == 1)
            text_writer_heading(writer, "Kernel and user instructions per transaction");
        AUTO_FREE char *who = wording_group(comparison, contrast->candidate);
        AUTO_FREE char *text = counts_describe(parts);
        text_writer_item(writer, "%s: %s.", who, text);
    }
    if (changed > MAX_FINDINGS)
        text_writer_item(writer, "%zu more. The JSON has them all.", changed - MAX_FINDINGS);
}

/* Truncates a hash. Of a long list, keeps only the words that the other side lacks. */
static char *shorten(const struct difference *difference, size_t side)
{
    const char *value = difference->values[side];
    const char *other = difference->values[!side];
    if (!value)
        return xstrdup(wording_value(value));
    if (text_ends_with(difference->name, "_sha256") && !strchr(value, ' '))
        return xstrndup(value, 12);
    if (!other || strchr(value, '|') || strchr(other, '|') ||
        MAX_OF(strlen(value), strlen(other)) <= LONG_VALUE)
        return xstrdup(value);
    AUTO(strings) others = {0};
    AUTO(intern) shared = {0};
    strings_split(&others, other, " ");
    for (size_t i = 0; i < others.count; i++)
        intern_add(&shared, others.items[i], strlen(others.items[i]));
    AUTO(strings) words = {0};
    AUTO(strings) own = {0};
    strings_split(&words, value, " ");
    for (size_t i = 0; i < words.count; i++)
        if (!intern_find(&shared, words.items[i], strlen(words.items[i])))
            strings_add(&own, words.items[i]);
    AUTO_FREE char *joined = strings_join(&own, " ");
    return xformat("%s%s", own.count == words.count ? "" : own.count ? "... " : "...", joined);
}

static void add_pair(const struct comparison *comparison, const struct difference *differences,
                     size_t count, struct text_writer *writer)
{
    text_writer_paragraph(writer, "From %s to %s:", wording_side(comparison, differences->sides[0]),
                          wording_side(comparison, differences->sides[1]));
    size_t max =
        comparison->by.values.count > MANY_SIDES ? MAX_DIFFERENCES_OF_MANY : MAX_DIFFERENCES;
    AUTO(fields) shown = {0};
    size_t left[2] = {0};
    for (const struct difference *each = differences; each < differences + count; each++) {
        /* Those that are not known to matter share one limit. */
        const char *topic = each->matters ? each->topic : "other";
        size_t so_far = (size_t)fields_get_int(&shown, topic, 0);
        if (so_far == max) {
            left[each->matters]++;
            continue;
        }
        fields_setf(&shown, topic, "%zu", so_far + 1);
        AUTO_FREE char *from = shorten(each, 0);
        AUTO_FREE char *to = shorten(each, 1);
        text_writer_item(writer, "%s%s: %s -> %s%s%s", each->matters ? "" : "(minor) ", each->name,
                         from, to, each->where ? ", at " : "", each->where ? each->where : "");
    }
    if (left[0] + left[1])
        text_writer_item(writer,
                         "%zu more, of which %zu may affect performance. The JSON has them all.",
                         left[0] + left[1], left[1]);
}

void comparison_text_differences(const struct comparison *comparison, struct text_writer *writer)
{
    const struct difference *differences = comparison->differences;
    if (!comparison->contrast_count)
        return;
    if (comparison->difference_count)
        text_writer_heading(writer, "What else differs");
    else if (comparison->facts_compared)
        text_writer_paragraph(writer, "Nothing else that was recorded differs between the sides.");
    for (size_t first = 0, end = 1; first < comparison->difference_count; end++) {
        if (end < comparison->difference_count &&
            differences[end].sides[0] == differences[first].sides[0] &&
            differences[end].sides[1] == differences[first].sides[1])
            continue;
        add_pair(comparison, differences + first, end - first, writer);
        first = end;
    }
    if (!comparison->facts_compared)
        text_writer_paragraph(writer,
                              "These results have no facts about their machines, so the baseline "
                              "and the candidate may differ in other ways too.");
}

void comparison_text(const struct comparison *comparison, struct text_writer *writer)
{
    add_head(comparison, writer);
    add_findings(comparison, writer);
    add_tables(comparison, writer);
    if (comparison->counted)
        add_count_parts(comparison, writer);
    comparison_text_differences(comparison, writer);
}
