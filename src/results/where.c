#include "results/where.h"

#include "model/run_columns.h"
#include "model/settings.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define SHOWN_VALUES_MAX 20

static bool has_text(const struct dataframe_column *column, const char *text)
{
    return !*text || intern_find(&column->texts, text, strlen(text));
}

/* Adds the value as the column has it: "1024MB" finds "1GB". */
static bool add_value(const struct dataframe_column *column, const char *value,
                      struct fields *wanted)
{
    AUTO_FREE char *canonical = NULL;
    if (setting_find(column->name))
        error_ignore(setting_parse_value(column->name, value, &canonical),
                     "it is then matched as typed");
    const char *text = canonical && has_text(column, canonical) ? canonical : value;
    if (has_text(column, text))
        fields_add(wanted, column->name, text);
    return has_text(column, text);
}

static struct error *missing_value(const struct dataframe_column *column, const char *value)
{
    AUTO(strings) values = {0};
    for (uint32_t code = 1; code <= MIN_OF(column->texts.count, SHOWN_VALUES_MAX); code++)
        strings_add(&values, intern_text(&column->texts, code));
    text_sort_versions(&values);
    AUTO_FREE char *list = strings_join(&values, ", ");
    return error_input("--where: no run has %s=%s; they have %s%s", column->name, value,
                       values.count ? list : "no value there",
                       column->texts.count > SHOWN_VALUES_MAX ? " and more" : "");
}

static struct error *read_condition(const struct dataframe *runs, const char *condition,
                                    struct fields *wanted)
{
    const char *equals = strchr(condition, '=');
    if (!equals)
        return error_input("--where takes NAME=VALUE, not \"%s\"", condition);
    AUTO_FREE char *name = xstrndup(condition, (size_t)(equals - condition));
    const struct dataframe_column *column = dataframe_find(runs, name);
    if (!column) {
        AUTO(strings) names = {0};
        for (size_t c = 0; c < runs->column_count; c++)
            strings_add(&names, runs->columns[c]->name);
        AUTO_FREE char *hint = text_suggest(name, &names);
        return error_input("--where: the runs have no \"%s\"%s", name, hint);
    }
    if (add_value(column, equals + 1, wanted))
        return NULL;
    AUTO(strings) values = strings_of_split(equals + 1, ",");
    for (size_t i = 0; i < values.count; i++)
        if (!add_value(column, text_trim(values.items[i]), wanted))
            return missing_value(column, values.items[i]);
    return values.count ? NULL : missing_value(column, equals + 1);
}

/* A name that the table has no column for rules nothing out. */
static bool row_matches(const struct dataframe *table, size_t row, const struct fields *wanted)
{
    FOR_EACH_FIELD (condition, wanted) {
        const struct dataframe_column *column = dataframe_find(table, condition->name);
        bool met = !column;
        FOR_EACH_FIELD (other, wanted)
            met |= text_equal(other->name, condition->name) &&
                   text_equal(other->value, dataframe_text(column, row));
        if (!met)
            return false;
    }
    return true;
}

static void keep_rows(struct dataframe *table, const bool *kept)
{
    struct dataframe rest = {0};
    dataframe_append(&rest, table, kept);
    dataframe_free(table);
    *table = rest;
}

static bool has_boot(const struct dataframe *table, const char *boot)
{
    const struct dataframe_column *column = runs_column(table, COLUMN_BOOT);
    return column && has_text(column, boot);
}

/* A boot that died stays as evidence, since it may have died in one of the chosen runs. */
static void keep_boots(struct result_set *results, const struct fields *wanted)
{
    struct dataframe *boots = &results->boots;
    AUTO_FREE bool *kept = xcalloc(boots->rows + 1, sizeof(*kept));
    for (size_t row = 0; row < boots->rows; row++)
        kept[row] = has_boot(&results->runs, dataframe_get(boots, "boot", row)) ||
                    (*dataframe_get(boots, "console", row) && row_matches(boots, row, wanted));
    keep_rows(boots, kept);
}

static void keep_records(struct result_set *results)
{
    AUTO(result_set) all = {
        .records = results->records, .owners = results->owners, .chains = TAKE(results->chains)};
    results->records = (struct dataframe){0};
    results->owners = (struct intern){0};
    results->stack_bytes = 0;
    const struct dataframe_column *keys = runs_column(&results->runs, COLUMN_KEY);
    for (size_t row = 0; row < all.records.rows; row++) {
        const char *boot = dataframe_get(&all.records, "boot", row);
        const char *type = dataframe_get(&all.records, "type", row);
        const char *key = dataframe_get(&all.records, "key", row);
        if (has_boot(&results->runs, boot) &&
            (text_equal(type, "facts") || (keys && has_text(keys, key))))
            result_set_add_record(results, boot, type, key,
                                  dataframe_get(&all.records, "body", row));
    }
}

struct error *where_apply(struct result_set *results, const struct strings *conditions)
{
    if (!conditions->count)
        return NULL;
    AUTO(fields) wanted = {0};
    for (size_t i = 0; i < conditions->count; i++)
        TRY(read_condition(&results->runs, conditions->items[i], &wanted));
    AUTO_FREE bool *kept = xcalloc(results->runs.rows + 1, sizeof(*kept));
    for (size_t row = 0; row < results->runs.rows; row++)
        kept[row] = row_matches(&results->runs, row, &wanted);
    keep_rows(&results->runs, kept);
    AUTO_FREE char *list = strings_join(conditions, " and ");
    if (!results->runs.rows)
        return error_input("--where: no run has %s", list);
    keep_boots(results, &wanted);
    keep_records(results);
    return NULL;
}
