/* The decisions of `pgboot watch`, on simulated boxes, and the parts of it that need no box. */
#include "tests/unit/support.h"
#include "tests/unit/watched_years.h"
#include "util/file.h"
#include "util/text.h"
#include "watch/git_source.h"
#include "watch/mail.h"
#include "watch/package_source.h"
#include "watch/pruning.h"

#define YEARS 60

TEST(at_most_5_percent_of_quiet_years_send_a_mail)
{
    struct watched_year year = {.cells = 1, .boots = 5, .noise = 0.02};
    assert_true(watched_years_run(&year, YEARS).any_mail <= 0.05);
}

TEST(a_5_percent_step_is_told_in_its_week_and_only_then)
{
    struct watched_year year = {.cells = 1, .boots = 5, .noise = 0.02, .step = -0.05};
    struct watched_rates rates = watched_years_run(&year, YEARS);
    assert_true(rates.told_at_once >= 0.9);
    assert_true(rates.other_mail <= 0.05);
}

/* Each week has two true changes, in percent. Returns the news, such as "3.1 regression". */
static char *news_of_weeks(const double (*weeks)[2], size_t count)
{
    struct watched_year year = {.cells = 2, .boots = 5, .noise = 0.001};
    AUTO(watched_box) box = {.year = &year};
    struct buf text = {0};
    for (size_t week = 0; week < count; week++) {
        const struct entry *entry =
            watched_box_add(&box, (double[]){weeks[week][0] / 100, weeks[week][1] / 100});
        for (size_t i = 0; i < year.cells; i++) {
            const struct point *point = &entry->points[i];
            AUTO_FREE char *news = point_describe_news(point);
            assert_true(fabs(100 * point->total - weeks[week][i]) < 0.5);
            if (point->news)
                buf_printf(&text, "%zu.%zu %s from %zu; ", entry->number, i + 1, news,
                           point->against);
            if (point->recovers)
                buf_printf(&text, "answers %zu; ", point->recovers);
        }
    }
    return buf_take(&text);
}

#define assert_news(expected, ...)                                                                 \
    do {                                                                                           \
        static const double weeks[][2] = {__VA_ARGS__};                                            \
        AUTO_FREE char *found = news_of_weeks(weeks, COUNT_OF(weeks));                             \
        assert_string_equal(found, expected);                                                      \
    } while (0)

TEST(small_steps_are_told_each_time_that_they_add_up)
{
    assert_news("3.1 gradual regression from 1; 6.1 gradual regression from 3; "
                "8.1 gradual recovery from 6; answers 6; ",
                {0, 0}, {-1.3, 0}, {-2.6, 0}, {-2.6, 0}, {-3.9, 0}, {-5.2, 0}, {-3.9, 0},
                {-2.6, 0});
}

TEST(news_in_one_configuration_does_not_hide_small_steps_in_another)
{
    assert_news("3.1 regression from 2; 4.2 gradual regression from 1; ", {0, 0}, {0, -1.4},
                {-10, -1.4}, {-10, -2.8});
}

TEST(the_small_part_of_a_told_step_is_not_counted_again)
{
    assert_news("2.1 regression from 1; ", {0, 0}, {-10, -1.6}, {-10, -2.6});
}

TEST(a_gain_is_a_recovery_only_while_a_regression_stands)
{
    assert_news("2.1 regression from 1; 3.1 regression from 2; 4.1 recovery from 3; answers 3; "
                "5.1 recovery from 4; answers 2; 6.1 improvement from 5; 6.2 regression from 5; ",
                {0, 0}, {-10, 0}, {-20, 0}, {-10, 0}, {0, 0}, {10, -5});
}

