/* The guest's end of the mailbox to the instruction counter in QEMU. */
#pragma once

#include "format/counter_mailbox.h"
#include "util/error.h"

/* Fails unless the counter answers. The mailbox lasts as long as the process. */
struct error *counter_link_open(struct counter_mailbox **mailbox);
/* Sends the request with what else is in the mailbox. In a boot that is not counted, does nothing.
 */
void counter_link_ask(enum counter_request request);
