#include "init/profiler/profile.h"

#include "util/file.h"
#include "util/proc_stat.h"
#include "util/symbols.h"
#include "util/text.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

/* Old kernels give 255 frames, and later ones 127. */
#define DEPTH_MAX 256
#define PROCESS_SLOTS 32768

/* The kernel, or a file that processes map. */
struct object {
    struct symbols symbols;
    uint32_t *names;  /* in the tree, by symbol; 0 until it is first needed */
    uint32_t unnamed; /* for what lies outside every symbol */
    bool is_kernel;
};

struct mapped_process {
    uint32_t pid;
    uint32_t name; /* 0 in an empty slot */
    struct mapping {
        uint64_t start;
        uint64_t length;
        uint64_t offset;
        size_t object;
    } * mappings; /* where they overlap, the last one applies */
    size_t count;
};

struct profile {
    const char *root;
    struct profile_tree *tree;
    struct object kernel;
    struct intern paths; /* an object's index is one less than its path's code */
    struct object *objects;
    size_t object_count;
    /* A hash table by pid. An exited process stays, for its last samples; a collision rereads. */
    struct mapped_process processes[PROCESS_SLOTS];
};

static void prepare_names(struct profile *profile, struct object *object, const char *name)
{
    AUTO_FREE char *unnamed = xformat(*name == '[' ? "%s" : "[%s]", name);
    object->unnamed = profile_tree_name(profile->tree, unnamed, object->is_kernel);
    object->names = xcalloc(object->symbols.count + 1, sizeof(uint32_t));
}

static size_t find_object(struct profile *profile, const char *path)
{
    path = *path && !text_equal(path, "//anon") ? path : "[anonymous]";
    size_t index = intern_add(&profile->paths, path, strlen(path)) - 1;
    if (index < profile->object_count)
        return index;
    struct object *object = ARRAY_PUSH(profile->objects, profile->object_count);
    if (*path == '/')
        symbols_read_program(&object->symbols, profile->root, path);
    prepare_names(profile, object, path_name(path));
    return index;
}

struct profile *profile_new(const char *root, struct profile_tree *tree)
{
    struct profile *profile = xcalloc(1, sizeof(*profile));
    profile->root = root;
    profile->tree = tree;
    profile->kernel.is_kernel = true;
    AUTO_FREE char *kallsyms = xformat("%s/proc/kallsyms", root);
    symbols_read_kernel(&profile->kernel.symbols, kallsyms);
    prepare_names(profile, &profile->kernel, "kernel");
    return profile;
}

static struct mapped_process *reset_process(struct profile *profile, uint32_t pid, uint32_t name)
{
    struct mapped_process *process = &profile->processes[pid % PROCESS_SLOTS];
    free(process->mappings);
    *process = (struct mapped_process){.pid = pid, .name = name};
    return process;
}

/* "ksoftirqd/17" and its like are one program, however many CPUs there are. */
static uint32_t program_name(struct profile *profile, const char *comm)
{
    AUTO_FREE char *name = xstrndup(comm, strcspn(comm, "/"));
    return profile_tree_name(profile->tree, name, false);
}

/* A line of maps is "start-end r-xp offset device inode path". */
static void read_mappings(struct profile *profile, struct mapped_process *process)
{
    AUTO_FREE char *text = file_read_value("%s/proc/%" PRIu32 "/maps", profile->root, process->pid);
    char *cursor = text;
    for (char *line; (line = text_next_line(&cursor));) {
        struct mapping mapping = {.start = strtoull(line, &line, 16)};
        mapping.length = strtoull(line + (*line == '-'), &line, 16) - mapping.start;
        if (strnlen(line, 5) < 5 || line[3] != 'x')
            continue;
        mapping.offset = strtoull(line + 5, &line, 16);
        for (int word = 0; word < 2; word++) {
            line += strspn(line, " ");
            line += strcspn(line, " ");
        }
        mapping.object = find_object(profile, text_trim(line));
        *ARRAY_PUSH(process->mappings, process->count) = mapping;
    }
}

/* There is no /proc/PID/comm before 2.6.33; stat has the name in parentheses. */
static struct mapped_process *find_process(struct profile *profile, uint32_t pid)
{
    struct mapped_process *process = &profile->processes[pid % PROCESS_SLOTS];
    if (process->name && process->pid == pid)
        return process;
    AUTO_FREE char *proc = xformat("%s/proc", profile->root);
    struct proc_stat stat;
    const char *name = proc_stat_read(proc, pid, &stat) ? stat.name : pid ? "" : "swapper";
    reset_process(profile, pid, program_name(profile, name));
    read_mappings(profile, process);
    return process;
}

void profile_read_processes(struct profile *profile)
{
    AUTO_FREE char *proc = xformat("%s/proc", profile->root);
    AUTO(strings) names = {0};
    error_ignore(dir_list(proc, &names), "they are read when first sampled");
    int64_t pid = 0;
    for (size_t i = 0; i < names.count; i++)
        if (text_to_int(names.items[i], &pid))
            find_process(profile, (uint32_t)pid);
}

