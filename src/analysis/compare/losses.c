#include "analysis/compare/losses.h"

#include "analysis/compare/axes.h"
#include "analysis/compare/findings.h"
#include "analysis/compare/wording.h"
#include "model/run_columns.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LISTED 4

/* What became of some runs. */
struct tally {
    size_t runs;
    size_t failed;
    size_t spoilt; /* they ended, but at 0 tps, without a value, or with a kernel warning */
};

/* The runs of one side in a configuration that was tried, whether or not any of them counts. */
struct attempt {
    struct tally tally;
    size_t row; /* the first */
    uint32_t side;
    uint32_t settings;
    const struct group *group; /* NULL if no run counts */
};

struct loss_finder {
    struct comparison *comparison;
    struct intern sides;    /* as requested */
    struct intern settings; /* likewise */
    struct intern pairs;    /* of the two; the code is an index of attempts, plus 1 */
    struct attempt *attempts;
    size_t *side_of; /* by code of sides: the comparison's side plus 1, or 0 if it has no results */
    struct strings *parts; /* by the comparison's side: what it lost */
    bool *blocks;          /* likewise: whether that may hide a regression */
    bool has_unset_side;   /* its code is 0 */
};

/* A run that never started has "2*cpus" where the others have a number, so use that form. */
static void add_requested(const struct dataframe *runs, size_t row, const struct fields *derived,
                          const char *name, struct buf *text)
{
    const char *value = fields_get(derived, name);
    buf_add_text(text, value ? value : dataframe_get(runs, name, row));
}

static struct attempt *find_attempt(struct loss_finder *finder, size_t row)
{
    const struct comparison *comparison = finder->comparison;
    const struct dataframe *runs = &comparison->results->runs;
    AUTO(fields) derived = {0};
    error_ignore(fields_decode(&derived, dataframe_text(runs_column(runs, COLUMN_DERIVED), row)),
                 "use what parses");
    AUTO(buf) text = {0};
    add_requested(runs, row, &derived, comparison->by.name, &text);
    uint32_t side = intern_add(&finder->sides, buf_text(&text), text.length);
    finder->has_unset_side |= !side && run_leaves_unset(runs, row, comparison->by.name);
    buf_truncate(&text, 0);
    for (size_t i = 0; i < comparison->axis_count; i++) {
        buf_printf(&text, "%s%s=", i ? ", " : "", comparison->axes[i].name);
        add_requested(runs, row, &derived, comparison->axes[i].name, &text);
    }
    uint32_t settings = intern_add(&finder->settings, buf_text(&text), text.length);
    buf_truncate(&text, 0);
    buf_printf(&text, "%u %u", side, settings);
    struct attempt *attempt =
        &finder->attempts[intern_add(&finder->pairs, text.data, text.length) - 1];
    if (!attempt->tally.runs)
        *attempt = (struct attempt){.row = row, .side = side, .settings = settings};
    return attempt;
}

static bool is_spoilt(const struct comparison *comparison, size_t row)
{
    enum run_use use = comparison->measurements.runs[row].use;
    const struct dataframe_column *tps = runs_column(&comparison->results->runs, COLUMN_TPS);
    return use == USE_NO_VALUE || use == USE_FLAGGED ||
           (use == USE_COUNTS && !comparison->counted && dataframe_number(tps, row) == 0);
}

static void count_runs(struct loss_finder *finder)
{
    const struct comparison *comparison = finder->comparison;
    for (size_t row = 0; row < comparison->results->runs.rows; row++) {
        enum run_use use = comparison->measurements.runs[row].use;
        if (use == USE_PROFILE || use == USE_OTHER_KIND)
            continue;
        struct attempt *attempt = find_attempt(finder, row);
        attempt->tally.runs++;
        attempt->tally.failed += use == USE_FAILED;
        attempt->tally.spoilt += is_spoilt(comparison, row);
        if (comparison->group_of[row] == NO_GROUP)
            continue;
        attempt->group = &comparison->groups[comparison->group_of[row]];
        /* Of several builds under one name, the last answers for the lost runs. */
        finder->side_of[attempt->side] =
            MAX_OF(finder->side_of[attempt->side], attempt->group->side + 1);
    }
}

static double spoilt_share(const struct tally *tally)
{
    return tally->runs ? (double)tally->spoilt / (double)tally->runs : 0;
}

static char *describe(const struct loss_finder *finder, const struct attempt *attempt)
{
    const struct tally *tally = &attempt->tally;
    const char *settings = intern_text(&finder->settings, attempt->settings);
    return xformat("%zu of %zu run%s%s%s%s", tally->failed + tally->spoilt, tally->runs,
                   text_plural(tally->runs), *settings ? " (" : "", settings, *settings ? ")" : "");
}

/* Sets incomplete[i] for each group i that lost runs. */
static void add_lost_runs(struct loss_finder *finder, bool *incomplete)
{
    const struct comparison *comparison = finder->comparison;
    AUTO_FREE struct tally *baselines = xcalloc(finder->settings.count + 1, sizeof(*baselines));
    const struct attempt *end = finder->attempts + finder->pairs.count;
    for (const struct attempt *each = finder->attempts; each < end; each++)
        if (!comparison->previous && finder->side_of[each->side] == comparison->baseline + 1)
            baselines[each->settings] = each->tally;
    for (const struct attempt *each = finder->attempts; each < end; each++) {
        if (!finder->side_of[each->side] || !(each->tally.failed + each->tally.spoilt))
            continue;
        size_t side = finder->side_of[each->side] - 1;
        strings_add_owned(&finder->parts[side], describe(finder, each));
        if (each->group)
            incomplete[each->group - comparison->groups] = true;
        finder->blocks[side] |=
            side != comparison->baseline &&
            (each->tally.failed ||
             spoilt_share(&each->tally) > spoilt_share(&baselines[each->settings]));
    }
}

