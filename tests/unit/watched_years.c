#include "tests/unit/watched_years.h"

#include "tests/unit/histories.h"

#include <stdio.h>
#include <stdlib.h>

/* The box's speed takes a random step between weeks, and has a random trend within each. */
#define WEEKLY_DRIFT 0.05
#define TREND_PER_BOOT 0.05 /* times the noise */

static void add_boot(struct watched_box *box, const struct decision *decision,
                     const struct entry *side, size_t round, struct dataframe *runs)
{
    const struct watched_year *year = box->year;
    box->speed += box->trend;
    box->boots++;
    bool is_outlier = rng_fraction(&box->rng) < year->outliers;
    double loss = is_outlier ? 0.1 + 0.4 * rng_fraction(&box->rng) : 0;
    for (size_t i = 0; i < year->cells; i++) {
        if (!decision_wants(decision, side->name, decision->cells[i].label))
            continue;
        double level = box->levels[(side->number - 1) * year->cells + i] + box->speed;
        AUTO(fields) run = {0};
        fields_set(&run, "kernel", side->name);
        fields_setf(&run, "clients", "%zu", i + 1);
        fields_set(&run, DECISION_CELL_COLUMN, decision->cells[i].label);
        fields_setf(&run, "boot", "%zu", box->boots);
        fields_setf(&run, "round", "%zu", round);
        fields_setf(&run, "tps", "%.2f",
                    10000 * (1 - loss) * exp(level + year->noise * draw_normal(&box->rng)));
        dataframe_add_fields(runs, &run);
    }
}

static void add_round(struct watched_box *box, const struct decision *decision, size_t round,
                      struct dataframe *runs)
{
    size_t count = decision->reference_count + 1;
    size_t first = rng_below(&box->rng, count);
    for (size_t i = 0; i < count; i++) {
        size_t side = (first + i) % count;
        add_boot(box, decision, side ? decision->references[side - 1] : decision->candidate, round,
                 runs);
    }
    dataframe_column(runs, "kernel")->setting = dataframe_column(runs, "clients")->setting = true;
}

const struct entry *watched_box_add(struct watched_box *box, const double *totals)
{
    AUTO(strings) cells = {0};
    for (size_t i = 0; i < box->year->cells; i++) {
        strings_addf(&cells, "clients=%zu", i + 1);
        *ARRAY_PUSH(box->levels, box->level_count) = log1p(totals[i]);
    }
    box->speed += WEEKLY_DRIFT * draw_normal(&box->rng);
    box->trend = TREND_PER_BOOT * box->year->noise * draw_normal(&box->rng);
    AUTO_FREE char *name = xformat("v%zu", box->history.count);
    struct entry *candidate = watch_history_add(&box->history, name);
    struct decision_rules rules = {
        {.by = "kernel", .metric = "tps", .threshold = DEFAULT_THRESHOLD}, box->year->boots, false};
    AUTO(decision) decision = {0};
    AUTO(result_set) results = {0};
    decision_start(&decision, &rules, &box->history, candidate, &cells);
    for (size_t round = 0; !decision.done;) {
        while (round < decision.rounds)
            add_round(box, &decision, ++round, &results.runs);
        AUTO_PTR(error) error = decision_look(&decision, &results);
        if (error) {
            fprintf(stderr, "%s\n", error->message);
            abort();
        }
    }
    decision_record(&decision, &results, candidate);
    candidate->state = ENTRY_MEASURED;
    return candidate;
}

void watched_box_free(struct watched_box *box)
{
    watch_history_free(&box->history);
    free(box->levels);
}

static void add_year(const struct watched_year *year, uint64_t seed, struct watched_rates *sums)
{
    AUTO(watched_box) box = {.year = year, .rng = {seed}};
    AUTO_FREE double *totals = xcalloc(year->cells, sizeof(*totals));
    size_t step_week = 1 + rng_below(&box.rng, WEEKS_IN_YEAR);
    size_t first = 0;
    bool other = false;
    watched_box_add(&box, totals);
    for (size_t week = 1; week <= WEEKS_IN_YEAR; week++) {
        bool steps = year->step != 0 && week == step_week;
        totals[0] = (1 + totals[0]) * (1 + year->creep) * (1 + (steps ? year->step : 0)) - 1;
        const struct entry *entry = watched_box_add(&box, totals);
        if (!entry_headline(entry))
            continue;
        sums->told_at_once += steps && entry->points[0].news && !entry->points[0].gradual;
        other |= first > 0 || (year->creep == 0 && (year->step == 0 || week < step_week));
        first = first ? first : week;
    }
    sums->any_mail += first > 0;
    sums->other_mail += other;
    sums->first_week += (double)first;
    sums->boots += (double)box.boots / (WEEKS_IN_YEAR + 1);
}

struct watched_rates watched_years_run(const struct watched_year *year, int trials)
{
    struct watched_rates sums = {0};
    struct rng seeds = {1};
    for (int trial = 0; trial < trials; trial++)
        add_year(year, rng_next(&seeds), &sums);
    return (struct watched_rates){sums.any_mail / trials, sums.told_at_once / trials,
                                  sums.other_mail / trials, sums.first_week / sums.any_mail,
                                  sums.boots / trials};
}
