#include "counter/tally.h"

#include "util/mem.h"

#include <stdlib.h>

/* The access that names the next task is this close to the start of the switching function. */
#define SWITCH_BYTES 128

/* A new key has ROLE_OTHER. */
static uint32_t role_table_add(struct role_table *table, uint64_t key)
{
    uint32_t code = intern_add(&table->keys, (const char *)&key, sizeof(key));
    while (table->count <= code)
        *ARRAY_PUSH(table->roles, table->count) = ROLE_OTHER;
    return code;
}

static void role_table_free(struct role_table *table)
{
    intern_free(&table->keys);
    free(table->roles);
}

static void add_marks(struct tally *tally, const struct counter_mailbox *mailbox)
{
    FOR_EACH (mark, mailbox->marks, MIN_OF(mailbox->count, COUNTER_MARKS_MAX)) {
        if (mark->role > ROLE_UNKNOWN)
            continue;
        if (mark->kind == MARK_PAGE) {
            uint32_t page = role_table_add(&tally->pages, mark->place);
            tally->pages.roles[page] = (uint8_t)mark->role;
        } else {
            *ARRAY_PUSH(tally->marks, tally->mark_count) = *mark;
        }
    }
}

static void read_blocks(struct tally *tally, struct counter_mailbox *mailbox)
{
    mailbox->count = 0;
    while (mailbox->count < COUNTER_BLOCKS_MAX && tally->blocks_read < tally->block_count) {
        size_t index = tally->blocks_read++;
        const struct tally_block *block = &tally->blocks[index];
        struct counter_block *answer = &mailbox->blocks[mailbox->count];
        uint64_t total = 0;
        answer->place = block->place;
        for (size_t role = 0; role < COUNT_OF(answer->instructions); role++)
            total += answer->instructions[role] = tally->runs[role][index] * block->instructions;
        mailbox->count += total > 0;
    }
}

bool tally_answer(struct tally *tally, struct counter_mailbox *mailbox)
{
    uint32_t request = mailbox->request;
    bool retranslate = request == COUNTER_WATCH || request == COUNTER_RESET;
    if (request == COUNTER_MARK)
        add_marks(tally, mailbox);
    else if (request == COUNTER_START || request == COUNTER_STOP)
        tally->counting = request == COUNTER_START;
    else if (request == COUNTER_READ)
        read_blocks(tally, mailbox);
    else if (retranslate)
        tally->watching = request == COUNTER_WATCH;
    else
        return false;
    mailbox->request = COUNTER_ANSWERED;
    return retranslate;
}

void tally_forget_code(struct tally *tally)
{
    for (size_t role = 0; role < COUNT_OF(tally->runs); role++)
        free(TAKE(tally->runs[role]));
    free(TAKE(tally->blocks));
    tally->block_count = tally->blocks_read = 0;
    if (tally->watching)
        return;
    free(tally->marks);
    role_table_free(&tally->pages);
    role_table_free(&tally->tasks);
    memset(tally, 0, sizeof(*tally));
}

struct tally_handle tally_add_block(struct tally *tally, uint64_t place, size_t instructions)
{
    uint64_t page = place - place % COUNTER_PAGE_BYTES;
    uint32_t code = intern_find(&tally->pages.keys, (const char *)&page, sizeof(page));
    struct tally_handle handle = {(uint32_t)tally->block_count,
                                  code ? tally->pages.roles[code] : ROLE_UNKNOWN, MARK_NONE};
    FOR_EACH (mark, tally->marks, tally->mark_count) {
        if (mark->place == place && mark->kind == MARK_ENTRY)
            handle.role = (uint16_t)mark->role;
        else if (mark->place == place)
            handle.kind = (uint16_t)mark->kind;
    }
    for (size_t role = 0; role < COUNT_OF(tally->runs); role++)
        tally->runs[role] = array_grow(tally->runs[role], tally->block_count, sizeof(uint64_t));
    *ARRAY_PUSH(tally->blocks, tally->block_count) = (struct tally_block){place, instructions};
    return handle;
}

static bool is_switch(uint32_t kind)
{
    return kind == MARK_SWITCH_LOAD || kind == MARK_SWITCH_STORE;
}

bool tally_needs_accesses(const struct tally *tally, uint64_t place)
{
    FOR_EACH (mark, tally->marks, tally->mark_count)
        if (is_switch(mark->kind) && place - mark->place < SWITCH_BYTES)
            return true;
    return false;
}

static void pass_mark(struct tally *tally, struct tally_cpu *cpu, uint32_t kind)
{
    if (is_switch(kind))
        cpu->switching = kind;
    tally->stopped |= kind == MARK_STOP && tally->counting;
    if (kind == MARK_START || kind == MARK_STOP)
        tally->counting = kind == MARK_START && !tally->stopped;
}

void tally_run(struct tally *tally, unsigned cpu, struct tally_handle handle)
{
    struct tally_cpu *state = &tally->cpus[cpu % TALLY_CPUS_MAX];
    if (handle.kind != MARK_NONE)
        pass_mark(tally, state, handle.kind);
    if (handle.role != state->role && handle.role != ROLE_UNKNOWN) {
        state->role = handle.role;
        if (state->task)
            tally->tasks.roles[state->task] = (uint8_t)handle.role;
    }
    tally->runs[state->role][handle.block] += tally->counting;
}

void tally_access(struct tally *tally, unsigned cpu, bool is_store, uint64_t address)
{
    struct tally_cpu *state = &tally->cpus[cpu % TALLY_CPUS_MAX];
    if (state->switching == MARK_NONE || is_store != (state->switching == MARK_SWITCH_STORE))
        return;
    /* A load is from the task's own structure. A store is to its stack, at a depth that varies. */
    state->task = role_table_add(&tally->tasks, is_store ? address / COUNTER_PAGE_BYTES : address);
    state->role = tally->tasks.roles[state->task];
    state->switching = MARK_NONE;
}
