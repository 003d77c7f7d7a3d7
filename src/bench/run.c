#include "bench/run.h"

#include "bench/worker.h"
#include "common/deadline.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SPARE_FILES = 32,      /* for the pipes, and for what libpq reads while it connects */
    STACK_BYTES = 1 << 20, /* musl's default is too small for the deepest expression */
};

struct thread {
    struct worker worker;
    struct run *run;
    uint64_t seed;
    pthread_t handle;
    struct error *error;
};

/* The threads are told things through pipes, which wake all at once and work on any kernel. */
struct run {
    struct thread **threads; /* apart in memory, so that they share no cache line */
    size_t count;
    size_t started;
    int gate[2]; /* closed for writing when the run starts */
    int stop[2]; /* written to when it fails */
    int64_t start_ns;
};

static void run_free(struct run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        worker_free(&run->threads[i]->worker);
        error_free(run->threads[i]->error);
        free(run->threads[i]);
    }
    free(run->threads);
    for (size_t i = 0; i < 2; i++) {
        auto_close(&run->gate[i]);
        auto_close(&run->stop[i]);
    }
}

static struct error *allow_files(const struct options *options)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return error_system("cannot read the limit on open files");
    rlim_t needed = (rlim_t)(options->clients + options->threads + SPARE_FILES);
    if (limit.rlim_cur >= needed)
        return NULL;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){needed, MAX_OF(needed, limit.rlim_max)}) != 0)
        return error_failed("%" PRId64 " clients need %ju open files, but the hard limit is %ju; "
                            "raise it (ulimit -Hn) or use fewer clients",
                            options->clients, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
    return NULL;
}

static struct error *connect_clients(struct run *run, const struct options *options,
                                     const struct workload *workload)
{
    /* A client's random numbers do not depend on the number of threads. */
    struct rng seeds = {options->seed};
    int64_t id = 0;
    for (int64_t left = options->threads; left > 0; left--) {
        struct thread *thread = xcalloc(1, sizeof(*thread));
        struct worker *worker = &thread->worker;
        *ARRAY_PUSH(run->threads, run->count) = thread;
        thread->run = run;
        size_t share = (size_t)((options->clients - id + left - 1) / left);
        TRY(worker_open(worker, options, workload, share, run->stop[0]));
        for (size_t i = 0; i < share; i++, id++)
            TRY(error_wrap(client_open(&worker->clients[i], &worker->loop, id, &seeds),
                           "only %" PRId64 " of %" PRId64 " clients could connect", id,
                           options->clients));
    }
    for (size_t i = 0; i < run->count; i++)
        run->threads[i]->seed = rng_next(&seeds);
    return NULL;
}

static void stop_all(const struct run *run)
{
    while (write(run->stop[1], "", 1) < 0 && errno == EINTR)
        continue;
}

static void *thread_main(void *argument)
{
    struct thread *thread = argument;
    char none;
    while (read(thread->run->gate[0], &none, 1) < 0 && errno == EINTR)
        continue;
    if (thread->run->started < thread->run->count)
        return NULL;
    thread->error = worker_run(&thread->worker, thread->run->start_ns, thread->seed);
    if (thread->error)
        stop_all(thread->run);
    return NULL;
}

static struct error *start_threads(struct run *run)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int failure = pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (!failure && run->started < run->count) {
        struct thread *thread = run->threads[run->started];
        failure = pthread_create(&thread->handle, &attributes, thread_main, thread);
        run->started += !failure;
    }
    pthread_attr_destroy(&attributes);
    run->start_ns = clock_now_ns();
    close(run->gate[1]);
    run->gate[1] = -1;
    errno = failure;
    return failure ? error_system("cannot start thread %zu of %zu", run->started + 1, run->count)
                   : NULL;
}

static double cpu_seconds(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* Returns the CPU time that had been used when the measurement began. */
static double await_warmup(const struct run *run, int64_t measure_from_ns)
{
    struct deadline end = {measure_from_ns / 1000};
    struct pollfd stop = {.fd = run->stop[0], .events = POLLIN};
    while (!deadline_passed(end) && poll(&stop, 1, deadline_left_ms(end, INT32_MAX)) <= 0)
        continue;
    return cpu_seconds();
}

static struct error *run_threads(struct run *run, const struct options *options,
                                 struct outcome *outcome)
{
    double cpu_before = cpu_seconds();
    struct error *error = start_threads(run);
    int64_t measure_from = run->start_ns + options->warmup_ns;
    if (!error && options->warmup_ns)
        cpu_before = await_warmup(run, measure_from);
    for (size_t i = 0; i < run->started; i++) {
        struct thread *thread = run->threads[i];
        pthread_join(thread->handle, NULL);
        if (!error)
            error = TAKE(thread->error);
    }
    outcome->cpu_seconds = cpu_seconds() - cpu_before;
    for (size_t i = 0; i < run->count; i++)
        tally_merge(&outcome->tally, &run->threads[i]->worker.loop.tally);
    outcome->seconds =
        (double)MAX_OF(outcome->tally.last_end - measure_from, options->duration_ns) / 1e9;
    return error;
}

struct error *run_benchmark(const struct options *options, const struct workload *workload,
                            struct outcome *outcome)
{
    AUTO(run) run = {.gate = {-1, -1}, .stop = {-1, -1}};
    tally_init(&outcome->tally, workload->count);
    TRY(allow_files(options));
    if (pipe(run.gate) != 0 || pipe(run.stop) != 0)
        return error_system("cannot make a pipe");

    int64_t began_ns = clock_now_ns();
    TRY(connect_clients(&run, options, workload));
    outcome->connect_seconds = (double)(clock_now_ns() - began_ns) / 1e9;
    replace_string(&outcome->server_version,
                   PQparameterStatus(run.threads[0]->worker.clients->connection, "server_version"));

    TRY(run_threads(&run, options, outcome));
    outcome->latencies = tally_latencies(&outcome->tally);
    if (!histogram_count(outcome->latencies))
        return error_failed("no transaction started in the measured time; raise -T or -R");
    if (outcome->seconds <= 0)
        return error_failed("the run was too short for this kernel's clock; raise -t");
    return NULL;
}

void outcome_free(struct outcome *outcome)
{
    tally_free(&outcome->tally);
    histogram_free(outcome->latencies);
    free(outcome->server_version);
}
