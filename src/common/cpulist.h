/* Sets of CPUs or NUMA nodes, in the kernel's list form: "0-15,32-47". */
#ifndef PGBOOT_COMMON_CPULIST_H
#define PGBOOT_COMMON_CPULIST_H

#include <stdbool.h>
#include <stdint.h>

#define CPULIST_MAX 4096

/* Laid out as the kernel's masks are. Start from {0}. */
struct cpulist {
    uint64_t words[CPULIST_MAX / 64];
};

void cpulist_add(struct cpulist *list, int cpu);
bool cpulist_has(const struct cpulist *list, int cpu);
int cpulist_count(const struct cpulist *list);
/* The highest member, or -1. */
int cpulist_last(const struct cpulist *list);

/* Replaces the list. False unless text names at least one member, and nothing else. */
bool cpulist_parse(struct cpulist *list, const char *text);
/* The setting cpus is a count, unless it has a dash or a comma. */
bool cpulist_is_list(const char *cpus);
/* The caller frees the result. */
char *cpulist_format(const struct cpulist *list);

#endif
