#include "init/machine/processor.h"

#include "model/architecture.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

static const struct {
    const char *name;
    const char *label;
} x86_lines[] = {
    {"cpu.model", "model name"},
    {"cpu.stepping", "stepping"},
    {"cpu.microcode", "microcode"},
    {"cpu.flags", "flags"},
};

/* arm64 shows only numbers. These are the implementers and parts of common servers. */
static const struct {
    const char *numbers;
    const char *name;
} arm64_parts[] = {
    {"0x41:0xd08", "Cortex-A72"},  {"0x41:0xd0c", "Neoverse-N1"}, {"0x41:0xd40", "Neoverse-V1"},
    {"0x41:0xd49", "Neoverse-N2"}, {"0x41:0xd4f", "Neoverse-V2"}, {"0xc0:0xac3", "Ampere-1"},
};

/* The lines of the first CPU. */
static void read_cpuinfo(const char *root, struct fields *lines)
{
    AUTO_FREE char *text = file_read_value("%s/proc/cpuinfo", root);
    char *cursor = text;
    for (char *line; (line = text_next_line(&cursor)) && *line;) {
        char *label = strsep(&line, ":");
        if (line)
            fields_add(lines, text_trim(label), text_trim(line));
    }
}

/* The model starts with the architecture, so that no x86 machine is ever taken for the same. */
static void describe_arm64(const struct fields *lines, struct fields *facts)
{
    AUTO_FREE char *numbers = xformat("%s:%s", fields_get(lines, "CPU implementer"),
                                      fields_get_or(lines, "CPU part", "?"));
    const char *name = numbers;
    for (size_t i = 0; i < COUNT_OF(arm64_parts); i++)
        if (text_equal(arm64_parts[i].numbers, numbers))
            name = arm64_parts[i].name;
    fields_setf(facts, "cpu.model", "%s %s", ARCHITECTURE_ARM64->name, name);
    fields_setf(facts, "cpu.stepping", "r%ldp%s",
                strtol(fields_get_or(lines, "CPU variant", "0"), NULL, 0),
                fields_get_or(lines, "CPU revision", "0"));
    fields_set(facts, "cpu.flags", fields_get_or(lines, "Features", ""));
}

void processor_read_facts(const char *root, struct fields *facts)
{
    AUTO(fields) lines = {0};
    read_cpuinfo(root, &lines);
    if (fields_get(&lines, "CPU implementer")) {
        describe_arm64(&lines, facts);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(x86_lines); i++)
        if (fields_get(&lines, x86_lines[i].label))
            fields_add(facts, x86_lines[i].name, fields_get(&lines, x86_lines[i].label));
}

#ifdef __x86_64__
bool processor_is_emulated(void)
{
    unsigned words[4] = {0};
    __cpuid(0x40000000, words[0], words[1], words[2], words[3]);
    return memcmp(&words[1], "TCGTCGTCGTCG", 12) == 0;
}
#else
#define QEMU_TIMER_HZ 62500000

/* QEMU's named models share one timer frequency, and its model "max" has no implementer. */
bool processor_is_emulated(void)
{
    uint64_t timer_hz = 0;
    __asm__("mrs %0, cntfrq_el0" : "=r"(timer_hz));
    AUTO(fields) lines = {0};
    read_cpuinfo("", &lines);
    AUTO_FREE char *board = file_read_value("/sys/firmware/devicetree/base/compatible");
    AUTO_FREE char *vendor = file_read_value("/sys/class/dmi/id/sys_vendor");
    return (text_equal(board, "linux,dummy-virt") || text_equal(vendor, "QEMU")) &&
           (timer_hz == QEMU_TIMER_HZ || fields_equal(&lines, "CPU implementer", "0x00"));
}
#endif
