#include "analysis/compare/comparison_types.h"

#include "util/text.h"

#include <stdlib.h>

static void dimension_free(struct dimension *dimension)
{
    free(dimension->name);
    strings_free(&dimension->values);
}

void comparison_free(struct comparison *comparison)
{
    dimension_free(&comparison->by);
    for (size_t i = 0; i < comparison->axis_count; i++)
        dimension_free(&comparison->axes[i]);
    for (size_t i = 0; i < comparison->cell_count; i++)
        free(comparison->cells[i].values);
    for (size_t i = 0; i < comparison->group_count; i++) {
        free(comparison->groups[i].rows);
        free(comparison->groups[i].samples);
    }
    for (size_t i = 0; i < comparison->finding_count; i++) {
        free(comparison->findings[i].text);
        free(comparison->findings[i].groups);
    }
    for (size_t i = 0; i < comparison->difference_count; i++) {
        free(comparison->differences[i].name);
        free(comparison->differences[i].where);
        free(comparison->differences[i].values[0]);
        free(comparison->differences[i].values[1]);
    }
    free(comparison->axes);
    free(comparison->cells);
    free(comparison->groups);
    free(comparison->group_of);
    measurements_free(&comparison->measurements);
    free(comparison->contrasts);
    free(comparison->findings);
    free(comparison->summary);
    free(comparison->differences);
    strings_free(&comparison->warnings);
    *comparison = (struct comparison){0};
}

bool comparison_is_throughput(const struct comparison *comparison)
{
    return text_equal(comparison->metric->name, run_column_name(COLUMN_TPS));
}

int comparison_worse_sign(const struct comparison *comparison)
{
    return (comparison->better == BETTER_LOWER) - (comparison->better == BETTER_HIGHER);
}

static int compare_with_side(const void *side, const void *group)
{
    size_t a = *(const size_t *)side;
    size_t b = ((const struct group *)group)->side;
    return (a > b) - (a < b);
}

const struct group *comparison_group(const struct comparison *comparison, size_t cell, size_t side)
{
    return bsearch(&side, comparison->cells[cell].groups, comparison->cells[cell].group_count,
                   sizeof(struct group), compare_with_side);
}

const char *comparison_value(const struct comparison *comparison, size_t cell, size_t axis)
{
    return comparison->axes[axis].values.items[comparison->cells[cell].values[axis]];
}

size_t comparison_axis(const struct comparison *comparison, const char *name)
{
    size_t axis = 0;
    while (axis < comparison->axis_count && !text_equal(comparison->axes[axis].name, name))
        axis++;
    return axis;
}

bool comparison_in_line(const struct comparison *comparison, size_t a, size_t b)
{
    for (size_t i = 0; i < comparison->axis_count; i++)
        if (comparison->cells[a].values[i] != comparison->cells[b].values[i] &&
            !text_equal(comparison->axes[i].name, "clients"))
            return false;
    return true;
}

size_t comparison_count(const struct comparison *comparison, enum verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->contrast_count; i++)
        count += comparison->contrasts[i].verdict == verdict;
    return count;
}

bool verdict_is_change(enum verdict verdict)
{
    return verdict != VERDICT_UNSURE && verdict != VERDICT_SAME;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"unsure", "same", "slower", "faster", "lower", "higher"};
    return names[verdict];
}

const char *finding_kind_name(enum finding_kind kind)
{
    static const char *const names[] = {"lost",     "step",    "reversal", "anti-scaling",
                                        "clusters", "outlier", "drift"};
    return names[kind];
}
