/* The search of a bisection, on synthetic histories. `make bench-search` runs far more trials. */
#include "tests/unit/histories.h"
#include "tests/unit/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGE .change = -0.3, .noise = 0.03
#define EMULATED .change = -0.9, .noise = 0.4, .skewed = true

static const struct search_outcome *run(struct history *history, struct search *search)
{
    while (history_step(history, search))
        continue;
    return search_outcome(search);
}

static void assert_names(const struct search_culprit *culprit, size_t first, size_t last)
{
    assert_true(culprit->confirmed);
    assert_int_equal(culprit->node_count, last - first + 1);
    assert_int_equal(culprit->nodes[0], first);
    assert_int_equal(culprit->nodes[last - first], last);
}

static void assert_finds(const struct search_outcome *outcome, size_t first, size_t last)
{
    assert_int_equal(outcome->end, SEARCH_FOUND);
    assert_int_equal(outcome->culprit_count, 1);
    assert_names(&outcome->culprits[0], first, last);
}

TEST(it_finds_the_culprit_in_few_boots)
{
    static const struct {
        struct search_case spec;
        int trials;
        double right;
        double boots;
    } cases[] = {
        {{"large drop", .commits = 14000, LARGE}, 20, 0.99, 30},
        {{"small drop", .commits = 14000, .change = -0.05, .noise = 0.02}, 20, 0.95, 60},
        {{"no change", .commits = 100, .noise = 0.03}, 100, 0.99, 22},
        {{"gain", .commits = 500, .change = 0.3, .noise = 0.03}, 20, 0.99, 25},
        {{"unbuildable", .commits = 500, LARGE, .broken = 0.1}, 20, 0.99, 25},
        {{"outliers", .commits = 500, LARGE, .outliers = 0.05}, 20, 0.95, 30},
        {{"intermittent", .commits = 500, LARGE, .intermittent = true}, 20, 0.9, 70},
        {{"merges", .commits = 500, LARGE, .merges = true, .broken = 0.1, .run = 5}, 30, 0.95, 30},
        {{"two", .commits = 500, .change = -0.15, .noise = 0.02, .second = -0.15, .merges = true},
         20,
         0.95,
         55},
        {{"drift", .commits = 500, LARGE, .drift = -0.1}, 20, 0.95, 30},
        {{"emulated pair", .commits = 1, EMULATED}, 100, 0.99, 13},
        {{"emulated", .commits = 20, EMULATED}, 100, 0.99, 18},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct search_rates rates = search_case_run(&cases[i].spec, cases[i].trials);
        if (rates.right < cases[i].right - 1e-9 || rates.boots > cases[i].boots)
            fail_msg("%s: %.3f right in %.1f boots", cases[i].spec.name, rates.right, rates.boots);
    }
}

TEST(the_noise_of_these_histories_misleads_plain_bisection)
{
    const struct search_case clear = {.commits = 500, LARGE};
    const struct search_case faint = {.commits = 500, .change = -0.05, .noise = 0.02};
    assert_true(search_case_git_bisect(&clear, 50, 1) > 0.95);
    assert_true(search_case_git_bisect(&faint, 50, 1) < 0.6);
}

TEST(without_noise_every_node_of_a_graph_is_found)
{
    const struct search_case spec = {.commits = 40, .change = -0.3, .merges = true};
    size_t merges = 0;
    for (size_t place = 1; place <= spec.commits; place++) {
        AUTO(history) history = history_make(&spec, 1);
        history_set_culprit(&history, 0, place);
        AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
        const struct search_outcome *outcome = run(&history, search);
        assert_finds(outcome, place, place);
        const struct search_effect *effect = &outcome->culprits[0].effect;
        assert_int_equal(effect->nodes[0], history.parents[place][0]);
        assert_int_equal(effect->boots[0], 3);
        assert_float_equal(effect->low, -0.3, 1e-6);
        assert_float_equal(effect->high, -0.3, 1e-6);
        assert_true(outcome->drift == 0);
        merges += history.nodes[place].parent_count > 1;
    }
    assert_true(merges > 0);
}

TEST(a_merge_is_confirmed_against_both_parents)
{
    static const size_t parents[] = {0, 1, 2, 3};
    const struct search_node nodes[] = {
        {0}, {parents, 1}, {parents, 1}, {parents + 1, 2}, {parents + 3, 1}};
    AUTO_PTR(search) search =
        search_new(nodes, COUNT_OF(nodes), (struct search_limits){0.02, 50, 0});
    size_t fresh[COUNT_OF(nodes)] = {0};
    for (struct search_step step; (step = search_next(search)).purpose != SEARCH_DONE;) {
        fresh[step.node] += step.purpose == SEARCH_CONFIRM;
        search_observe(search, step.node, step.node >= 3 ? 70 : 100);
    }
    assert_finds(search_outcome(search), 3, 3);
    assert_memory_equal(fresh, ((size_t[]){0, 3, 3, 3, 0}), sizeof(fresh));
}

