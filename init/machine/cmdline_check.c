#include "init/machine/cmdline_check.h"

#include "format/cmdline.h"
#include "init/base/knobs.h"
#include "init/machine/complaint.h"
#include "util/file.h"
#include "util/text.h"

#include <fnmatch.h>
#include <string.h>

/* These only get a kernel to boot and to talk, and not every kernel has them. */
static const char *const plumbing[] = {
    "pgboot.* panic profile no_timer_check noapic",
    "BOOT_IMAGE BOOTIF SYSUUID initrd ip *vmlinuz* *Image* kexec acpi_rsdp",
    "i in ini init initr", /* PXELINUX appends initrd=, which a full line cuts short */
    "console consoleblank earlycon earlyprintk keep_bootcon 8250.* vga video nomodeset",
};

/* Some kernels obey these, and still hand them to init like unknown ones. */
struct unclaimed {
    const char *names;
    const char *fact;   /* a kernel without it does not know them */
    const char *values; /* where the kernel ignores others in silence */
};

static const struct unclaimed unclaimed[] = {
    /* They are read before the parser runs. */
    {"pti", "mitigation.meltdown", "on off auto"},
    {"nopti", "mitigation.meltdown", NULL},
    {"spectre_v2 nospectre_v2 spectre_v2_user", "mitigation.spectre_v2", NULL},
    {"spec_store_bypass_disable nospec_store_bypass_disable", "mitigation.spec_store_bypass", NULL},
    {"tsx", "mitigation.tsx_async_abort", NULL},
    {"split_lock_detect", NULL, "off warn fatal ratelimit:*"},
    {"fred mem_encrypt", NULL, "on off"},
    {"nokaslr kaslr no5lvl noxsave noxsaveopt noxsaves nousershstk", NULL, NULL},
    {"dis_ucode_ldr microcode edd", NULL, NULL},
    /* Their handlers do not say that they took them. */
    {"intel_iommu vdso initcall_blacklist trace_clock trace_options apicpmtimer", NULL, NULL},
    {"erst_disable hest_disable debug_guardpage_minorder", NULL, NULL},
    /* They are other names for sysctls. */
    {"hung_task_panic softlockup_panic numa_zonelist_order *lockup_all_cpu_backtrace", NULL, NULL},
};

/*
 * Kernels whose log starts with this, such as 2.6.9 and 2.6.18, read more parameters before the
 * parser runs. Later ones hand those to init only if they were built without the feature.
 */
#define EARLY_READER "Bootdata ok"
static const struct unclaimed unclaimed_by_early_reader[] = {
    {"acpi", NULL, "off force ht noirq strict"},
    {"acpi_sci", NULL, "edge level high low"},
    {"apic", NULL, "verbose debug"},
    {"numa", NULL, "off noacpi fake=* hotadd=*"},
    {"mem memmap iommu nolapic disableapic noapictimer nohpet mce nomce noreplacement", NULL, NULL},
    {"acpi_skip_timer_override *able_timer_pin_1 crashkernel", NULL, NULL},
};

/* Facts that show a parameter's value. */
static const char *const shown_by[][2] = {
    {"preempt", "kernel.preempt"},
    {"transparent_hugepage", "thp.enabled"},
    {"transparent_hugepage_shmem", "thp.shmem"},
    {"clocksource", "clock.source"},
    {"cpuidle.governor", "cpuidle.governor"},
    {"cpufreq.default_governor", "cpufreq.governor"},
};

static bool is_listed(const char *patterns, const char *name)
{
    AUTO(strings) words = strings_of_split(patterns, " ");
    for (size_t i = 0; i < words.count; i++)
        if (cmdline_same_name(words.items[i], name) || fnmatch(words.items[i], name, 0) == 0)
            return true;
    return false;
}

static bool is_plumbing(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(plumbing); i++)
        if (is_listed(plumbing[i], name))
            return true;
    return false;
}

static bool is_in_table(const struct unclaimed *table, size_t count, const struct field *parameter,
                        const struct fields *facts)
{
    FOR_EACH (row, table, count)
        if (is_listed(row->names, parameter->name))
            return (!row->fact || fields_get(facts, row->fact)) &&
                   (!row->values || is_listed(row->values, parameter->value));
    return false;
}

