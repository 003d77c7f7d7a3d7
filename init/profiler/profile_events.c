#include "init/profiler/profile_events.h"

#include "util/deadline.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE ((size_t)sysconf(_SC_PAGESIZE))
#define RING_BYTES (256 << 10)
/* 499 a second: out of step with every timer tick. */
#define PERIOD_NS 2004008
/* Beyond this many CPUs the rate per CPU drops, so that one process can keep up. */
#define FULL_RATE_CPUS 32
/* A fixed period, unlike a frequency, gives each sample the same weight. */
#define NOMINAL_MHZ 2500
#define PROBE_MS 50

/* The records that pgboot requests, as perf_event_open(2) lays them out. */
union event {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint64_t ip;
        uint32_t pid, tid;
        uint64_t time_ns, depth, chain[];
    } sample;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t start, length, offset;
        char path[];
    } map;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        char name[];
    } comm;
    struct {
        struct perf_event_header header;
        uint32_t pid, parent, tid, parent_tid;
        uint64_t time_ns; /* from 2.6.32 */
    } fork;
    struct {
        struct perf_event_header header;
        uint64_t id, count;
    } lost;
};

struct queued_event {
    uint64_t time_ns;
    uint64_t serial;
    union event *event;
};

int64_t events_period_ns(int cpus)
{
    return (int64_t)PERIOD_NS * MAX_OF(cpus, FULL_RATE_CPUS) / FULL_RATE_CPUS;
}

static void close_rings(struct events *events)
{
    while (events->ring_count) {
        const struct event_ring *ring = &events->rings[--events->ring_count];
        munmap(ring->page, PAGE + RING_BYTES);
        close(ring->fd);
    }
}

static struct error *open_ring(struct events *events, struct perf_event_attr *attr, int cpu)
{
    int fd = (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, 0L);
    if (fd < 0 && errno == EINVAL && attr->sample_id_all && !events->ring_count) {
        attr->sample_id_all = 0;
        fd = (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, 0L);
    }
    if (fd < 0)
        return error_system("cannot open a perf event on CPU %d", cpu);
    void *page = mmap(NULL, PAGE + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED) {
        struct error *error = error_system("cannot map the perf event of CPU %d", cpu);
        close(fd);
        return error;
    }
    *ARRAY_PUSH(events->rings, events->ring_count) = (struct event_ring){fd, page};
    return NULL;
}

static struct error *open_rings(struct events *events, const struct cpulist *cpus, bool cycles)
{
    uint64_t period_ns = (uint64_t)events_period_ns(cpulist_count(cpus));
    struct perf_event_attr attr = {
        .type = cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .size = PERF_ATTR_SIZE_VER0,
        .config = cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = cycles ? period_ns * NOMINAL_MHZ / 1000 : period_ns,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
        .pinned = cycles,
        .mmap = 1,
        .comm = 1,
        .task = 1,
        .sample_id_all = 1,
    };
    close_rings(events);
    for (int cpu = cpulist_last(cpus); cpu >= 0; cpu--)
        if (cpulist_has(cpus, cpu))
            TRY(open_ring(events, &attr, cpu));
    events->name = cycles ? "cycles" : "cpu-clock";
    events->all_timed = attr.sample_id_all;
    return NULL;
}

static void copy_out(const struct event_ring *ring, uint64_t position, void *to, size_t length)
{
    const char *data = (const char *)ring->page + PAGE;
    size_t start = position % RING_BYTES;
    size_t first = MIN_OF(length, RING_BYTES - start);
    memcpy(to, data + start, first);
    memcpy((char *)to + first, data, length - first);
}

/* 0 if the record has no time. */
static uint64_t time_of(const struct events *events, const union event *event)
{
    uint64_t time_ns = 0;
    if (event->header.type == PERF_RECORD_SAMPLE)
        return event->sample.time_ns;
    if (events->all_timed)
        memcpy(&time_ns, (const char *)event + event->header.size - sizeof(time_ns),
               sizeof(time_ns));
    else if (event->header.type == PERF_RECORD_FORK)
        time_ns = event->fork.time_ns;
    return time_ns;
}

