#include "init/machine/cpu_census.h"

#include "format/cmdline.h"
#include "util/cpulist.h"
#include "util/file.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ACPI's table of interrupt controllers, the MADT. Each entry starts with its type and length. */
enum {
    MADT_HEADER = 44,
    LOCAL_APIC = 0,   /* its id is at 3, and its flags at 4 */
    LOCAL_X2APIC = 9, /* its id is at 4, and its flags at 8 */
    GIC_CPU = 11,     /* arm64's; its flags are at 12 */
    ENABLED = 1,
    FIRST_X2APIC_ID = 0xff,
};

static int count_in_madt(const struct buf *table)
{
    int local = 0;
    int low = 0;
    int high = 0;
    for (size_t at = MADT_HEADER; at + 2 <= table->length;) {
        const unsigned char *entry = (const unsigned char *)table->data + at;
        if (entry[1] < 2 || (at += entry[1]) > table->length)
            break;
        if (entry[0] == LOCAL_APIC && entry[1] >= 8 && entry[4] & ENABLED)
            local += entry[3] < FIRST_X2APIC_ID;
        if (entry[0] == GIC_CPU && entry[1] >= 16)
            local += entry[12] & ENABLED;
        if (entry[0] == LOCAL_X2APIC && entry[1] >= 16 && entry[8] & ENABLED) {
            uint32_t id = 0;
            memcpy(&id, entry + 4, sizeof(id));
            low += id < FIRST_X2APIC_ID;
            high += id >= FIRST_X2APIC_ID && id != UINT32_MAX;
        }
    }
    /* Some firmware lists the low ids in both forms. Linux then ignores the second. */
    return (local ? local : low) + high;
}

/* "N Processors exceeds NR_CPUS limit" is no such line: it counts empty sockets too. */
static char *find_complaint(const char *log)
{
    for (const char *at = log; (at = strstr(at, "NR_CPUS")); at++) {
        AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
        if (strstr(line, " reached"))
            return TAKE(line);
    }
    const char *on_arm64 = strstr(log, "Number of cores (");
    return on_arm64 ? xstrndup(on_arm64, strcspn(on_arm64, "\n")) : NULL;
}

void cpu_census_add_facts(const char *root, const char *log, struct fields *facts)
{
    AUTO_FREE char *path = xformat("%s/sys/firmware/acpi/tables/APIC", root);
    AUTO(buf) table = {0};
    error_ignore(file_read(path, 1 << 20, &table), "the log is searched instead");
    int listed = count_in_madt(&table);
    AUTO_FREE char *complaint = listed ? NULL : find_complaint(log);
    if (listed)
        fields_setf(facts, "cpu.in_firmware", "%d", listed);
    else if (complaint)
        fields_set(facts, "cpu.limit_reached", complaint);

    AUTO_FREE char *text = file_read_value("%s/sys/devices/system/cpu/present", root);
    struct cpulist present;
    if (text && cpulist_parse(&present, text))
        fields_setf(facts, "cpu.present", "%d", cpulist_count(&present));
}

/* The most CPUs that the command line allows. */
static int64_t allowed_by(const struct fields *parameters)
{
    static const char *const limits[] = {"nr_cpus", "maxcpus", "possible_cpus",
                                         "nosmp",   "nolapic", "disableapic"};
    int64_t allowed = INT32_MAX;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const char *value = cmdline_get(parameters, limits[i]);
        if (value)
            allowed = MIN_OF(allowed, MAX_OF(strtoll(value, NULL, 0), 1));
    }
    return allowed;
}

struct error *cpu_census_check(const struct fields *facts, const struct fields *parameters,
                               const struct run_settings *settings)
{
    /* Tuning checks that the CPUs which this setting names are there. */
    if (settings->cpus && !text_equal(settings->cpus, "all"))
        return NULL;
    int64_t online = fields_get_int(facts, "cpu.count", 0);
    int64_t allowed = allowed_by(parameters);
    const char *complaint = fields_get(facts, "cpu.limit_reached");
    if (complaint && online < allowed)
        return error_failed("the kernel left CPUs out: %s", complaint);

    int64_t listed = fields_get_int(facts, "cpu.in_firmware", 0);
    int64_t present = fields_get_int(facts, "cpu.present", online);
    int64_t wanted = MIN_OF(listed, allowed);
    /* Many parameters turn SMT off, as mitigations=auto,nosmt does. Siblings then stay present. */
    bool no_siblings = text_has_word("off forceoff", fields_get_or(facts, "cpu.smt", "on")) ||
                       text_equal(settings->smt, "no");
    if (online >= wanted ||
        (no_siblings && (present >= wanted || 2 * fields_get_int(facts, "cpu.cores", 0) >= wanted)))
        return NULL;
    return error_failed("the kernel left CPUs out: it runs %" PRId64 " of the box's %" PRId64
                        "; %s, or ask for fewer with the setting cpus",
                        online, listed,
                        present >= wanted ? "see its log for why the others did not start"
                                          : "raise CONFIG_NR_CPUS, and check CONFIG_SMP and "
                                            "CONFIG_X86_X2APIC");
}
