#include "kconfig/diff.h"

#include "util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Options that are known to affect a database's performance, the most likely causes first. */
static const struct {
    const char *topic;
    const char *patterns;
} topics[] = {
    {"timer tick", "HZ HZ_PERIODIC NO_HZ NO_HZ_IDLE NO_HZ_FULL* HIGH_RES_TIMERS SCHED_HRTICK"},
    {"preemption", "PREEMPT PREEMPT_NONE PREEMPT_VOLUNTARY PREEMPT_RT PREEMPT_LAZY PREEMPT_DYNAMIC "
                   "PREEMPT_BKL PREEMPT_RCU RCU_NOCB_CPU RSEQ_SLICE_EXTENSION"},
    {"scheduler",
     "SCHED_AUTOGROUP *GROUP_SCHED FAIR_USER_SCHED CFS_BANDWIDTH SCHED_SMT SCHED_MC "
     "SCHED_MC_PRIO SCHED_CLUSTER SCHED_CACHE SCHED_CORE SCHED_CLASS_EXT SCHED_PROXY_EXEC"},
    {"CPUs", "SMP NR_CPUS MAXSMP CPUMASK_OFFSTACK X86_X2APIC"},
    {"page size", "ARM64_*K_PAGES ARM64_VA_BITS ARM64_CONTPTE"},
    {"huge pages", "TRANSPARENT_HUGEPAGE* HUGETLBFS COMPACTION"},
    {"NUMA", "NUMA NUMA_BALANCING NUMA_BALANCING_DEFAULT_ENABLED ACPI_NUMA X86_64_ACPI_NUMA"},
    {"debugging",
     "KASAN KCSAN KMSAN UBSAN KMEMCHECK KCOV GCOV_KERNEL LOCKDEP PROVE_LOCKING "
     "LOCK_STAT DEBUG_SPINLOCK DEBUG_MUTEXES DEBUG_PREEMPT DEBUG_ATOMIC_SLEEP DEBUG_VM "
     "DEBUG_LIST DEBUG_OBJECTS DEBUG_PAGEALLOC DEBUG_SLAB SLUB_DEBUG_ON DEBUG_KMEMLEAK "
     "PAGE_POISONING"},
    {"mitigations",
     "MITIGATION_* *_MITIGATIONS PAGE_TABLE_ISOLATION KAISER RETPOLINE RETHUNK SLS "
     "CPU_*_ENTRY CPU_SRSO CALL_DEPTH_TRACKING X86_KERNEL_IBT "
     "UNMAP_KERNEL_AT_EL0 MITIGATE_SPECTRE_* ARM64_PTR_AUTH_KERNEL ARM64_BTI_KERNEL"},
    {"idle states", "CPU_IDLE CPU_IDLE_GOV_* INTEL_IDLE ACPI_PROCESSOR HALTPOLL_CPUIDLE"},
    {"CPU frequency", "CPU_FREQ CPU_FREQ_DEFAULT_GOV_* X86_*_PSTATE X86_ACPI_CPUFREQ "
                      "X86_PCC_CPUFREQ X86_AMD_PSTATE_DEFAULT_MODE ACPI_CPPC_CPUFREQ"},
    {"I/O scheduler", "DEFAULT_IOSCHED IOSCHED_* MQ_IOSCHED_* SCSI_MQ_DEFAULT BLK_WBT*"},
    {"memory",
     "SLAB SLUB SLOB SLUB_CPU_PARTIAL MEMCG MEMCG_KMEM CGROUP_MEM_RES_CTLR LRU_GEN_ENABLED "
     "PER_VMA_LOCK SPARSEMEM_VMEMMAP"},
    {"locks",
     "PARAVIRT PARAVIRT_SPINLOCKS QUEUED_SPINLOCKS QUEUED_RWLOCKS *_SPIN_ON_OWNER FUTEX_PRIVATE_HASH "
     "ARM64_LSE_ATOMICS"},
    {"accounting", "CGROUPS CGROUP_CPUACCT VIRT_CPU_ACCOUNTING_GEN IRQ_TIME_ACCOUNTING SCHEDSTATS "
                   "TASK_DELAY_ACCT PSI LATENCYTOP AUDITSYSCALL FUNCTION_TRACER"},
    {"hardening", "HARDENED_USERCOPY INIT_ON_*_DEFAULT_ON INIT_STACK_ALL* *STACKPROTECTOR* "
                  "RANDOMIZE_KSTACK_OFFSET_DEFAULT SLAB_FREELIST_* FORTIFY_SOURCE REFCOUNT_FULL "
                  "SECURITY_SELINUX SECURITY_APPARMOR"},
    {"IOMMU", "INTEL_IOMMU_DEFAULT_ON IOMMU_DEFAULT_*"},
    {"network", "NETFILTER NF_CONNTRACK DEFAULT_TCP_CONG"},
    {"compiler", "CC_VERSION_TEXT CC_OPTIMIZE_FOR_SIZE LTO_CLANG GENERIC_CPU MCORE2 MK8 MPSC "
                 "X86_NATIVE_CPU FRAME_POINTER JUMP_LABEL OPTIMIZE_INLINING"},
};