TEST(ends_that_are_alike_or_too_close_cost_no_build)
{
    for (int permille = 0; permille <= 15; permille += 5) {
        const struct search_case spec = {.commits = 100, .change = -permille / 1000.0};
        struct search_rates rates = search_case_run(&spec, 1);
        assert_true(rates.builds == 2);
        AUTO(history) history = history_make(&spec, 0);
        AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
        const struct search_outcome *outcome = run(&history, search);
        assert_int_equal(outcome->end, SEARCH_NO_DIFFERENCE);
        assert_int_equal(outcome->culprit_count, 0);
        assert_float_equal(outcome->ends.change, spec.change, 1e-6);
    }
}

TEST(a_broken_range_is_reported_without_building_all_of_it)
{
    const struct search_case spec = {.commits = 2000, LARGE};
    AUTO(history) history = history_make(&spec, 0);
    history_set_culprit(&history, 0, 1000);
    memset(history.broken + 800, true, 500);
    AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
    size_t steps = 0;
    while (history_step(&history, search))
        steps++;
    const struct search_outcome *outcome = search_outcome(search);
    assert_finds(outcome, 800, 1300);
    assert_int_equal(outcome->culprits[0].effect.nodes[0], 799);
    assert_int_equal(outcome->culprits[0].effect.nodes[1], 1300);
    assert_in_range(steps - history.boots, 2, 25);
}

TEST(with_nothing_to_build_the_answer_is_everything)
{
    const struct search_case spec = {.commits = 6, LARGE, .broken = 1};
    AUTO(history) history = history_make(&spec, 0);
    AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
    assert_finds(run(&history, search), 1, 6);
}

TEST(a_parent_that_stops_booting_widens_the_answer)
{
    const struct search_case spec = {.commits = 30, LARGE};
    AUTO(history) history = history_make(&spec, 0);
    history_set_culprit(&history, 0, 12);
    AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
    while (search_next(search).purpose != SEARCH_CONFIRM)
        assert_true(history_step(&history, search));
    history.broken[11] = true;
    assert_finds(run(&history, search), 11, 12);
}

TEST(a_wrong_turn_is_undone)
{
    const struct search_case spec = {.commits = 200, LARGE};
    AUTO(history) history = history_make(&spec, 0);
    history_set_culprit(&history, 0, 170);
    AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
    while (search_next(search).purpose == SEARCH_ENDS)
        history_step(&history, search);
    assert_true(search_next(search).node < 170);
    search_observe(search, search_next(search).node, history_boot(&history, 200));
    assert_finds(run(&history, search), 170, 170);
}

TEST(two_changes_come_in_order_each_with_its_effect)
{
    const struct search_case spec = {.commits = 16, .change = -0.3, .second = -0.2};
    for (size_t place = 2; place <= spec.commits; place++) {
        AUTO(history) history = history_make(&spec, 0);
        history_set_culprit(&history, 0, place);
        history_set_culprit(&history, 1, place / 2);
        AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
        const struct search_outcome *outcome = run(&history, search);
        assert_int_equal(outcome->end, SEARCH_FOUND);
        assert_int_equal(outcome->culprit_count, 2);
        assert_names(&outcome->culprits[0], place / 2, place / 2);
        assert_names(&outcome->culprits[1], place, place);
        assert_float_equal(outcome->culprits[0].effect.change, -0.2, 1e-6);
        assert_float_equal(outcome->culprits[1].effect.change, -0.3, 1e-6);
    }
}

TEST(a_small_drift_is_reported_and_a_large_one_stops_it)
{
    for (int large = 0; large < 2; large++) {
        const struct search_case spec = {
            .commits = 5000, .change = -0.3, .noise = 0.005, .jump = large ? -0.3 : -0.1};
        AUTO(history) history = history_make(&spec, 0);
        history.jump_at = 14;
        AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
        const struct search_outcome *outcome = run(&history, search);
        assert_float_equal(outcome->drift, spec.jump, 0.02);
        assert_int_equal(outcome->end, large ? SEARCH_DRIFTED : SEARCH_FOUND);
        assert_int_equal(outcome->culprit_count, !large);
    }
}

TEST(a_search_that_gave_up_takes_the_same_steps_with_a_higher_limit)
{
    const struct search_case spec = {.commits = 1000, LARGE, .merges = true, .broken = 0.2};
    AUTO(history) first = history_make(&spec, 3);
    AUTO(history) again = history_make(&spec, 3);
    AUTO_PTR(search) limited = history_search(&first, 11);
    AUTO_PTR(search) resumed = history_search(&again, SEARCH_CASE_MAX_BOOTS);
    while (search_next(limited).purpose != SEARCH_DONE) {
        size_t nodes[2];
        search_predict(limited, nodes);
        assert_int_equal(search_next(limited).node, search_next(resumed).node);
        history_step(&first, limited);
        history_step(&again, resumed);
    }
    const struct search_outcome *outcome = search_outcome(limited);
    assert_int_equal(first.boots, 11);
    assert_int_equal(outcome->end, SEARCH_GAVE_UP);
    assert_int_equal(outcome->culprit_count, 1);
    const struct search_culprit *suspects = &outcome->culprits[0];
    assert_false(suspects->confirmed);
    assert_in_range(suspects->node_count, 2, 100);
    assert_in_range(first.culprits[0], suspects->nodes[0],
                    suspects->nodes[suspects->node_count - 1]);
    assert_int_equal(run(&again, resumed)->end, SEARCH_FOUND);
}

