#include "analysis/compare/fairness.h"

#include "analysis/compare/axes.h"
#include "analysis/compare/configs.h"
#include "analysis/compare/contrast.h"
#include "analysis/compare/fact_rules.h"
#include "analysis/compare/wording.h"
#include "model/architecture.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_VALUES 6

/* The values of one fact on the baseline and on the candidate. */
struct fact_values {
    const char *name;
    struct fact_rule rule;
    struct strings values[2];
};

struct fact_table {
    struct intern names;
    struct fact_values *list; /* by code - 1 */
    size_t count;
};

/* A difference with its sort keys. */
struct ranked_difference {
    struct difference difference;
    size_t rank;
    size_t order;
    size_t cell;  /* the first configuration that has it */
    size_t count; /* of those that have it */
};

/* The state of the check. A visit is one pass over the facts of one side of one pair. */
struct fairness {
    struct comparison *comparison;
    struct intern critical; /* the names of critical differences */
    struct strings apart;   /* the pairs of sides that did not run interleaved */
    bool reads_facts;
    uint32_t visit;
    struct boot_visit {
        size_t row;     /* in results->boots, or SIZE_MAX */
        uint32_t visit; /* the last one that read this boot */
        uint32_t sets;  /* the code of the fact sets that were read last */
    } * boots;          /* by their code in the runs */
    uint32_t *bodies;   /* by their code in the records: the last visit that read it */

    /* The baseline and candidate that are being checked. */
    struct contrast *const *contrasts;
    size_t count;
    const struct contrast *current;
    size_t alike; /* how many contrasts it stands for, with itself */
    bool has_facts[2];
    struct intern known; /* the name and values of each that is listed */
    struct ranked_difference *listed;
    size_t listed_count;
};

static void fact_table_free(struct fact_table *items)
{
    for (size_t i = 0; i < items->count; i++) {
        strings_free(&items->list[i].values[0]);
        strings_free(&items->list[i].values[1]);
    }
    free(items->list);
    intern_free(&items->names);
}

static struct fact_values *note_value(struct fact_table *items, const char *name, size_t side,
                                      const char *value)
{
    uint32_t code = intern_add(&items->names, name, strlen(name));
    if (code > items->count)
        ARRAY_PUSH(items->list, items->count)->name = intern_text(&items->names, code);
    struct fact_values *item = &items->list[code - 1];
    if (item->values[side].count < MAX_VALUES)
        strings_add_once(&item->values[side], value);
    return item;
}

/* Takes ownership of name, first and second. */
static void list_difference(struct fairness *check, struct fact_rule rule, char *name, char *first,
                            char *second)
{
    const struct contrast *contrast = check->current;
    AUTO_FREE char *key = xformat("%s\n%s\n%s", name, wording_value(first), wording_value(second));
    size_t order = intern_add(&check->known, key, strlen(key)) - 1;
    if (order < check->listed_count) {
        check->listed[order].count += check->alike;
        free(name);
        free(first);
        free(second);
        return;
    }
    if (rule.weight == WEIGHT_CRITICAL)
        intern_add(&check->critical, name, strlen(name));
    *ARRAY_PUSH(check->listed, check->listed_count) = (struct ranked_difference){
        .difference = {.sides = {contrast->baseline->side, contrast->candidate->side},
                       .topic = rule.topic,
                       .name = name,
                       .values = {first, second},
                       .matters = rule.weight <= WEIGHT_MATTERS},
        .rank = rule.rank,
        .order = order,
        .cell = contrast->baseline->cell,
        .count = check->alike};
}

static const struct group *group_of_side(const struct contrast *contrast, size_t side)
{
    return side ? contrast->candidate : contrast->baseline;
}

static char *copy_or_null(const char *text)
{
    return text && *text ? xstrdup(text) : NULL;
}

static char *join_values(struct strings *values)
{
    strings_sort(values);
    if (!values->count || (values->count == 1 && !*values->items[0]))
        return NULL;
    for (size_t i = 0; i < values->count; i++)
        replace_string(&values->items[i], wording_value(values->items[i]));
    return strings_join(values, " | ");
}

static void list_item(struct fairness *check, struct fact_values *item)
{
    list_difference(check, item->rule, xstrdup(item->name), join_values(&item->values[0]),
                    join_values(&item->values[1]));
}

