/* One client: a connection, and a state machine that runs scripts on it and never blocks. */
#ifndef PGBOOT_BENCH_CLIENT_H
#define PGBOOT_BENCH_CLIENT_H

#include "bench/connection.h"
#include "bench/poller.h"
#include "bench/schedule.h"
#include "bench/tally.h"
#include "bench/timers.h"
#include "bench/workload.h"

/* What the clients of one thread share. No other thread touches it during the run. */
struct loop {
    const struct options *options;
    const struct workload *workload;
    struct poller poller; /* its tags, and the timers', are clients */
    struct timers timers;
    struct schedule schedule;
    struct tally tally;
    size_t running;          /* clients that have not stopped */
    struct buf text;         /* room for a statement */
    const char **parameters; /* room for its parameters */
};

enum client_state {
    CLIENT_FREE,      /* between transactions */
    CLIENT_DUE,       /* has its next turn, and waits for the moment */
    CLIENT_RUNNING,   /* at an instruction */
    CLIENT_SLEEPING,  /* in a \sleep */
    CLIENT_PREPARING, /* waits for the server to prepare the statement */
    CLIENT_QUERYING,  /* waits for the statement's results */
    CLIENT_STOPPED,
};

/* Start from {0}. */
struct client {
    struct loop *loop;
    int64_t id;
    PGconn *connection;
    enum client_state state;
    bool sending; /* libpq holds output for which the socket had no room */
    bool waited;  /* for anything, in this transaction */
    struct scope scope;
    struct rng script_rng;
    bool *prepared; /* for each instruction of the workload */
    struct turn turn;
    size_t script;
    size_t position; /* in that script */
    int64_t measured;
    char *farewell; /* what the server said as it closed an idle connection */
};

/* Connects, which blocks, and joins the loop. Draws the client's seeds from seeds. */
struct error *client_open(struct client *client, struct loop *loop, int64_t id, struct rng *seeds);

/* Each goes on until the client has to wait. An error names the client, and is its end. */
struct error *client_on_timer(struct client *client); /* also starts it */
struct error *client_on_socket(struct client *client);

void client_free(struct client *client);

#endif
