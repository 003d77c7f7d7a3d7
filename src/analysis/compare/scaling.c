/* Anti-scaling: throughput that falls as clients or CPUs are added. */
#include "analysis/compare/findings.h"

#include "analysis/compare/contrast.h"
#include "analysis/compare/wording.h"
#include "util/text.h"

#include <stdlib.h>

/* Groups differ in their noise, so their pooled variance is never known better than this. */
#define MAX_DF 16
/* In a quiet table, a fall this deep between single values needs no test. */
#define DEEP_FALL 0.50

/* Groups that differ only in one setting form a line along that setting. */
struct scaling_search {
    struct comparison *comparison;
    const struct scatter *scatter;
    const char *name;
    size_t axis;   /* axis_count if it is the compared setting */
    double pairs;  /* of points in a line, over all lines */
    double *knees; /* NULL along the CPUs */
};

struct scaling_point {
    const struct group *group;
    double x;
};

static int compare_lines(const struct scaling_search *search, const struct group *a,
                         const struct group *b)
{
    return line_order(search->comparison, search->axis, a, b);
}

static int compare_points(const void *left, const void *right, void *search)
{
    const struct scaling_point *a = left;
    const struct scaling_point *b = right;
    int order = compare_lines(search, a->group, b->group);
    if (order || a->x != b->x)
        return order ? order : a->x < b->x ? -1 : 1;
    return (a->group > b->group) - (a->group < b->group);
}

static double change_between(const struct scaling_point *from, const struct scaling_point *to)
{
    return to->group->centre / from->group->centre - 1;
}

/* "9.3.4 (cpus=60)", or "Throughput" if there is no side to name. */
static char *name_line(const struct scaling_search *search, const struct group *group)
{
    if (search->axis < search->comparison->axis_count)
        return wording_side_in(search->comparison, group, search->axis);
    AUTO_FREE char *cell = wording_cell(search->comparison, group->cell, SIZE_MAX);
    return xformat("Throughput%s%s", *cell ? " with " : "", cell);
}

static void report_fall(const struct scaling_search *search, const struct scaling_point *knee,
                        const struct scaling_point *trough, bool single)
{
    AUTO_FREE char *who = name_line(search, knee->group);
    struct buf text = {0};
    buf_printf(&text, "%s%s falls past %g %s%s: from %s tps",
               search->knees ? "" : "More CPUs give less throughput. ", who, knee->x,
               search->knees ? "client" : "CPU", knee->x == 1 ? "" : "s",
               wording_number(knee->group->centre).text);
    if (knee + 1 < trough)
        buf_printf(&text, " to %s at %g (%s) and", wording_number(knee[1].group->centre).text,
                   knee[1].x, wording_change(change_between(knee, knee + 1)).text);
    buf_printf(&text, " to %s at %g (%s%s).", wording_number(trough->group->centre).text, trough->x,
               wording_change(change_between(knee, trough)).text, single ? "; single values" : "");
    findings_add(search->comparison, FINDING_ANTI_SCALING, change_between(knee, trough),
                 buf_take(&text));
    for (const struct scaling_point *point = knee; point <= trough; point++)
        findings_add_group(search->comparison, point->group);
}

static void mark_knees(const struct scaling_search *search, const struct scaling_point *first,
                       const struct scaling_point *end, double knee)
{
    for (; search->knees && first < end; first++)
        search->knees[first->group - search->comparison->groups] = knee;
}

/*
 * The p of the two groups alone, or with the variance of their whole line if that is lower. Only
 * falls count, which halves each p and so pays for trying both.
 */
static double fall_p(const struct scaling_point *first, const struct scaling_point *end,
                     const struct group *high, const struct group *low)
{
    double p = contrast_measure(high, low).p;
    if (!high->samples->boot || !low->samples->boot)
        return p;
    double squares = 0;
    double df = 0;
    for (; first < end; first++) {
        squares += first->group->logs.squares;
        df += (double)first->group->logs.count - 1;
    }
    double error =
        sqrt(squares / df * (1 / (double)high->logs.count + 1 / (double)low->logs.count));
    struct estimate own = estimate_difference(&high->logs, &low->logs);
    return fmin(
        p, estimate_p(&(struct estimate){own.value, fmax(error, own.error), fmin(df, MAX_DF)}));
}

static bool single_values_fall(const struct scaling_search *search, const struct group *high,
                               const struct group *low)
{
    double size = log(high->centre / low->centre);
    if (high->samples->boot != low->samples->boot &&
        size < M_SQRT2 * SINGLE_BOOT_NOISE * normal_critical(FALL_ALPHA / search->pairs))
        return false;
    return scatter_exceeded(search->scatter, size, search->pairs / 2, FALL_ALPHA) ||
           (size >= -log1p(-DEEP_FALL) && scatter_is_quiet(search->scatter, size, search->pairs));
}

static void search_line(const struct scaling_search *search, const struct scaling_point *first,
                        const struct scaling_point *end)
{
    const struct scaling_point *peak = first;
    const struct scaling_point *trough = first;
    for (const struct scaling_point *point = first; point < end; point++) {
        if (point->group->centre > peak->group->centre)
            peak = trough = point;
        if (point->group->centre < trough->group->centre)
            trough = point;
    }
    double fall = -change_between(peak, trough);
    if (fall < fmax(FINDING_MIN, search->comparison->threshold) || trough->x == peak->x) {
        mark_knees(search, first, end, 0);
        return;
    }
    bool single = peak->group->sample_count < 2 || trough->group->sample_count < 2;
    if (single ? !single_values_fall(search, peak->group, trough->group)
               : fall_p(first, end, peak->group, trough->group) * search->pairs >= FALL_ALPHA)
        return;
    /* The knee is the last point with most of the fall still ahead; it may be past the peak. */
    const struct scaling_point *knee = peak;
    while (-change_between(peak, knee + 1) < fmin(fall / 5, FINDING_MIN))
        knee++;
    mark_knees(search, knee + 1, end, knee->x);
    report_fall(search, knee, trough, single);
}

static void search_along(struct scaling_search search)
{
    const struct comparison *comparison = search.comparison;
    search.axis = comparison_axis(comparison, search.name);
    if (search.axis == comparison->axis_count && !text_equal(comparison->by.name, search.name))
        return;
    /* The runs have the number that a label such as "2*cpus" resolved to. */
    const struct dataframe_column *column = dataframe_find(&comparison->results->runs, search.name);
    AUTO_FREE struct scaling_point *points = xcalloc(comparison->group_count, sizeof(*points));
    size_t count = 0;
    FOR_EACH (group, comparison->groups, comparison->group_count) {
        points[count] = (struct scaling_point){group, dataframe_number(column, group->rows[0])};
        count += !group->split && !isnan(points[count].x);
    }
    qsort_r(points, count, sizeof(*points), compare_points, &search);
    for (size_t i = 1, before = 0; i < count; i++) {
        before = compare_lines(&search, points[i - 1].group, points[i].group) ? 0 : before + 1;
        search.pairs += (double)before;
    }
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && !compare_lines(&search, points[first].group, points[end].group))
            continue;
        search_line(&search, points + first, points + end);
        first = end;
    }
}

double *scaling_find(struct comparison *comparison, const struct scatter *scatter)
{
    double *knees = xcalloc(comparison->group_count, sizeof(*knees));
    for (size_t i = 0; i < comparison->group_count; i++)
        knees[i] = NAN;
    if (comparison_is_throughput(comparison)) {
        search_along((struct scaling_search){comparison, scatter, "clients", .knees = knees});
        search_along((struct scaling_search){comparison, scatter, "cpus", .knees = NULL});
    }
    return knees;
}
