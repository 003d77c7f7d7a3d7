#include "analysis/compare/axes.h"

#include "analysis/compare/wording.h"
#include "model/settings.h"
#include "util/text.h"

#include <stdlib.h>

/* Settings that do not affect a successful run. */
#define NEUTRAL_SETTINGS "seed profile timeout load_timeout boots runs optional"
#define DEPENDENT_SETTINGS "threads warmup transactions duration"
/* Runs that differ in one of these do different work, and are not compared. */
#define LOAD_SETTINGS "clients workload query scale"
/* Settings that pgbench's output has only if they were used. */
#define PGBENCH_OPTIONS "rate reconnect partitions"

#define LIKE_A_SETTING (IS_COMPARABLE | IS_AXIS | IS_FACT)

static const unsigned column_properties[RUN_COLUMN_COUNT] = {
    [COLUMN_BOX] = LIKE_A_SETTING,
    [COLUMN_IMAGE_SHA256] = LIKE_A_SETTING,
    [COLUMN_ACCELERATOR] = LIKE_A_SETTING | IS_DEPENDENT,
    [COLUMN_EMULATED] = LIKE_A_SETTING | IS_DEPENDENT,
    [COLUMN_KERNEL_RELEASE] = IS_COMPARABLE | IS_FACT,
    [COLUMN_KERNEL_SHA256] = IS_COMPARABLE | IS_FACT,
    [COLUMN_POSTGRES_SHA256] = IS_COMPARABLE | IS_FACT,
    [COLUMN_WORKLOAD_SHA256] = IS_COMPARABLE | IS_FACT,
    [COLUMN_NOT_APPLIED] = IS_FACT,
    [COLUMN_DEVICE] = IS_COMPARABLE,
    [COLUMN_ROUND] = IS_COMPARABLE | IS_NOT_METRIC,
    [COLUMN_REPEAT] = IS_COMPARABLE | IS_NOT_METRIC,
    [COLUMN_BOOT] = IS_NOT_METRIC,
    [COLUMN_TAINT] = IS_NOT_METRIC,
};

bool column_has_property(const struct dataframe_column *column, enum column_property property)
{
    const struct column *known = column_find(run_columns, column->name);
    unsigned properties = known ? column_properties[known - run_columns] : 0;
    if (column->setting || text_equal(column->name, RESULT_SET_SOURCE))
        properties |= IS_COMPARABLE;
    if (column->setting && !text_has_word(NEUTRAL_SETTINGS, column->name))
        properties |= LIKE_A_SETTING;
    if (text_equal(column->name, RESULT_SET_HARDWARE))
        properties |= LIKE_A_SETTING | IS_DEPENDENT;
    if (text_has_word(DEPENDENT_SETTINGS, column->name))
        properties |= IS_DEPENDENT;
    return properties & property;
}

struct axis_choice {
    struct axes *axes;
    struct labels *labels;
    struct strings *warnings;
    uint32_t *scratch;
};

static size_t count_combinations(const struct axis_choice *choice,
                                 const struct dataframe_column *const *columns, size_t count)
{
    return dataframe_group(&choice->labels->dataframe, columns, count, choice->scratch);
}

/* Whether the column distinguishes runs that the other axes do not. */
static bool distinguishes_runs(const struct axis_choice *choice,
                               const struct dataframe_column *column)
{
    const struct axes *axes = choice->axes;
    AUTO_FREE const struct dataframe_column **columns = xcalloc(axes->count + 2, sizeof(*columns));
    size_t count = 0;
    if (axes->by)
        columns[count++] = axes->by;
    for (size_t i = 0; i < axes->count; i++)
        if (axes->others[i] != column)
            columns[count++] = axes->others[i];
    columns[count] = column;
    return count_combinations(choice, columns, count + 1) >
           (count ? count_combinations(choice, columns, count) : 1);
}

static bool is_fixed_by_side(const struct axis_choice *choice,
                             const struct dataframe_column *column)
{
    const struct dataframe_column *pair[] = {choice->axes->by, column};
    return count_combinations(choice, pair, 2) == labels_count(choice->labels, pair[0]);
}

/* An unknown column that differs in most rows is a date or a measurement, not a setting. */
static bool is_annotation(const struct axis_choice *choice, const struct dataframe_column *column)
{
    return column->setting && !setting_find(column->name) &&
           2 * (size_t)column->texts.count > choice->labels->dataframe.rows;
}

/* The order of axes: known settings, unknown ones, the box and the image, then clients. */
static size_t rank_of(const struct dataframe_column *column)
{
    const struct setting *setting = setting_find(column->name);
    if (text_has_word("kernel postgres", column->name))
        return text_equal(column->name, "postgres");
    if (text_equal(column->name, "clients"))
        return 1003;
    return setting ? 2 + (size_t)(setting - setting_table) : column->setting ? 1001 : 1002;
}

