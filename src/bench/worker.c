#include "bench/worker.h"

#include <stdlib.h>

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
    tally_init(&loop->tally, workload->count);
    TRY(poller_open(&loop->poller));
    return poller_add(&loop->poller, stop_fd, NULL);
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

struct error *worker_run(struct worker *worker, int64_t start_ns, uint64_t seed)
{
    struct loop *loop = &worker->loop;
    loop->schedule = schedule_make(loop->options, worker->count, start_ns, seed);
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

void worker_free(struct worker *worker)
{
    for (size_t i = 0; i < worker->count; i++)
        client_free(&worker->clients[i]);
    free(worker->clients);
    free(worker->loop.parameters);
    buf_free(&worker->loop.text);
    timers_free(&worker->loop.timers);
    tally_free(&worker->loop.tally);
    poller_free(&worker->loop.poller);
}
