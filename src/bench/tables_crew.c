#include "bench/tables_crew.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    STACK_BYTES = 256 << 10
};

static const int ending_signals[] = {SIGINT, SIGTERM};
/* For each member that is connected. Whoever takes one out owns it. */
static _Atomic(PGcancel *) cancels[CREW_MOST_MEMBERS];

struct shared {
    const struct options *options;
    crew_task *task;
    void *context;
    int64_t count;
    atomic_int_fast64_t taken;
    atomic_int_fast64_t done;
    _Atomic(struct error *) error; /* the first */
};

struct helper {
    struct shared *shared;
    size_t number;
    pthread_t thread;
};

/* A server notices a lost client only when it next talks to it, which after an index is late. */
static void cancel_and_end(int number)
{
    for (size_t i = 0; i < CREW_MOST_MEMBERS; i++) {
        PGcancel *cancel = atomic_exchange(&cancels[i], NULL);
        char ignored[128];
        if (cancel)
            PQcancel(cancel, ignored, sizeof(ignored));
    }
    raise(number);
}

static struct error *join(const struct options *options, size_t member, PGconn **connection)
{
    TRY(connection_open(options, connection));
    cancels[member] = PQgetCancel(*connection);
    return NULL;
}

static void leave(size_t member, PGconn **connection)
{
    PQfreeCancel(atomic_exchange(&cancels[member], NULL));
    PQfinish(*connection);
    *connection = NULL;
}

struct error *crew_open(struct crew *crew)
{
    struct sigaction action = {.sa_handler = cancel_and_end, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction old;
        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(ending_signals[i], &action, NULL);
    }
    return join(crew->options, 0, &crew->connection);
}

static void work(struct shared *shared, PGconn *connection)
{
    for (int64_t number; !shared->error && (number = ++shared->taken) <= shared->count;) {
        struct error *error = shared->task(shared->context, connection, number);
        struct error *none = NULL;
        if (!atomic_compare_exchange_strong(&shared->error, &none, error))
            error_free(error);
        shared->done++;
    }
}

static void *help(void *argument)
{
    struct helper *helper = argument;
    PGconn *connection = NULL;
    AUTO_PTR(error) refusal = join(helper->shared->options, helper->number, &connection);
    if (!refusal)
        work(helper->shared, connection);
    leave(helper->number, &connection);
    return NULL;
}

/* Returns how many could be started. */
static size_t start_helpers(struct helper *helpers, size_t wanted, struct shared *shared)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t count = 0;
    for (; count < wanted; count++) {
        helpers[count] = (struct helper){.shared = shared, .number = count + 1};
        if (pthread_create(&helpers[count].thread, &attributes, help, &helpers[count]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    return count;
}

struct error *crew_share(struct crew *crew, int64_t count, crew_task *task, void *context)
{
    struct shared shared = {crew->options, task, context, .count = count};
    int64_t members = MAX_OF(MIN_OF(crew->size, count), 1);
    struct helper helpers[CREW_MOST_MEMBERS];
    size_t started = start_helpers(helpers, (size_t)members - 1, &shared);
    work(&shared, crew->connection);
    /* Behind a pooler, a helper may have taken a task and be waiting for this very session. */
    if (started && shared.done < count)
        leave(0, &crew->connection);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i].thread, NULL);
    TRY(shared.error);
    return crew->connection ? NULL : join(crew->options, 0, &crew->connection);
}

void crew_free(struct crew *crew)
{
    leave(0, &crew->connection);
}