static void insert_axis(struct axes *axes, const struct dataframe_column *column)
{
    *ARRAY_PUSH(axes->others, axes->count) = column;
    for (size_t i = axes->count - 1; i && rank_of(axes->others[i - 1]) > rank_of(column); i--) {
        axes->others[i] = axes->others[i - 1];
        axes->others[i - 1] = column;
    }
}

static void remove_axis(struct axes *axes, size_t index)
{
    for (axes->count--; index < axes->count; index++)
        axes->others[index] = axes->others[index + 1];
}

static struct error *find_by(const struct dataframe *runs, const char *by,
                             const struct dataframe_column *metric,
                             const struct dataframe_column **found)
{
    AUTO_FREE char *lower = text_lower(xstrdup(by));
    AUTO(strings) names = {0};
    for (size_t i = 0; i < runs->column_count; i++) {
        const struct dataframe_column *column = runs->columns[i];
        if (column == metric || !column_has_property(column, IS_COMPARABLE))
            continue;
        if (text_equal(column->name, by) || (!*found && text_equal(column->name, lower)))
            *found = column;
        size_t equal = 0;
        while (equal < runs->rows && dataframe_code(column, equal) == dataframe_code(column, 0))
            equal++;
        if (column->setting && equal < runs->rows)
            strings_add(&names, column->name);
    }
    if (*found)
        return NULL;
    AUTO_FREE char *suggestion = text_suggest(lower, &names);
    AUTO_FREE char *list = wording_list(&names, 12);
    bool listed = !*suggestion && names.count;
    return error_input("--by: the results have no setting \"%s\"%s%s", by,
                       listed ? "; these vary: " : suggestion, listed ? list : "");
}

static void add_candidates(const struct axis_choice *choice, const struct dataframe_column *by,
                           const struct dataframe_column *metric)
{
    const struct dataframe *runs = choice->labels->runs;
    for (size_t i = 0; i < runs->column_count; i++) {
        const struct dataframe_column *column = runs->columns[i];
        if (column != by &&
            (column == metric || !column_has_property(column, IS_AXIS) || !column->texts.count))
            continue;
        /* The same script under two paths is one workload. */
        bool merge_by_hash = column != by && text_equal(column->name, "workload");
        const struct dataframe_column *labelled =
            labels_add(choice->labels, column, merge_by_hash, choice->warnings);
        if (column == by)
            choice->axes->by = labelled;
        else if (labels_count(choice->labels, labelled) > 1 || text_equal(column->name, "clients"))
            insert_axis(choice->axes, labelled);
    }
}

bool run_leaves_unset(const struct dataframe *runs, size_t row, const char *name)
{
    const struct setting *setting = setting_find(name);
    if (dataframe_code(runs_column(runs, COLUMN_KEY), row) && setting)
        return !*setting->otherwise;
    return text_equal(dataframe_get(runs, "driver", row), "pgbench") &&
           text_has_word(PGBENCH_OPTIONS, name);
}

/* Whether the labelled run i belongs to a side, if that column is compared. */
static bool has_side(const struct labels *labels, const struct dataframe_column *column, size_t i)
{
    return dataframe_code(column, i) || !column->texts.count ||
           run_leaves_unset(labels->runs, labels->rows[i], column->name);
}

static bool has_two_sides(const struct labels *labels, const struct dataframe_column *column)
{
    for (size_t i = 0; column->texts.count == 1 && i < labels->dataframe.rows; i++)
        if (!dataframe_code(column, i) && has_side(labels, column, i))
            return true;
    return column->texts.count > 1;
}

static const struct dataframe_column *default_by(const struct axis_choice *choice)
{
    struct labels *labels = choice->labels;
    const struct axes *axes = choice->axes;
    /* A kernel whose runs all failed was still meant to be compared. */
    const struct dataframe_column *kernel = dataframe_find(labels->runs, "kernel");
    if (kernel && kernel->texts.count > 1 && dataframe_find(&labels->dataframe, "kernel"))
        return dataframe_find(&labels->dataframe, "kernel");
    const struct dataframe_column *doubtful = NULL; /* it may only tell the RESULTS apart */
    const struct dataframe_column *last_resort = NULL;
    for (size_t i = 0; i < axes->count; i++) {
        const struct dataframe_column *column = axes->others[i];
        if (labels_count(labels, column) < 2)
            continue;
        if (text_equal(column->name, "clients") || is_annotation(choice, column) ||
            (column_has_property(column, IS_DEPENDENT) && !distinguishes_runs(choice, column)))
            last_resort = column;
        else if (has_two_sides(labels, column) && !text_equal(column->name, RESULT_SET_HARDWARE))
            return column;
        else if (!doubtful)
            doubtful = column;
    }
    const struct dataframe_column *source = dataframe_find(labels->runs, RESULT_SET_SOURCE);
    if (source && source->texts.count > 1) {
        source = labels_add(labels, source, false, choice->warnings);
        if (doubtful || !last_resort || distinguishes_runs(choice, source))
            return source;
    }
    if (doubtful || last_resort)
        return doubtful ? doubtful : last_resort;
    return dataframe_column(&labels->dataframe, "kernel");
}