TEST(it_predicts_its_steps_and_counts_down_over_100000_commits)
{
    const struct search_case spec = {.commits = 100000, LARGE, .merges = true};
    AUTO(history) history = history_make(&spec, 0);
    AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
    while (search_next(search).purpose == SEARCH_ENDS)
        history_step(&history, search);
    struct search_step start = search_next(search);
    assert_int_equal(start.candidates_left, spec.commits);
    size_t end = history.boots + start.boots_left;
    size_t steps = 0;
    size_t predicted = 0;
    for (; search_next(search).purpose != SEARCH_CONFIRM; steps++) {
        size_t nodes[2] = {0};
        search_predict(search, nodes);
        assert_true(history_step(&history, search));
        size_t next = search_next(search).node;
        predicted += next && (next == nodes[0] || next == nodes[1]);
    }
    if (predicted < steps * 2 / 3)
        fail_msg("%zu of %zu steps were predicted", predicted, steps);
    assert_in_range(search_next(search).candidates_left, 1, 10);
    assert_finds(run(&history, search), history.culprits[0], history.culprits[0]);
    assert_in_range(history.boots, end - 4, end + 4);
}

/* Tomas Vondra's results of 2016: nine kernels, each with 32 and 64 clients. */
TEST(the_published_kernels_give_4_3_0)
{
    enum {
        KERNELS = 9
    };
    FILE *file = fopen("tests/data/published/kernel-4.3-group-clog.csv", "r");
    assert_non_null(file);
    char lines[1 + 2 * KERNELS][40];
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_non_null(fgets(lines[i], sizeof(lines[i]), file));
    fclose(file);
    const struct search_case spec = {.commits = KERNELS - 1};
    for (uint64_t seed = 0; seed < 200; seed++) {
        AUTO(history) history = history_make(&spec, seed);
        AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
        for (struct search_step step; (step = search_next(search)).purpose != SEARCH_DONE;) {
            double tps = strtod(strrchr(lines[1 + 2 * step.node + seed % 2], ',') + 1, NULL);
            search_observe(search, step.node, tps * (1 + 0.02 * draw_normal(&history.rng)));
        }
        const struct search_outcome *outcome = search_outcome(search);
        assert_finds(outcome, 3, 3);
        assert_contains(lines[1 + 2 * outcome->culprits[0].nodes[0]], "4.3.0,");
    }
}

TEST(the_chosen_configuration_shows_a_regression_cheaply)
{
    const struct search_cell cells[] = {
        {{{100, 110, 90}, {95, 105, 88}}, 1},      /* cheap, but shows nothing */
        {{{100, 101, 99}, {150, 151, 149}}, 10},   /* higher */
        {{{100, 101, 99}, {50, 51, 49}}, 600},     /* lower, and expensive */
        {{{100, 101, 99}, {80, 81, 79}}, 60},      /* lower */
        {{{100, 100, 100}, {100, 100, 100}}, 0.5}, /* no spread */
    };
    assert_int_equal(search_pick_cell(cells, COUNT_OF(cells), false), 3);
    assert_int_equal(search_pick_cell(cells, COUNT_OF(cells), true), 1);
    assert_int_equal(search_pick_cell(cells, 2, false), 1);
    assert_int_equal(search_pick_cell(cells + 4, 1, false), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_culprit_in_few_boots),
        cmocka_unit_test(the_noise_of_these_histories_misleads_plain_bisection),
        cmocka_unit_test(without_noise_every_node_of_a_graph_is_found),
        cmocka_unit_test(a_merge_is_confirmed_against_both_parents),
        cmocka_unit_test(ends_that_are_alike_or_too_close_cost_no_build),
        cmocka_unit_test(a_broken_range_is_reported_without_building_all_of_it),
        cmocka_unit_test(with_nothing_to_build_the_answer_is_everything),
        cmocka_unit_test(a_parent_that_stops_booting_widens_the_answer),
        cmocka_unit_test(a_wrong_turn_is_undone),
        cmocka_unit_test(two_changes_come_in_order_each_with_its_effect),
        cmocka_unit_test(a_small_drift_is_reported_and_a_large_one_stops_it),
        cmocka_unit_test(a_search_that_gave_up_takes_the_same_steps_with_a_higher_limit),
        cmocka_unit_test(it_predicts_its_steps_and_counts_down_over_100000_commits),
        cmocka_unit_test(the_published_kernels_give_4_3_0),
        cmocka_unit_test(the_chosen_configuration_shows_a_regression_cheaply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
