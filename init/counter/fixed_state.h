/* What a counted run would otherwise find different each time: clock, random bytes, addresses. */
#pragma once

#include "util/child.h"

#define FIXED_STATE_SETTLE_MS 2000 /* at most */

/* Call it before the server starts. feeder is the process behind /dev/urandom; it is replaced. */
struct error *fixed_state_restore(struct child *feeder);
/* Lets the kernel finish what was left to do, and returns at the same point between two ticks. */
void fixed_state_settle(void);
