#include "init/profile.h"

#include "common/file.h"
#include "common/text.h"
#include "init/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    KERNEL,
    UNKNOWN
};

/* The kernel, or a file that processes map. */
struct object {
    char *path;
    struct symbols symbols;
    int64_t unnamed; /* samples outside every symbol */
};

struct process {
    int pid;
    struct mapping {
        uint64_t start;
        uint64_t end;
        uint64_t offset;
        size_t object;
    } * mappings;
    size_t count;
};

struct profile {
    const char *root;
    struct object *objects;
    size_t object_count;
    struct process processes[4096]; /* by pid; a collision only costs another read */
};

static size_t find_object(struct profile *profile, const char *path)
{
    size_t i = 0;
    while (i < profile->object_count && !text_equal(profile->objects[i].path, path))
        i++;
    if (i == profile->object_count) {
        struct object *object = ARRAY_PUSH(profile->objects, profile->object_count);
        object->path = xstrdup(path);
        if (*path == '/')
            symbols_read_elf(&object->symbols, path);
    }
    return i;
}

struct profile *profile_new(const char *root)
{
    struct profile *profile = xcalloc(1, sizeof(*profile));
    profile->root = root;
    find_object(profile, "kernel");
    find_object(profile, "[unknown]");
    AUTO_FREE char *kallsyms = xformat("%s/proc/kallsyms", root);
    symbols_read_kernel(&profile->objects[KERNEL].symbols, kallsyms);
    return profile;
}

/* A line of maps is "start-end r-xp offset device inode path". */
static void read_mappings(struct profile *profile, struct process *process, int pid)
{
    AUTO_FREE char *text = file_read_value("%s/proc/%d/maps", profile->root, pid);
    free(process->mappings);
    *process = (struct process){.pid = pid};
    char *cursor = text;
    for (const char *line; (line = text_next_line(&cursor));) {
        AUTO(strings) words = {0};
        strings_split(&words, line, " ");
        if (words.count < 6 || !strchr(words.items[1], 'x'))
            continue;
        char *dash = NULL;
        struct mapping mapping = {.start = strtoull(words.items[0], &dash, 16)};
        mapping.end = strtoull(dash + (*dash != '\0'), NULL, 16);
        mapping.offset = strtoull(words.items[2], NULL, 16);
        mapping.object = find_object(profile, words.items[5]);
        *ARRAY_PUSH(process->mappings, process->count) = mapping;
    }
}

static const struct mapping *find_mapping(const struct process *process, int pid, uint64_t address)
{
    for (size_t i = 0; process->pid == pid && i < process->count; i++)
        if (address >= process->mappings[i].start && address < process->mappings[i].end)
            return &process->mappings[i];
    return NULL;
}

void profile_add(struct profile *profile, int pid, uint64_t address, bool in_kernel)
{
    size_t index = KERNEL;
    if (!in_kernel) {
        struct process *process = &profile->processes[(size_t)pid % COUNT_OF(profile->processes)];
        if (!find_mapping(process, pid, address))
            read_mappings(profile, process, pid);
        const struct mapping *mapping = find_mapping(process, pid, address);
        index = mapping ? mapping->object : UNKNOWN;
        address = mapping ? address - mapping->start + mapping->offset : 0;
    }
    struct object *object = &profile->objects[index];
    struct symbol *symbol = symbols_find(&object->symbols, address);
    ++*(symbol ? &symbol->samples : &object->unnamed);
}

static void add_count(struct fields *counts, const struct object *object, const char *function,
                      int64_t samples)
{
    if (samples == 0)
        return;
    /* Static functions, and the same program from two folders, share a name. */
    AUTO_FREE char *name = xformat("%s;%s", path_name(object->path), function);
    fields_setf(counts, name, "%" PRId64, fields_get_int(counts, name, 0) + samples);
}

static int compare_counts(const void *a, const void *b)
{
    return text_compare_versions(((const struct field *)b)->value,
                                 ((const struct field *)a)->value);
}

void profile_top(const struct profile *profile, size_t most, struct fields *top)
{
    AUTO(fields) counts = {0};
    for (size_t i = 0; i < profile->object_count; i++) {
        const struct object *object = &profile->objects[i];
        add_count(&counts, object, "[unnamed]", object->unnamed);
        for (size_t s = 0; s < object->symbols.count; s++)
            add_count(&counts, object, object->symbols.items[s].name,
                      object->symbols.items[s].samples);
    }
    if (counts.count)
        qsort(counts.items, counts.count, sizeof(struct field), compare_counts);
    int64_t rest = 0;
    for (size_t i = 0; i < counts.count; i++) {
        if (i < most)
            fields_add(top, counts.items[i].name, counts.items[i].value);
        else
            rest += strtoll(counts.items[i].value, NULL, 10);
    }
    if (rest)
        fields_setf(top, "[other]", "%" PRId64, rest);
}

void profile_free(struct profile *profile)
{
    for (size_t i = 0; i < profile->object_count; i++) {
        free(profile->objects[i].path);
        symbols_free(&profile->objects[i].symbols);
    }
    for (size_t i = 0; i < COUNT_OF(profile->processes); i++)
        free(profile->processes[i].mappings);
    free(profile->objects);
    free(profile);
}