static void report(struct comparison *comparison, bool blocks, char *text)
{
    findings_add(comparison, FINDING_LOST, blocks, text);
    if (blocks && !comparison->loss)
        comparison->loss = text;
}

static void report_lost_runs(struct loss_finder *finder)
{
    struct comparison *comparison = finder->comparison;
    for (uint32_t code = finder->has_unset_side ? 0 : 1; code <= finder->sides.count; code++)
        if (!finder->side_of[code])
            report(comparison, true,
                   xformat("There are no results for the %s %s.", comparison->by.name,
                           wording_value(intern_text(&finder->sides, code))));
    for (size_t side = 0; side < comparison->by.values.count; side++) {
        AUTO_FREE char *name = wording_named_side(comparison, side);
        AUTO_FREE char *list = wording_list(&finder->parts[side], MAX_LISTED);
        if (finder->parts[side].count)
            report(comparison, finder->blocks[side],
                   xformat("%s lost %s.",
                           *comparison->by.values.items[side] ? name : "The benchmark", list));
        strings_free(&finder->parts[side]);
    }
}

/* Configurations in which a candidate has no runs at all, although its baseline has results. */
static void report_missing_cells(const struct loss_finder *finder)
{
    struct comparison *comparison = finder->comparison;
    AUTO_FREE const struct group **baselines = xcalloc(comparison->cell_count, sizeof(*baselines));
    size_t count = 0;
    for (size_t cell = 0; cell < comparison->cell_count; cell++) {
        baselines[count] = comparison->previous
                               ? comparison->cells[cell].groups
                               : comparison_group(comparison, cell, comparison->baseline);
        count += baselines[count] != NULL;
    }
    for (size_t side = 0; side < comparison->by.values.count; side++) {
        size_t i = 0;
        while (i < count && ((comparison->previous && baselines[i]->side > side) ||
                             comparison_group(comparison, baselines[i]->cell, side)))
            i++;
        if (i == count || finder->blocks[side])
            continue;
        AUTO_FREE char *name = wording_named_side(comparison, side);
        AUTO_FREE char *where = wording_cell(comparison, baselines[i]->cell, SIZE_MAX);
        report(comparison, true,
               xformat("%s lacks results that its baseline has, first at %s.", name, where));
    }
}

/* A boot that died leaves no failed run if another attempt did its runs. */
static void report_dead_boots(struct comparison *comparison, bool *incomplete)
{
    const struct dataframe *boots = &comparison->results->boots;
    const struct dataframe_column *by = dataframe_find(boots, comparison->by.name);
    size_t values = (by ? by->texts.count : 0) + 1;
    AUTO_FREE size_t *dead = xcalloc(values, sizeof(*dead));
    for (size_t row = 0; row < boots->rows; row++)
        dead[dataframe_code(by, row)] += *dataframe_get(boots, "console", row) != 0;
    for (uint32_t code = 0; code < values; code++) {
        if (!dead[code])
            continue;
        /* Without a value, the boots are those that all sides share. */
        const char *side = code ? intern_text(&by->texts, code) : "";
        for (size_t i = 0; i < comparison->group_count; i++)
            incomplete[i] |=
                !code || text_equal(side, wording_side(comparison, comparison->groups[i].side));
        report(comparison, !text_equal(side, wording_side(comparison, comparison->baseline)),
               xformat("%zu boot%s%s%s died.", dead[code], text_plural(dead[code]),
                       code ? " of " : "", side));
    }
}

void losses_find(struct comparison *comparison)
{
    size_t rows = comparison->results->runs.rows;
    AUTO_FREE struct attempt *attempts = xcalloc(rows, sizeof(*attempts));
    AUTO_FREE size_t *side_of = xcalloc(rows + 1, sizeof(*side_of));
    AUTO_FREE struct strings *parts = xcalloc(comparison->by.values.count, sizeof(*parts));
    AUTO_FREE bool *blocks = xcalloc(comparison->by.values.count, sizeof(*blocks));
    AUTO_FREE bool *incomplete = xcalloc(comparison->group_count, sizeof(*incomplete));
    struct loss_finder finder = {comparison, .attempts = attempts, .side_of = side_of,
                                 .parts = parts, .blocks = blocks};
    bool complete = true;
    for (size_t row = 0; row < rows && complete; row++)
        complete =
            comparison->measurements.runs[row].use != USE_FAILED && !is_spoilt(comparison, row);
    if (!complete) {
        count_runs(&finder);
        add_lost_runs(&finder, incomplete);
        report_lost_runs(&finder);
    }
    report_missing_cells(&finder);
    report_dead_boots(comparison, incomplete);
    FOR_EACH (contrast, comparison->contrasts, comparison->contrast_count)
        contrast->incomplete = incomplete[contrast->baseline - comparison->groups] ||
                               incomplete[contrast->candidate - comparison->groups];
    intern_free(&finder.sides);
    intern_free(&finder.settings);
    intern_free(&finder.pairs);
}
