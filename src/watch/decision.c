#include "watch/decision.h"

#include "util/text.h"

#include <stdlib.h>

/*
 * The chance that fresh boots confirm a suspicion where nothing has changed. Half of the noise
 * points the other way than the suspicion, so a year of weekly candidates stays below 2.6%.
 */
#define CONFIRM_ALPHA 0.001
/* Fewer timed boots say too little about their noise. */
#define MIN_TIMED_ROUNDS 3
/* Fresh rounds come in batches as large as the first. Timed runs get at least this many in all. */
#define MIN_BATCHES 4
#define MIN_FRESH_ROUNDS 20

static const struct contrast no_contrast = {
    .estimate = {NAN, NAN, NAN}, .change = NAN, .low = NAN, .high = NAN, .p = NAN};

static void add_reference(const struct entry ***list, size_t *count, const struct entry *entry)
{
    for (size_t i = 0; i < *count; i++)
        if ((*list)[i] == entry)
            return;
    if (entry)
        *ARRAY_PUSH(*list, *count) = entry;
}

const struct entry **decision_list_references(const struct watch_history *history,
                                              const struct entry *candidate, size_t *count)
{
    const struct entry **list = NULL;
    const struct entry *last = watch_history_last_good(history, candidate->number);
    *count = 0;
    add_reference(&list, count, last);
    for (size_t i = 0; last && i < last->point_count; i++)
        add_reference(&list, count, watch_history_find(history, last->points[i].anchor));
    return list;
}

void decision_start(struct decision *decision, const struct decision_rules *rules,
                    const struct watch_history *history, const struct entry *candidate,
                    const struct strings *cells)
{
    size_t screening = rules->counted ? rules->boots : MAX_OF(rules->boots, MIN_TIMED_ROUNDS);
    *decision = (struct decision){.rules = *rules,
                                  .history = history,
                                  .candidate = candidate,
                                  .cells = xcalloc(cells->count, sizeof(*decision->cells)),
                                  .cell_count = cells->count,
                                  .screening = screening,
                                  .rounds = screening};
    const struct entry *last = watch_history_last_good(history, candidate->number);
    for (size_t i = 0; i < cells->count; i++) {
        const struct point *before = entry_point(last, cells->items[i]);
        const struct entry *anchor = before ? watch_history_find(history, before->anchor) : NULL;
        const struct entry *references[TEST_COUNT] = {last, anchor ? anchor : last};
        decision->cells[i].label = cells->items[i];
        for (size_t t = 0; t < TEST_COUNT; t++) {
            decision->cells[i].tests[t] =
                (struct decision_test){references[t], no_contrast, no_contrast, .open = true};
            add_reference(&decision->references, &decision->reference_count, references[t]);
        }
    }
}

void decision_free(struct decision *decision)
{
    free(decision->references);
    free(decision->cells);
}

static struct decision_cell *find_cell(const struct decision *decision, const char *label)
{
    FOR_EACH (cell, decision->cells, decision->cell_count)
        if (text_equal(cell->label, label))
            return cell;
    return NULL;
}

bool decision_wants(const struct decision *decision, const char *name, const char *cell)
{
    const struct decision_cell *found = find_cell(decision, cell);
    for (size_t t = 0; found && t < TEST_COUNT; t++)
        if (found->tests[t].reference && text_equal(found->tests[t].reference->name, name))
            return true;
    return found && text_equal(decision->candidate->name, name);
}

/* It serves for runs and for boots. A boot has no configuration, and may have several builds. */
static void select_rows(const struct decision *decision, const struct dataframe *from,
                        const char *reference, size_t after_round, struct dataframe *to)
{
    const struct dataframe_column *sides = dataframe_find(from, decision->rules.compare.by);
    const struct dataframe_column *cells = dataframe_find(from, DECISION_CELL_COLUMN);
    const struct dataframe_column *rounds = runs_column(from, COLUMN_ROUND);
    AUTO_FREE bool *wanted = xcalloc(from->rows + 1, sizeof(*wanted));
    for (size_t row = 0; row < from->rows; row++) {
        const char *side = dataframe_text(sides, row);
        double round = dataframe_number(rounds, row);
        wanted[row] = round > (double)after_round && round <= (double)decision->rounds &&
                      (!sides || text_equal(side, reference) ||
                       text_equal(side, decision->candidate->name)) &&
                      (!cells || decision_wants(decision, reference, dataframe_text(cells, row)));
    }
    *to = (struct dataframe){0};
    dataframe_append(to, from, wanted);
}