static bool was_derived(const struct result_set *results, size_t row, const char *name)
{
    AUTO(fields) derived = {0};
    error_ignore(fields_decode(&derived, stored_text(results, COLUMN_DERIVED, row)),
                 "use what parses");
    return fields_get(&derived, name);
}

/* Checks a setting that is not an axis, or a fact that is a column of the runs. */
static void check_column(struct fairness *check, const struct dataframe_column *column)
{
    const struct comparison *comparison = check->comparison;
    size_t row = check->current->candidate->rows[0];
    const char *first = dataframe_text(column, check->current->baseline->rows[0]);
    const char *second = dataframe_text(column, row);
    if (text_equal(first, second))
        return;
    /* Where there are facts, they say which part of the hardware differs. */
    if (text_equal(column->name, RESULT_SET_HARDWARE) &&
        (!*first || !*second || check->reads_facts))
        return;
    struct fact_rule rule = fact_rule_of(column->setting ? FACT_RULE_SETTING : column->name);
    /* A derived setting, or another name for the same file, does not make the comparison unfair. */
    AUTO_FREE char *hash = xformat("%s_sha256", column->name);
    if (column->setting && dataframe_find(&comparison->results->runs, hash))
        rule.weight = WEIGHT_MATTERS;
    if (column->setting && was_derived(comparison->results, row, column->name)) {
        if (text_has_word("clients cpus smt duration transactions cache driver",
                          comparison->by.name))
            return;
        rule.weight = WEIGHT_MATTERS;
    }
    list_difference(check, rule, xstrdup(column->name), copy_or_null(first), copy_or_null(second));
}

static void check_columns(struct fairness *check)
{
    const struct comparison *comparison = check->comparison;
    const struct dataframe *runs = &comparison->results->runs;
    for (size_t i = 0; i < runs->column_count; i++) {
        const struct dataframe_column *column = runs->columns[i];
        if (!column_has_property(column, IS_FACT) || column == comparison->metric ||
            fact_rule_is_axis(column->name, comparison->by.name))
            continue;
        for (size_t c = 0; c < check->count; c++) {
            check->current = check->contrasts[c];
            check->alike = 1;
            check_column(check, column);
        }
    }
}

/* Most records are the same in all of a side's boots, and are decoded only once. */
static void gather_set(struct fairness *check, size_t side, const char *boot, const char *set,
                       struct fact_table *items)
{
    const struct result_set *results = check->comparison->results;
    const struct dataframe_column *body = dataframe_find(&results->records, "body");
    struct result_set_chain chain = result_set_find_records(results, boot, "facts", set);
    for (size_t i = 0; i < chain.count; i++) {
        uint32_t *visit = &check->bodies[dataframe_code(body, chain.rows[i])];
        check->has_facts[side] = true;
        if (*visit == check->visit)
            continue;
        *visit = check->visit;
        AUTO(fields) facts = {0};
        error_ignore(fields_decode(&facts, dataframe_text(body, chain.rows[i])), "use what parses");
        FOR_EACH_FIELD (fact, &facts) {
            AUTO_FREE char *value = fact_rule_stable_value(fact->name, fact->value);
            if (*fact->name)
                note_value(items, fact->name, side, value);
        }
    }
}

/* Debian has one compiler under two names, with and without "MACHINE-linux-gnu-". */
static const char *plain_compiler(const char *compiler)
{
    FOR_EACH (architecture, architectures, ARCHITECTURE_COUNT) {
        const char *system = text_after(compiler, architecture->machine);
        if (system && text_after(system, "-linux-gnu-"))
            return text_after(system, "-linux-gnu-");
    }
    return compiler;
}

static void gather_group(struct fairness *check, size_t side, const struct group *group,
                         struct fact_table *items)
{
    const struct result_set *results = check->comparison->results;
    const struct dataframe_column *boots = runs_column(&results->runs, COLUMN_BOOT);
    const struct dataframe_column *sets = runs_column(&results->runs, COLUMN_FACTS);
    for (size_t i = 0; i < group->sample_count; i++) {
        size_t row = group->samples[i].row;
        struct boot_visit *note = &check->boots[dataframe_code(boots, row)];
        if (note->visit != check->visit) {
            gather_set(check, side, dataframe_text(boots, row), "0", items);
            const char *compiler = dataframe_get(&results->boots, "compiler", note->row);
            if (*compiler)
                note_value(items, "compiler", side, plain_compiler(compiler));
        } else if (note->sets == dataframe_code(sets, row)) {
            continue;
        }
        note->visit = check->visit;
        note->sets = dataframe_code(sets, row);
        AUTO(strings) own = strings_of_split(dataframe_text(sets, row), ",");
        for (size_t s = 0; s < own.count; s++)
            gather_set(check, side, dataframe_text(boots, row), own.items[s], items);
    }
}

