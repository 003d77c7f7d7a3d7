/* Mounts, device nodes, limits and shutdown. Features are probed, never inferred from a version. */
#pragma once

#include "util/error.h"
#include "util/fields.h"
#include "util/strings.h"

#include <stdint.h>

/* The user and group of the servers and the client. */
#define POSTGRES_USER 70

/* Mounts /proc, /sys, /dev and /tmp, and ignores failures, so that the console can be opened. */
void system_mount(void);
/* Sets the same limits on every kernel and brings up loopback. Fails if a feature is missing. */
struct error *system_prepare(void);
/* Makes alike what differs between kernels' defaults, unless a boot parameter sets it. */
void system_set_common_sysctls(const char *root, const struct fields *parameters);

/* A value of /proc/meminfo, such as "MemFree", in the file's unit; -1 if it is absent. */
int64_t system_memory(const char *root, const char *name);

/* Adds the paths that match a shell pattern, sorted. */
void system_glob(struct strings *paths, const char *pattern);

/* Kills all processes of POSTGRES_USER. */
void system_kill_user(void);

enum shutdown_kind {
    SHUTDOWN_POWEROFF,
    SHUTDOWN_REBOOT,
    SHUTDOWN_HALT,
    SHUTDOWN_KEXEC, /* only the host asks for it, once it has loaded a kernel */
};
/* Parses a value of the job's "after". Returns false, and leaves *kind alone, if it is unknown. */
bool system_parse_shutdown(const char *name, enum shutdown_kind *kind);
/* Ends all processes first. */
_Noreturn void system_shut_down(enum shutdown_kind kind);
