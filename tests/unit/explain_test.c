/* The diagnosis, on synthetic results in which the cause and the noise are known. */
#include "analysis/compare/comparison.h"
#include "analysis/compare/samples.h"
#include "analysis/explain/pairing.h"
#include "report/explanation.h"
#include "tests/unit/support.h"
#include "util/rng.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A minute on 32 CPUs that are nearly all busy. */
#define MACHINE                                                                                    \
    "seconds=60 cpus=32 polls=60 backends=64 cpu.user=1300 cpu.system=500 cpu.idle=120 "           \
    "context_switches=12000000 interrupts=500000 faults=3000 runnable=40 blocked=0 "               \
    "scheduler_delay=500 process.backends=1500 process.client=300 wal_bytes=900000000 "            \
    "wait.running=40 wait.Client:ClientRead=22 wait.LWLock:ProcArray=2 "

struct fixture {
    struct rng rng;
    double noise; /* of each counter, as a standard deviation of its logarithm */
    const char *columns;
    int boots;
    struct result_set results;
    struct comparison comparison;
    struct explanation explanation;
};

static void fixture_free(struct fixture *fixture)
{
    explanation_free(&fixture->explanation);
    comparison_free(&fixture->comparison);
    result_set_free(&fixture->results);
}

static double jitter(struct fixture *fixture)
{
    double sum = 0;
    for (int i = 0; i < 12; i++)
        sum += rng_fraction(&fixture->rng);
    return exp(fixture->noise * (sum - 6));
}

/* Later fields replace earlier ones, and an empty value removes a counter. */
static void add_record(struct fixture *fixture, const char *boot, const char *type, const char *key,
                       const char *counters)
{
    AUTO(fields) given = {0};
    AUTO(fields) noisy = {0};
    AUTO(buf) body = {0};
    assert_ok(fields_decode(&given, counters));
    FOR_EACH_FIELD (field, &given) {
        bool exact = text_has_word("seconds cpus polls backends", field->name);
        double value = strtod(field->value, NULL) * (exact ? 1 : jitter(fixture));
        fields_setf(&noisy, field->name, "%.*f", text_equal(type, "profile") ? 0 : 3, value);
        if (!*field->value)
            fields_remove(&noisy, field->name);
    }
    fields_encode(&noisy, &body);
    result_set_add_record(&fixture->results, boot, type, key, buf_text(&body));
}

/* A run in the latest boot. counters are its samples or, with a tps of 0, its profile. */
static void add_run(struct fixture *fixture, const char *kernel, double tps, const char *counters)
{
    AUTO(fields) run = {0};
    AUTO_FREE char *line =
        xformat("kernel=%s clients=64 boot=b%d key=k%zu status=%s tps=%f %s", kernel,
                fixture->boots, fixture->results.runs.rows, tps ? "ok" : "profile",
                (tps ? tps : 1) * jitter(fixture), fixture->columns ? fixture->columns : "run=1");
    assert_ok(fields_decode(&run, line));
    dataframe_add_fields(&fixture->results.runs, &run);
    dataframe_column(&fixture->results.runs, "kernel")->setting = true;
    dataframe_column(&fixture->results.runs, "clients")->setting = true;
    if (counters)
        add_record(fixture, fields_get(&run, "boot"), tps ? "samples" : "profile",
                   fields_get(&run, "key"), counters);
}

static void add_boots(struct fixture *fixture, int count, const char *kernel, double tps,
                      const char *samples, const char *profile)
{
    for (int i = 0; i < count; i++) {
        fixture->boots++;
        add_run(fixture, kernel, tps, samples);
        if (profile)
            add_run(fixture, kernel, 0, profile);
    }
}