static bool is_obeyed_though_unclaimed(const struct field *parameter,
                                       const struct cmdline_evidence *evidence)
{
    return is_in_table(unclaimed, COUNT_OF(unclaimed), parameter, evidence->facts) ||
           (strstr(evidence->log, EARLY_READER) &&
            is_in_table(unclaimed_by_early_reader, COUNT_OF(unclaimed_by_early_reader), parameter,
                        evidence->facts));
}

static char *as_written(const struct field *parameter)
{
    return xformat("%s%s%s", parameter->name, *parameter->value ? "=" : "", parameter->value);
}

/* What no handler claims becomes an argument of init or, with a value, part of its environment. */
static void read_leftovers(const char *root, struct strings *words)
{
    static const char *const files[] = {"cmdline", "environ"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_FREE char *path = xformat("%s/proc/1/%s", root, files[i]);
        AUTO(buf) text = {0};
        error_ignore(file_read(path, 1 << 20, &text), "without /proc the boot fails anyway");
        for (size_t at = 0; at < text.length; at += strlen(text.data + at) + 1)
            strings_add(words, text.data + at);
    }
}

static bool is_left_over(const struct strings *leftovers, const struct field *parameter)
{
    for (size_t i = 0; i < leftovers->count; i++) {
        const char *rest = text_after(leftovers->items[i], parameter->name);
        if (rest && (!*rest || *rest == '='))
            return true;
    }
    return false;
}

/* What the kernel shows in place of the parameter's value; NULL if it shows nothing. */
static char *read_back(const struct field *parameter, const struct cmdline_evidence *evidence,
                       bool *agrees)
{
    AUTO_FREE char *sysctl = cmdline_sysctl_path(parameter->name);
    AUTO_FREE char *path = sysctl ? xformat("%s/proc/sys/%s", evidence->root, sysctl) : NULL;
    char *found = path ? knob_read(path) : NULL;
    for (size_t i = 0; i < COUNT_OF(shown_by); i++)
        if (cmdline_same_name(shown_by[i][0], parameter->name))
            replace_string(&found, fields_get(evidence->facts, shown_by[i][1]));
    /* The TSC has this name until its calibration ends, about a second into the boot. */
    if (text_equal(found, "tsc-early"))
        replace_string(&found, "tsc");
    *agrees = found && knob_has_value(path ? path : "", found, parameter->value);
    return found;
}

static void check_parameter(const struct field *parameter, const struct cmdline_evidence *evidence,
                            const struct strings *leftovers, struct fields *problems)
{
    const char *name = parameter->name;
    AUTO_FREE char *written = as_written(parameter);
    AUTO_FREE char *sysctl = cmdline_sysctl_path(name);
    bool agrees = false;
    AUTO_FREE char *found = read_back(parameter, evidence, &agrees);
    if (agrees)
        return;
    if (found)
        fields_setf(problems, name, "%s reads back as \"%s\"", written, found);
    else if (sysctl || text_has_word(fields_get_or(evidence->boot, "unknown_parameters", ""), name))
        fields_setf(problems, name, "the kernel does not know %s", written);
    else if (is_left_over(leftovers, parameter) && !is_obeyed_though_unclaimed(parameter, evidence))
        fields_setf(problems, name, "the kernel does not know %s%s", written,
                    *parameter->value ? ", or rejects its value" : "");
}

void cmdline_check_boot(const struct fields *parameters, const struct cmdline_evidence *evidence,
                        struct fields *problems)
{
    AUTO(strings) leftovers = {0};
    read_leftovers(evidence->root, &leftovers);
    FOR_EACH_FIELD (parameter, parameters)
        if (*parameter->name && !is_plumbing(parameter->name) &&
            cmdline_get(parameters, parameter->name) == parameter->value)
            check_parameter(parameter, evidence, &leftovers, problems);
    cmdline_check_log(parameters, evidence->log, problems);
}

void cmdline_check_log(const struct fields *parameters, const char *log, struct fields *problems)
{
    AUTO(strings) complaints = {0};
    complaint_collect(log, &complaints);
    FOR_EACH_FIELD (parameter, parameters) {
        AUTO_FREE char *written = as_written(parameter);
        for (size_t i = 0; i < complaints.count && !is_plumbing(parameter->name); i++)
            if (complaint_is_about(complaints.items[i], parameter))
                fields_setf(problems, parameter->name, "the kernel rejects %s (%s)", written,
                            complaints.items[i]);
    }
}