void profile_fork(struct profile *profile, uint32_t pid, uint32_t parent)
{
    struct mapped_process *from = find_process(profile, parent);
    struct mapped_process child = {.pid = pid, .name = from->name};
    for (size_t i = 0; i < from->count; i++)
        *ARRAY_PUSH(child.mappings, child.count) = from->mappings[i];
    *reset_process(profile, pid, 0) = child;
}

void profile_rename(struct profile *profile, uint32_t pid, const char *name, bool by_exec)
{
    struct mapped_process *process =
        by_exec ? reset_process(profile, pid, 0) : find_process(profile, pid);
    process->name = program_name(profile, name);
}

void profile_map(struct profile *profile, uint32_t pid, uint64_t start, uint64_t length,
                 uint64_t offset, const char *path)
{
    struct mapped_process *process = find_process(profile, pid);
    struct mapping mapping = {start, length, offset, find_object(profile, path)};
    size_t kept = 0;
    FOR_EACH (old, process->mappings, process->count) {
        if (old->start < start || old->start + old->length > start + length)
            process->mappings[kept++] = *old;
    }
    process->count = kept;
    *ARRAY_PUSH(process->mappings, process->count) = mapping;
}

static uint32_t name_in(struct profile *profile, struct object *object, uint64_t address)
{
    const struct symbol *symbol = symbols_find(&object->symbols, address);
    if (!symbol)
        return object->unnamed;
    uint32_t *name = &object->names[symbol - object->symbols.items];
    if (!*name)
        *name = profile_tree_name(profile->tree, symbol->name, object->is_kernel);
    return *name;
}

/* 0 if no code is mapped there. */
static uint32_t name_in_process(struct profile *profile, const struct mapped_process *process,
                                uint64_t address)
{
    for (size_t i = process->count; i-- > 0;) {
        const struct mapping *mapping = &process->mappings[i];
        if (address - mapping->start < mapping->length)
            return name_in(profile, &profile->objects[mapping->object],
                           address - mapping->start + mapping->offset);
    }
    return 0;
}

/*
 * Old kernels start the stack walk in their own sampling code, whose frames then look like the
 * leaf's callers. Removes those frames, up to the interrupt entry, and returns their number.
 */
static size_t drop_sampling_frames(const struct profile *profile, uint32_t *stack, size_t depth)
{
    const struct intern *names = &profile->tree->names;
    if (depth < 2 || !text_after(intern_text(names, stack[depth - 2]), "perf_callchain"))
        return 0;
    for (size_t entry = depth - 2; entry-- > 0;) {
        if (text_has_word("apic_timer_interrupt_[k] ret_from_intr_[k] nmi_[k]",
                          intern_text(names, stack[entry]))) {
            size_t dropped = depth - 1 - entry;
            memmove(stack + dropped, stack, entry * sizeof(*stack));
            return dropped;
        }
    }
    return 0;
}

void profile_add(struct profile *profile, uint32_t pid, const uint64_t *chain, size_t count)
{
    const struct mapped_process *process = find_process(profile, pid);
    uint32_t stack[DEPTH_MAX + 1];
    size_t top = COUNT_OF(stack);
    uint64_t context = 0;
    bool returns = false;
    for (size_t i = 0; i < count && top > 1; i++) {
        if (chain[i] >= (uint64_t)PERF_CONTEXT_MAX) {
            context = chain[i];
            returns = false;
            continue;
        }
        /* A return address is just after its call, which may be in the next function. */
        uint64_t address = chain[i] - returns;
        returns = true;
        uint32_t name = context == (uint64_t)PERF_CONTEXT_KERNEL
                            ? name_in(profile, &profile->kernel, address)
                            : name_in_process(profile, process, address);
        /* Beyond a function without a frame pointer, the chain is garbage. */
        if (!name)
            break;
        stack[--top] = name;
    }
    top += drop_sampling_frames(profile, stack + top, COUNT_OF(stack) - top);
    if (top == COUNT_OF(stack))
        stack[--top] = profile_tree_name(profile->tree, "[unknown]", false);
    stack[--top] = process->name;
    profile_tree_add(profile->tree, stack + top, COUNT_OF(stack) - top, 1);
}

static void object_free(struct object *object)
{
    symbols_free(&object->symbols);
    free(object->names);
}

void profile_free(struct profile *profile)
{
    object_free(&profile->kernel);
    for (size_t i = 0; i < profile->object_count; i++)
        object_free(&profile->objects[i]);
    for (size_t i = 0; i < COUNT_OF(profile->processes); i++)
        free(profile->processes[i].mappings);
    intern_free(&profile->paths);
    free(profile->objects);
    free(profile);
}