void decision_select(const struct decision *decision, const struct result_set *results,
                     const struct entry *reference, bool fresh, struct results_view *view)
{
    size_t after = fresh ? decision->screening : 0;
    view->results = *results;
    select_rows(decision, &results->runs, reference->name, after, &view->results.runs);
    select_rows(decision, &results->boots, reference->name, after, &view->results.boots);
}

void results_view_free(struct results_view *view)
{
    dataframe_free(&view->results.runs);
    dataframe_free(&view->results.boots);
}

double decision_mean(const struct decision *decision, const struct result_set *results,
                     const char *name, const char *cell)
{
    const struct dataframe *runs = &results->runs;
    const struct dataframe_column *sides = dataframe_find(runs, decision->rules.compare.by);
    const struct dataframe_column *cells = dataframe_find(runs, DECISION_CELL_COLUMN);
    AUTO_FREE size_t *rows = NULL;
    size_t count = 0;
    for (size_t row = 0; row < runs->rows; row++)
        if (text_equal(dataframe_text(sides, row), name) &&
            (!cell || text_equal(dataframe_text(cells, row), cell)))
            *ARRAY_PUSH(rows, count) = row;
    AUTO(measurements) measurements =
        measurements_make(runs, dataframe_find(runs, decision->rules.compare.metric));
    AUTO(boot_means) means = measurements_average(&measurements, rows, count);
    return means.mean;
}

static size_t count_batches(const struct decision *decision)
{
    size_t for_timed = (MIN_FRESH_ROUNDS + decision->screening - 1) / decision->screening;
    return MAX_OF(MIN_BATCHES, decision->rules.counted ? 0 : for_timed);
}

/* Whether more rounds may yet confirm it. Without an error, nothing says that it is noise. */
static bool is_promising(const struct decision *decision, const struct contrast *all)
{
    return fabs(all->change) > decision->rules.compare.threshold &&
           !(fabs(all->estimate.value) < all->estimate.error);
}

/* p is already corrected for the configurations. All looks and references share the rest. */
static bool confirms(const struct decision *decision, const struct contrast *all,
                     const struct contrast *fresh)
{
    double tests = (double)(count_batches(decision) * decision->reference_count);
    return fresh->p < CONFIRM_ALPHA / tests && fresh->change * all->change > 0 &&
           fabs(fresh->change) > decision->rules.compare.threshold;
}

static void update_test(const struct decision *decision, struct decision_test *test,
                        struct contrast contrast, bool fresh)
{
    contrast.baseline = contrast.candidate = NULL;
    if (!fresh) {
        test->all = contrast;
    } else if (test->open) {
        test->fresh = contrast;
        test->confirmed = confirms(decision, &test->all, &contrast);
    }
}

/* Updates the tests that have this reference. */
static struct error *compare_with(struct decision *decision, const struct result_set *results,
                                  const struct entry *reference, bool fresh)
{
    AUTO(results_view) view = {0};
    decision_select(decision, results, reference, fresh, &view);
    if (isnan(decision_mean(decision, &view.results, reference->name, NULL)))
        return NULL;
    struct compare_options options = decision->rules.compare;
    options.baseline = reference->name;
    AUTO(comparison) comparison = {0};
    TRY(comparison_judge(&view.results, &options, &comparison));
    FOR_EACH (contrast, comparison.contrasts, comparison.contrast_count) {
        struct decision_cell *cell =
            find_cell(decision, dataframe_get(&view.results.runs, DECISION_CELL_COLUMN,
                                              contrast->candidate->rows[0]));
        for (size_t t = 0; cell && t < TEST_COUNT; t++)
            if (cell->tests[t].reference == reference)
                update_test(decision, &cell->tests[t], *contrast, fresh);
    }
    return NULL;
}

/* A step needs no second explanation as creep. But creep may yet turn out to be a step. */
static bool close_tests(const struct decision *decision, struct decision_cell *cell)
{
    struct decision_test *step = &cell->tests[TEST_STEP];
    struct decision_test *creep = &cell->tests[TEST_CREEP];
    bool suspected = step->open || creep->open;
    step->open = suspected && !step->confirmed && is_promising(decision, &step->all);
    creep->open =
        suspected && !step->confirmed && !creep->confirmed && is_promising(decision, &creep->all);
    return step->open || creep->open;
}

