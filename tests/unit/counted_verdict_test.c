/* Verdicts on counted runs, and that runs of different kinds stay apart. */
#include "analysis/compare/counts.h"
#include "analysis/compare/gate.h"
#include "analysis/compare/sequential.h"
#include "model/metric.h"
#include "report/comparison_json.h"
#include "report/comparison_text.h"
#include "report/summary.h"
#include "tests/unit/compared.h"
#include "tests/unit/support.h"

#include <string.h>

#define BLIND "Counted: blind to cache and TLB misses"

static void add_count(struct compared *compared, const char *kernel, int in_kernel, int in_user)
{
    AUTO_FREE char *fields = xformat("kernel=%s key=k accelerator=count emulated=yes status=ok "
                                     "kernel_instructions_per_tx=%d user_instructions_per_tx=%d",
                                     kernel, in_kernel, in_user);
    AUTO_FREE char *total = xformat("%d", in_kernel + in_user);
    compared_add_metric(compared, fields, "instructions_per_tx", total);
}

static void check_pair(int more, const char *options, const char *verdict, const char *gate)
{
    AUTO(compared) compared = {0};
    add_count(&compared, "a", 40000, 60000);
    add_count(&compared, "b", 40000 + more, 60000);
    assert_ok(compared_run(&compared, options));
    AUTO_FREE char *expected = xformat("a b 1 1 %s\n", verdict);
    assert_string_equal(compared_verdicts(&compared), expected);
    assert_fails(gate_check(&compared.comparison), gate);
    bool open[2] = {0};
    assert_int_equal(sequential_choose(&compared.comparison, 1, 1, open), 0);
}

TEST(one_boot_of_each_side_gives_a_verdict)
{
    check_pair(500, "", "slower", "a regression: slower in 1 of 1");
    check_pair(210, "", "slower", "a regression");
    check_pair(190, "", "unsure", NULL);
    check_pair(20, "", "same", NULL);
    check_pair(0, "", "same", NULL);
    check_pair(-500, "", "faster", NULL);
    check_pair(500, "threshold=1%25", "same", NULL);
    check_pair(20, "threshold=0.01%25", "unsure", "cannot be ruled out: b is unsure, at +0.02%");
    check_pair(500, "metric=user_instructions_per_tx", "same", NULL);
    check_pair(500, "metric=kernel_instructions_per_tx", "slower", "a regression");
}

TEST(counts_that_do_not_repeat_widen_the_interval)
{
    AUTO(compared) compared = {0};
    for (int boot = 0; boot < 2; boot++) {
        add_count(&compared, "a", 40000 + 1000 * boot, 60000);
        add_count(&compared, "b", 40500 + 1000 * boot, 60000);
    }
    assert_ok(compared_run(&compared, ""));
    assert_string_equal(compared_verdicts(&compared), "a b 2 2 unsure\n");
    assert_contains(compared_warnings(&compared), "The counts of a and b differ from run to run");
    assert_fails(gate_check(&compared.comparison), "run more boots");
    bool open[2] = {0};
    assert_int_equal(sequential_choose(&compared.comparison, 2, 2, open), 1);
}

TEST(outputs_tell_kernel_from_user_and_never_say_tps)
{
    AUTO(compared) compared = {0};
    add_count(&compared, "a", 40000, 60000);
    add_count(&compared, "b", 40260, 60003);
    assert_ok(compared_run(&compared, ""));
    AUTO(text_writer) writer = {.markdown = true};
    comparison_text(&compared.comparison, &writer);
    assert_contains(writer.text.data, "260 more kernel instructions (+0.65%), and the same user");
    assert_contains(writer.text.data, "+0.26%");
    AUTO(buf) summary = {0};
    summary_format(&compared.results.runs, &summary);
    assert_contains(summary.data, "100263");
    json_auto_t *json = comparison_json(&compared.comparison);
    AUTO_FREE char *dumped = json_dumps(json, 0);
    const char *const outputs[] = {writer.text.data, summary.data, dumped};
    FOR_EACH (output, outputs, COUNT_OF(outputs)) {
        assert_contains(*output, BLIND);
        assert_null(strstr(*output, "tps"));
        assert_null(strstr(*output, "not a measure of speed"));
    }
}

TEST(counted_and_timed_runs_are_never_pooled)
{
    AUTO(compared) compared = {0};
    compared_add(&compared, "kernel=a key=k accelerator=kvm", "1000 1001 1002");
    compared_add(&compared, "kernel=b key=k accelerator=kvm", "500 501 502");
    assert_string_equal(metric_default(&compared.results.runs), "tps");
    add_count(&compared, "a", 40000, 60000);
    add_count(&compared, "b", 40000, 60000);
    assert_ok(compared_run(&compared, ""));
    assert_string_equal(compared_verdicts(&compared), "a b 1 1 same\n");
    assert_contains(compared_warnings(&compared), "Left out 6 timed runs");
    assert_fails(gate_check(&compared.comparison), "check each kind with --metric");

    /* Not even if a table gives a counted run a tps. */
    compared_add(&compared, "kernel=b key=k accelerator=count", "8588");
    assert_ok(compared_run(&compared, "metric=tps"));
    assert_string_equal(compared_verdicts(&compared), "a b 3 3 slower\n");
    assert_contains(compared_warnings(&compared), "Left out 3 counted runs");
    AUTO(buf) summary = {0};
    summary_format(&compared.results.runs, &summary);
    assert_contains(summary.data, "501.0");
    assert_contains(summary.data, "100000");
    assert_null(strstr(summary.data, "8588"));
}

TEST(a_timed_statement_is_judged_by_its_time)
{
    AUTO(compared) compared = {0};
    compared_add_metric(&compared, "kernel=a key=k query=q.sql", "elapsed_ms", "100 101 102");
    compared_add_metric(&compared, "kernel=b key=k query=q.sql", "elapsed_ms", "200 201 202");
    assert_ok(compared_run(&compared, ""));
    assert_string_equal(compared.comparison.metric->name, "elapsed_ms");
    assert_string_equal(compared_verdicts(&compared), "a b 3 3 slower\n");
    assert_true(compared.comparison.threshold == DEFAULT_THRESHOLD);
}

TEST(counted_runs_that_all_failed_lack_instructions_and_not_tps)
{
    AUTO(compared) compared = {0};
    compared_add_metric(&compared, "kernel=a accelerator=count", "status", "timeout");
    assert_fails(compared_run(&compared, ""), "instructions_per_tx");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_boot_of_each_side_gives_a_verdict),
        cmocka_unit_test(counts_that_do_not_repeat_widen_the_interval),
        cmocka_unit_test(outputs_tell_kernel_from_user_and_never_say_tps),
        cmocka_unit_test(counted_and_timed_runs_are_never_pooled),
        cmocka_unit_test(a_timed_statement_is_judged_by_its_time),
        cmocka_unit_test(counted_runs_that_all_failed_lack_instructions_and_not_tps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
