/* The instruction counter without QEMU: its tally, the names of places, and the host's limits. */
#include "tests/unit/support.h"

#include "box/qemu_count.h"
#include "counter/tally.h"
#include "init/counter/code_map.h"
#include "util/file.h"
#include "util/rng.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL UINT64_C(0xffffffff81000000)
#define SWITCH (KERNEL + 0x100)
#define IDLE (KERNEL + 0x900)
#define SERVER 0x10000
#define CLIENT 0x20000
#define LIBRARY 0x30000

static struct tally tally;
static struct counter_mailbox mailbox;

static void ask(enum counter_request request)
{
    mailbox.request = request;
    if (tally_answer(&tally, &mailbox))
        tally_forget_code(&tally);
    assert_int_equal(mailbox.request, COUNTER_ANSWERED);
}

static void watch(enum counter_mark_kind switch_kind)
{
    const struct counter_mark marks[] = {
        {SERVER, MARK_PAGE, ROLE_SERVER},       {CLIENT, MARK_PAGE, ROLE_CLIENT},
        {IDLE, MARK_ENTRY, ROLE_IDLE},          {SWITCH, switch_kind, ROLE_UNKNOWN},
        {CLIENT + 8, MARK_START, ROLE_UNKNOWN}, {CLIENT + 16, MARK_STOP, ROLE_UNKNOWN},
    };
    ask(COUNTER_RESET);
    memcpy(mailbox.marks, marks, sizeof(marks));
    mailbox.count = COUNT_OF(marks);
    ask(COUNTER_MARK);
    ask(COUNTER_WATCH);
}

static void run(unsigned cpu, uint64_t place, size_t instructions)
{
    tally_run(&tally, cpu, tally_add_block(&tally, place, instructions));
}

/* As on arm64: the previous task is saved, and then the next one is loaded. */
static void switch_to(unsigned cpu, uint64_t task)
{
    run(cpu, SWITCH, 0);
    tally_access(&tally, cpu, true, KERNEL + 0x5000);
    tally_access(&tally, cpu, false, KERNEL + 0x100000 + task * 8);
    tally_access(&tally, cpu, false, KERNEL + 0x6000);
}

static void assert_counts(uint64_t other, uint64_t server, uint64_t client)
{
    uint64_t sums[ROLE_IDLE] = {0};
    do {
        ask(COUNTER_READ);
        FOR_EACH (block, mailbox.blocks, mailbox.count)
            for (size_t role = 0; role < COUNT_OF(sums); role++)
                sums[role] += block->instructions[role];
    } while (mailbox.count);
    assert_int_equal(sums[ROLE_OTHER], other);
    assert_int_equal(sums[ROLE_SERVER], server);
    assert_int_equal(sums[ROLE_CLIENT], client);
}

TEST(only_what_runs_between_the_marks_is_counted_and_only_once)
{
    watch(MARK_SWITCH_LOAD);
    run(0, CLIENT + 16, 1);
    run(0, CLIENT, 2);
    run(0, CLIENT + 8, 4);
    run(0, LIBRARY, 8);
    run(0, CLIENT + 8, 16);
    run(0, CLIENT + 16, 32);
    run(0, CLIENT + 8, 64);
    assert_counts(0, 0, 4 + 8 + 16);
}

TEST(stretches_that_init_starts_and_stops_add_up)
{
    watch(MARK_SWITCH_LOAD);
    for (size_t i = 0; i < 3; i++) {
        ask(COUNTER_START);
        run(0, SERVER, 10);
        ask(COUNTER_STOP);
        run(0, SERVER, 1000);
    }
    assert_counts(0, 30, 0);
}

TEST(kernel_and_library_code_counts_for_the_task_that_runs_it_but_not_for_the_idle_task)
{
    static const uint64_t own_code[] = {KERNEL, SERVER, CLIENT, IDLE};
    struct rng rng = {1};
    uint64_t expected[ROLE_UNKNOWN] = {0};
    watch(MARK_SWITCH_LOAD);
    for (uint64_t task = 0; task < 40; task++) {
        switch_to(0, task);
        run(0, own_code[task % ROLE_UNKNOWN], 1);
    }
    ask(COUNTER_START);
    uint64_t running[] = {0, 1};
    switch_to(0, running[0]);
    switch_to(1, running[1]);
    for (size_t i = 0; i < 2000; i++) {
        unsigned cpu = (unsigned)rng_below(&rng, 2);
        if (rng_below(&rng, 3) == 0)
            switch_to(cpu, running[cpu] = rng_below(&rng, 40));
        size_t instructions = 1 + rng_below(&rng, 50);
        run(cpu, i % 2 ? LIBRARY : KERNEL, instructions);
        expected[running[cpu] % ROLE_UNKNOWN] += instructions;
    }
    assert_counts(expected[ROLE_OTHER], expected[ROLE_SERVER], expected[ROLE_CLIENT]);
}