/* Decides a candidate with this count beside the last good one's. Returns its number of rounds. */
static size_t decide_count(struct watch_history *history, double before, double after)
{
    struct entry *candidate = watch_history_add(history, "v");
    AUTO(strings) cells = STRINGS("clients=1");
    struct decision_rules rules = {
        {.by = "postgres", .metric = "instructions_per_tx", .threshold = 0.002}, 1, true};
    AUTO(decision) decision = {0};
    AUTO(result_set) results = {0};
    decision_start(&decision, &rules, history, candidate, &cells);
    while (!decision.done) {
        for (size_t i = 0; i <= decision.reference_count; i++) {
            AUTO(fields) run = {0};
            fields_set(&run, "postgres", i ? decision.references[i - 1]->name : candidate->name);
            fields_set(&run, "accelerator", ACCELERATOR_COUNT);
            fields_set(&run, DECISION_CELL_COLUMN, cells.items[0]);
            fields_setf(&run, "boot", "%zu", decision.rounds);
            fields_setf(&run, "round", "%zu", decision.rounds);
            fields_setf(&run, "instructions_per_tx", "%f", i ? before : after);
            dataframe_add_fields(&results.runs, &run);
        }
        dataframe_column(&results.runs, "postgres")->setting = true;
        assert_ok(decision_look(&decision, &results));
    }
    decision_record(&decision, &results, candidate);
    candidate->state = ENTRY_MEASURED;
    return decision.rounds;
}

TEST(a_count_takes_one_round_and_its_step_one_more)
{
    AUTO(watch_history) history = {0};
    assert_int_equal(decide_count(&history, 0, 100000), 1);
    assert_int_equal(decide_count(&history, 100000, 100030), 1);
    assert_null(entry_headline(&history.entries[1]));
    assert_int_equal(decide_count(&history, 100030, 100530), 2);
    assert_int_equal(history.entries[2].points[0].news, NEWS_REGRESSION);
    assert_int_equal(decide_count(&history, 100530, 100030), 2);
    assert_int_equal(history.entries[3].points[0].news, NEWS_RECOVERY);
}

TEST(tags_and_releases_are_in_the_order_of_their_projects)
{
    static const char *const tags[][2] = {
        {"v6.1.5", "v6.2-rc1"},         {"v6.2-rc9", "v6.2-rc10"},
        {"v6.2-rc10", "v6.2"},          {"REL9_6_24", "REL_10_BETA1"},
        {"REL_17_BETA3", "REL_17_RC1"}, {"REL_17_RC1", "REL_17_0"},
        {"REL_17_9", "REL_17_10"},      {"next-20261231", "next-20270104"}};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        assert_true(git_source_compare_tags(tags[i][0], tags[i][1]) < 0);
    assert_true(package_source_compare_releases("6.1.0-9-amd64", "6.1.0-10-amd64") < 0);
    assert_true(package_source_compare_releases("6.2.0-rc8+", "6.2.0+") < 0);
    assert_true(package_source_compare_releases("6.2.0-rc1-00099-gf", "6.2.0-rc1-00123-g0") < 0);
    assert_int_equal(package_source_compare_releases("6.2.0-gf2a9", "6.2.0-g03c1"), 0);
}

