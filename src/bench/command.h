/* Carries out the instruction that a client is at. For client.c, which handles all around that. */
#ifndef PGBOOT_BENCH_COMMAND_H
#define PGBOOT_BENCH_COMMAND_H

#include "bench/client.h"

/* Leaves the client running at the next instruction, or in a state that waits. */
struct error *command_run(struct client *client);
/* For a client whose wait is over: leaves it running at the next instruction. */
void command_finish(struct client *client);
/* For the timer of a client in a shell: finishes the command, or waits on. */
struct error *command_check_shell(struct client *client);
/* What is counted for the instruction that the client is at. */
struct command_tally *command_tally(const struct client *client);

/* Begins or ends a wait for the server. */
static inline void command_mark_wait(struct client *client)
{
    unsigned waits = atomic_load_explicit(&client->waits, memory_order_relaxed);
    atomic_store_explicit(&client->waits, waits + 1, memory_order_relaxed);
}

#endif
