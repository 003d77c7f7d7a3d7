#include "init/counter/counter.h"

#include "init/base/counter_link.h"
#include "init/base/step.h"
#include "init/profiler/profile_tree.h"
#include "model/run_columns.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct function {
    const char *path;
    const char *name;
};

/* Each client calls the first once it has connected, and the second after its last transaction. */
static const struct function windows[][2] = {
    [DRIVER_PGBOOT_BENCH] = {{"/bin/pgboot-bench", "client_thread_run"},
                             {"/bin/pgboot-bench", "bench_result_collect"}},
    [DRIVER_PGBENCH] = {{"/pg/default/lib/libpq.so.5", "PQpipelineStatus"},
                        {"/pg/default/bin/pgbench", "pg_printf"}},
};

/* The first that the kernel has: on x86-64 from 4.9, on arm64, and on x86-64 before. */
static const struct {
    const char *name;
    enum counter_mark_kind kind;
} task_switches[] = {
    {"__switch_to_asm", MARK_SWITCH_LOAD},
    {"cpu_switch_to", MARK_SWITCH_LOAD},
    {"__switch_to", MARK_SWITCH_STORE},
};

/* Only the idle task calls these, and it calls one of them each time that it runs. */
static const char *const idle_functions[] = {"do_idle", "arch_cpu_idle", "default_idle",
                                             "poll_idle", "mwait_idle"};

static const struct {
    const char *name;
    enum run_column column;
} roles[] = {
    [ROLE_OTHER] = {"other", COLUMN_OTHER_INSTRUCTIONS},
    [ROLE_SERVER] = {"server", COLUMN_SERVER_INSTRUCTIONS},
    [ROLE_CLIENT] = {"client", COLUMN_CLIENT_INSTRUCTIONS},
};

static void send_marks(struct counter_mailbox *mailbox)
{
    counter_link_ask(COUNTER_MARK);
    mailbox->count = 0;
}

/* False if the place is 0, that of a missing function. */
static bool add_mark(struct counter_mailbox *mailbox, uint64_t place, enum counter_mark_kind kind,
                     enum counter_role role)
{
    if (place)
        mailbox->marks[mailbox->count++] = (struct counter_mark){place, kind, role};
    if (mailbox->count == COUNTER_MARKS_MAX)
        send_marks(mailbox);
    return place;
}

static void mark_tasks(struct code_map *map, struct counter_mailbox *mailbox)
{
    FOR_EACH (page, map->pages, map->page_count)
        if (page->role != ROLE_UNKNOWN)
            add_mark(mailbox, page->place, MARK_PAGE, page->role);
    for (size_t i = 0; i < COUNT_OF(idle_functions); i++)
        add_mark(mailbox, code_map_find(map, "", NULL, idle_functions[i]), MARK_ENTRY, ROLE_IDLE);
    FOR_EACH (each, task_switches, COUNT_OF(task_switches))
        if (add_mark(mailbox, code_map_find(map, "", NULL, each->name), each->kind, ROLE_UNKNOWN))
            break;
}

static struct error *mark_window(struct code_map *map, struct counter_mailbox *mailbox,
                                 const struct function *window)
{
    for (size_t i = 0; i < 2; i++)
        if (!add_mark(mailbox, code_map_find(map, "", window[i].path, window[i].name),
                      i ? MARK_STOP : MARK_START, ROLE_UNKNOWN))
            return error_failed("cannot count: %s has no %s()", window[i].path, window[i].name);
    return NULL;
}

struct error *counter_begin(struct code_map *map, const struct run_settings *settings)
{
    struct counter_mailbox *mailbox = NULL;
    TRY(counter_link_open(&mailbox));
    code_map_update(map, "");
    mailbox->count = 0;
    mark_tasks(map, mailbox);
    /* For a query, init itself starts and stops the counter. */
    if (!settings->query)
        TRY(mark_window(map, mailbox, windows[settings->driver]));
    send_marks(mailbox);
    counter_link_ask(COUNTER_WATCH);
    return NULL;
}

struct blocks {
    struct counter_block *items;
    size_t count;
};

static void blocks_free(struct blocks *blocks)
{
    free(blocks->items);
}

static struct error *take_blocks(struct blocks *blocks)
{
    struct counter_mailbox *mailbox = NULL;
    TRY(counter_link_open(&mailbox));
    do {
        counter_link_ask(COUNTER_READ);
        for (size_t i = 0; i < mailbox->count; i++)
            *ARRAY_PUSH(blocks->items, blocks->count) = mailbox->blocks[i];
    } while (mailbox->count);
    counter_link_ask(COUNTER_RESET);
    return NULL;
}

/* Sums by the column that each counts towards. */
static void add_block(struct code_map *map, const struct counter_block *block,
                      struct profile_tree *tree, int64_t *sums)
{
    bool in_kernel = counter_is_kernel(block->place);
    AUTO_FREE char *name = code_map_name(map, "", block->place);
    for (size_t role = 0; role < COUNT_OF(roles); role++) {
        int64_t count = (int64_t)block->instructions[role];
        if (!count)
            continue;
        uint32_t stack[] = {profile_tree_name(tree, roles[role].name, false),
                            profile_tree_name(tree, name, in_kernel)};
        profile_tree_add(tree, stack, COUNT_OF(stack), count);
        sums[COLUMN_INSTRUCTIONS] += count;
        sums[in_kernel ? COLUMN_KERNEL_INSTRUCTIONS : COLUMN_USER_INSTRUCTIONS] += count;
        sums[roles[role].column] += count;
    }
}

/* All of the client's figures but its numbers of transactions are times, or come from times. */
static void drop_times(struct fields *metrics)
{
    AUTO(fields) kept = {0};
    FOR_EACH_FIELD (metric, metrics)
        if (strstr(metric->name, "transactions") || text_ends_with(metric->name, "_sha256"))
            fields_add(&kept, metric->name, metric->value);
    fields_free(metrics);
    fields_merge(metrics, &kept);
}

struct error *counter_end(struct code_map *map, struct error *failure, struct fields *metrics,
                          struct rows *records)
{
    AUTO(blocks) blocks = {0};
    AUTO_PTR(error) unread = take_blocks(&blocks);
    if (failure || unread)
        return failure ? failure : TAKE(unread);
    int64_t done = fields_get_int(metrics, run_column_name(COLUMN_TRANSACTIONS_DONE), 0);
    if (!done || !blocks.count)
        return error_failed("nothing to count: %s",
                            done ? "the counter never started" : "no transaction succeeded");

    step_start(STEP_FOLD);
    code_map_update(map, "");
    AUTO(profile_tree) tree = {0};
    int64_t sums[RUN_COLUMN_COUNT] = {0};
    FOR_EACH (block, blocks.items, blocks.count)
        add_block(map, block, &tree, sums);
    drop_times(metrics);
    for (enum run_column id = COLUMN_INSTRUCTIONS; id <= COLUMN_OTHER_INSTRUCTIONS; id++)
        fields_setf(metrics, run_column_name(id), "%.2f", (double)sums[id] / (double)done);
    fields_set(metrics, run_column_name(COLUMN_PROFILE_EVENT), PROFILE_EVENT_COUNTED);
    fields_setf(metrics, run_column_name(COLUMN_PROFILE_SAMPLES), "%" PRId64, tree.samples);
    profile_tree_fold(&tree, PROFILE_WIRE_BYTES, records);
    return NULL;
}
