/* What explain and the report say about counted runs and timed statements. */
#include "report/explanation.h"
#include "report/html.h"
#include "tests/unit/compared.h"
#include "tests/unit/support.h"
#include "util/text.h"

#include <string.h>

/* Each run has 1000 transactions. */
#define BASE                                                                                       \
    "server;main=50000000 server;memcpy=9000000 client;memcpy=1000000 "                            \
    "server;schedule_%5Bk%5D=25000000 client;schedule_%5Bk%5D=15000000"

static void add_count(struct compared *compared, const char *kernel, int in_kernel, int in_user,
                      const char *stacks)
{
    AUTO_FREE char *boot = xformat("b%zu", compared->results.runs.rows);
    AUTO_FREE char *fields =
        xformat("kernel=%s boot=%s key=k accelerator=count transactions_done=1000 "
                "kernel_instructions_per_tx=%d user_instructions_per_tx=%d",
                kernel, boot, in_kernel, in_user);
    AUTO_FREE char *total = xformat("%d", in_kernel + in_user);
    compared_add_metric(compared, fields, "instructions_per_tx", total);
    if (stacks)
        result_set_add_record(&compared->results, boot, "profile", "k", stacks);
}

/* The text is in compared->text, on one line. */
static void explain(struct compared *compared, struct explanation *explanation)
{
    assert_ok(compared_run(compared, ""));
    const struct comparison *comparison = &compared->comparison;
    explanation_make(comparison, comparison->groups,
                     comparison->groups + comparison->group_count - 1, explanation);
    AUTO(text_writer) writer = {0};
    explanation_text(explanation, &writer);
    AUTO(strings) words = strings_of_split(writer.text.data, " \n");
    AUTO_FREE char *line = strings_join(&words, " ");
    buf_add_text(&compared->text, line);
}

static void assert_adds_up(const struct count_diffs *counts)
{
    double sums[2];
    count_diffs_rest(counts, 0, sums);
    for (size_t side = 0; side < 2; side++)
        assert_true(fabs(sums[side] - counts->total.values[side]) < 1e-6);
}

TEST(functions_are_ranked_by_difference_and_add_up)
{
    AUTO(compared) compared = {0};
    AUTO(explanation) explanation = {0};
    add_count(&compared, "a", 40000, 60000, BASE);
    add_count(
        &compared, "b", 40500, 60010,
        BASE
        " server;planted_%5Bk%5D=200000 client;planted.cold_%5Bk%5D=300000 client;memcpy=10000");
    explain(&compared, &explanation);
    assert_adds_up(&explanation.counts);
    const char *text = compared.text.data;
    assert_contains(
        text,
        "b takes 510 more instructions per transaction than a (+0.51%). It has 500 more kernel instructions (+1.25%), and the same user instructions.");
    assert_contains(
        text,
        "function in a b change planted kernel 0 500 +500 memcpy client 1000 1010 +10 main server 50000 50000 +0 schedule kernel 40000 40000 +0 memcpy server 9000 9000 +0 total 100000 100510 +510");

    json_auto_t *json = explanation_json(&explanation);
    AUTO_FREE char *dumped = json_dumps(json, 0);
    AUTO(buf) page = {0};
    html_format(&compared.comparison, &(struct html_options){0}, &page);
    *strstr(page.data, "</script>") = '\0';
    assert_contains(page.data,
                    "{\"name\":\"planted\",\"where\":\"kernel\",\"values\":[0.0,500.0]}");
    const char *const outputs[] = {text, dumped, page.data};
    FOR_EACH (output, outputs, COUNT_OF(outputs)) {
        assert_contains(*output, "Counted: blind to cache and TLB misses");
        assert_null(strstr(*output, "tps"));
    }
}

TEST(many_functions_and_lost_records_still_add_up)
{
    AUTO(compared) compared = {0};
    AUTO(explanation) explanation = {0};
    AUTO(buf) stacks = {0};
    for (int i = 0; i < 100; i++)
        buf_printf(&stacks, "%sserver;f%d=1000000", i ? " " : "", i);
    add_count(&compared, "a", 0, 100000, stacks.data);
    add_count(&compared, "a", 0, 100000, stacks.data);
    add_count(&compared, "b", 0, 100000, strchr(stacks.data, ' ') + 1);
    explain(&compared, &explanation);
    assert_adds_up(&explanation.counts);
    assert_contains(compared.text.data, "The totals differ by no more than their noise");
    assert_contains(compared.text.data, "[not recorded] other 0 1000 +1000");
    assert_contains(compared.text.data, "81 more 81000 81000 +0 total 100000 100000 +0");
}

TEST(a_side_without_functions_does_not_make_the_others_look_new)
{
    AUTO(compared) compared = {0};
    AUTO(explanation) explanation = {0};
    add_count(&compared, "a", 40000, 60000, BASE);
    add_count(&compared, "b", 40000, 61000, NULL);
    explain(&compared, &explanation);
    assert_int_equal(explanation.counts.function_count, 0);
    assert_contains(compared.text.data, "1000 more user instructions");
    assert_contains(compared.text.data, "No functions are listed");
}

TEST(a_timed_statement_is_explained_by_its_time)
{
    AUTO(compared) compared = {0};
    AUTO(explanation) explanation = {0};
    for (int run = 0; run < 6; run++) {
        int ms = (run % 2 ? 4000 : 2000) + run;
        AUTO_FREE char *boot = xformat("b%d", run);
        AUTO_FREE char *fields =
            xformat("kernel=%c boot=%s key=k query=q.sql clients=1", 'a' + run % 2, boot);
        AUTO_FREE char *elapsed = xformat("%d", ms);
        AUTO_FREE char *samples = xformat("seconds=%g cpus=1 cpu.user=1.9 cpu.system=%g cpu.idle=0",
                                          ms / 1e3, ms / 1e3 - 1.9);
        compared_add_metric(&compared, fields, "elapsed_ms", elapsed);
        result_set_add_record(&compared.results, boot, "samples", "k", samples);
    }
    explain(&compared, &explanation);
    assert_contains(compared.text.data, "b is slower than a. The likeliest cause: kernel time");
    assert_contains(compared.text.data, "b: 4003 elapsed_ms (+100%)");
    assert_null(strstr(compared.text.data, "tps"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_ranked_by_difference_and_add_up),
        cmocka_unit_test(many_functions_and_lost_records_still_add_up),
        cmocka_unit_test(a_side_without_functions_does_not_make_the_others_look_new),
        cmocka_unit_test(a_timed_statement_is_explained_by_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