static const struct explanation *explain(struct fixture *fixture)
{
    struct compare_options options;
    struct pairing pairing;
    assert_ok(compare_options_read(&(struct fields){0}, &options));
    options.by = "kernel";
    assert_ok(comparison_make(&fixture->results, &options, &fixture->comparison));
    assert_ok(pairing_choose(&fixture->comparison, NULL, &(struct strings){0}, &pairing));
    explanation_make(&fixture->comparison, pairing.groups[0], pairing.groups[1],
                     &fixture->explanation);
    return &fixture->explanation;
}

/* Five boots of the plain machine, against five of this one. */
static const struct explanation *against(struct fixture *fixture, double tps, const char *samples)
{
    fixture->noise = 0.01;
    add_boots(fixture, 5, "4.2", 100000, MACHINE, NULL);
    add_boots(fixture, 5, "4.3", tps, samples, NULL);
    return explain(fixture);
}

static const char *first_cause(const struct explanation *explanation)
{
    const struct metric_diff *diff =
        explanation->ranking_count ? &explanation->diffs[explanation->ranking[0]] : NULL;
    return diff && diff->cause ? diff->name : "none";
}

static const struct metric_diff *find_metric_diff(const struct explanation *explanation,
                                                  const char *name)
{
    for (size_t i = 0; i < explanation->metric_diff_count; i++)
        if (text_equal(explanation->diffs[i].name, name))
            return &explanation->diffs[i];
    fail_msg("there is no metric %s", name);
    abort();
}

/* The text on one line, after a check of its width. The caller frees it. */
static char *text_of(const struct explanation *explanation)
{
    AUTO(text_writer) writer = {0};
    AUTO(strings) lines = {0};
    AUTO(strings) words = {0};
    explanation_text(explanation, &writer);
    strings_split(&lines, writer.text.data, "\n");
    for (size_t i = 0; i < lines.count; i++)
        assert_in_range(strlen(lines.items[i]), 1, 72);
    strings_split(&words, writer.text.data, " \n");
    return strings_join(&words, " ");
}