/* A record without a time gets that of the next on its CPU, which is at most a period later. */
static void empty_ring(struct events *events, const struct event_ring *ring)
{
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    size_t untimed = events->queued;
    struct perf_event_header header;
    for (uint64_t at = ring->page->data_tail; at < head; at += header.size) {
        copy_out(ring, at, &header, sizeof(header));
        if (header.size < sizeof(header))
            break;
        /* The padding terminates its strings, and zeroes the fields that an old kernel lacks. */
        union event *event = xcalloc(1, header.size + sizeof(*event));
        copy_out(ring, at, event, header.size);
        *ARRAY_PUSH(events->queue, events->queued) =
            (struct queued_event){0, events->serial++, event};
        uint64_t time_ns = time_of(events, event);
        while (time_ns && untimed < events->queued)
            events->queue[untimed++].time_ns = time_ns;
        events->latest_ns = MAX_OF(events->latest_ns, time_ns);
    }
    while (untimed < events->queued)
        events->queue[untimed++].time_ns = events->latest_ns;
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

/* An emulator or a hypervisor may offer counters that never interrupt. */
static bool samples_arrive(struct events *events)
{
    int64_t ms = PROBE_MS * events_period_ns((int)events->ring_count) / PERIOD_NS;
    for (struct deadline end = deadline_in_ms(ms); !deadline_passed(end);) {
    }
    for (size_t i = 0; i < events->ring_count; i++)
        empty_ring(events, &events->rings[i]);
    bool arrived = false;
    while (events->queued) {
        AUTO_FREE union event *event = events->queue[--events->queued].event;
        arrived |= event->header.type == PERF_RECORD_SAMPLE;
    }
    return arrived;
}

struct error *events_open(struct events *events, const struct cpulist *cpus)
{
    AUTO_PTR(error) no_cycles = open_rings(events, cpus, true);
    return !no_cycles && samples_arrive(events) ? NULL : open_rings(events, cpus, false);
}

static void take_sample(const union event *event, struct profile *profile)
{
    size_t room = (event->header.size - MIN_OF(sizeof(event->sample), event->header.size)) / 8;
    size_t depth = MIN_OF(event->sample.depth, room);
    bool in_kernel = (event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    /* Old kernels give no chain for an idle CPU. */
    uint64_t leaf[] = {(uint64_t)(in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER),
                       event->sample.ip};
    if (depth >= COUNT_OF(leaf) && event->sample.chain[0] == leaf[0])
        profile_add(profile, event->sample.pid, event->sample.chain, depth);
    else
        profile_add(profile, event->sample.pid, leaf, COUNT_OF(leaf));
}

static void take_map(const union event *event, struct profile *profile)
{
    /* The first kernels with perf events give the offset in pages. */
    uint64_t offset = event->map.offset * (event->map.offset % PAGE ? PAGE : 1);
    profile_map(profile, event->map.pid, event->map.start, event->map.length, offset,
                event->map.path);
}

static void take_event(struct events *events, const union event *event, struct profile *profile)
{
    uint32_t type = event->header.type;
    if (type == PERF_RECORD_SAMPLE && events->counting)
        take_sample(event, profile);
    else if (type == PERF_RECORD_LOST && events->counting)
        events->lost += (int64_t)event->lost.count;
    else if (type == PERF_RECORD_MMAP)
        take_map(event, profile);
    else if (type == PERF_RECORD_COMM && event->comm.pid == event->comm.tid)
        profile_rename(profile, event->comm.pid, event->comm.name,
                       event->header.misc & PERF_RECORD_MISC_COMM_EXEC);
    else if (type == PERF_RECORD_FORK && event->fork.pid == event->fork.tid)
        profile_fork(profile, event->fork.pid, event->fork.parent);
}

static int compare_times(const void *left, const void *right)
{
    const struct queued_event *a = left;
    const struct queued_event *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/* A process may fork on one CPU and run on another, so the rings are merged by time. */
void events_drain(struct events *events, struct profile *profile, bool all)
{
    /* Whatever happened before the last call's newest record is in a ring by now. */
    uint64_t complete_ns = all ? UINT64_MAX : events->latest_ns;
    for (size_t i = 0; i < events->ring_count; i++)
        empty_ring(events, &events->rings[i]);
    if (!events->queued)
        return;
    qsort(events->queue, events->queued, sizeof(*events->queue), compare_times);
    size_t done = 0;
    for (; done < events->queued && events->queue[done].time_ns <= complete_ns; done++) {
        take_event(events, events->queue[done].event, profile);
        free(events->queue[done].event);
    }
    events->queued -= done;
    memmove(events->queue, events->queue + done, events->queued * sizeof(*events->queue));
}

void events_finish(struct events *events, struct profile *profile)
{
    events_drain(events, profile, true);
    /* A full ring reports its losses only with the next record that fits. */
    clock_sleep_ms(10 * events_period_ns((int)events->ring_count) / 1000000);
    for (size_t i = 0; i < events->ring_count; i++)
        empty_ring(events, &events->rings[i]);
    for (size_t i = 0; i < events->queued; i++)
        if (events->queue[i].event->header.type == PERF_RECORD_LOST)
            take_event(events, events->queue[i].event, profile);
    events->counting = false;
}

void events_free(struct events *events)
{
    close_rings(events);
    for (size_t i = 0; i < events->queued; i++)
        free(events->queue[i].event);
    free(events->queue);
    free(events->rings);
    *events = (struct events){0};
}
