#include "bench/client_thread.h"

#include <stdlib.h>
#include <sys/prctl.h>

struct error *client_thread_open(struct client_thread *thread, const struct options *options,
                                 const struct workload *workload, size_t clients, int stop_fd)
{
    struct event_loop *loop = &thread->loop;
    thread->clients = xcalloc(clients, sizeof(*thread->clients));
    thread->count = clients;
    loop->options = options;
    loop->workload = workload;
    loop->parameters = xcalloc(workload->max_references + 1, sizeof(*loop->parameters));
    timers_init(&loop->timers, clients);
    thread_stats_init(&loop->stats, workload->count, workload->instructions);
    pthread_mutex_init(&loop->recent_lock, NULL);
    TRY(poller_open(&loop->poller));
    return poller_add(&loop->poller, stop_fd, NULL, false);
}

static struct error *fire_timers(struct timers *timers)
{
    if (!timers->count)
        return NULL;
    /* Bounded, since on a coarse clock a client could be due again at once, forever. */
    int64_t now = clock_now_ns();
    for (size_t left = timers->count; left && timers_next(timers) <= now; left--)
        TRY(client_on_timer(timers_take(timers)));
    return NULL;
}

static struct error *serve_clients(struct client_thread *thread)
{
    struct event_loop *loop = &thread->loop;
    for (size_t i = 0; i < thread->count; i++)
        TRY(client_on_timer(&thread->clients[i]));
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

struct error *client_thread_warm_up(struct client_thread *thread)
{
    struct event_loop *loop = &thread->loop;
    loop->schedule = schedule_make_warmup(loop->options->warmup_transactions);
    loop->warming_up = true;
    TRY(serve_clients(thread));
    loop->warming_up = false;
    for (size_t i = 0; i < thread->count; i++)
        client_resume(&thread->clients[i]);
    return NULL;
}

struct error *client_thread_run(struct client_thread *thread)
{
    struct event_loop *loop = &thread->loop;
    /* Since Linux 2.6.28 timers have 50 us of slack, which -R would count as latency. */
    prctl(PR_SET_TIMERSLACK, 1);
    loop->schedule =
        schedule_make(loop->options, thread->count, thread->group->start, thread->seed);
    log_start(&loop->log, loop->schedule.measure_from, thread->group->epoch, ~thread->seed);
    AUTO_PTR(error) failure = serve_clients(thread);
    if (loop->measuring)
        thread->cpu_used = loop->cpu_before < 0 ? -1 : clock_thread_ns() - loop->cpu_before;
    AUTO_PTR(error) write_error = log_finish(&loop->log);
    return failure ? TAKE(failure) : TAKE(write_error);
}

void client_thread_free(struct client_thread *thread)
{
    for (size_t i = 0; i < thread->count; i++)
        client_free(&thread->clients[i]);
    free(thread->clients);
    error_free(thread->error);
    free(thread->loop.parameters);
    buf_free(&thread->loop.text);
    timers_free(&thread->loop.timers);
    thread_stats_free(&thread->loop.stats);
    log_free(&thread->loop.log);
    pthread_mutex_destroy(&thread->loop.recent_lock);
    poller_free(&thread->loop.poller);
}
