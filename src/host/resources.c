#include "host/resources.h"

#include "util/file.h"
#include "util/text.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* "QUOTA PERIOD" and a number of bytes; either may start with "max". */
static void apply_cgroup(const char *folder, struct resources *resources)
{
    AUTO_FREE char *cpu = file_read_value("%s/cpu.max", folder);
    AUTO_FREE char *memory = file_read_value("%s/memory.max", folder);
    AUTO(strings) words = strings_of_split(cpu ? cpu : "", " ");
    int64_t limit = 0;
    int64_t period = 0;
    if (words.count == 2 && text_to_int(words.items[0], &limit) &&
        text_to_int(words.items[1], &period) && period > 0)
        resources->cpus = (int)MIN_OF(resources->cpus, MAX_OF(limit / period, 1));
    if (memory && text_to_int(memory, &limit))
        resources->memory = MIN_OF(resources->memory, limit);
}

/* What follows the label on the line that starts with it, or NULL. The caller frees it. */
static char *read_labelled(const char *root, const char *path, const char *label)
{
    AUTO_FREE char *text = file_read_value("%s%s", root, path);
    for (char *rest = text, *line; rest && (line = text_next_line(&rest));)
        if (text_after(line, label))
            return xstrdup(text_after(line, label));
    return NULL;
}

struct resources resources_read(const char *root)
{
    cpu_set_t allowed;
    AUTO_FREE char *available = read_labelled(root, "/proc/meminfo", "MemAvailable:");
    struct resources resources = {.cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                                              ? CPU_COUNT(&allowed)
                                              : (int)sysconf(_SC_NPROCESSORS_ONLN),
                                  .memory = available ? strtoll(available, NULL, 10) * 1024 : 0};
    /* The limits of its cgroup and of all above it apply. */
    AUTO_FREE char *cgroup = read_labelled(root, "/proc/self/cgroup", "0::");
    for (char *end = cgroup ? strchr(cgroup, '\0') : NULL; end; end = strrchr(cgroup, '/')) {
        *end = '\0';
        AUTO_FREE char *folder = xformat("%s/sys/fs/cgroup%s", root, cgroup);
        apply_cgroup(folder, &resources);
    }
    return resources;
}

int resources_fit(struct resources resources, int64_t memory)
{
    return (int)MAX_OF(MIN_OF(resources.cpus, resources.memory / memory), 1);
}