static double mean_number(const struct strings *values)
{
    struct moments numbers = {0};
    for (size_t i = 0; i < values->count; i++) {
        const char *last_word = strrchr(values->items[i], ' ');
        moments_add(&numbers, strtod(last_word ? last_word : values->items[i], NULL));
    }
    return numbers.mean;
}

static size_t count_shared(const struct fact_values *item)
{
    size_t shared = 0;
    for (size_t i = 0; i < item->values[0].count; i++)
        shared += strings_contain(&item->values[1], item->values[0].items[i]);
    return shared;
}

static bool item_differs(const struct fact_values *item)
{
    const struct strings *values = item->values;
    if (item->rule.weight == WEIGHT_VOLATILE)
        return false;
    if (item->rule.tolerance && values[0].count && values[1].count)
        return fabs(log(mean_number(&values[1]) / mean_number(&values[0]))) >
               log(item->rule.tolerance);
    /* Even one boot with another clock source matters, but not an unknown fact that varies. */
    return item->rule.weight != WEIGHT_OTHER ||
           (count_shared(item) == 0 && (values[0].count < 2 || values[1].count < 2));
}

/* Whether both sides set the knob whose default the fact is. */
static bool is_replaced(const struct fact_table *items, const char *name)
{
    AUTO_FREE char *knob = fact_rule_replacing_knob(name);
    uint32_t code = knob ? intern_find(&items->names, knob, strlen(knob)) : 0;
    const struct strings *values = code ? items->list[code - 1].values : NULL;
    return values && values[0].count == 1 && values[1].count == 1 &&
           !text_after(values[0].items[0], "not applied") &&
           !text_after(values[1].items[0], "not applied");
}

static void list_facts(struct fairness *check, struct fact_table *items)
{
    FOR_EACH (item, items->list, items->count) {
        size_t max = MAX_OF(item->values[0].count, item->values[1].count);
        if (count_shared(item) == max || fact_rule_is_axis(item->name, check->comparison->by.name))
            continue;
        if (is_replaced(items, item->name))
            continue;
        item->rule = fact_rule_of(item->name);
        /* A knob that one side lacks is rarely the cause. */
        bool lacking = !item->values[0].count || !item->values[1].count;
        if (lacking && text_has_word("mitigation sysctl server scheduler", item->rule.topic))
            item->rule = (struct fact_rule){item->rule.topic, WEIGHT_OTHER, SIZE_MAX, 0};
        if (item_differs(item))
            list_item(check, item);
    }
}

static void check_facts(struct fairness *check)
{
    AUTO(fact_table) items = {0};
    for (size_t side = 0; side < 2; side++) {
        check->has_facts[side] = false;
        check->visit++;
        gather_group(check, side, group_of_side(check->current, side), &items);
    }
    check->comparison->facts_compared &= check->has_facts[0] && check->has_facts[1];
    if (check->has_facts[0] == check->has_facts[1])
        list_facts(check, &items);
}

/* Groups with the same boots and sets of facts have the same facts. */
static void name_facts(const struct fairness *check, const struct group *group, struct buf *name)
{
    const struct dataframe *runs = &check->comparison->results->runs;
    for (size_t i = 0; i < group->sample_count; i++)
        buf_printf(name, "%u:%u ",
                   dataframe_code(runs_column(runs, COLUMN_BOOT), group->samples[i].row),
                   dataframe_code(runs_column(runs, COLUMN_FACTS), group->samples[i].row));
}

