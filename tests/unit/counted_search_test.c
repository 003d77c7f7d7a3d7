/* The search for counted runs, on synthetic histories. */
#include "analysis/compare/counts.h"
#include "tests/unit/histories.h"
#include "tests/unit/support.h"

#define COUNTED .counted = true, .noise = COUNT_NOISE, .commits = 1000

TEST(each_of_1000_candidates_is_found_in_at_most_14_boots)
{
    struct search_case spec = {COUNTED, .change = 0.005};
    for (size_t culprit = 1; culprit <= spec.commits; culprit++) {
        AUTO(history) history = history_make(&spec, culprit);
        history_set_culprit(&history, 0, culprit);
        AUTO_PTR(search) search = history_search(&history, SEARCH_CASE_MAX_BOOTS);
        while (history_step(&history, search))
            continue;
        const struct search_outcome *outcome = search_outcome(search);
        assert_in_range(history.boots, 4, 14);
        assert_int_equal(outcome->end, SEARCH_FOUND);
        assert_int_equal(outcome->culprit_count, 1);
        assert_true(outcome->culprits->confirmed);
        assert_int_equal(outcome->culprits->node_count, 1);
        assert_int_equal(outcome->culprits->nodes[0], culprit);
    }
}

TEST(merges_broken_commits_and_a_second_change_do_not_mislead_it)
{
    static const struct search_case specs[] = {
        {"no change", COUNTED},
        {"fewer", COUNTED, .change = -0.005},
        {"merges", COUNTED, .change = 0.005, .merges = true},
        {"broken", COUNTED, .change = 0.005, .broken = 0.1},
        {"broken in a row", COUNTED, .change = 0.005, .broken = 0.1, .run = 20},
        {"two", COUNTED, .change = 0.005, .second = 0.02},
        {"two and merges", COUNTED, .change = 0.005, .second = 0.02, .merges = true},
    };
    FOR_EACH (spec, specs, COUNT_OF(specs)) {
        struct search_rates rates = search_case_run(spec, 50);
        if (rates.right < 0.999 || rates.wrong > 0)
            fail_msg("%s: %g right and %g wrong", spec->name, rates.right, rates.wrong);
    }
}

/* Each node adds `each`, and node 300 adds `step` too. The boot numbered `fluke` is 2% off. */
static struct search *search_slope(const struct history *history, double each, double step,
                                   size_t fluke, size_t max_boots)
{
    struct search *search = history_search(history, max_boots);
    for (size_t boot = 1; search_next(search).purpose != SEARCH_DONE; boot++) {
        size_t node = search_next(search).node;
        search_observe(search, node,
                       1 + each * (double)node + (node >= 300 ? step : 0) +
                           (boot == fluke ? 0.02 : 0));
    }
    return search;
}

TEST(small_steps_that_add_up_are_blamed_on_no_candidate)
{
    AUTO(history) history = history_make(&(struct search_case){COUNTED}, 1);
    AUTO_PTR(search) gradual = search_slope(&history, 1e-5, 0, 0, 200);
    assert_int_equal(search_outcome(gradual)->end, SEARCH_GRADUAL);
    assert_int_equal(search_outcome(gradual)->culprit_count, 0);

    AUTO_PTR(search) both = search_slope(&history, 1e-5, 0.003, 0, 200);
    const struct search_outcome *outcome = search_outcome(both);
    assert_int_equal(outcome->culprit_count, 1);
    assert_int_equal(outcome->culprits->nodes[0], 300);
    assert_true(fabs(outcome->gradual - 0.01) < 0.0002);
}

TEST(one_wrong_boot_does_not_change_the_answer)
{
    AUTO(history) history = history_make(&(struct search_case){COUNTED}, 1);
    for (size_t fluke = 1; fluke <= 14; fluke++) {
        AUTO_PTR(search) search = search_slope(&history, 0, 0.005, fluke, 200);
        const struct search_outcome *outcome = search_outcome(search);
        if (outcome->culprit_count != 1 || outcome->culprits->nodes[0] != 300 ||
            fabs(outcome->culprits->effect.change - 0.005) > 1e-6)
            fail_msg("boot %zu misled it", fluke);
    }
}

TEST(at_the_limit_of_boots_the_suspects_are_listed)
{
    AUTO(history) history = history_make(&(struct search_case){COUNTED}, 1);
    AUTO_PTR(search) search = search_slope(&history, 0, 0.005, 0, 6);
    const struct search_outcome *outcome = search_outcome(search);
    assert_int_equal(outcome->end, SEARCH_GAVE_UP);
    assert_false(outcome->culprits->confirmed);
    assert_in_range(outcome->culprits->node_count, 62, 63);
    assert_in_range(300, outcome->culprits->nodes[0], outcome->culprits->nodes[61]);
}

TEST(a_configuration_that_got_worse_comes_first)
{
    static const struct search_cell cells[] = {
        {.values = {{1000}, {1001}}}, {.values = {{1000}, {900}}}, {.values = {{1000}, {1005}}}};
    assert_int_equal(search_pick_counted_cell(cells, 3, 0.002), 2);
    assert_int_equal(search_pick_counted_cell(cells, 2, 0.002), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_of_1000_candidates_is_found_in_at_most_14_boots),
        cmocka_unit_test(merges_broken_commits_and_a_second_change_do_not_mislead_it),
        cmocka_unit_test(small_steps_that_add_up_are_blamed_on_no_candidate),
        cmocka_unit_test(one_wrong_boot_does_not_change_the_answer),
        cmocka_unit_test(at_the_limit_of_boots_the_suspects_are_listed),
        cmocka_unit_test(a_configuration_that_got_worse_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
