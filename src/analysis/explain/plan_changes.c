#include "analysis/explain/plan_changes.h"

#include "model/plan_facts.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* Adds a row for each run of the group, with its facts about plans. */
static void read_plans(const struct result_set *results, const struct group *group,
                       struct dataframe *plans)
{
    FOR_EACH (row, group->rows, group->row_count) {
        AUTO(strings) sets = strings_of_split(stored_text(results, COLUMN_FACTS, *row), ",");
        AUTO(fields) facts = {0};
        for (size_t i = 0; i < sets.count; i++)
            result_set_read_facts(results, stored_text(results, COLUMN_BOOT, *row), sets.items[i],
                                  &facts);
        size_t added = dataframe_add_row(plans);
        FOR_EACH_FIELD (fact, &facts)
            if (text_after(fact->name, PLAN_FACTS_PREFIX))
                dataframe_set(dataframe_column(plans, fact->name), added, fact->value);
    }
}

/* How many of one side's runs have this shape; any, if it is NULL. */
static size_t count_runs(const struct dataframe *plans, const char *column, const char *shape)
{
    const struct dataframe_column *shapes = dataframe_find(plans, column);
    size_t count = 0;
    for (size_t row = 0; row < plans->rows; row++)
        count += shape ? text_equal(dataframe_text(shapes, row), shape)
                       : dataframe_code(shapes, row) != 0;
    return count;
}

static double share_of(const struct dataframe *plans, const char *column, const char *shape)
{
    return (double)count_runs(plans, column, shape) / (double)count_runs(plans, column, NULL);
}

/* The first run with the shape that is most typical of this side, and by how much it is. */
static size_t find_typical(const struct dataframe *own, const struct dataframe *other,
                           const char *column, double *excess)
{
    const struct dataframe_column *shapes = dataframe_find(own, column);
    size_t best = 0;
    uint32_t seen = 0; /* codes count up in the order of their first rows */
    *excess = -1;
    for (size_t row = 0; row < own->rows; row++) {
        if (dataframe_code(shapes, row) <= seen)
            continue;
        seen++;
        const char *shape = dataframe_text(shapes, row);
        double lead = share_of(own, column, shape) - share_of(other, column, shape);
        best = lead > *excess ? row : best;
        *excess = fmax(lead, *excess);
    }
    return best;
}

static void compare_statement(const struct dataframe plans[2], const char *column,
                              struct plan_changes *changes)
{
    AUTO_FREE char *name = xstrndup(column, strlen(column) - strlen(PLAN_FACTS_SHAPE));
    AUTO_FREE char *source = xformat("%s" PLAN_FACTS_SOURCE, name);
    double excess[2];
    size_t rows[2];
    for (size_t i = 0; i < 2; i++)
        rows[i] = find_typical(&plans[i], &plans[!i], column, &excess[i]);
    changes->compared++;
    if (excess[0] <= 0)
        return;
    struct plan_change *change = ARRAY_PUSH(changes->items, changes->count);
    for (size_t i = 0; i < 2; i++) {
        change->sources[i] = xstrdup(dataframe_get(&plans[i], source, rows[i]));
        change->plans[i] = xstrdup(dataframe_get(&plans[i], name, rows[i]));
        change->runs[i] = count_runs(&plans[i], column, dataframe_get(&plans[i], column, rows[i]));
        change->of_runs[i] = count_runs(&plans[i], column, NULL);
    }
}

struct plan_changes plan_changes_find(const struct result_set *results,
                                      const struct group *const groups[2])
{
    struct plan_changes changes = {0};
    struct dataframe plans[2] = {0};
    if (!*dataframe_get(&results->runs, "query", groups[0]->rows[0]) || groups[0] == groups[1])
        return changes;
    for (size_t i = 0; i < 2; i++) {
        read_plans(results, groups[i], &plans[i]);
        changes.incomplete |= dataframe_find(&plans[i], PLAN_FACTS_OMITTED) != NULL;
    }
    for (size_t c = 0; c < plans[0].column_count; c++) {
        const char *name = plans[0].columns[c]->name;
        if (text_ends_with(name, PLAN_FACTS_SHAPE) && count_runs(&plans[0], name, NULL) &&
            count_runs(&plans[1], name, NULL))
            compare_statement(plans, name, &changes);
    }
    dataframe_free(&plans[0]);
    dataframe_free(&plans[1]);
    return changes;
}

/* Adds a plan's nodes: its first line, and those after an arrow. */
static void list_nodes(const char *plan, struct strings *nodes)
{
    AUTO(strings) lines = strings_of_split(plan, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *node = i ? text_after(text_trim(lines.items[i]), "->  ") : lines.items[i];
        if (node)
            strings_add(nodes, node);
    }
}

/* Of the nodes that the other plan lacks, the first scan says most. NULL if there is none. */
static const char *own_node(const struct strings *own, const struct strings *other)
{
    const char *found = NULL;
    for (size_t i = own->count; i-- > 0;) {
        bool is_better = !found || strstr(own->items[i], "Scan") || !strstr(found, "Scan");
        if (is_better && !strings_contain(other, own->items[i]))
            found = own->items[i];
    }
    return found;
}

char *plan_changes_describe(const struct plan_changes *changes, const struct strings *sides)
{
    if (!changes->count)
        return NULL;
    const struct plan_change *first = changes->items;
    AUTO(strings) from = {0};
    AUTO(strings) to = {0};
    list_nodes(first->plans[0], &from);
    list_nodes(first->plans[1], &to);
    const char *nodes[2] = {own_node(&from, &to), own_node(&to, &from)};
    struct buf text = {0};
    bool always = first->runs[0] == first->of_runs[0] && first->runs[1] == first->of_runs[1];
    buf_printf(&text, "The plan of %s differs%s", first->sources[0], always ? "" : " in some runs");
    for (size_t i = 0; i < 2; i++)
        if (nodes[i])
            buf_printf(&text, "%s \"%s\" with %s", i && nodes[0] ? ", and" : ":", nodes[i],
                       sides->items[i]);
    buf_add_char(&text, '.');
    if (changes->count > 1)
        buf_printf(&text, " So do%s %zu more.", changes->count == 2 ? "es" : "",
                   changes->count - 1);
    return buf_take(&text);
}

void plan_changes_free(struct plan_changes *changes)
{
    FOR_EACH (change, changes->items, changes->count) {
        for (size_t i = 0; i < 2; i++) {
            free(change->sources[i]);
            free(change->plans[i]);
        }
    }
    free(changes->items);
    *changes = (struct plan_changes){0};
}