struct error *decision_look(struct decision *decision, const struct result_set *results)
{
    for (size_t i = 0; i < decision->reference_count; i++) {
        TRY(compare_with(decision, results, decision->references[i], false));
        if (decision->rounds > decision->screening)
            TRY(compare_with(decision, results, decision->references[i], true));
    }
    bool open = false;
    FOR_EACH (cell, decision->cells, decision->cell_count)
        open |= close_tests(decision, cell);
    decision->done = !open || decision->rounds > count_batches(decision) * decision->screening;
    if (!decision->done)
        decision->rounds += decision->screening;
    return NULL;
}

/* The test that is the configuration's news, or TEST_COUNT. */
static enum test_kind news_of(const struct decision_cell *cell)
{
    return cell->tests[TEST_STEP].confirmed    ? TEST_STEP
           : cell->tests[TEST_CREEP].confirmed ? TEST_CREEP
                                               : TEST_COUNT;
}

/*
 * Whether a configuration shows a sign of what is told about any. If its anchor stayed, the same
 * change could be confirmed in it later, and be told again.
 */
static bool shares_news(const struct decision *decision, const struct decision_cell *cell)
{
    FOR_EACH (told, decision->cells, decision->cell_count) {
        enum test_kind kind = news_of(told);
        if (kind == TEST_COUNT)
            continue;
        double along = copysign(1, told->tests[kind].fresh.change) * cell->tests[kind].all.change;
        if (told == cell || along > decision->rules.compare.threshold / 2)
            return true;
    }
    return false;
}

/* The change since the first version, through the anchor if that has a result. */
static double total_of(const struct decision_cell *cell)
{
    for (size_t t = TEST_COUNT; t-- > 0;) {
        const struct point *from = entry_point(cell->tests[t].reference, cell->label);
        if (!isnan(cell->tests[t].all.change))
            return (1 + (from ? from->total : 0)) * (1 + cell->tests[t].all.change) - 1;
    }
    const struct point *before = entry_point(cell->tests[TEST_STEP].reference, cell->label);
    return before ? before->total : 0;
}

/* The latest regression of which more than half was still there before this improvement, or 0. */
static size_t find_standing_regression(const struct watch_history *history,
                                       const struct point *point)
{
    double before = log1p(point->total) - log1p(point->change);
    for (size_t i = history->count; i-- > 0;) {
        const struct point *told = entry_point(&history->entries[i], point->cell);
        if (!told || told->news != NEWS_REGRESSION)
            continue;
        double made_up = (log1p(told->total) - before) / log1p(told->change);
        if (made_up < 0.5)
            return history->entries[i].number;
    }
    return 0;
}

static void record_change(const struct decision *decision, const struct decision_cell *cell,
                          struct point *point)
{
    enum test_kind kind = news_of(cell);
    const struct decision_test *test = &cell->tests[kind == TEST_COUNT ? TEST_STEP : kind];
    const struct contrast *contrast = test->confirmed ? &test->fresh : &test->all;
    point->against = test->reference ? test->reference->number : 0;
    point->change = contrast->change;
    point->low = contrast->low;
    point->high = contrast->high;
    if (!test->confirmed)
        return;
    point->gradual = kind == TEST_CREEP;
    if ((point->change > 0) == metric_lower_is_better(decision->rules.compare.metric)) {
        point->news = NEWS_REGRESSION;
        return;
    }
    point->recovers = find_standing_regression(decision->history, point);
    point->news = point->recovers ? NEWS_RECOVERY : NEWS_IMPROVEMENT;
}

void decision_record(const struct decision *decision, const struct result_set *results,
                     struct entry *candidate)
{
    entry_clear_points(candidate);
    FOR_EACH (cell, decision->cells, decision->cell_count) {
        const struct decision_test *creep = &cell->tests[TEST_CREEP];
        struct point point = {.cell = xstrdup(cell->label),
                              .value =
                                  decision_mean(decision, results, candidate->name, cell->label),
                              .total = total_of(cell)};
        /* An anchor that gives no result where the candidate does is of no further use. */
        bool moves = !creep->reference || shares_news(decision, cell) ||
                     (isnan(creep->all.change) && !isnan(point.value));
        point.anchor = moves ? candidate->number : creep->reference->number;
        record_change(decision, cell, &point);
        *ARRAY_PUSH(candidate->points, candidate->point_count) = point;
    }
}
