/* The settings that name mixes, files and initdb's options, and what pgbench says of a mix. */
#include "tests/unit/support.h"

#include "init/workload/client_pgbench.h"
#include "model/initdb_options.h"
#include "model/setting_files.h"
#include "model/settings.h"
#include "model/sizing.h"
#include "util/text.h"

static void check_canonical(const char *name, const char *text, const char *expected)
{
    AUTO_FREE char *value = NULL;
    assert_ok(setting_parse_value(name, text, &value));
    assert_string_equal(value, expected);
}

static struct error *parse(const char *name, const char *text)
{
    AUTO_FREE char *value = NULL;
    return setting_parse_value(name, text, &value);
}

static void check_files(const char *name, const char *value, const char *expected)
{
    AUTO(strings) files = {0};
    setting_files_list(name, value, &files);
    AUTO_FREE char *list = strings_join(&files, "|");
    assert_string_equal(list, expected);
}

TEST(a_mix_has_one_text_and_a_path_keeps_its_own)
{
    check_canonical("workload", "Select-Only@09 + My.sql@1", "select-only@9+My.sql@1");
    check_files("workload", "select-only@9+c++/me@home.sql@1+b.sql@2", "c++/me@home.sql|b.sql");
    static const char *const paths[] = {"c++/a.sql", "a@1", "me@2+you/a.sql", "a + b.sql"};
    FOR_EACH (path, paths, COUNT_OF(paths)) {
        check_canonical("workload", *path, *path);
        check_files("workload", *path, *path);
    }
    assert_fails(parse("workload", "a@0+b@1"), "the weight of a must be from 1");
    assert_fails(parse("workload", "a@99999999999999999999+b@1"), "the weight of a");
    assert_fails(parse("workload", "a@1+a@2"), "has a twice");
    assert_fails(parse("workload", "a@1+@2"), "a weight without a script");
}

TEST(every_setting_lists_and_renames_its_files)
{
    check_canonical("files", " b.csv , my a.sql,b.csv", "b.csv,my a.sql");
    check_files("files", "b.csv,my a.sql", "b.csv|my a.sql");
    check_files("query", "a,b.sql", "a,b.sql");
    check_files("cmdline", "a.sql", "");
    AUTO(fields) names = {0};
    fields_set(&names, "/x/a.sql", "a.sql");
    AUTO_FREE char *mix = setting_files_rename("workload", "/x/a.sql@3+select-only@1", &names);
    assert_string_equal(mix, "a.sql@3+select-only@1");
}

TEST(a_script_s_columns_have_the_direction_of_their_metric)
{
    assert_int_equal(metric_better("script.drop-errors.sql.tps"), BETTER_HIGHER);
    assert_int_equal(metric_better("script.tps.sql.latency_p99_ms"), BETTER_LOWER);
    assert_ok(metric_check("script.select-only.tps"));
    assert_fails(metric_check("script.select-only.tsp"), "no outcome");
}

TEST(initdb_takes_only_what_the_guest_can_honour)
{
    check_canonical("initdb", "--wal-segsize 64 -k --locale='C.UTF-8'",
                    "--data-checksums --locale=C.UTF-8 --wal-segsize=64");
    assert_fails(parse("initdb", "--locale=en_US.UTF-8"), "the guest has no other locales");
    assert_fails(parse("initdb", "--waldir=/x"), "cannot be given \"--waldir\"");
    assert_fails(parse("initdb", "--wal-segsize=48"), "one of 1 2 4");
    assert_fails(parse("initdb", "--wal-segsize"), "needs one word");
    assert_fails(parse("initdb", "-k --no-data-checksums"), "either");
    assert_int_equal(initdb_options_least_wal("--wal-segsize=1024"), INT64_C(2) << 30);

    AUTO(fields) options = {0};
    assert_ok(initdb_options_parse("--locale-provider=builtin --no-data-checksums", &options));
    assert_fails(initdb_options_check_version(&options, "16.4"), "needs PostgreSQL 17");
    assert_ok(initdb_options_check_version(&options, "17devel"));
}

TEST(a_query_has_one_client_and_no_length)
{
    AUTO(fields) settings = {0};
    AUTO(fields) derived = {0};
    settings_add_defaults(&settings);
    fields_set(&settings, "query", "q.sql");
    settings_derive(&settings, 8, &derived);
    AUTO(buf) line = {0};
    fields_encode(&derived, &line);
    assert_string_equal(line.data,
                        "clients=1 threads=1 cpus=8 workload= driver= duration= warmup=0s");
}

TEST(half_full_pages_need_twice_the_buffers)
{
    AUTO(fields) settings = {0};
    struct demand demand = {0};
    assert_ok(fields_decode(&settings, "scale=512 clients=1"));
    demand_add(&demand, &settings, false, 2);
    int64_t full = sizing_choose(&demand, &(struct capacity){.cpus = 2}).shared_buffers;
    fields_set(&settings, "fillfactor", "50");
    demand_add(&demand, &settings, false, 2);
    assert_int_equal(sizing_choose(&demand, &(struct capacity){.cpus = 2}).shared_buffers,
                     2 * full);
}

TEST(a_script_that_pgbench_never_drew_has_no_latency)
{
    static const char output[] = "tps = 20.0 (without initial connection time)\n"
                                 "SQL script 1: a\n - weight: 1 (targets 0.1% of total)\n"
                                 " - 0 transactions (0.0% of total, tps = 0.000000)\n"
                                 " - number of failed transactions: 0 (-nan%)\n"
                                 "SQL script 2: b\n - weight: 999 (targets 99.9% of total)\n"
                                 " - 40 transactions (100.0% of total, tps = 20.000000)\n"
                                 " - number of failed transactions: 2 (4.762%)\n"
                                 " - latency average = 1.500 ms\n";
    char log[] = "0 1 2000 1 1 1\n0 2 failed 1 1 1\n";
    AUTO(pgbench_sample) sample = {0};
    pgbench_take_log(log, &sample);
    AUTO(mix) mix = mix_parse("a@1+b@999");
    AUTO(fields) result = {0};
    assert_ok(pgbench_take_scripts(output, &mix, &sample, &result));
    assert_string_equal(fields_get(&result, "script.a.transactions_done"), "0");
    assert_null(fields_get(&result, "script.a.latency_mean_ms"));
    assert_string_equal(fields_get(&result, "script.b.tps"), "20.000000");
    assert_string_equal(fields_get(&result, "script.b.transactions_failed"), "2");
    assert_string_equal(fields_get(&result, "script.b.latency_mean_ms"), "1.500");
    assert_non_null(text_after(fields_get(&result, "script.b.latency_p99_ms"), "2.0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mix_has_one_text_and_a_path_keeps_its_own),
        cmocka_unit_test(every_setting_lists_and_renames_its_files),
        cmocka_unit_test(a_script_s_columns_have_the_direction_of_their_metric),
        cmocka_unit_test(initdb_takes_only_what_the_guest_can_honour),
        cmocka_unit_test(a_query_has_one_client_and_no_length),
        cmocka_unit_test(half_full_pages_need_twice_the_buffers),
        cmocka_unit_test(a_script_that_pgbench_never_drew_has_no_latency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
