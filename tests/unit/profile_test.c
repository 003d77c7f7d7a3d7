/* The profiler's parts that need no perf events: names, the bound on stacks, ticks and export. */
#include "format/record.h"
#include "init/pid1/record_log.h"
#include "init/profiler/profile_events.h"
#include "init/profiler/profile_ticks.h"
#include "model/stacks.h"
#include "results/folded.h"
#include "results/where.h"
#include "tests/unit/support.h"
#include "util/file.h"
#include "util/rng.h"
#include "util/symbols.h"
#include "util/text.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KERNEL ((uint64_t)PERF_CONTEXT_KERNEL)
#define USER ((uint64_t)PERF_CONTEXT_USER)
#define KEY "6a1d0a40-6e9d64e28243-100-0"
#define ADD(profile, pid, ...)                                                                     \
    profile_add(profile, pid, (const uint64_t[]){__VA_ARGS__},                                     \
                sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void add_run(struct result_set *results, const char *kernel, const struct rows *stacks)
{
    AUTO(fields) run = {0};
    fields_setf(&run, "boot", "%zu", results->runs.rows);
    fields_set(&run, "key", KEY);
    fields_set(&run, "kernel", kernel);
    fields_set(&run, "status", "profile");
    dataframe_add_fields(&results->runs, &run);
    dataframe_column(&results->runs, "kernel")->setting = true;
    for (size_t i = 0; i < stacks->count; i++) {
        AUTO(buf) body = {0};
        fields_encode(&stacks->items[i], &body);
        result_set_add_record(results, fields_get(&run, "boot"), "profile", KEY, body.data);
    }
}

static struct error *export_folded(struct result_set *results, const char *where, char **text)
{
    AUTO(strings) conditions = strings_of_split(where, " ");
    TRY(where_apply(results, &conditions));
    size_t length = 0;
    free(TAKE(*text));
    FILE *out = open_memstream(text, &length);
    struct error *error = folded_write(results, out);
    fclose(out);
    return error;
}

/* What the user gets of these records. */
static char *unfold(const struct rows *stacks)
{
    AUTO(result_set) results = {0};
    add_run(&results, "a", stacks);
    char *text = NULL;
    assert_ok(export_folded(&results, "", &text));
    return text;
}

static void assert_stacks(struct profile_tree *tree, size_t bytes, const char *expected)
{
    AUTO(rows) stacks = {0};
    profile_tree_fold(tree, bytes, &stacks);
    AUTO_FREE char *text = unfold(&stacks);
    assert_string_equal(text, expected);
}

static void add_stack(struct profile_tree *tree, const char *text, int64_t samples)
{
    AUTO(strings) names = strings_of_split(text, ";");
    uint32_t stack[256];
    for (size_t i = 0; i < names.count; i++)
        stack[i] = profile_tree_name(tree, names.items[i], false);
    profile_tree_add(tree, stack, names.count, samples);
}

static int make_root(void **state)
{
    (void)state;
    scratch_file("root/proc/kallsyms", "0000000000000000 A fixed_percpu_data\n"
                                       "ffffffff81000000 T _stext\n"
                                       "ffffffff81000010 T __do_read\n"
                                       "ffffffff81000010 T do_read\n"
                                       "ffffffff81000020 t copy.isra.0\n"
                                       "ffffffff81000030 T __pfx_default_idle\n"
                                       "ffffffff81000040 W default_idle\n"
                                       "ffffffff81000100 T perf_callchain\n"
                                       "ffffffff81000200 T apic_timer_interrupt\n"
                                       "ffffffff82000000 D jiffies\n"
                                       "ffffffffc0000000 t ext4_write\t[ext4]\n");
    scratch_file("root/proc/7/stat", "7 (post) gres) S 1\n");
    scratch_file("root/proc/7/maps", "00400000-00401000 r--p 00000000 00:02 5   /pg/a b\n"
                                     "00401000-00402000 r-xp 00001000 00:02 5   /pg/a b\n"
                                     "7fff0000-7fff1000 r-xp 00000000 00:00 0   [vdso]\n");
    scratch_file("root/symbols/pg/a b", "pgboot-symbols 1\n1000 10 main\n0 10 work\n");
    scratch_file("root/symbols/bin/client", "pgboot-symbols 1\n1000 20 send\n");
    return 0;
}

TEST(a_chain_is_named_from_its_program_to_its_leaf)
{
    AUTO(profile_tree) tree = {0};
    AUTO_PTR(profile) profile = profile_new(scratch_path("root"), &tree);
    /* The return address 0x401010 is the first byte of work, but its call is in main. */
    ADD(profile, 7, KERNEL, 0xffffffffc0000008, 0xffffffff81000024, 0xffffffff81000020, USER,
        0x401010, 0x401010);
    ADD(profile, 7, USER, 0x7fff0010, 0x401800, 0x401004);
    ADD(profile, 7, USER, 0x401014, 0xdead, 0x401004);
    ADD(profile, 0, KERNEL, 0xffffffff81000044);
    ADD(profile, 0, KERNEL, 0xffffffffa0000000);
    ADD(profile, 99, USER, 0x401014);
    assert_stacks(&tree, PROFILE_WIRE_BYTES,
                  "[unknown];[unknown] 1\n"
                  "post)_gres;main;[a_b];[vdso] 1\n"
                  "post)_gres;main;work;do_read_[k];copy_[k];ext4_write_[k] 1\n"
                  "post)_gres;work 1\n"
                  "swapper;[kernel]_[k] 1\n"
                  "swapper;default_idle_[k] 1\n");
}

TEST(an_old_kernels_own_sampling_frames_are_dropped)
{
    AUTO(profile_tree) tree = {0};
    AUTO_PTR(profile) profile = profile_new(scratch_path("root"), &tree);
    ADD(profile, 7, KERNEL, 0xffffffff81000024, 0xffffffff81000104, 0xffffffffc0000008,
        0xffffffff81000204, 0xffffffff81000014, USER, 0x401014);
    ADD(profile, 0, KERNEL, 0xffffffff81000024, 0xffffffff81000204);
    assert_stacks(&tree, PROFILE_WIRE_BYTES,
                  "post)_gres;work;do_read_[k];copy_[k] 1\n"
                  "swapper;apic_timer_interrupt_[k];copy_[k] 1\n");
}

TEST(processes_are_followed_without_proc)
{
    AUTO(profile_tree) tree = {0};
    AUTO_PTR(profile) profile = profile_new(scratch_path("root"), &tree);
    profile_read_processes(profile);
    profile_fork(profile, 8, 7);
    ADD(profile, 8, USER, 0x401014);
    /* An old kernel does not say that the new name comes from exec. */
    profile_rename(profile, 8, "client/3", false);
    profile_map(profile, 8, 0x401000, 0x1000, 0x1000, "/bin/client");
    ADD(profile, 8, USER, 0x401014);
    profile_fork(profile, 8, 7);
    ADD(profile, 8, USER, 0x401014);
    profile_rename(profile, 8, "^new;", true);
    ADD(profile, 8, USER, 0x401014);
    assert_stacks(&tree, PROFILE_WIRE_BYTES,
                  "_new_;[unknown] 1\nclient;send 1\npost)_gres;work 2\n");
}

TEST(static_functions_are_found_in_a_program_and_in_its_table)
{
    AUTO(profile_tree) tree = {0};
    AUTO_PTR(profile) profile = profile_new("", &tree);
    ADD(profile, (uint32_t)getpid(), USER, (uintptr_t)make_root, (uintptr_t)add_stack + 1);
    assert_stacks(&tree, PROFILE_WIRE_BYTES, "profile_test;add_stack;make_root 1\n");

    AUTO(symbols) elf = {0};
    AUTO(symbols) table = {0};
    AUTO(buf) text = {0};
    symbols_read_elf(&elf, "/proc/self/exe");
    symbols_format(&elf, &text);
    symbols_read_table(&table, scratch_file("table", text.data));
    assert_int_equal(table.count, elf.count);
    for (size_t i = 0; i < elf.count; i++) {
        assert_int_equal(table.items[i].start, elf.items[i].start);
        assert_int_equal(table.items[i].size, elf.items[i].size);
        assert_string_equal(table.items[i].name, elf.items[i].name);
    }
}

TEST(rare_callers_go_first_and_rare_leaves_last)
{
    AUTO(profile_tree) tree = {0};
    add_stack(&tree, "p;main;hot;leaf", 100);
    add_stack(&tree, "p;main;hot", 20);
    add_stack(&tree, "p;main;a_caller_that_is_hardly_ever_seen;leaf", 1);
    add_stack(&tree, "p;main;another_one_that_is_just_as_rare;a_seldom_seen_leaf", 1);
    assert_stacks(&tree, 200,
                  "p;main;[other];a_seldom_seen_leaf 1\np;main;[other];leaf 1\n"
                  "p;main;hot 20\np;main;hot;leaf 100\n");
    assert_stacks(&tree, 175,
                  "p;[other];a_seldom_seen_leaf 1\np;[other];hot 20\np;[other];leaf 101\n");
    assert_stacks(&tree, 160, "p;[other] 1\np;[other];hot 20\np;[other];leaf 101\n");
}

static size_t bytes_sent;

static void count_sent(const char *text)
{
    bytes_sent += strlen(text);
}

/* With the repeat at the boot's end, a carriage return for each line, and 10 bits for a byte. */
static double seconds_on_the_line(const struct rows *stacks)
{
    AUTO(record_log) records = {.boot = "6b2e366d7e98-84cd11b1", .send = count_sent};
    bytes_sent = 2 * stacks->count;
    for (size_t i = 0; i < stacks->count; i++) {
        AUTO(fields) record = {0};
        fields_add(&record, "key", KEY);
        FOR_EACH_FIELD (stack, &stacks->items[i])
            fields_add(&record, stack->name, stack->value);
        record_log_add(&records, "profile", &record);
        assert_true(strlen(records.lines.items[i]) < RECORD_MAX_LENGTH);
    }
    record_log_repeat(&records);
    return (double)bytes_sent * 10 / 115200;
}

/* Random stacks, nearly all different. Returns the samples that kept their leaf's name. */
static int64_t fold_random_stacks(size_t leaves, int name_length, int64_t samples)
{
    AUTO(profile_tree) tree = {0};
    AUTO_FREE uint32_t *names = xcalloc(leaves, sizeof(*names));
    AUTO_FREE int64_t *expected = xcalloc(leaves, sizeof(*expected));
    for (size_t i = 0; i < leaves; i++) {
        AUTO_FREE char *name = xformat("%0*zu", name_length, i);
        names[i] = profile_tree_name(&tree, name, true);
    }
    struct rng rng = {leaves};
    for (int64_t sample = 0; sample < samples; sample++) {
        uint32_t stack[60];
        size_t depth = 2 + rng_next(&rng) % (COUNT_OF(stack) - 2);
        for (size_t i = 0; i < depth; i++)
            stack[i] = names[rng_next(&rng) % 3];
        size_t leaf = rng_next(&rng) % 4 ? rng_next(&rng) % leaves : 0;
        stack[depth] = names[leaf];
        expected[leaf]++;
        profile_tree_add(&tree, stack, depth + 1, 1);
    }
    AUTO(rows) stacks = {0};
    assert_true(profile_tree_fold(&tree, PROFILE_WIRE_BYTES, &stacks) > 1);
    assert_true(seconds_on_the_line(&stacks) < 50);

    AUTO_FREE int64_t *found = xcalloc(leaves, sizeof(*found));
    AUTO_FREE char *text = unfold(&stacks);
    int64_t named = 0;
    char *cursor = text;
    for (const char *line; (line = text_next_line(&cursor));) {
        const char *leaf = strrchr(line, ';') + 1;
        int64_t count = strtoll(strrchr(line, ' '), NULL, 10);
        samples -= count;
        if (!text_after(leaf, STACKS_OTHER))
            found[strtol(leaf, NULL, 10)] += count;
    }
    assert_int_equal(samples, 0);
    assert_int_equal(found[0], expected[0]);
    for (size_t i = 0; i < leaves; i++) {
        assert_true(found[i] == expected[i] || found[i] == 0);
        named += found[i];
    }
    return named;
}

TEST(any_profile_is_sent_in_under_a_minute_and_keeps_its_totals)
{
    /* This one has more frames than the tree takes. */
    assert_int_equal(fold_random_stacks(1500, 20, 15000), 15000);
    assert_in_range(fold_random_stacks(20000, 100, 5000), 1000, 4999);
}

TEST(each_record_is_readable_without_the_others)
{
    AUTO(profile_tree) tree = {0};
    for (int i = 0; i < 500; i++) {
        AUTO_FREE char *stack = xformat("p;main;f%d;g%d", i / 10, i);
        add_stack(&tree, stack, i + 1);
    }
    AUTO(rows) stacks = {0};
    assert_int_equal(profile_tree_fold(&tree, PROFILE_WIRE_BYTES, &stacks), 1);
    assert_true(stacks.count > 1);
    AUTO_FREE char *all = unfold(&stacks);
    AUTO_FREE char *one = unfold(&(struct rows){&stacks.items[1], 1});
    char *cursor = one;
    for (const char *line; (line = text_next_line(&cursor));) {
        assert_non_null(text_after(line, "p;main;f"));
        assert_contains(all, line);
    }

    AUTO(buf) stack = {0};
    stacks_expand(&stack, "^5;a;b");
    assert_string_equal(stack.data, "a;b");
    stacks_expand(&stack, "^99999999999999999999;c");
    assert_string_equal(stack.data, "a;b;c");
}

TEST(many_cpus_share_the_samples_of_32)
{
    assert_int_equal(1000000000 / events_period_ns(2), 499);
    assert_int_equal(1000000000 / events_period_ns(32), 499);
    assert_int_equal(1000000000 / events_period_ns(256), 62);
}

static void read_ticks(const uint32_t words[7], const char *stat, struct ticks *ticks)
{
    assert_ok(file_write(scratch_path("root/proc/profile"), words, 7 * sizeof(*words)));
    scratch_file("root/proc/stat", stat);
    assert_ok(ticks_read(scratch_path("root"), ticks));
    ticks_read_times(scratch_path("root"), ticks);
}

TEST(ticks_make_a_flat_profile_with_the_users_share)
{
    const char *root = scratch_path("root");
    AUTO(ticks) before = {0};
    AUTO(ticks) after = {0};
    AUTO(profile_tree) tree = {0};
    assert_false(ticks_exist(root));
    read_ticks((uint32_t[]){16, 0, 5, UINT32_MAX, 0, 7, 0}, "cpu  10 0 10 99 0 0 0\n", &before);
    read_ticks((uint32_t[]){16, 0, 35, 7, 0, 507, 2}, "cpu  21 1 13 999 0 0 1\n", &after);
    assert_true(ticks_exist(root));
    ticks_add(root, &before, &after, &tree);
    assert_stacks(&tree, PROFILE_WIRE_BYTES,
                  "kernel;[modules]_[k] 2\nkernel;copy_[k] 8\nkernel;default_idle_[k] 500\n"
                  "kernel;do_read_[k] 30\nuser;[unnamed] 120\n");

    assert_false(ticks_switch(root, false));
    const char *mask = scratch_file("root/proc/irq/prof_cpu_mask", "");
    scratch_file("root/proc/stat", "cpu  0\ncpu0 0\ncpu1 0\ncpu2 0\ncpu33 0\n");
    for (int on = 0; on < 2; on++) {
        assert_true(ticks_switch(root, on));
        AUTO_FREE char *written = file_read_value("%s", mask);
        assert_string_equal(written, on ? "2,7" : "0,0");
    }
}

TEST(the_export_adds_up_the_runs_that_are_chosen)
{
    AUTO(result_set) results = {0};
    AUTO_FREE char *text = NULL;
    assert_fails(export_folded(&results, "", &text), "no run has a profile");
    AUTO(rows) stacks = {0};
    assert_ok(fields_decode(rows_add(&stacks), "p;b;c=2 ^1;a=1"));
    add_run(&results, "old", &stacks);
    add_run(&results, "old", &stacks);
    add_run(&results, "new", &stacks);
    assert_ok(export_folded(&results, "", &text));
    assert_string_equal(text, "p;a 3\np;b;c 6\n");
    assert_contains(results.warnings.items[0], "differ in kernel");
    assert_fails(export_folded(&results, "kernel=x", &text), "they have new, old");
    assert_fails(export_folded(&results, "kernl=old", &text), "did you mean \"kernel\"");
    assert_fails(export_folded(&results, "kernel", &text), "NAME=VALUE");
    strings_free(&results.warnings);
    assert_ok(export_folded(&results, "kernel=old", &text));
    assert_string_equal(text, "p;a 2\np;b;c 4\n");
    assert_int_equal(results.warnings.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_is_named_from_its_program_to_its_leaf),
        cmocka_unit_test(an_old_kernels_own_sampling_frames_are_dropped),
        cmocka_unit_test(processes_are_followed_without_proc),
        cmocka_unit_test(static_functions_are_found_in_a_program_and_in_its_table),
        cmocka_unit_test(rare_callers_go_first_and_rare_leaves_last),
        cmocka_unit_test(any_profile_is_sent_in_under_a_minute_and_keeps_its_totals),
        cmocka_unit_test(each_record_is_readable_without_the_others),
        cmocka_unit_test(many_cpus_share_the_samples_of_32),
        cmocka_unit_test(ticks_make_a_flat_profile_with_the_users_share),
        cmocka_unit_test(the_export_adds_up_the_runs_that_are_chosen),
    };
    return cmocka_run_group_tests(tests, make_root, NULL);
}
