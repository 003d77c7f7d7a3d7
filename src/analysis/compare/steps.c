/* Finds steps between neighbouring sides, and changes whose direction depends on the load. */
#include "analysis/compare/findings.h"

#include "analysis/compare/contrast.h"
#include "analysis/compare/wording.h"
#include "util/text.h"

#define MAX_LISTED 6
/* In a quiet table, a step this large between single values needs no test. */
#define LARGE_STEP 0.40
/* The noise between boots that is assumed where there are too few sides to show any of it. */
#define FEW_BOOTS_NOISE 0.08
/* Once two sides are known to differ, single values count from this many times scatter.close. */
#define LISTED_RATIO 3
/* Or from this logarithm: if all values change, scatter.close is the change itself. */
#define LISTED_ALWAYS 0.2

struct step_finder {
    struct comparison *comparison;
    const struct scatter *scatter;
    const double *knees;
    size_t clients;      /* the axis, or axis_count */
    bool verdicts_count; /* some verdict is sure enough for a finding, so all are listed */
    double alpha;        /* for each family of contrasts */
};

/* The reportable contrasts between two sides, by configuration. */
struct contrast_list {
    struct contrast *const *items;
    size_t count;
};

static bool is_reportable(const struct step_finder *finder, const struct contrast *contrast,
                          double least)
{
    if (contrast->baseline->split || contrast->candidate->split)
        return false;
    if (!isnan(contrast->p))
        return finder->verdicts_count && verdict_is_change(contrast->verdict);
    return fabs(contrast->change) >= fmax(FINDING_MIN, finder->comparison->threshold) &&
           fabs(contrast->estimate.value) >= least;
}

/*
 * Whether the single values of two sides differ by more than noise: in one configuration, or on
 * average. Each side may be one boot, whose luck moves all its values alike.
 */
static bool single_values_differ(const struct step_finder *finder, struct contrast_list pair,
                                 size_t tests)
{
    struct moments changes = {0};
    double max = 0;
    for (size_t i = 0; i < pair.count; i++) {
        if (!isnan(pair.items[i]->p))
            continue;
        moments_add(&changes, pair.items[i]->estimate.value);
        max = fmax(max, fabs(pair.items[i]->estimate.value));
    }
    double alpha = finder->alpha / 2;
    double pair_alpha = alpha / (double)(finder->comparison->by.values.count - 1);
    double z = normal_critical(pair_alpha);
    double sides = finder->scatter->sides;
    double boots =
        isnan(sides) ? M_SQRT2 * FEW_BOOTS_NOISE : fmax(M_SQRT2 * SINGLE_BOOT_NOISE, 2.5 * sides);
    if (max >= z * boots &&
        (scatter_exceeded(finder->scatter, max, (double)tests, alpha) ||
         (max >= -log1p(-LARGE_STEP) && scatter_is_quiet(finder->scatter, max, (double)tests))))
        return true;
    struct estimate mean = estimate_mean(&changes);
    return estimate_p(&mean) < pair_alpha &&
           fabs(mean.value) >= z * fmax(boots, 1.5 * sqrt(moments_variance(&changes)));
}

static const struct contrast *largest(struct contrast_list series)
{
    const struct contrast *found = series.items[0];
    for (size_t i = 1; i < series.count; i++)
        if (fabs(series.items[i]->estimate.value) > fabs(found->estimate.value))
            found = series.items[i];
    return found;
}

/* Removes and returns the leading contrasts that differ only in clients. */
static struct contrast_list take_line(const struct step_finder *finder, struct contrast_list *rest)
{
    struct contrast_list line = {rest->items, 1};
    while (line.count < rest->count &&
           comparison_in_line(finder->comparison, rest->items[0]->baseline->cell,
                              rest->items[line.count]->baseline->cell))
        line.count++;
    *rest = (struct contrast_list){rest->items + line.count, rest->count - line.count};
    return line;
}

/* Removes and returns the leading contrasts whose changes have the same sign. */
static struct contrast_list take_sign(struct contrast_list *rest)
{
    struct contrast_list part = {rest->items, 1};
    while (part.count < rest->count &&
           (rest->items[part.count]->change > 0) == (rest->items[0]->change > 0))
        part.count++;
    *rest = (struct contrast_list){rest->items + part.count, rest->count - part.count};
    return part;
}