static bool is_redundant(const struct axis_choice *choice, const struct dataframe_column *column)
{
    if (column_has_property(column, IS_DEPENDENT))
        return !distinguishes_runs(choice, column);
    if (labels_count(choice->labels, column) < 2)
        return false;
    bool scaled = text_equal(column->name, "clients") && text_equal(choice->axes->by->name, "cpus");
    if (text_has_word(LOAD_SETTINGS, column->name) && column->texts.count > 1 && !scaled)
        return false;
    /* As an axis, it would leave the sides no configuration in common. fairness.c reports it. */
    return labels_count(choice->labels, choice->axes->by) > 1 && is_fixed_by_side(choice, column);
}

/* Takes the runs that belong to no side out of the labels, which then have no columns. */
static bool drop_sideless(struct labels *labels, const struct dataframe_column *by,
                          struct strings *warnings)
{
    size_t kept = 0;
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < labels->dataframe.rows; i++) {
        if (has_side(labels, by, i))
            labels->rows[kept++] = labels->rows[i];
        else
            first = MIN_OF(first, labels->rows[i]);
    }
    size_t dropped = labels->dataframe.rows - kept;
    if (!dropped)
        return false;
    const char *place = dataframe_text(runs_column(labels->runs, COLUMN_IMPORTED_FROM), first);
    strings_addf(warnings, "Left out %zu run%s without a value for %s%s%s.", dropped,
                 text_plural(dropped), by->name, *place ? ", first at " : "", place);
    dataframe_free(&labels->dataframe);
    while (labels->dataframe.rows < kept)
        dataframe_add_row(&labels->dataframe);
    return true;
}

/* Labels the runs and sets axes->by. The labels keep only the runs that belong to a side. */
static void choose_sides(const struct axis_choice *choice, const struct dataframe_column *requested,
                         const struct dataframe_column *metric)
{
    struct axes *axes = choice->axes;
    AUTO(strings) warnings = {0};
    struct axis_choice trial = {axes, choice->labels, &warnings, choice->scratch};
    add_candidates(&trial, requested, metric);
    if (!axes->by)
        axes->by = default_by(&trial);
    const struct dataframe_column *by = dataframe_find(choice->labels->runs, axes->by->name);
    if (drop_sideless(choice->labels, axes->by, choice->warnings)) {
        axes_free(axes);
        add_candidates(choice, by, metric);
        return;
    }
    strings_append(choice->warnings, &warnings);
}

struct error *axes_choose(struct axes *axes, struct labels *labels, const char *by,
                          const struct dataframe_column *metric, struct strings *warnings)
{
    const struct dataframe_column *requested = NULL;
    if (by)
        TRY(find_by(labels->runs, by, metric, &requested));
    AUTO_FREE uint32_t *scratch = xcalloc(labels->dataframe.rows, sizeof(*scratch));
    struct axis_choice choice = {axes, labels, warnings, scratch};
    choose_sides(&choice, requested, metric);
    for (size_t i = axes->count; i-- > 0;) {
        const struct dataframe_column *column = axes->others[i];
        bool annotation = column != axes->by && is_annotation(&choice, column);
        if (annotation && !is_fixed_by_side(&choice, column))
            strings_addf(
                warnings,
                "The column \"%s\" differs in most rows, so it is not treated as a setting.",
                column->name);
        if (annotation || column == axes->by)
            remove_axis(axes, i);
    }
    for (size_t i = axes->count; i-- > 0;)
        if (is_redundant(&choice, axes->others[i]))
            remove_axis(axes, i);
    for (size_t i = 0; i < axes->count; i++)
        if (!axes->others[i]->setting)
            strings_addf(warnings,
                         "The runs differ in %s. They are not pooled: each is compared only with "
                         "runs that have the same %s.",
                         axes->others[i]->name, axes->others[i]->name);
    return NULL;
}

void axes_free(struct axes *axes)
{
    free(TAKE(axes->others));
    axes->by = NULL;
    axes->count = 0;
}