TEST(each_cause_comes_first_with_its_bottleneck)
{
    static const struct {
        double tps;
        const char *samples;
        const char *cause;
        enum bottleneck_kind bottleneck;
    } cases[] = {
        {80000, MACHINE "cpu.user=1040 cpu.system=760", "kernel_time", BOTTLENECK_CPU},
        {90000, MACHINE "cpu.user=1350 cpu.system=450", "user_time", BOTTLENECK_CPU},
        {30000,
         MACHINE "cpu.user=390 cpu.system=200 cpu.idle=1330 scheduler_delay=5 wait.running=10 "
                 "wait.Client:ClientRead=6 wait.LWLock:XactSLRU=46",
         "wait.LWLock:XactSLRU", BOTTLENECK_LOCK},
        {66000,
         MACHINE "cpu.user=858 cpu.system=330 cpu.idle=732 process.client=198 "
                 "scheduler_delay=1500",
         "scheduler_delay", BOTTLENECK_SCHEDULER},
        /* Without schedstat, the run queue shows it; no time can then be blamed. */
        {66000,
         MACHINE "cpu.user=858 cpu.system=330 cpu.idle=732 process.client=198 "
                 "scheduler_delay= runnable=45",
         "none", BOTTLENECK_SCHEDULER},
        {40000,
         MACHINE "cpu.user=520 cpu.system=200 cpu.idle=1200 process.client=120 "
                 "process.pooler=59 scheduler_delay=5",
         "none", BOTTLENECK_POOLER},
        {50000,
         MACHINE "cpu.user=650 cpu.system=250 cpu.idle=1020 process.client=150 "
                 "scheduler_delay=5",
         "none", BOTTLENECK_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(fixture) fixture = {.rng = {i}};
        const struct explanation *explanation = against(&fixture, cases[i].tps, cases[i].samples);
        assert_string_equal(first_cause(explanation), cases[i].cause);
        assert_int_equal(explanation->bottlenecks[1].kind, cases[i].bottleneck);
        free(text_of(explanation));
    }
}

TEST(a_pooler_on_only_one_side_is_a_cause)
{
    AUTO(fixture) fixture = {.noise = 0.01, .columns = "pooler=none"};
    add_boots(&fixture, 3, "4.2", 100000, MACHINE, NULL);
    fixture.columns = "pooler=pgbouncer";
    add_boots(&fixture, 3, "4.3", 40000, MACHINE "process.pooler=59", NULL);
    assert_string_equal(first_cause(explain(&fixture)), "process.pooler");
}

TEST(the_disk_goes_before_the_locks_that_it_causes)
{
    AUTO(fixture) fixture = {.noise = 0.02};
    add_boots(&fixture, 5, "4.2", 100000,
              MACHINE "data_disk.busy=55 data_disk.wait=60 data_disk.writes=600000", NULL);
    add_boots(&fixture, 5, "4.3", 10000,
              MACHINE "data_disk.busy=59 data_disk.wait=60 data_disk.writes=60000 cpu.user=130 "
                      "cpu.system=50 cpu.idle=1740 scheduler_delay=1 wait.running=2 "
                      "wait.Client:ClientRead=2 wait.IO:WALSync=1 wait.Lock:transactionid=57",
              NULL);
    const struct explanation *explanation = explain(&fixture);
    assert_contains(first_cause(explanation), "disk_");
    assert_true(find_metric_diff(explanation, "wait.Lock:transactionid")->cause);
    assert_contains(explanation->bottlenecks[1].text, "the data disk");
    /* A disk that is always busy while the CPUs are too is not the limit. */
    assert_int_equal(explanation->bottlenecks[0].kind, BOTTLENECK_CPU);
}

TEST(what_only_follows_from_less_throughput_is_not_ranked)
{
    AUTO(fixture) fixture = {0};
    const struct explanation *explanation =
        against(&fixture, 50000, MACHINE "context_switches=6000000 wal_bytes=450000000");
    assert_true(explanation->differs);
    assert_true(find_metric_diff(explanation, "user_time")->values[1] >
                1.9 * find_metric_diff(explanation, "user_time")->values[0]);
    assert_int_equal(explanation->ranking_count, 0);
    assert_contains(explanation->conclusion, "the samples show no cause");
}

TEST(a_faster_candidate_blames_the_baseline)
{
    AUTO(fixture) fixture = {0};
    const struct explanation *explanation =
        against(&fixture, 125000, MACHINE "cpu.user=1625 cpu.system=175");
    assert_string_equal(first_cause(explanation), "kernel_time");
    assert_contains(explanation->conclusion, "4.2 is slower than 4.3");
}

TEST(absent_is_never_zero)
{
    AUTO(fixture) fixture = {0};
    const struct explanation *explanation =
        against(&fixture, 50000,
                MACHINE "faults= migrations=900 polls= backends= wait.running= "
                        "wait.Client:ClientRead= wait.LWLock:ProcArray=");
    static const char *const names[] = {"faults", "migrations", "wait.running"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct metric_diff *diff = find_metric_diff(explanation, names[i]);
        assert_true(isnan(diff->values[0]) != isnan(diff->values[1]));
        assert_true(isnan(diff->strength));
    }
    AUTO_FREE char *text = text_of(explanation);
    assert_contains(text, "4.3 has no wait events");
    json_auto_t *json = explanation_json(explanation);
    AUTO_FREE char *dump = json_dumps(json, JSON_COMPACT);
    assert_contains(dump, "\"values\":[null,0.000");
}

TEST(wait_events_of_different_versions_get_a_warning)
{
    static const char *const versions[] = {"150002", "90603"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        AUTO(fixture) fixture = {.columns = "facts=1"};
        AUTO_FREE char *other = xformat("pg.server_version_num=%s", versions[i]);
        result_set_add_record(&fixture.results, "b1", "facts", "1", "pg.server_version_num=150018");
        result_set_add_record(&fixture.results, "b6", "facts", "1", other);
        AUTO_FREE char *text = text_of(against(&fixture, 100000, MACHINE));
        assert_int_equal(strstr(text, "rename wait events") != NULL, i == 1);
    }
}

TEST(functions_have_self_and_inclusive_shares_of_the_busy_time)
{
    AUTO(fixture) fixture = {0};
    add_boots(&fixture, 3, "4.2", 100000, MACHINE,
              "postgres;main;exec;exec=7000 postgres;main;schedule;find_busiest_group=100 "
              "postgres;main;schedule=2900 kernel;do_idle;native_safe_halt=5000");
    add_boots(&fixture, 3, "4.3", 80000, MACHINE "cpu.user=1040 cpu.system=760",
              "postgres;main;exec;exec=5600 postgres;main;schedule;find_busiest_group=2080 "
              "postgres;main;schedule=2320");
    const struct explanation *explanation = explain(&fixture);
    assert_string_equal(first_cause(explanation), "function.find_busiest_group");
    assert_false(find_metric_diff(explanation, "function.exec")->strength > 1);
    AUTO_FREE char *text = text_of(explanation);
    assert_contains(text, "find_busiest_group 1% -> 21% of the CPU time");
    assert_contains(text, "exec 70% 70% 56% 56% schedule 29% 30% 23% 44% main 0% 100% 0% 100%");
}

TEST(a_flat_profile_has_no_inclusive_shares)
{
    AUTO(fixture) fixture = {0};
    add_boots(&fixture, 2, "4.2", 100000, MACHINE, "postgres;exec=90 kernel;[unnamed]=10");
    add_boots(&fixture, 2, "4.3", 100000, MACHINE, NULL);
    AUTO_FREE char *text = text_of(explain(&fixture));
    assert_contains(text, "exec 90% - - - kernel [unnamed] 10% - - -");
}

TEST(a_flat_profile_is_not_compared_with_stacks)
{
    AUTO(fixture) fixture = {0};
    add_boots(&fixture, 3, "4.2", 100000, MACHINE, "user;[unnamed]=900 kernel;schedule_[k]=100");
    add_boots(&fixture, 3, "4.3", 70000, MACHINE,
              "postgres;main;exec=900 postgres;schedule_[k]=100");
    const struct explanation *explanation = explain(&fixture);
    assert_null(text_after(first_cause(explanation), "function."));
    AUTO_FREE char *text = text_of(explanation);
    assert_contains(text, "The profile of 4.2 is flat");
}

TEST(equal_sides_yield_no_cause)
{
    enum {
        TRIALS = 200
    };
    int causes = 0;
    int changes = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        AUTO(fixture) fixture = {.rng = {(uint64_t)trial}, .noise = trial % 2 ? 0.03 : 0.3};
        add_boots(&fixture, 3 + trial % 3, "4.2", 100000, MACHINE, NULL);
        add_boots(&fixture, 3 + trial % 3, "4.3", 100000, MACHINE, NULL);
        const struct explanation *explanation = explain(&fixture);
        causes += !text_equal(first_cause(explanation), "none");
        changes += explanation->ranking_count > 0;
    }
    print_message("of %d equal pairs, %d have a cause and %d a change\n", TRIALS, causes, changes);
    assert_in_range(causes, 0, TRIALS / 100);
    assert_in_range(changes, 0, TRIALS / 15);
}