static void list_options(struct fairness *check, const char *first, const char *second)
{
    struct fact_rule rule = fact_rule_of(FACT_RULE_CONFIG);
    AUTO(configs) configs = {0};
    if (!configs_compare(check->comparison->results, first, second, &configs)) {
        list_difference(check, rule, xstrdup("config_sha256"), copy_or_null(first),
                        copy_or_null(second));
        return;
    }
    const struct kconfig_diff diff = configs.diff;
    struct fact_rule other = {rule.topic, WEIGHT_OTHER, SIZE_MAX, 0};
    /* First the options that were set differently, then those that one kernel lacks. */
    for (size_t i = 0; i < 2 * diff.count; i++) {
        const struct kconfig_change *change = &diff.changes[i % diff.count];
        if ((change->values[0] && change->values[1]) != (i < diff.count))
            continue;
        list_difference(check, change->topic ? rule : other,
                        xformat(FACT_RULE_CONFIG "%s", change->names[1]),
                        copy_or_null(change->values[0]), copy_or_null(change->values[1]));
    }
}

/* The hash of the config of a group's first boot: "" if it has none, NULL if that is unknown. */
static const char *config_of(const struct fairness *check, const struct group *group)
{
    const struct result_set *results = check->comparison->results;
    size_t row =
        check->boots[dataframe_code(runs_column(&results->runs, COLUMN_BOOT), group->rows[0])].row;
    return row == SIZE_MAX ? NULL : dataframe_get(&results->boots, "config_sha256", row);
}

static void check_configs(struct fairness *check)
{
    const char *first = config_of(check, check->current->baseline);
    const char *second = config_of(check, check->current->candidate);
    if (first && second && !text_equal(first, second))
        list_options(check, first, second);
}

static void name_config(const struct fairness *check, const struct group *group, struct buf *name)
{
    const char *hash = config_of(check, group);
    buf_add_text(name, hash ? hash : "unknown");
}

/* Decoding is slow, so of the contrasts whose groups get the same names, only one is checked. */
static void check_distinct(struct fairness *check, void (*check_current)(struct fairness *),
                           void (*name_group)(const struct fairness *, const struct group *,
                                              struct buf *))
{
    AUTO(intern) names = {0};
    AUTO_FREE size_t *first = xcalloc(check->count + 1, sizeof(*first));
    AUTO_FREE size_t *alike = xcalloc(check->count + 1, sizeof(*alike));
    for (size_t i = 0; i < check->count; i++) {
        AUTO(buf) name = {0};
        name_group(check, check->contrasts[i]->baseline, &name);
        buf_add_char(&name, '/');
        name_group(check, check->contrasts[i]->candidate, &name);
        uint32_t code = intern_add(&names, name.data, name.length);
        if (!alike[code]++)
            first[code] = i;
    }
    for (uint32_t code = 1; code <= names.count; code++) {
        check->current = check->contrasts[first[code]];
        check->alike = alike[code];
        check_current(check);
    }
}

/* Whether all boots of one group came before all of the other. Only pgboot's own ids tell. */
static bool ran_before(const struct result_set *results, const struct group *first,
                       const struct group *second)
{
    const char *last = "";
    for (size_t i = 0; i < first->sample_count + second->sample_count; i++) {
        bool early = i < first->sample_count;
        size_t row = early ? first->samples[i].row : second->samples[i - first->sample_count].row;
        const char *boot = stored_text(results, COLUMN_BOOT, row);
        if (!result_set_is_own_boot(boot) || (!early && strcmp(boot, last) <= 0))
            return false;
        last = early && strcmp(boot, last) > 0 ? boot : last;
    }
    return true;
}

static void check_interleaving(struct fairness *check)
{
    const struct comparison *comparison = check->comparison;
    for (size_t i = 0; i < 2 * check->count; i++) {
        const struct group *first = group_of_side(check->contrasts[i / 2], i % 2);
        const struct group *second = group_of_side(check->contrasts[i / 2], 1 - i % 2);
        /* Even in an interleaved campaign, a side's only boot is the first or the last. */
        if (MIN_OF(first->sample_count, second->sample_count) < 2 ||
            !ran_before(comparison->results, first, second))
            continue;
        strings_addf(&check->apart, "%s before %s", wording_side(comparison, first->side),
                     wording_side(comparison, second->side));
        return;
    }
}

