#include "init/sampler/sampler_processes.h"

#include "util/deadline.h"
#include "util/file.h"
#include "util/proc_stat.h"
#include "util/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How often to read all processes, to get one pass during which none exits. */
#define PASSES_MAX 20
#define UNTITLED_US 3000000

enum group {
    GROUP_CLIENT,
    GROUP_BACKENDS,
    GROUP_POOLER,
    GROUP_WAL_WRITER,
    GROUP_CHECKPOINTER,
    GROUP_BACKGROUND_WRITER,
    GROUP_AUTOVACUUM,
    GROUP_SAMPLER,
    GROUP_COUNT,
    GROUP_NONE = GROUP_COUNT,
    GROUP_UNKNOWN, /* forked, but has not set its name yet */
};

static const char *const group_names[GROUP_COUNT] = {
    [GROUP_CLIENT] = "process.client",
    [GROUP_BACKENDS] = "process.backends",
    [GROUP_POOLER] = "process.pooler",
    [GROUP_WAL_WRITER] = "process.wal_writer",
    [GROUP_CHECKPOINTER] = "process.checkpointer",
    [GROUP_BACKGROUND_WRITER] = "process.background_writer",
    [GROUP_AUTOVACUUM] = "process.autovacuum",
    [GROUP_SAMPLER] = "process.sampler",
};

/* What follows "postgres: " and any cluster_name; the longer forms are those before version 11. */
static const struct {
    const char *title;
    enum group group;
} titles[] = {
    {": walwriter", GROUP_WAL_WRITER},
    {": wal writer process", GROUP_WAL_WRITER},
    {": checkpointer", GROUP_CHECKPOINTER},
    {": background writer", GROUP_BACKGROUND_WRITER},
    {": writer process", GROUP_BACKGROUND_WRITER},
    {": autovacuum ", GROUP_AUTOVACUUM},
};

struct process {
    int pid;
    enum group group;
    bool of_server;
    int64_t found_us;
    double ticks; /* when it was last read */
};

struct processes {
    struct watched_pids pids;
    struct process *items; /* by pid */
    size_t count;
    int64_t newest_pid;        /* when they were listed */
    bool seen[GROUP_COUNT];    /* a group that never had a process is absent */
    double ended[GROUP_COUNT]; /* the ticks of its processes that are gone */
};

static bool read_stat(const char *root, int pid, struct proc_stat *stat)
{
    AUTO_FREE char *proc = xformat("%s/proc", root);
    return proc_stat_read(proc, pid, stat);
}

/* A server that was started through a loader has its title behind the loader's arguments. */
static enum group group_by_title(const char *root, int pid)
{
    static const char start[] = "postgres: ";
    AUTO_FREE char *path = xformat("%s/proc/%d/cmdline", root, pid);
    AUTO(buf) words = {0};
    error_ignore(file_read(path, 1 << 20, &words), "the process has ended");
    const char *title = memmem(buf_text(&words), words.length, start, strlen(start));
    for (size_t i = 0; title && i < COUNT_OF(titles); i++)
        if (strstr(title, titles[i].title))
            return titles[i].group;
    return title ? GROUP_BACKENDS : GROUP_UNKNOWN;
}

static void classify(const struct watched_pids *pids, struct process *process)
{
    int pid = process->pid;
    process->group = GROUP_NONE;
    struct proc_stat stat;
    if (!read_stat(pids->root, pid, &stat))
        return;
    process->of_server = pids->postmaster && stat.parent == pids->postmaster;
    if (pid == pids->sampler || pid == pids->sampler_backend)
        process->group = GROUP_SAMPLER;
    else if (pid == pids->pooler)
        process->group = GROUP_POOLER;
    else if (pid == pids->postmaster)
        process->group = GROUP_BACKENDS;
    else if (process->of_server)
        process->group = group_by_title(pids->root, pid);
    else if (pids->launcher && stat.parent == pids->launcher)
        process->group =
            text_has_word("pgboot-bench pgbench psql", stat.name) ? GROUP_CLIENT : GROUP_UNKNOWN;
}

static int compare_pids(const void *a, const void *b)
{
    return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

static void list_processes(struct processes *processes)
{
    AUTO_FREE char *path = xformat("%s/proc", processes->pids.root);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    AUTO_FREE struct process *before = TAKE(processes->items);
    size_t known = processes->count;
    int64_t now_us = clock_now_us();
    processes->count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct process found = {(int)strtol(entry->d_name, NULL, 10), .group = GROUP_UNKNOWN,
                                .found_us = now_us};
        if (found.pid <= 0)
            continue;
        struct process *old =
            known ? bsearch(&found, before, known, sizeof(found), compare_pids) : NULL;
        *ARRAY_PUSH(processes->items, processes->count) = old ? *old : found;
        if (old)
            old->group = GROUP_NONE;
    }
    closedir(folder);
    if (processes->count)
        qsort(processes->items, processes->count, sizeof(struct process), compare_pids);
    for (size_t i = 0; i < known; i++)
        if (before[i].group < GROUP_COUNT)
            processes->ended[before[i].group] += before[i].ticks;
}