TEST(runs_within_a_boot_are_not_counted_as_boots)
{
    AUTO(fixture) fixture = {.noise = 0.001};
    static const char *const boots[] = {MACHINE "cpu.system=400", MACHINE "cpu.system=600",
                                        MACHINE "cpu.system=450", MACHINE "cpu.system=700"};
    for (size_t boot = 0; boot < COUNT_OF(boots); boot++, fixture.boots++)
        for (int run = 0; run < 40; run++)
            add_run(&fixture, boot < 2 ? "4.2" : "4.3", boot < 2 ? 100000 : 90000, boots[boot]);
    const struct explanation *explanation = explain(&fixture);
    assert_int_equal(explanation->basis, NOISE_OF_BOOTS);
    assert_true(find_metric_diff(explanation, "kernel_time")->strength < 1);
}

TEST(single_runs_and_runs_without_samples_say_so)
{
    AUTO(fixture) single = {0};
    add_boots(&single, 1, "4.2", 100000, MACHINE, NULL);
    add_boots(&single, 1, "4.3", 50000, MACHINE "cpu.user=650 cpu.system=1150", NULL);
    const struct explanation *explanation = explain(&single);
    assert_string_equal(explanation->diffs[explanation->ranking[0]].name, "kernel_time");
    assert_string_equal(first_cause(explanation), "none");
    assert_contains(explanation->conclusion, "the noise is unknown");

    AUTO(fixture) bare = {0};
    AUTO_FREE char *text = text_of(against(&bare, 50000, NULL));
    assert_contains(text, "There is nothing to analyse: no run of 4.3 has samples.");

    AUTO(fixture) broken = {0};
    result_set_add_record(&broken.results, "b6", "samples", "k5", "error=the+sampler+died");
    AUTO_FREE char *warned = text_of(against(&broken, 50000, MACHINE));
    assert_contains(warned, "Samples of 4.3 are missing: the sampler died.");
}

