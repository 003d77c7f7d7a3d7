/*
 * Counts how often each block of the guest's code runs, and for whom. It knows nothing of QEMU,
 * which under -icount runs all CPUs on one thread.
 */
#pragma once

#include "format/counter_mailbox.h"
#include "util/intern.h"

#define TALLY_CPUS_MAX 4096

/* All that running a block needs, in the size of a pointer: loading it would take far longer. */
struct tally_handle {
    uint32_t block;
    uint16_t role; /* that it gives its task, or ROLE_UNKNOWN */
    uint16_t kind; /* of the mark on its first instruction, or MARK_NONE */
};

/* It owns its members. Start from {0}. */
struct tally {
    bool watching;
    bool counting;
    bool stopped; /* by a MARK_STOP */
    struct counter_mark *marks;
    size_t mark_count;
    struct role_table {
        struct intern keys;
        uint8_t *roles; /* by the key's code */
        size_t count;
    } pages, tasks;
    struct tally_block {
        uint64_t place;
        uint64_t instructions;
    } * blocks;
    uint64_t *runs[ROLE_UNKNOWN]; /* by block */
    size_t block_count;
    size_t blocks_read;
    struct tally_cpu {
        uint32_t task; /* its code in `tasks`, or 0 */
        uint32_t role;
        uint32_t switching; /* the kind of mark, until its access comes */
    } cpus[TALLY_CPUS_MAX];
};

/* Answers init. True if the guest's code must now be translated again. */
bool tally_answer(struct tally *tally, struct counter_mailbox *mailbox);
/* Call it once no translated code refers to the blocks any more. */
void tally_forget_code(struct tally *tally);

/* The handle is valid until tally_forget_code(). */
struct tally_handle tally_add_block(struct tally *tally, uint64_t place, size_t instructions);
/* Whether the memory accesses of a block at this place must go to tally_access(). */
bool tally_needs_accesses(const struct tally *tally, uint64_t place);

void tally_run(struct tally *tally, unsigned cpu, struct tally_handle handle);
void tally_access(struct tally *tally, unsigned cpu, bool is_store, uint64_t address);