/* "-34% at 32 clients" as the first, and ", -35% at 64" after it. */
static void add_change(const struct step_finder *finder, const struct contrast *contrast,
                       bool first, struct buf *text)
{
    buf_printf(text, "%s%s", first ? "" : ", ",
               wording_change_of(finder->comparison->counted, contrast->change).text);
    if (finder->clients == finder->comparison->axis_count)
        return;
    const char *clients =
        comparison_value(finder->comparison, contrast->baseline->cell, finder->clients);
    buf_printf(text, " at %s", wording_value(clients));
    if (first)
        buf_add_text(text, text_equal(clients, "1") ? " client" : " clients");
}

static void add_sides(const struct step_finder *finder, const struct contrast *contrast, bool step,
                      struct buf *text)
{
    const struct comparison *comparison = finder->comparison;
    AUTO_FREE char *from = wording_named_side(comparison, contrast->baseline->side);
    AUTO_FREE char *to = wording_named_side(comparison, contrast->candidate->side);
    if (step)
        buf_printf(text, "A step between %s and %s", from, to);
    else
        buf_printf(text, "%s against %s", to, from);
}

/* Adds what follows the names of the sides, up to the colon. */
static void add_line(const struct step_finder *finder, const struct contrast *contrast,
                     struct buf *text)
{
    const struct comparison *comparison = finder->comparison;
    AUTO_FREE char *rest = wording_cell(comparison, contrast->baseline->cell, finder->clients);
    if (*rest)
        buf_printf(text, " (%s)", rest);
    if (!comparison_is_throughput(comparison))
        buf_printf(text, ", in %s", comparison->metric->name);
    buf_add_text(text, ": ");
}

static void add_end(struct contrast_list series, struct buf *text)
{
    bool single = false;
    for (size_t i = 0; i < series.count; i++)
        single = single || isnan(series.items[i]->p);
    buf_printf(text, "%s.", single ? " (single values)" : "");
}

static void add_groups(struct comparison *comparison, struct contrast_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        findings_add_group(comparison, list.items[i]->baseline);
        findings_add_group(comparison, list.items[i]->candidate);
    }
}

static void report_step(const struct step_finder *finder, struct contrast_list line)
{
    struct comparison *comparison = finder->comparison;
    const struct contrast *max = largest(line);
    struct buf text = {0};
    add_sides(finder, max, comparison->by.ordered, &text);
    add_line(finder, max, &text);
    /* For many client counts, list only the first few, the largest change and the last. */
    size_t listed = 0;
    for (size_t i = 0; i < line.count; i++)
        if (line.count <= MAX_LISTED + 1 || i + 2 < MAX_LISTED || i + 1 == line.count ||
            line.items[i] == max)
            add_change(finder, line.items[i], listed++ == 0, &text);
    if (listed < line.count)
        buf_printf(&text, ", and at %zu more", line.count - listed);
    add_end(line, &text);
    double before = finder->knees[max->baseline - comparison->groups];
    double after = finder->knees[max->candidate - comparison->groups];
    if (before > 0 && after == 0 && max->change > 0)
        buf_printf(&text, " This removes the fall past %g client%s.", before,
                   before == 1 ? "" : "s");
    findings_add(comparison, FINDING_STEP, max->change, buf_take(&text));
    add_groups(comparison, line);
}

static bool changes_sign(struct contrast_list line)
{
    take_sign(&line);
    return line.count > 0;
}

static void report_steps(const struct step_finder *finder, struct contrast_list rest)
{
    const struct comparison *comparison = finder->comparison;
    bool searched_for_reversals =
        comparison->previous || rest.items[0]->baseline->side == comparison->baseline;
    while (rest.count) {
        struct contrast_list line = take_line(finder, &rest);
        if (!searched_for_reversals || !changes_sign(line))
            report_step(finder, line);
    }
}

static bool report_reversal_in_line(const struct step_finder *finder, struct contrast_list line)
{
    if (!changes_sign(line))
        return false;
    struct buf text = {0};
    buf_add_text(&text, "The direction of the change depends on the load. ");
    add_sides(finder, line.items[0], false, &text);
    add_line(finder, line.items[0], &text);
    struct contrast_list rest = line;
    for (size_t listed = 0; rest.count && listed < MAX_LISTED; listed++)
        add_change(finder, largest(take_sign(&rest)), listed == 0, &text);
    add_end(line, &text);
    findings_add(finder->comparison, FINDING_REVERSAL, largest(line)->change, buf_take(&text));
    add_groups(finder->comparison, line);
    return true;
}

