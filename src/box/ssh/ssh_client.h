/*
 * Runs the user's ssh, to the machine's distribution or to pgboot's guest on the same address. The
 * guest has keys of its own, which are in a private folder.
 */
#pragma once

#include "box/box_file.h"
#include "util/buf.h"

/* The files of that folder, besides each key's ".pub". */
#define HOST_KEY_FILE "host_key"
#define CLIENT_KEY_FILE "client_key"

/* Start from {.lock = -1}. It borrows the box. */
struct ssh_client {
    const struct box *box;
    char *folder; /* it outlives a pgboot that is killed, so that the next one reaches the guest */
    int lock;
};

enum ssh_client_target {
    TO_DISTRIBUTION,
    TO_GUEST,
};

/* Fails if another pgboot with this cache drives the machine. */
struct error *ssh_client_open(struct ssh_client *client, const struct box *box);
bool ssh_client_has_keys(const struct ssh_client *client);
/* Replaces the folder by one with new keys. */
struct error *ssh_client_make_keys(const struct ssh_client *client);
struct error *ssh_client_remove_keys(const struct ssh_client *client);
void ssh_client_free(struct ssh_client *client);

/* A login shell reads command, which must have only pgboot's own words. idle: no keep-alives. */
struct strings ssh_client_argv(const struct ssh_client *client, enum ssh_client_target target,
                               const char *command, bool idle);
/* Runs a command, with the file input as its stdin if that is not NULL. */
struct error *ssh_client_run(const struct ssh_client *client, enum ssh_client_target target,
                             const char *command, const char *input, struct buf *output);
/* Whether ssh's complaint says that a server answered, but with another host key. */
bool ssh_client_met_other_key(const char *complaint);

/* Runs inspect.sh, and replaces facts. An error names the host and what to do. */
struct error *ssh_client_inspect(const struct ssh_client *client, struct fields *facts);