TEST(the_packages_of_one_kernel_are_one_group)
{
    static const char *const groups[][2] = {
        {"linux-image-unsigned-6.2.0-060200-generic_6.2.0-060200.2023_amd64.deb",
         "linux-modules-6.2.0-060200-generic_6.2.0-060200.2023_amd64.deb"},
        {"kernel-core-6.5.6-300.fc39.x86_64.rpm", "kernel-modules-core-6.5.6-300.fc39.x86_64.rpm"},
    };
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        assert_string_equal(package_source_group(groups[i][0]), package_source_group(groups[i][1]));
    assert_string_not_equal(package_source_group("linux-image-6.2.0_6.2.0-1_amd64.deb"),
                            package_source_group("linux-image-6.2.0_6.2.0-2_amd64.deb"));
    static const char *const others[] = {
        "linux-headers-6.2.0_6.2.0-1_amd64.deb",    "linux-image-6.2.0-dbg_6.2.0-1_amd64.deb",
        "linux-libc-dev_6.2.0-1_amd64.deb",         "linux-upstream_6.2.0-1_amd64.changes",
        "linux-image-6.2.0_6.2.0-1_amd64.deb.part", ".linux-image-6.2.0_6.2.0-1_amd64.deb"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_null(package_source_group(others[i]));
}

TEST(names_are_plain_and_unique)
{
    AUTO(watch_history) history = {0};
    assert_string_equal(watch_history_add(&history, "../a/<b>")->name, "_._a__b_");
    assert_string_equal(watch_history_add(&history, "nightly")->name, "nightly");
    assert_string_equal(watch_history_add(&history, "nightly")->name, "nightly+3");
}

TEST(no_text_adds_a_header_or_ends_a_mail_early)
{
    AUTO(buf) text = {0};
    mail_format(&(struct mail){.subject = "a\nBcc: b@example.org", .body = "one\n.\ntwo\n"}, 0,
                &text);
    assert_contains(text.data, "Subject: a Bcc: b@example.org\n"
                               "Date: Thu, 01 Jan 1970 00:00:00 +0000\n");
    assert_contains(text.data, "\n\none\n .\ntwo\n");
}

TEST(a_long_history_forgets_all_but_what_it_needs)
{
    AUTO(watch_dir) dir = {.lock = -1};
    assert_ok(watch_dir_open(&dir, scratch_path("long")));
    /* 1 is the first version, 2 an anchor, and 3 has a mail that is due. */
    for (size_t number = 1; number <= PRUNING_MAX_CANDIDATES + 5; number++) {
        AUTO_FREE char *name = xformat("v%zu", number);
        struct entry *entry = watch_history_add(&dir.history, name);
        entry->state = ENTRY_MEASURED;
        entry->commit = xstrdup("0");
        entry->subject = number == 3 ? xstrdup("news") : NULL;
        *ARRAY_PUSH(entry->points, entry->point_count) =
            (struct point){.cell = xstrdup("clients=1"), .anchor = 2};
        if (number <= 6)
            assert_ok(watch_dir_save(&dir, entry));
    }
    assert_ok(pruning_run(&dir, 1));
    AUTO(strings) names = {0};
    assert_ok(dir_list(scratch_path("long/" WATCH_CANDIDATES), &names));
    AUTO_FREE char *left = strings_join(&names, " ");
    assert_string_equal(left, "0001-v1 0002-v2 0003-v3 0006-v6");
}

TEST(a_damaged_record_is_named_with_its_line)
{
    AUTO(entry) entry = {0};
    const char *path =
        scratch_file("candidate", "pgboot-candidate 1\n"
                                  "number=1 name=v1 date=2026 commit=0 state=measured\n"
                                  "cell=a total=0\ncell=b total=lots\n");
    assert_fails(watch_dir_read_entry(path, &entry), "candidate:4: total cannot be \"lots\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_most_5_percent_of_quiet_years_send_a_mail),
        cmocka_unit_test(a_5_percent_step_is_told_in_its_week_and_only_then),
        cmocka_unit_test(small_steps_are_told_each_time_that_they_add_up),
        cmocka_unit_test(news_in_one_configuration_does_not_hide_small_steps_in_another),
        cmocka_unit_test(the_small_part_of_a_told_step_is_not_counted_again),
        cmocka_unit_test(a_gain_is_a_recovery_only_while_a_regression_stands),
        cmocka_unit_test(a_count_takes_one_round_and_its_step_one_more),
        cmocka_unit_test(tags_and_releases_are_in_the_order_of_their_projects),
        cmocka_unit_test(the_packages_of_one_kernel_are_one_group),
        cmocka_unit_test(names_are_plain_and_unique),
        cmocka_unit_test(no_text_adds_a_header_or_ends_a_mail_early),
        cmocka_unit_test(a_long_history_forgets_all_but_what_it_needs),
        cmocka_unit_test(a_damaged_record_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
