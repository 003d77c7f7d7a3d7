/* One client: a state machine that runs one transaction after another, and never blocks. */
#pragma once

#include "bench/session.h"
#include "bench/shell.h"

#include <stdatomic.h>

enum client_state {
    CLIENT_IDLE,         /* between transactions */
    CLIENT_SCHEDULED,    /* waiting for its next transaction to be due */
    CLIENT_CONNECTING,   /* under -C */
    CLIENT_RUNNING,      /* at an instruction */
    CLIENT_SLEEPING,     /* in a \sleep */
    CLIENT_IN_SHELL,     /* in a \shell or \setshell */
    CLIENT_QUERYING,     /* waiting for the results of a statement or pipeline */
    CLIENT_ROLLING_BACK, /* after an error that can be retried */
    CLIENT_STOPPED,
};

/* Start from {0}. It must not move. */
struct client {
    struct event_loop *loop;
    int64_t id;
    enum client_state state;
    bool waited; /* for anything, in this transaction */
    bool in_pipeline;
    /* Incremented before and after each wait for the server, so it is odd during one. */
    atomic_uint waits; /* the main thread reads it */

    struct txn_plan plan;
    const struct workload_script *script;
    size_t position;       /* in that script */
    int64_t began;         /* when this transaction, or its connection, began */
    int64_t command_began; /* under -r, and for a shell */
    int64_t retries;
    struct rng rng_before; /* so that a retry draws the same numbers */
    struct rng script_rng;
    struct eval_context context;

    int64_t warmups;  /* transactions, including failed ones */
    int64_t measured; /* transactions, including failed and skipped ones */
    int64_t done;     /* measured transactions that succeeded */
    int64_t last_end;

    struct session session;
    struct shell shell;
};

/* Adds the client to the loop and seeds it. Except under -C it also connects, which blocks. */
struct error *client_open(struct client *client, struct event_loop *loop, int64_t id,
                          struct rng *seeds);

/* Each runs the client until it has to wait. An error names the client, and is fatal. */
struct error *client_on_timer(struct client *client); /* also starts it */
struct error *client_on_socket(struct client *client);
/* Lets a stopped client, which must still be connected, be started again. */
void client_resume(struct client *client);

void client_free(struct client *client);
