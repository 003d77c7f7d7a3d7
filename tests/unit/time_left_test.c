/* The time left of simulated campaigns, and the share of the host that boots may use. */
#include "tests/unit/support.h"

#include "campaign/time_left.h"
#include "host/resources.h"
#include "util/rng.h"

#include <math.h>

#define BOOTS 10
#define RUNS_PER_BOOT 6
#define RUNS (BOOTS * RUNS_PER_BOOT)

static struct work work_of(int run)
{
    return run % RUNS_PER_BOOT ? (struct work){LEAD_IN_NONE, {2, 0.8}}
                               : (struct work){LEAD_IN_BOOT, {2, 12}};
}

/* Booting takes boot_factor times its estimate, and each lead-in varies by half. */
static void follow_campaign(uint64_t seed, double boot_factor)
{
    struct rng rng = {seed};
    struct time_left left = {0};
    int seconds[RUNS];
    double truth = 0;
    for (int run = 0; run < RUNS; run++) {
        struct work work = work_of(run);
        double factor = (work.lead_in == LEAD_IN_BOOT ? boot_factor : 1) *
                        (0.75 + (double)(rng_next(&rng) % 1000) / 2000);
        truth += seconds[run] = (int)lround(work.cost.measured + work.cost.overhead * factor);
        time_left_add(&left, work);
    }
    double now = 0;
    double last = 0;
    for (int run = 0; run < RUNS; run++) {
        for (int second = 0; second < seconds[run]; second++) {
            now++;
            double under_way = fmin(second, time_left_of(&left, work_of(run)));
            double shown = time_left_show(&left, time_left_total(&left) - under_way, now);
            assert_int_equal(shown > 0, run > 0);
            assert_true(last == 0 || fabs(shown - last) <= 3 + 0.04 * last);
            assert_true(run < RUNS / 3 || fabs(shown - (truth - now)) <= 15 + 0.3 * (truth - now));
            last = shown;
        }
        time_left_learn(&left, work_of(run), seconds[run]);
        time_left_remove(&left, work_of(run));
    }
    assert_true(last < 5);
}

TEST(it_never_jumps_and_ends_near_the_truth)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        follow_campaign(seed, 0.2);
        follow_campaign(seed, 4);
    }
}

TEST(long_runs_have_a_figure_from_the_start)
{
    struct time_left left = {0};
    time_left_add(&left, (struct work){LEAD_IN_BOOT, {300, 10}});
    assert_true(time_left_show(&left, time_left_total(&left), 5) == 310);
}

TEST(the_limits_of_all_cgroups_apply)
{
    const char *root = scratch_path("host");
    scratch_file("host/proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable:    8388608 kB\n");
    assert_int_equal(resources_read(root).memory, INT64_C(8) << 30);
    scratch_file("host/proc/self/cgroup", "0::/ci/job\n");
    scratch_file("host/sys/fs/cgroup/ci/job/cpu.max", "150000 100000\n");
    scratch_file("host/sys/fs/cgroup/ci/job/memory.max", "max\n");
    scratch_file("host/sys/fs/cgroup/ci/cpu.max", "max 100000\n");
    scratch_file("host/sys/fs/cgroup/memory.max", "4294967296\n");
    struct resources limited = resources_read(root);
    assert_int_equal(limited.cpus, 1);
    assert_int_equal(limited.memory, INT64_C(4) << 30);

    assert_int_equal(resources_fit((struct resources){64, 10}, 3), 3);
    assert_int_equal(resources_fit((struct resources){2, 10}, 3), 2);
    assert_int_equal(resources_fit((struct resources){2, 1}, 3), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_never_jumps_and_ends_near_the_truth),
        cmocka_unit_test(long_runs_have_a_figure_from_the_start),
        cmocka_unit_test(the_limits_of_all_cgroups_apply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
