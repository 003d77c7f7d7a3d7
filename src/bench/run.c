#include "bench/run.h"

#include "bench/monitor.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPARE_FILES 32        /* for the pipes, and for what libpq reads while it connects */
#define THREAD_FILES 6        /* its poller, its log, and the pipes for starting a shell */
#define STACK_BYTES (1 << 20) /* musl's default is too small for the deepest expression */

static void thread_group_free(struct thread_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        client_thread_free(group->threads[i]);
        free(group->threads[i]);
    }
    free(group->threads);
    for (size_t i = 0; i < 2; i++) {
        auto_close(&group->barrier[i]);
        auto_close(&group->stop[i]);
        auto_close(&group->done[i]);
    }
}

static struct error *raise_file_limit(const struct options *options,
                                      const struct workload *workload)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return error_system("cannot read the limit on open files");
    rlim_t needed = (rlim_t)(options->clients * (workload->has_setshell ? 2 : 1) +
                             options->threads * THREAD_FILES + SPARE_FILES);
    if (limit.rlim_cur >= needed)
        return NULL;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){needed, MAX_OF(needed, limit.rlim_max)}) != 0)
        return error_failed("%" PRId64 " clients need %ju open files, but the hard limit is %ju; "
                            "raise it (ulimit -Hn) or use fewer clients",
                            options->clients, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
    return NULL;
}

static struct error *open_client_threads(struct thread_group *group, const struct options *options,
                                         const struct workload *workload)
{
    /* A client's random numbers do not depend on the number of threads. */
    struct rng seeds = {options->seed};
    int64_t id = 0;
    for (int64_t left = options->threads; left > 0; left--) {
        struct client_thread *thread = xcalloc(1, sizeof(*thread));
        thread->group = group;
        *ARRAY_PUSH(group->threads, group->count) = thread;
        size_t share = (size_t)((options->clients - id + left - 1) / left);
        TRY(client_thread_open(thread, options, workload, share, group->stop[0]));
        if (options->log)
            TRY(log_open(&thread->loop.log, options, group->count - 1));
        for (size_t i = 0; i < share; i++, id++) {
            struct error *error = client_open(&thread->clients[i], &thread->loop, id, &seeds);
            TRY(id ? error_wrap(error, "only %" PRId64 " of %" PRId64 " clients could connect", id,
                                options->clients)
                   : error);
        }
    }
    for (size_t i = 0; i < group->count; i++)
        group->threads[i]->seed = rng_next(&seeds);
    return NULL;
}

static void signal_pipe(const int ends[2])
{
    error_ignore(fd_write(ends[1], "a pipe", "", 1), "both ends are open, and the write blocks");
}

static void *thread_main(void *argument)
{
    struct client_thread *thread = argument;
    const struct thread_group *group = thread->group;
    char none;
    while (read(group->barrier[0], &none, 1) < 0 && errno == EINTR)
        continue;
    if (group->started < group->count)
        return NULL;
    thread->error = group->work(thread);
    if (thread->error)
        signal_pipe(group->stop);
    signal_pipe(group->done);
    return NULL;
}

static struct error *start_threads(struct thread_group *group)
{
    auto_close(&group->barrier[0]);
    if (pipe2(group->barrier, O_CLOEXEC) != 0)
        return error_system("cannot make a pipe");
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int failure = pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (!failure && group->started < group->count) {
        struct client_thread *thread = group->threads[group->started];
        failure = pthread_create(&thread->handle, &attributes, thread_main, thread);
        group->started += !failure;
    }
    pthread_attr_destroy(&attributes);
    group->start = clock_now_ns();
    group->epoch = clock_unix_ns() - group->start;
    auto_close(&group->barrier[1]);
    errno = failure;
    return failure
               ? error_system("cannot start thread %zu of %zu", group->started + 1, group->count)
               : NULL;
}

static struct error *run_threads(struct thread_group *group, const struct options *options)
{
    group->started = 0;
    struct error *error = start_threads(group);
    if (!error)
        error = monitor_run(options, group);
    if (error)
        signal_pipe(group->stop);
    for (size_t i = 0; i < group->started; i++) {
        pthread_join(group->threads[i]->handle, NULL);
        if (!error)
            error = TAKE(group->threads[i]->error);
    }
    return error;
}

static struct error *warm_up(struct thread_group *group, const struct options *options)
{
    struct options quiet = *options;
    quiet.progress_ns = quiet.duration_ns = 0;
    group->work = client_thread_warm_up;
    return options->warmup_transactions > 0 ? run_threads(group, &quiet) : NULL;
}

struct error *run_benchmark(struct bench_result *result)
{
    const struct options *options = result->options;
    AUTO(thread_group) group = {.barrier = {-1, -1}, .stop = {-1, -1}, .done = {-1, -1}};
    TRY(raise_file_limit(options, result->workload));
    if (pipe2(group.stop, O_CLOEXEC) != 0 || pipe2(group.done, O_CLOEXEC) != 0)
        return error_system("cannot make a pipe");

    int64_t began = clock_now_ns();
    TRY(open_client_threads(&group, options, result->workload));
    result->connect_ms = (double)(clock_now_ns() - began) / 1e6;
    if (!result->server_version)
        result->server_version =
            connection_server_version(group.threads[0]->clients->session.connection);

    TRY(warm_up(&group, options));
    group.work = client_thread_run;
    AUTO_PTR(error) failure = run_threads(&group, options);
    AUTO_PTR(error) collect_error = bench_result_collect(result, &group);
    return failure ? TAKE(failure) : TAKE(collect_error);
}
