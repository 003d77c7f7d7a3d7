/*
 * Runs the user's ssh, to the machine's distribution or to pgboot's guest on the same address. The
 * guest has keys of its own, which are in a private folder.
 */
#pragma once

#include "box/box_file.h"
#include "util/buf.h"

/* The files of that folder, besides each key's ".pub". */
#define CONNECTION_HOST_KEY "host_key"
#define CONNECTION_CLIENT_KEY "client_key"

/* Start from {.lock = -1}. It borrows the box. */
struct connection {
    const struct box *box;
    char *folder; /* it outlives a pgboot that is killed, so that the next one reaches the guest */
    int lock;
};

enum connection_target {
    TO_DISTRIBUTION,
    TO_GUEST,
};

/* Fails if another pgboot with this cache drives the machine. */
struct error *connection_open(struct connection *connection, const struct box *box);
bool connection_has_keys(const struct connection *connection);
/* Replaces the folder by one with new keys. */
struct error *connection_make_keys(const struct connection *connection);
struct error *connection_remove_keys(const struct connection *connection);
void connection_free(struct connection *connection);

/* A login shell reads command, which must have only pgboot's own words. idle: no keep-alives. */
struct strings connection_argv(const struct connection *connection, enum connection_target target,
                               const char *command, bool idle);
/* Runs a command, with the file input as its stdin if that is not NULL. */
struct error *connection_run(const struct connection *connection, enum connection_target target,
                             const char *command, const char *input, struct buf *output);
/* Whether ssh's complaint says that a server answered, but with another host key. */
bool connection_met_other_key(const char *complaint);

/* Runs inspect.sh, and replaces facts. An error names the host and what to do. */
struct error *connection_inspect(const struct connection *connection, struct fields *facts);
