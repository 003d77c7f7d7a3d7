/* The instruction counter: a plugin that QEMU loads, and that feeds the tally. */
#include "counter/qemu_interface.h"
#include "counter/tally.h"

int qemu_plugin_version = INTERFACE;

union context {
    struct tally_handle handle;
    void *pointer;
};

static uint64_t plugin_id;
static struct tally tally;

static void follow_translation(void);
static void translate_again(void);

static void on_block(unsigned cpu, void *context)
{
    tally_run(&tally, cpu, (union context){.pointer = context}.handle);
}

static void on_access(unsigned cpu, uint32_t access, uint64_t address, void *context)
{
    (void)context;
    tally_access(&tally, cpu, qemu_plugin_mem_is_store(access), address);
}

static void on_mailbox(unsigned cpu, void *mailbox)
{
    (void)cpu;
    if (tally_answer(&tally, mailbox))
        translate_again();
}

/* Outside a run only the mailbox gets a hook, so booting and loading are not slowed down. */
static void add_hooks(struct qemu_block *block)
{
    uint64_t place = qemu_plugin_tb_vaddr(block);
    uint64_t offset = place % COUNTER_PAGE_BYTES;
    char *code =
        counter_is_kernel(place) ? NULL : qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(block, 0));
    if (code && memcmp(code - offset, COUNTER_MAGIC, sizeof(COUNTER_MAGIC)) == 0) {
        qemu_plugin_register_vcpu_tb_exec_cb(block, on_mailbox, USES_NO_REGISTERS, code - offset);
        return;
    }
    if (!tally.watching)
        return;
    if (code)
        place = counter_page_place(code - offset) + offset;
    size_t count = qemu_plugin_tb_n_insns(block);
    union context context = {tally_add_block(&tally, place, count)};
    qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, USES_NO_REGISTERS, context.pointer);
    if (!tally_needs_accesses(&tally, place))
        return;
    for (size_t i = 0; i < count; i++)
        qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(block, i), on_access,
                                         USES_NO_REGISTERS, LOADS_AND_STORES, NULL);
}

/* A reset drops all translated code, and all hooks. */
static void start_over(void)
{
    tally_forget_code(&tally);
    follow_translation();
}

#if INTERFACE < 7
static void on_translation(uint64_t plugin, struct qemu_block *block)
{
    (void)plugin;
    add_hooks(block);
}

static void on_reset(uint64_t plugin)
{
    (void)plugin;
    start_over();
}

static void follow_translation(void)
{
    qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, on_translation);
}

static void translate_again(void)
{
    qemu_plugin_reset(plugin_id, on_reset);
}
#else
static void on_translation(struct qemu_block *block, void *context)
{
    (void)context;
    add_hooks(block);
}

static void on_reset(void *context)
{
    (void)context;
    start_over();
}

static void follow_translation(void)
{
    qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, on_translation, NULL);
}

static void translate_again(void)
{
    qemu_plugin_reset(plugin_id, on_reset, NULL);
}
#endif

int qemu_plugin_install(uint64_t plugin, const void *about_qemu, int argc, char **argv)
{
    (void)about_qemu;
    (void)argc;
    (void)argv;
    plugin_id = plugin;
    follow_translation();
    return 0;
}