TEST(on_an_old_kernel_a_task_is_known_by_its_stack)
{
    watch(MARK_SWITCH_STORE);
    assert_true(tally_needs_accesses(&tally, SWITCH + 8));
    assert_false(tally_needs_accesses(&tally, SWITCH - 8));
    ask(COUNTER_START);
    static const uint64_t turns[][2] = {{0x8f00, SERVER}, {0xcf00, CLIENT}, {0x8e00, KERNEL}};
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        run(0, SWITCH, 0);
        tally_access(&tally, 0, false, KERNEL);
        tally_access(&tally, 0, true, KERNEL + turns[i][0]);
        run(0, turns[i][1], 1 << i);
    }
    assert_counts(0, 1 + 4, 2);
}

TEST(a_damaged_mailbox_does_no_harm)
{
    struct rng rng = {2};
    for (size_t round = 0; round < 300; round++) {
        FOR_EACH (mark, mailbox.marks, COUNTER_MARKS_MAX)
            *mark =
                (struct counter_mark){rng_below(&rng, 4) * COUNTER_PAGE_BYTES,
                                      (uint32_t)rng_below(&rng, 9), (uint32_t)rng_below(&rng, 9)};
        mailbox.count = (uint32_t)rng_next(&rng);
        mailbox.request = (uint32_t)rng_below(&rng, 9);
        if (tally_answer(&tally, &mailbox))
            tally_forget_code(&tally);
        run((unsigned)rng_next(&rng), rng_below(&rng, 4) * COUNTER_PAGE_BYTES, 1);
    }
    ask(COUNTER_RESET);
    assert_counts(0, 0, 0);
}

/* Its first page is the same in all programs, and its second is cut short. */
static void write_program(const char *path, char filling)
{
    char bytes[COUNTER_PAGE_BYTES + 100] = "\177ELF";
    memset(bytes + COUNTER_PAGE_BYTES, filling, 100);
    assert_ok(file_write(scratch_file(path, ""), bytes, sizeof(bytes)));
}

static void assert_name(struct code_map *map, uint64_t place, const char *expected)
{
    AUTO_FREE char *name = code_map_name(map, scratch_path(""), place);
    assert_string_equal(name, expected);
}

TEST(a_place_is_named_by_the_contents_of_its_page)
{
    const char *root = scratch_path("");
    write_program("pg/a/bin/postgres", 's');
    write_program("bin/pgboot-bench", 'c');
    scratch_file("symbols/pg/a/bin/postgres", "pgboot-symbols 1\n1010 20 palloc\n");
    scratch_file("proc/kallsyms", "ffffffff81000100 T schedule\n");
    AUTO(code_map) map = {0};
    code_map_update(&map, root);

    char page[COUNTER_PAGE_BYTES] = {0};
    memset(page, 's', 100);
    uint64_t place = counter_page_place(page);
    assert_int_equal(code_map_find(&map, root, "/pg/a/bin/postgres", "palloc"), place + 0x10);
    assert_int_equal(code_map_find(&map, root, "/bin/pgboot-bench", "palloc"), 0);
    assert_name(&map, place + 0x2f, "palloc");
    assert_name(&map, place + 0x30, "[postgres]");
    assert_name(&map, LIBRARY, "[unknown]");
    assert_name(&map, KERNEL + 0x108, "schedule");
    FOR_EACH (each, map.pages, map.page_count)
        if (each->place == place || !each->offset)
            assert_int_equal(each->role, each->offset ? ROLE_SERVER : ROLE_UNKNOWN);

    assert_name(&map, UINT64_C(0xffffffffc0000010), "[kernel]");
    scratch_file("sys/module/tcp_bbr/refcnt", "1");
    scratch_file("proc/kallsyms", "ffffffffc0000000 t bbr_main\t[tcp_bbr]\n");
    code_map_update(&map, root);
    assert_name(&map, UINT64_C(0xffffffffc0000010), "bbr_main");
}

TEST(time_limits_wait_for_a_guest_that_gets_little_cpu_but_not_for_one_that_uses_none)
{
    const int64_t minute_us = 60000000;
    pid_t stopped = fork();
    if (!stopped)
        _exit(raise(SIGSTOP));
    waitpid(stopped, NULL, WUNTRACED);
    struct qemu_count count = {.checked_us = clock_now_us() - 60 * minute_us};
    assert_int_equal(qemu_count_starved_us(&count, stopped), 0);
    kill(stopped, SIGKILL);
    waitpid(stopped, NULL, 0);

    count = (struct qemu_count){.checked_us = clock_now_us() - minute_us, .cpu_us = -minute_us / 4};
    int64_t before_us = count.checked_us;
    int64_t starved_us = qemu_count_starved_us(&count, getpid());
    assert_int_equal(starved_us, count.checked_us - before_us - (count.cpu_us + minute_us / 4));
    assert_true(starved_us > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_runs_between_the_marks_is_counted_and_only_once),
        cmocka_unit_test(stretches_that_init_starts_and_stops_add_up),
        cmocka_unit_test(
            kernel_and_library_code_counts_for_the_task_that_runs_it_but_not_for_the_idle_task),
        cmocka_unit_test(on_an_old_kernel_a_task_is_known_by_its_stack),
        cmocka_unit_test(a_damaged_mailbox_does_no_harm),
        cmocka_unit_test(a_place_is_named_by_the_contents_of_its_page),
        cmocka_unit_test(
            time_limits_wait_for_a_guest_that_gets_little_cpu_but_not_for_one_that_uses_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