TEST(two_clusters_are_separated_by_their_metric)
{
    AUTO(fixture) fixture = {.noise = 0.01};
    for (int i = 0; i < 3; i++) {
        add_boots(&fixture, 1, "2.6.24", 25000, MACHINE, NULL);
        add_boots(&fixture, 1, "2.6.24", 8500,
                  MACHINE "cpu.user=442 cpu.system=170 cpu.idle=1308 scheduler_delay=2000", NULL);
    }
    const struct explanation *explanation = explain(&fixture);
    assert_string_equal(explanation->cluster_metrics[0], "scheduler_delay");
    AUTO_FREE char *text = text_of(explanation);
    assert_contains(text, "Only the slow ones are limited by the scheduler");
}

TEST(compare_warns_when_the_client_is_the_limit)
{
    static const struct {
        const char *columns;
        bool warns;
    } cases[] = {
        {"client_busiest_thread=0.97", true},
        {"client_busiest_thread=0.6 threads=5", false},
        {"threads=5", true}, /* pgbench: 300 s in five threads */
        {"threads=32", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(fixture) fixture = {.columns = cases[i].columns};
        const struct explanation *explanation = against(&fixture, 100000, MACHINE);
        AUTO_FREE char *warnings = strings_join(&fixture.comparison.warnings, " ");
        assert_int_equal(strstr(warnings, "The client is the bottleneck") != NULL, cases[i].warns);
        assert_int_equal(explanation->bottlenecks[1].kind == BOTTLENECK_CLIENT, cases[i].warns);
    }
}

static struct error *choose(const struct fixture *fixture, const char *candidate,
                            const char *condition, struct pairing *pairing)
{
    AUTO(strings) conditions = strings_of_split(condition, "&");
    return pairing_choose(&fixture->comparison, candidate, &conditions, pairing);
}

TEST(the_configuration_is_chosen_by_where_or_by_its_change)
{
    AUTO(fixture) fixture = {0};
    add_boots(&fixture, 2, "4.2", 1000, MACHINE, NULL);
    add_boots(&fixture, 2, "4.3", 900, MACHINE, NULL);
    fixture.columns = "clients=128";
    add_boots(&fixture, 2, "4.2", 1000, MACHINE, NULL);
    add_boots(&fixture, 2, "4.3", 500, MACHINE, NULL);
    assert_true(fabs(explain(&fixture)->tps[1] - 500) < 1);
    struct pairing pairing;
    assert_ok(choose(&fixture, "4.3", " clients = 64", &pairing));
    assert_true(pairing.matches == 1 && fabs(pairing.groups[1]->centre - 900) < 1);
    assert_fails(choose(&fixture, "4.4", "", &pairing), "there are 4.2 and 4.3");
    assert_fails(choose(&fixture, NULL, "clients=7", &pairing), "there are 64 and 128");
    assert_fails(choose(&fixture, NULL, "cleints=64", &pairing), "did you mean \"clients\"");
    assert_fails(choose(&fixture, NULL, "clients", &pairing), "NAME=VALUE");
    assert_fails(choose(&fixture, NULL, "kernel=4.2", &pairing), "is the compared setting");
    assert_fails(choose(&fixture, NULL, "clients=64&clients=128", &pairing), "no configuration");
}

TEST(long_and_odd_names_stay_within_the_width)
{
    AUTO(fixture) fixture = {.noise = 0.01, .columns = "emulated=yes"};
    add_boots(&fixture, 3, "a-kernel-with-a-very-long-name-%C3%A4%C3%A4%C3%A4", 1000, MACHINE,
              NULL);
    add_boots(&fixture, 3, "b%0A%25s%FF", 100,
              MACHINE "wait.Extension:An%0AEventWithANameThatGoesOnAndOnAndOnAndOnAndOn=50", NULL);
    AUTO_FREE char *text = text_of(explain(&fixture));
    assert_contains(text, "emulated: not a measure of speed");
    json_auto_t *json = explanation_json(&fixture.explanation);
    assert_true(json_is_true(json_object_get(json, "emulated")));
}

TEST(a_drop_that_emulation_hides_is_not_called_noise)
{
    AUTO(fixture) fixture = {.noise = 0.01, .columns = "emulated=yes"};
    add_boots(&fixture, 3, "a", 1000, MACHINE, NULL);
    add_boots(&fixture, 3, "b", 700, MACHINE, NULL);
    assert_contains(explain(&fixture)->conclusion, "differs by less than the factor of 2");
}

TEST(series_keep_their_gaps)
{
    AUTO(fields) samples = {0};
    assert_ok(fields_decode(&samples, "timeline.runnable=3,,x,0.5,"));
    size_t count = 0;
    AUTO_FREE double *values = samples_series(&samples, "timeline.runnable", &count);
    assert_int_equal(count, 5);
    assert_true(values[0] == 3 && isnan(values[1]) && isnan(values[2]) && values[3] == 0.5);
    assert_null(samples_series(&samples, "timeline.mhz", &count));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cause_comes_first_with_its_bottleneck),
        cmocka_unit_test(a_pooler_on_only_one_side_is_a_cause),
        cmocka_unit_test(the_disk_goes_before_the_locks_that_it_causes),
        cmocka_unit_test(what_only_follows_from_less_throughput_is_not_ranked),
        cmocka_unit_test(a_faster_candidate_blames_the_baseline),
        cmocka_unit_test(absent_is_never_zero),
        cmocka_unit_test(wait_events_of_different_versions_get_a_warning),
        cmocka_unit_test(functions_have_self_and_inclusive_shares_of_the_busy_time),
        cmocka_unit_test(a_flat_profile_has_no_inclusive_shares),
        cmocka_unit_test(a_flat_profile_is_not_compared_with_stacks),
        cmocka_unit_test(equal_sides_yield_no_cause),
        cmocka_unit_test(runs_within_a_boot_are_not_counted_as_boots),
        cmocka_unit_test(single_runs_and_runs_without_samples_say_so),
        cmocka_unit_test(two_clusters_are_separated_by_their_metric),
        cmocka_unit_test(compare_warns_when_the_client_is_the_limit),
        cmocka_unit_test(the_configuration_is_chosen_by_where_or_by_its_change),
        cmocka_unit_test(long_and_odd_names_stay_within_the_width),
        cmocka_unit_test(a_drop_that_emulation_hides_is_not_called_noise),
        cmocka_unit_test(series_keep_their_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
