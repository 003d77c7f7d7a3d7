/* Copies a boot to the machine, and has start.sh load it there. */
#pragma once

#include "box/launch.h"
#include "box/ssh/ssh_client.h"

/* The guest must reboot even if its job is lost on the way. */
#define KEXEC_PARAMETERS " pgboot.after=reboot"

enum kexec_mode {
    KEXEC_TRIAL, /* in the distribution: tries each system call, and unloads the kernel again */
    KEXEC_FROM_DISTRIBUTION,
    KEXEC_FROM_GUEST,
};

/* It borrows its members. */
struct kexec_request {
    const struct ssh_client *client;
    const struct fields *facts; /* of the machine */
    const struct launch *launch;
    const char *token;
    enum kexec_mode mode;
};

/*
 * Adds a field for each system call that was tried, "loaded" or its error, and "started" if the
 * machine is on its way. Fails if no call worked, and then says what the cause may be.
 */
struct error *kexec_run(const struct kexec_request *request, struct fields *outcome);
/* Lines on each call, and on what restricts kexec on this machine. The caller frees them. */
char *kexec_describe(const struct fields *outcome, const struct fields *facts);
/* The first call that worked, or NULL. */
const char *kexec_call_used(const struct fields *outcome);
