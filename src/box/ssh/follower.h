/* Reads the console of a guest over SSH, through any number of connections. */
#pragma once

#include "box/ssh/ssh_client.h"
#include "box/stream.h"

/* Start from follower_new(). It borrows the client. */
struct follower {
    const struct ssh_client *client;
    char *token; /* of the boot; a guest with another one refuses us */
    struct stream stream;
    int64_t bytes;
    struct buf tail;       /* the last of them */
    struct deadline next;  /* of a heartbeat or, without a stream, of a client */
    int64_t pause_ms;      /* between connections */
    bool met_other_server; /* the last client did; the caller resets it */
};

struct follower follower_new(const struct ssh_client *client, const char *token);
/* Appends the available text, waiting up to wait_ms. It sends nothing while a run is measured. */
void follower_read(struct follower *follower, int wait_ms, struct buf *data);
/* Connects anew, even during a run. */
void follower_reconnect(struct follower *follower);
void follower_free(struct follower *follower);
