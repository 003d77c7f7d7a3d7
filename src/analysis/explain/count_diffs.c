#include "analysis/explain/count_diffs.h"

#include "analysis/compare/wording.h"
#include "model/stacks.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* Holds the instructions whose records were lost, so that the functions still add up. */
#define NOT_RECORDED "[not recorded]"

/* `known` has the place and name of each of the functions, in their order. */
static struct function_count *find_function(struct count_diffs *diffs, struct intern *known,
                                            const char *where, const char *name)
{
    AUTO_FREE char *key = xformat("%s;%s", where, name);
    uint32_t code = intern_add(known, key, strlen(key));
    if (code > diffs->function_count)
        *ARRAY_PUSH(diffs->functions, diffs->function_count) =
            (struct function_count){xstrdup(name), xstrdup(where), {0}};
    return &diffs->functions[code - 1];
}

/*
 * A stack is "program;function". The kernel's functions are summed over the programs. So are the
 * pieces that a compiler makes of a function, such as "f.cold" and "f.isra.0".
 */
static struct function_count *function_of(struct count_diffs *diffs, struct intern *known,
                                          const char *stack)
{
    const char *last = strrchr(stack, ';');
    const char *leaf = last ? last + 1 : stack;
    bool in_kernel = text_ends_with(leaf, STACKS_KERNEL);
    size_t length = strlen(leaf) - (in_kernel ? strlen(STACKS_KERNEL) : 0);
    if (*leaf != '[' && *leaf != '.')
        length = MIN_OF(length, strcspn(leaf, "."));
    AUTO_FREE char *name = xstrndup(leaf, length);
    AUTO_FREE char *program = xstrndup(stack, strcspn(stack, ";"));
    return find_function(diffs, known, in_kernel ? "kernel" : program, name);
}

/* Returns whether every run has functions. */
static bool add_side(struct count_diffs *diffs, struct intern *known,
                     const struct result_set *results, const struct group *group, size_t side)
{
    double sum = 0;
    FOR_EACH (row, group->rows, group->row_count) {
        AUTO(fields) stacks = {0};
        samples_read_profile(results, *row, &stacks);
        double transactions = stored_number(results, COLUMN_TRANSACTIONS_DONE, *row);
        if (!stacks.count || !(transactions >= 1))
            return false;
        FOR_EACH_FIELD (stack, &stacks) {
            int64_t instructions = 0;
            if (!text_to_int(stack->value, &instructions) || instructions <= 0)
                continue;
            double share = (double)instructions / transactions / (double)group->row_count;
            function_of(diffs, known, stack->name)->values[side] += share;
            sum += share;
        }
    }
    /* Less than one instruction is the rounding of the total. */
    if (diffs->total.values[side] - sum >= 1)
        find_function(diffs, known, "other", NOT_RECORDED)->values[side] +=
            diffs->total.values[side] - sum;
    return true;
}

static double difference_of(const struct function_count *function)
{
    return function->values[1] - function->values[0];
}

static int compare_functions(const void *left, const void *right)
{
    const struct function_count *a = left;
    const struct function_count *b = right;
    if (fabs(difference_of(a)) != fabs(difference_of(b)))
        return fabs(difference_of(a)) < fabs(difference_of(b)) ? 1 : -1;
    if (a->values[0] != b->values[0])
        return a->values[0] < b->values[0] ? 1 : -1;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->where, b->where);
}

struct count_diffs count_diffs_make(const struct comparison *comparison,
                                    const struct group *const groups[2])
{
    struct count_diffs diffs = {.margin = counts_margin(comparison, groups)};
    counts_split(comparison, groups, diffs.parts);
    diffs.total = counts_part(comparison, groups, "total", COLUMN_INSTRUCTIONS);
    AUTO(intern) known = {0};
    if (!add_side(&diffs, &known, comparison->results, groups[0], 0) ||
        !add_side(&diffs, &known, comparison->results, groups[1], 1))
        count_diffs_free(&diffs);
    if (diffs.function_count)
        qsort(diffs.functions, diffs.function_count, sizeof(*diffs.functions), compare_functions);
    return diffs;
}

void count_diffs_free(struct count_diffs *diffs)
{
    FOR_EACH (function, diffs->functions, diffs->function_count) {
        free(function->name);
        free(function->where);
    }
    free(TAKE(diffs->functions));
    diffs->function_count = 0;
}

void count_diffs_rest(const struct count_diffs *diffs, size_t shown, double rest[2])
{
    rest[0] = rest[1] = 0;
    for (size_t i = shown; i < diffs->function_count; i++)
        for (size_t side = 0; side < 2; side++)
            rest[side] += diffs->functions[i].values[side];
}

char *function_count_describe(const struct function_count *function)
{
    return xformat("%s (%s), from %.0f to %.0f instructions", function->name, function->where,
                   function->values[0], function->values[1]);
}

char *count_diffs_conclude(const struct count_diffs *diffs, const char *baseline,
                           const char *candidate)
{
    double difference = diffs->total.values[1] - diffs->total.values[0];
    bool parts_differ = diffs->parts[PART_KERNEL].changed || diffs->parts[PART_USER].changed;
    AUTO_FREE char *parts = counts_describe(diffs->parts);
    struct buf text = {0};
    if (diffs->total.changed)
        buf_printf(&text, "%s takes %.0f %s instructions per transaction than %s (%s).", candidate,
                   fabs(difference), difference > 0 ? "more" : "fewer", baseline,
                   wording_change_of(true, difference / diffs->total.values[0]).text);
    else
        buf_printf(&text,
                   "The totals differ by no more than their noise, which is %.0f instructions per "
                   "transaction.",
                   diffs->margin);
    if (parts_differ)
        buf_printf(&text, " %s has %s.", diffs->total.changed ? "It" : candidate, parts);
    if (diffs->function_count && (parts_differ || diffs->total.changed)) {
        AUTO_FREE char *first = function_count_describe(diffs->functions);
        buf_printf(&text, " The largest difference is in %s.", first);
    }
    return buf_take(&text);
}
