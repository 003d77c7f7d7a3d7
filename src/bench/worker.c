#include "bench/worker.h"

#include <stdlib.h>
#include <sys/prctl.h>

struct error *worker_open(struct worker *worker, const struct options *options,
                          const struct workload *workload, size_t clients, int stop_fd)
{
    struct loop *loop = &worker->loop;
    worker->clients = xcalloc(clients, sizeof(*worker->clients));
    worker->count = clients;
    loop->options = options;
    loop->workload = workload;
    loop->parameters = xcalloc(workload->most_references + 1, sizeof(*loop->parameters));
    timers_init(&loop->timers, clients);
    tally_init(&loop->tally, workload->count, workload->instructions);
    pthread_mutex_init(&loop->recent_lock, NULL);
    TRY(poller_open(&loop->poller));
    return poller_add(&loop->poller, stop_fd, NULL, false);
}

static struct error *fire_timers(struct timers *timers)
{
    if (!timers->count)
        return NULL;
    /* Bounded, since on a coarse clock a client can be due again at once, for ever. */
    int64_t now = clock_now_ns();
    for (size_t left = timers->count; left && timers_next(timers) <= now; left--)
        TRY(client_on_timer(timers_take(timers)));
    return NULL;
}

static struct error *serve_clients(struct worker *worker)
{
    struct loop *loop = &worker->loop;
    for (size_t i = 0; i < worker->count; i++)
        TRY(client_on_timer(&worker->clients[i]));
    while (loop->running) {
        size_t ready = 0;
        TRY(poller_wait(&loop->poller, timers_next(&loop->timers), &ready));
        for (size_t i = 0; i < ready; i++) {
            struct client *client = loop->poller.events[i].data.ptr;
            if (!client)
                return NULL;
            TRY(client_on_socket(client));
        }
        TRY(fire_timers(&loop->timers));
    }
    return NULL;
}

struct error *worker_run(struct worker *worker, const struct start *start, uint64_t seed)
{
    struct loop *loop = &worker->loop;
    /* From 2.6.28 on a timer is 50 microseconds late by default, which -R would call latency. */
    prctl(PR_SET_TIMERSLACK, 1);
    loop->schedule = schedule_make(loop->options, worker->count, start->at, seed);
    log_start(&loop->log, loop->schedule.measure_from, start->epoch, ~seed);
    AUTO_PTR(error) failure = serve_clients(worker);
    if (loop->measuring)
        worker->cpu_used = loop->cpu_before < 0 ? -1 : clock_thread_ns() - loop->cpu_before;
    AUTO_PTR(error) unwritten = log_finish(&loop->log);
    return failure ? TAKE(failure) : TAKE(unwritten);
}

void worker_free(struct worker *worker)
{
    for (size_t i = 0; i < worker->count; i++)
        client_free(&worker->clients[i]);
    free(worker->clients);
    free(worker->loop.parameters);
    buf_free(&worker->loop.text);
    timers_free(&worker->loop.timers);
    tally_free(&worker->loop.tally);
    log_free(&worker->loop.log);
    pthread_mutex_destroy(&worker->loop.recent_lock);
    poller_free(&worker->loop.poller);
}
