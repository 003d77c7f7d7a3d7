#include "init/base/counter_link.h"

#include <sys/mman.h>

#if defined(__aarch64__)
static const uint8_t return_instruction[] = {0xc0, 0x03, 0x5f, 0xd6};
#else
static const uint8_t return_instruction[] = {0xc3};
#endif

static struct counter_mailbox *page;

struct error *counter_link_open(struct counter_mailbox **mailbox)
{
    if (!page) {
        void *memory = mmap(NULL, COUNTER_PAGE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return error_system("cannot map a page for the instruction counter");
        page = memory;
        memcpy(page->magic, COUNTER_MAGIC, sizeof(page->magic));
        memcpy(page->code, return_instruction, sizeof(return_instruction));
        __builtin___clear_cache((char *)page->code, (char *)page->code + sizeof(page->code));
    }
    *mailbox = page;
    counter_link_ask(COUNTER_STOP);
    return page->request == COUNTER_ANSWERED
               ? NULL
               : error_failed("the instruction counter does not answer; only `pgboot run` adds "
                              "it to QEMU");
}

void counter_link_ask(enum counter_request request)
{
    if (!page)
        return;
    page->request = request;
    ((void (*)(void))page->code)();
}
