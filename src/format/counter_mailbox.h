/*
 * How init talks to the instruction counter, a plugin of QEMU. init fills in a page of its memory
 * and calls the return instruction in it. The plugin answers in the same page before that
 * instruction runs. docs/counting.md describes the method.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* With the format's version. A results folder keeps its image, which a later plugin must know. */
#define COUNTER_MAGIC "pgboot-counter1"
#define COUNTER_PAGE_BYTES 4096
#define COUNTER_MARKS_MAX 250
#define COUNTER_BLOCKS_MAX 125

enum counter_request {
    COUNTER_ANSWERED, /* set by the plugin */
    COUNTER_MARK,     /* add these marks */
    COUNTER_WATCH,    /* follow the marks from now on */
    COUNTER_START,    /* count, until COUNTER_STOP or a MARK_STOP */
    COUNTER_STOP,
    COUNTER_READ,  /* take some of the counted blocks; none once all are taken */
    COUNTER_RESET, /* forget all marks and counts, and run at full speed */
};

/* Whose instructions they are. The idle task's are not reported. */
enum counter_role {
    ROLE_OTHER,
    ROLE_SERVER,
    ROLE_CLIENT,
    ROLE_IDLE,
    ROLE_UNKNOWN,
};

enum counter_mark_kind {
    MARK_NONE,
    MARK_PAGE,  /* a task that runs code in this page has the mark's role */
    MARK_ENTRY, /* the same for this one instruction */
    MARK_START, /* counting starts here, once */
    MARK_STOP,
    /* The kernel switches tasks here. The next load, or store, tells to which by its address. */
    MARK_SWITCH_LOAD,
    MARK_SWITCH_STORE,
};

/*
 * A place in the kernel is its address. A program has other addresses in each process, so a place
 * in one is counter_page_place() of its page, plus the offset in that page.
 */
struct counter_mark {
    uint64_t place;
    uint32_t kind;
    uint32_t role;
};

/* A stretch of instructions without a branch. A place can be reported several times. */
struct counter_block {
    uint64_t place;
    uint64_t instructions[ROLE_IDLE];
};

struct counter_mailbox {
    char magic[sizeof(COUNTER_MAGIC)];
    uint8_t code[56];
    uint32_t request;
    uint32_t count; /* of marks or blocks */
    union {
        struct counter_mark marks[COUNTER_MARKS_MAX];
        struct counter_block blocks[COUNTER_BLOCKS_MAX];
    };
};

_Static_assert(sizeof(struct counter_mailbox) <= COUNTER_PAGE_BYTES, "it is one page");

static inline bool counter_is_kernel(uint64_t place)
{
    return place >> 63;
}

/* A hash of the page's contents, with room for an offset. */
static inline uint64_t counter_page_place(const void *page)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < COUNTER_PAGE_BYTES; at += sizeof(hash)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)page + at, sizeof(word));
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash * COUNTER_PAGE_BYTES & INT64_MAX;
}