/* /proc is listed only after a fork, which the last pid in /proc/loadavg shows. */
static void refresh(struct processes *processes)
{
    AUTO_FREE char *load = file_read_value("%s/proc/loadavg", processes->pids.root);
    const char *last = load ? strrchr(load, ' ') : NULL;
    int64_t newest = 0;
    if (!last || !text_to_int(last + 1, &newest) || newest != processes->newest_pid)
        list_processes(processes);
    processes->newest_pid = newest;
    for (size_t i = 0; i < processes->count; i++)
        if (processes->items[i].group == GROUP_UNKNOWN)
            classify(&processes->pids, &processes->items[i]);
}

struct processes *processes_new(const struct watched_pids *pids)
{
    struct processes *processes = xcalloc(1, sizeof(*processes));
    processes->pids = *pids;
    refresh(processes);
    return processes;
}

/* Groups whose exited processes are counted exactly, from their parent's cutime and cstime. */
static bool is_reaped(enum group group)
{
    return group == GROUP_CLIENT || group == GROUP_BACKENDS;
}

static double reaped_ticks(const struct processes *processes, int pid)
{
    struct proc_stat stat;
    return pid && read_stat(processes->pids.root, pid, &stat) ? stat.reaped_ticks : 0;
}

/* Sets the ticks of each group's living processes. */
static void add_up(struct processes *processes, bool all, double ticks[GROUP_COUNT])
{
    memset(ticks, 0, GROUP_COUNT * sizeof(*ticks));
    FOR_EACH (process, processes->items, processes->count) {
        enum group group = process->group;
        if (group == GROUP_UNKNOWN && process->of_server)
            group = GROUP_BACKENDS;
        /* A process that still has no title after seconds will get none, so stop checking. */
        if (group != process->group && clock_now_us() - process->found_us > UNTITLED_US)
            process->group = group;
        if (group >= GROUP_COUNT || (!all && is_reaped(group)))
            continue;
        struct proc_stat stat;
        processes->seen[group] = true;
        if (read_stat(processes->pids.root, process->pid, &stat)) {
            process->ticks = stat.ticks;
            ticks[group] += stat.ticks;
        } else {
            processes->ended[group] += process->ticks;
            process->group = GROUP_NONE;
        }
    }
}

/* A process that ends during a pass would be counted twice, or not at all. */
static void add_up_all(struct processes *processes, double ticks[GROUP_COUNT])
{
    const struct watched_pids *pids = &processes->pids;
    double clients = 0;
    double servers = 0;
    for (int pass = 0; pass < PASSES_MAX; pass++) {
        clients = reaped_ticks(processes, pids->launcher);
        servers = reaped_ticks(processes, pids->postmaster);
        add_up(processes, true, ticks);
        if (clients == reaped_ticks(processes, pids->launcher) &&
            servers == reaped_ticks(processes, pids->postmaster))
            break;
    }
    ticks[GROUP_CLIENT] += clients;
    ticks[GROUP_BACKENDS] += servers - processes->ended[GROUP_AUTOVACUUM];
}

void processes_read(struct processes *processes, struct counter_snapshot *snapshot)
{
    bool edge = snapshot->moment != MOMENT_TICK;
    double ticks[GROUP_COUNT];
    refresh(processes);
    if (edge)
        add_up_all(processes, ticks);
    else
        add_up(processes, false, ticks);
    for (enum group group = 0; group < GROUP_COUNT; group++) {
        double total = ticks[group] + (is_reaped(group) ? 0 : processes->ended[group]);
        if (processes->seen[group] && (edge || !is_reaped(group)))
            counter_snapshot_add(snapshot, group_names[group], VALUE_COUNTER, total * CLOCK_TICK_S);
    }
}

/*
 * pgbench opens its log after its first query and before it connects; the warm-up has no log. psql
 * opens its script after it has connected. Both files are in /tmp.
 */
static bool has_file_and_sockets(const char *root, int pid, int64_t clients)
{
    AUTO_FREE char *folder = xformat("%s/proc/%d/fd", root, pid);
    AUTO(strings) fds = {0};
    error_ignore(dir_list(folder, &fds), "the process has ended");
    int64_t sockets = 0;
    bool logs = false;
    for (size_t i = 0; (int64_t)fds.count > clients && i < fds.count; i++) {
        AUTO_FREE char *link = xformat("%s/%s", folder, fds.items[i]);
        char target[16] = "";
        if (strtol(fds.items[i], NULL, 10) <= STDERR_FILENO ||
            readlink(link, target, sizeof(target) - 1) < 0)
            continue;
        sockets += text_after(target, "socket:") != NULL;
        logs |= text_after(target, "/tmp/") != NULL;
    }
    return logs && sockets >= clients;
}

static bool client_began(const char *root, int pid, const struct proc_stat *stat, int64_t clients)
{
    /* pgboot-bench starts its threads, and its clock, when all clients are connected. */
    return text_equal(stat->name, "pgboot-bench") ? stat->threads > 1
                                                  : has_file_and_sockets(root, pid, clients);
}

bool processes_client_began(struct processes *processes, int64_t clients)
{
    const char *root = processes->pids.root;
    FOR_EACH (process, processes->items, processes->count) {
        struct proc_stat stat;
        if (process->group == GROUP_CLIENT && read_stat(root, process->pid, &stat)) {
            processes->seen[GROUP_CLIENT] = true;
            return client_began(root, process->pid, &stat, clients);
        }
    }
    refresh(processes);
    return false;
}

void processes_free(struct processes *processes)
{
    free(processes->items);
    free(processes);
}
