#include "init/profiler.h"

#include "common/file.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "init/profile.h"
#include "init/report.h"
#include "init/topology.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RESULT_PATH "/tmp/profile"
#define PAGE 4096
#define RING_BYTES (32 * PAGE)
/* About 499 a second: out of step with every timer tick. */
#define PERIOD_NS 2004008
#define DRAIN_MS 100
#define FUNCTIONS_MAX 200

struct sampling {
    struct ring {
        int fd;
        struct perf_event_mmap_page *page;
    } * rings;
    size_t count;
    int64_t samples;
    int64_t lost;
};

static void sampling_free(struct sampling *sampling)
{
    for (size_t i = 0; i < sampling->count; i++) {
        munmap(sampling->rings[i].page, PAGE + RING_BYTES);
        close(sampling->rings[i].fd);
    }
    free(sampling->rings);
}

/* The CPU clock needs no performance counters, so every kernel and box is sampled alike. */
static struct error *open_rings(struct sampling *sampling)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = PERF_ATTR_SIZE_VER0,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = PERIOD_NS,
                                    .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID,
                                    .disabled = 1};
    struct cpulist online = topology_online("");
    for (int cpu = cpulist_last(&online); cpu >= 0; cpu--) {
        if (!cpulist_has(&online, cpu))
            continue;
        int fd = (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, 0L);
        void *page = mmap(NULL, PAGE + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (page == MAP_FAILED) {
            auto_close(&fd);
            return error_failed("cannot set profile = yes: this kernel has no perf events "
                                "(CONFIG_PERF_EVENTS, from 2.6.31)");
        }
        *ARRAY_PUSH(sampling->rings, sampling->count) = (struct ring){fd, page};
    }
    return NULL;
}

/* Records are made of 8-byte words, so one word never wraps around the ring's end. */
static uint64_t word_at(const struct ring *ring, uint64_t position)
{
    uint64_t word = 0;
    memcpy(&word, (const char *)ring->page + PAGE + position % RING_BYTES, sizeof(word));
    return word;
}

static void drain(struct sampling *sampling, struct ring *ring, struct profile *profile)
{
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    struct perf_event_header header = {.size = 1};
    for (uint64_t at = ring->page->data_tail; at < head && header.size; at += header.size) {
        memcpy(&header, &(uint64_t){word_at(ring, at)}, sizeof(header));
        if (header.type == PERF_RECORD_LOST)
            sampling->lost += (int64_t)word_at(ring, at + 16);
        if (header.type != PERF_RECORD_SAMPLE)
            continue;
        sampling->samples++;
        profile_add(profile, (int)(uint32_t)word_at(ring, at + 16), word_at(ring, at + 8),
                    (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL);
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

/* The profiler's process. It closes ready_fd when its slow start is over, and ends on SIGTERM. */
static struct error *sample(int ready_fd, int64_t delay_ms)
{
    AUTO(sampling) sampling = {0};
    TRY(open_rings(&sampling));
    AUTO_PTR(profile) profile = profile_new("");
    interrupt_catch();
    close(ready_fd);
    clock_sleep_ms(delay_ms);
    for (size_t i = 0; i < sampling.count; i++)
        ioctl(sampling.rings[i].fd, PERF_EVENT_IOC_ENABLE, 0);
    while (!interrupted()) {
        clock_sleep_ms(DRAIN_MS);
        for (size_t i = 0; i < sampling.count; i++)
            drain(&sampling, &sampling.rings[i], profile);
    }
    AUTO(fields) result = {0};
    AUTO(buf) text = {0};
    fields_setf(&result, "profile_samples", "%" PRId64, sampling.samples);
    fields_setf(&result, "profile_lost", "%" PRId64, sampling.lost);
    profile_top(profile, FUNCTIONS_MAX, &result);
    fields_encode(&result, &text);
    return file_write(RESULT_PATH, text.data, text.length);
}

struct error *profiler_start(struct child *profiler, int64_t delay_ms)
{
    int ends[2];
    if (pipe(ends) != 0)
        return error_system("cannot start the profiler");
    AUTO_CLOSE int from_profiler = ends[0];
    pid_t pid = fork();
    if (pid == 0) {
        struct error *error = sample(ends[1], delay_ms);
        _exit(error && write(ends[1], error->message, strlen(error->message)));
    }
    struct error *error = pid < 0 ? error_system("cannot start the profiler") : NULL;
    close(ends[1]);
    profiler->pid = MAX_OF(pid, 0);
    char complaint[256] = "";
    if (!error && read(from_profiler, complaint, sizeof(complaint) - 1) > 0)
        error = error_failed("%s", complaint);
    return error;
}

struct error *profiler_finish(struct child *profiler, struct fields *top, struct fields *figures)
{
    child_stop(profiler, SIGTERM, deadline_left_ms(report_deadline(), 60000));
    if (profiler->status != 0) {
        AUTO_FREE char *end = child_describe_end(profiler);
        return error_failed("the profiler %s", end);
    }
    AUTO(buf) text = {0};
    AUTO(fields) result = {0};
    TRY(file_read(RESULT_PATH, 1 << 20, &text));
    TRY(fields_decode(&result, text.data));
    FOR_EACH_FIELD (field, &result)
        fields_add(text_has_word("profile_samples profile_lost", field->name) ? figures : top,
                   field->name, field->value);
    return NULL;
}
