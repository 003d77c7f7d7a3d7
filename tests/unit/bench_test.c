/* The client's decisions, which need no server: its schedule and its timers. */
#include "tests/unit/support.h"

#include "bench/clock.h"
#include "bench/schedule.h"
#include "bench/timers.h"


TEST(a_transaction_is_measured_if_it_starts_after_the_warmup)
{
    struct options options = {.clients = 1, .warmup_ns = 10, .duration_ns = 20};
    struct schedule schedule = schedule_make(&options, 1, 100, 1);
    assert_int_equal(schedule_next(&schedule, 109, 0).kind, TURN_WARMUP);
    assert_int_equal(schedule_next(&schedule, 110, 0).kind, TURN_MEASURED);
    assert_int_equal(schedule_next(&schedule, 129, 5).kind, TURN_MEASURED);
    assert_int_equal(schedule_next(&schedule, 130, 5).kind, TURN_STOP);
    assert_int_equal(schedule_next(&schedule, 130, 0).kind, TURN_MEASURED);
}

TEST(a_thread_gets_its_clients_share_of_the_rate)
{
    struct options options = {.clients = 4, .rate = 400, .duration_ns = 100 * SECOND};
    struct schedule schedule = schedule_make(&options, 3, SECOND, 1);
    int64_t count = 0;
    struct turn turn = {.due = SECOND};
    while ((turn = schedule_next(&schedule, turn.due, count)).kind == TURN_MEASURED)
        count++;
    assert_in_range(count, 29400, 30600);
    assert_int_equal(turn.due, 101 * SECOND);
}

TEST(a_backlog_counts_unless_it_is_the_warmups)
{
    struct options options = {
        .clients = 1, .rate = 1000, .warmup_ns = 10 * SECOND, .transactions = 9};
    struct schedule schedule = schedule_make(&options, 1, 0, 1);
    assert_in_range(schedule_next(&schedule, 5 * SECOND, 0).due, 0, SECOND);
    assert_in_range(schedule_next(&schedule, 12 * SECOND, 0).due, 10 * SECOND, 11 * SECOND);
    assert_in_range(schedule_next(&schedule, 50 * SECOND, 1).due, 10 * SECOND, 11 * SECOND);
    assert_int_equal(schedule_next(&schedule, 50 * SECOND, 9).kind, TURN_STOP);
}

TEST(timers_come_out_in_order)
{
    static int64_t moments[200];
    struct rng rng = {1};
    AUTO(timers) timers = {0};
    timers_init(&timers, COUNT_OF(moments));
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        moments[i] = (int64_t)rng_below(&rng, 100);
        timers_add(&timers, moments[i], &moments[i]);
    }
    int64_t previous = 0;
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        assert_true(timers_next(&timers) >= previous);
        previous = timers_next(&timers);
        int64_t *taken = timers_take(&timers);
        assert_int_equal(*taken, previous);
        *taken = -1;
    }
    assert_int_equal(timers_next(&timers), INT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transaction_is_measured_if_it_starts_after_the_warmup),
        cmocka_unit_test(a_thread_gets_its_clients_share_of_the_rate),
        cmocka_unit_test(a_backlog_counts_unless_it_is_the_warmups),
        cmocka_unit_test(timers_come_out_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
