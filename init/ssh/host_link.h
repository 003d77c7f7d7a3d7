/*
 * PID 1's end of the link to a host that follows this boot over SSH. In a boot without the appended
 * archive for that, nothing listens and these do nothing.
 */
#pragma once

#include "init/base/system.h"
#include "util/deadline.h"

#include <poll.h>

void host_link_open(void);
bool host_link_is_open(void);
/* Adds how this boot began. */
void host_link_add_facts(struct fields *facts);

/* Keeps the console's text for the host, and sends what it can. This ends a silence. */
void host_link_write(const char *text);
/* poll() for one descriptor, which serves the host meanwhile. It may return 0 early. */
int host_link_poll(struct pollfd *other, int timeout_ms);
/* Waits until the host has all the text, and takes the machine off the network for a run. */
void host_link_fall_silent(int64_t limit_ms);
/* Why the job must stop: the host has asked for that, or is gone. NULL if it must not. */
const char *host_link_stop_cause(void);

/* Lets the host load the next kernel, if this one has kexec. */
void host_link_offer_kexec(void);
/* Waits until the host says how to end the boot, or is gone. */
enum shutdown_kind host_link_await_end(void);