/* If the sign does not depend on clients, it may still depend on another setting. */
static void report_reversals(const struct step_finder *finder, struct contrast_list all)
{
    bool reported = false;
    for (struct contrast_list rest = all; rest.count;)
        reported |= report_reversal_in_line(finder, take_line(finder, &rest));
    const struct contrast *ends[] = {all.items[0], all.items[0]};
    for (size_t i = 0; i < all.count; i++) {
        ends[0] = all.items[i]->change > ends[0]->change ? all.items[i] : ends[0];
        ends[1] = all.items[i]->change < ends[1]->change ? all.items[i] : ends[1];
    }
    if (reported || ends[0]->change < 0 || ends[1]->change > 0)
        return;
    struct buf text = {0};
    buf_add_text(&text, "The direction of the change depends on the settings. ");
    add_sides(finder, ends[0], false, &text);
    for (size_t i = 0; i < 2; i++) {
        AUTO_FREE char *cell = wording_cell(finder->comparison, ends[i]->baseline->cell, SIZE_MAX);
        buf_printf(&text, "%s %s with %s", i ? ", but" : ":",
                   wording_change_of(finder->comparison->counted, ends[i]->change).text, cell);
    }
    add_end(all, &text);
    findings_add(finder->comparison, FINDING_REVERSAL, largest(all)->change, buf_take(&text));
    add_groups(finder->comparison, all);
}

/* Two boots may agree by luck, so their change must also exceed the family's usual noise. */
static bool has_sure_verdict(const struct contrast *contrasts, size_t count, double alpha)
{
    struct moments variances = {0};
    for (size_t i = 0; i < count; i++)
        if (!isnan(contrasts[i].p))
            moments_add(&variances, pow(contrasts[i].estimate.error, 2));
    double tests = (double)MAX_OF(1, variances.count);
    double least = normal_critical(alpha / tests) * sqrt(variances.mean);
    for (const struct contrast *each = contrasts; each < contrasts + count; each++)
        if (verdict_is_change(each->verdict) && each->p < alpha &&
            (MIN_OF(each->n[0], each->n[1]) > 2 || fabs(each->estimate.value) >= least))
            return true;
    return false;
}

/* Calls report() for each pair of sides that has reportable contrasts. */
static void for_each_pair(struct step_finder *finder, struct contrast *contrasts, size_t count,
                          void (*report)(const struct step_finder *, struct contrast_list))
{
    AUTO_FREE struct contrast **sorted = contrasts_by_sides(contrasts, count);
    finder->verdicts_count |= has_sure_verdict(contrasts, count, finder->alpha);
    double close = finder->scatter->close;
    for (size_t first = 0, same; first < count; first += same) {
        struct contrast **pair = sorted + first;
        same = contrasts_same_sides(pair, count - first);
        bool differ = single_values_differ(finder, (struct contrast_list){pair, same}, count);
        size_t kept = 0;
        for (size_t i = 0; i < same; i++)
            if ((differ || !isnan(pair[i]->p)) &&
                is_reportable(finder, pair[i], fmin(LISTED_RATIO * close, LISTED_ALWAYS)))
                pair[kept++] = pair[i];
        if (kept)
            report(finder, (struct contrast_list){pair, kept});
    }
}

void steps_find(struct comparison *comparison, const struct scatter *scatter, const double *knees)
{
    /* Results are expected to change with clients, and scaling.c reports a fall. */
    if (text_equal(comparison->by.name, "clients"))
        return;
    bool one_family =
        !comparison->by.ordered || comparison->previous || comparison->by.values.count == 2;
    struct step_finder finder = {comparison, scatter, knees, comparison_axis(comparison, "clients"),
                                 .alpha = one_family ? STEP_ALPHA : STEP_ALPHA / 2};
    for_each_pair(&finder, comparison->contrasts, comparison->contrast_count, report_reversals);
    if (one_family) {
        for_each_pair(&finder, comparison->contrasts, comparison->contrast_count, report_steps);
        return;
    }
    size_t count = 0;
    AUTO_FREE struct contrast *neighbours = contrasts_measure(comparison, true, &count);
    contrasts_judge(comparison, neighbours, count);
    for_each_pair(&finder, neighbours, count, report_steps);
}