static int compare_listed(const void *left, const void *right)
{
    const struct ranked_difference *a = left;
    const struct ranked_difference *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static char *name_cells(const struct fairness *check, const struct ranked_difference *listed)
{
    if (listed->count >= check->count)
        return NULL;
    AUTO_FREE char *first = wording_cell(check->comparison, listed->cell, SIZE_MAX);
    size_t others = listed->count - 1;
    return others ? xformat("%s and %zu more configuration%s", first, others, text_plural(others))
                  : TAKE(first);
}

static void check_sides(struct fairness *check)
{
    struct comparison *comparison = check->comparison;
    check_columns(check);
    comparison->facts_compared &= check->reads_facts;
    if (check->reads_facts)
        check_distinct(check, check_facts, name_facts);
    check_distinct(check, check_configs, name_config);
    check_interleaving(check);
    if (check->listed_count)
        qsort(check->listed, check->listed_count, sizeof(*check->listed), compare_listed);
    for (size_t i = 0; i < check->listed_count; i++) {
        check->listed[i].difference.where = name_cells(check, &check->listed[i]);
        *ARRAY_PUSH(comparison->differences, comparison->difference_count) =
            check->listed[i].difference;
    }
    free(TAKE(check->listed));
    check->listed_count = 0;
    intern_free(&check->known);
}

static size_t count_codes(const struct dataframe_column *column)
{
    return (column ? column->texts.count : 0) + 1;
}

static struct fairness fairness_new(struct comparison *comparison)
{
    const struct result_set *results = comparison->results;
    const struct dataframe_column *ids = runs_column(&results->runs, COLUMN_BOOT);
    struct fairness check = {
        .comparison = comparison,
        .reads_facts = (results->records.rows || results->boots.rows) &&
                       !contrasts_exceed_limit(comparison->contrasts, comparison->contrast_count),
        .boots = xcalloc(count_codes(ids), sizeof(*check.boots)),
        .bodies =
            xcalloc(count_codes(dataframe_find(&results->records, "body")), sizeof(*check.bodies)),
    };
    for (size_t code = 0; code < count_codes(ids); code++)
        check.boots[code].row = SIZE_MAX;
    for (size_t row = 0; ids && row < results->boots.rows; row++) {
        const char *id = dataframe_get(&results->boots, "boot", row);
        uint32_t code = intern_find(&ids->texts, id, strlen(id));
        if (code)
            check.boots[code].row = row;
    }
    return check;
}

static void fairness_free(struct fairness *check)
{
    intern_free(&check->critical);
    strings_free(&check->apart);
    free(check->boots);
    free(check->bodies);
}

static char *list_names(const struct intern *names)
{
    AUTO(strings) list = {0};
    for (uint32_t code = 1; code <= names->count; code++)
        strings_add(&list, intern_text(names, code));
    return wording_list(&list, 8);
}

void fairness_check(struct comparison *comparison)
{
    AUTO(fairness) check = fairness_new(comparison);
    size_t count = comparison->contrast_count;
    AUTO_FREE struct contrast **sorted = contrasts_by_sides(comparison->contrasts, count);
    comparison->facts_compared = count > 0;
    for (size_t first = 0; first < count; first += check.count) {
        check.contrasts = sorted + first;
        check.count = contrasts_same_sides(sorted + first, count - first);
        check_sides(&check);
    }
    AUTO_FREE char *names = list_names(&check.critical);
    if (check.critical.count)
        strings_addf(&comparison->warnings,
                     "The comparison may be unfair: besides the %s, the sides differ in %s.",
                     comparison->by.name, names);
    AUTO_FREE char *apart = wording_list(&check.apart, 4);
    if (check.apart.count)
        strings_addf(&comparison->warnings,
                     "The sides did not run interleaved: %s. Whatever else changed over that time "
                     "looks like an effect of the %s.",
                     apart, comparison->by.name);
}

struct comparison fairness_of_pair(const struct comparison *comparison,
                                   const struct group *baseline, const struct group *candidate)
{
    struct comparison view = *comparison;
    view.differences = NULL;
    view.difference_count = 0;
    view.facts_compared = true;
    AUTO(fairness) check = fairness_new(&view);
    struct contrast *contrast = &(struct contrast){.baseline = baseline, .candidate = candidate};
    check.contrasts = &contrast;
    check.count = 1;
    check_sides(&check);
    return view;
}

void fairness_view_free(struct comparison *view)
{
    comparison_free(&(struct comparison){.differences = view->differences,
                                         .difference_count = view->difference_count});
}