/* The old and the new name of options that kept their meaning. */
static const char *const renames[][2] = {
    {"PERF_COUNTERS", "PERF_EVENTS"},
    {"K8_NUMA", "AMD_NUMA"},
    {"INTR_REMAP", "IRQ_REMAP"},
    {"DMAR", "INTEL_IOMMU"},
    {"DMAR_DEFAULT_ON", "INTEL_IOMMU_DEFAULT_ON"},
    {"PARAVIRT_GUEST", "HYPERVISOR_GUEST"},
    {"CGROUP_MEM_RES_CTLR", "MEMCG"},
    {"DEBUG_SPINLOCK_SLEEP", "DEBUG_ATOMIC_SLEEP"},
    {"EXT4DEV_FS", "EXT4_FS"},
    {"SCSI_SATA_AHCI", "SATA_AHCI"},
    {"SCSI_ATA_PIIX", "ATA_PIIX"},
    {"QUEUE_RWLOCK", "QUEUED_RWLOCKS"},
    {"CC_STACKPROTECTOR", "STACKPROTECTOR"},
    {"CC_STACKPROTECTOR_STRONG", "STACKPROTECTOR_STRONG"},
    {"SPECULATION_MITIGATIONS", "CPU_MITIGATIONS"},
    {"PAGE_TABLE_ISOLATION", "MITIGATION_PAGE_TABLE_ISOLATION"},
    {"RETPOLINE", "MITIGATION_RETPOLINE"},
    {"RETHUNK", "MITIGATION_RETHUNK"},
    {"SLS", "MITIGATION_SLS"},
    {"CALL_DEPTH_TRACKING", "MITIGATION_CALL_DEPTH_TRACKING"},
    {"CPU_UNRET_ENTRY", "MITIGATION_UNRET_ENTRY"},
    {"CPU_IBPB_ENTRY", "MITIGATION_IBPB_ENTRY"},
    {"CPU_IBRS_ENTRY", "MITIGATION_IBRS_ENTRY"},
    {"CPU_SRSO", "MITIGATION_SRSO"},
};

/* What the other config calls an option of this one. */
static const char *counterpart(const char *name, const struct kconfig *own,
                               const struct kconfig *other)
{
    for (size_t i = 0; i < 2 * COUNT_OF(renames) && !kconfig_get(other, name); i++) {
        const char *alias = renames[i / 2][!(i % 2)];
        if (text_equal(renames[i / 2][i % 2], name) && kconfig_get(other, alias) &&
            !kconfig_get(own, alias))
            return alias;
    }
    return name;
}

static size_t rank_of(const struct strings *patterns, const struct kconfig_change *change)
{
    /* These only describe what the compiler or the architecture supports. */
    if (strstr(change->names[1], "HAVE_") || strstr(change->names[1], "_HAS_"))
        return COUNT_OF(topics);
    for (size_t rank = 0; rank < COUNT_OF(topics); rank++)
        for (size_t i = 0; i < patterns[rank].count; i++)
            if (fnmatch(patterns[rank].items[i], change->names[0], 0) == 0 ||
                fnmatch(patterns[rank].items[i], change->names[1], 0) == 0)
                return rank;
    return COUNT_OF(topics);
}

static int compare_changes(const void *a, const void *b)
{
    const struct kconfig_change *first = a;
    const struct kconfig_change *second = b;
    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return strcmp(first->names[1], second->names[1]);
}

static void rank_changes(struct kconfig_diff *diff)
{
    struct strings patterns[COUNT_OF(topics)] = {0};
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        strings_split(&patterns[i], topics[i].patterns, " ");
    FOR_EACH (change, diff->changes, diff->count) {
        change->rank = rank_of(patterns, change);
        change->topic = change->rank < COUNT_OF(topics) ? topics[change->rank].topic : NULL;
        diff->performance_count += change->topic != NULL;
    }
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        strings_free(&patterns[i]);
    if (diff->count)
        qsort(diff->changes, diff->count, sizeof(*diff->changes), compare_changes);
}

static void add_if_changed(struct kconfig_diff *diff, struct kconfig_change change)
{
    if (!kconfig_same_value(change.values[0], change.values[1]))
        *ARRAY_PUSH(diff->changes, diff->count) = change;
}

void kconfig_compare(const struct kconfig *a, const struct kconfig *b, struct kconfig_diff *diff)
{
    FOR_EACH (option, a->options, a->count) {
        const char *name = counterpart(option->name, a, b);
        add_if_changed(diff,
                       (struct kconfig_change){.names = {option->name, name},
                                               .values = {option->value, kconfig_get(b, name)}});
    }
    FOR_EACH (option, b->options, b->count) {
        if (!kconfig_get(a, counterpart(option->name, b, a)))
            add_if_changed(diff, (struct kconfig_change){.names = {option->name, option->name},
                                                         .values = {NULL, option->value}});
    }
    rank_changes(diff);
}

char *kconfig_describe_change(const struct kconfig_change *change)
{
    return xformat("CONFIG_%s=%s (was %s)", change->names[1],
                   change->values[1] ? change->values[1] : "n",
                   change->values[0] ? change->values[0] : "n");
}

void kconfig_diff_free(struct kconfig_diff *diff)
{
    free(diff->changes);
    *diff = (struct kconfig_diff){0};
}
