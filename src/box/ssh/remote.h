/* What inspect.sh found on a machine, and what follows from it. No I/O. */
#pragma once

#include "box/box_file.h"

/*
 * Appends the NAME=VALUE lines of a script's output, and skips others, which a login script may
 * print. A name can repeat. Modifies text.
 */
void remote_parse(char *text, struct fields *facts);

/* The parts of a machine that `box check` reports. */
enum remote_part {
    REMOTE_ROOT,
    REMOTE_SYSTEM,
    REMOTE_KEXEC,
    REMOTE_NETWORK,
    REMOTE_DISKS,
    REMOTE_PART_COUNT,
};
extern const char *const remote_part_names[REMOTE_PART_COUNT];

/* Fails with the cause and its remedy if this part rules out a boot. */
struct error *remote_check(const struct fields *facts, const struct box *box,
                           enum remote_part part);
/* The part in a few words, if it passes. The caller frees it. */
char *remote_describe(const struct fields *facts, enum remote_part part);
/* Adds each setting of the machine that lets only some kernels load, with its remedy. */
void remote_list_restrictions(const struct fields *facts, struct strings *restrictions);
/* Chooses where the temporary folder for so many bytes goes. *parent is a literal. */
struct error *remote_find_room(const struct fields *facts, int64_t bytes, const char **parent);

/* Adds the fields that init/ssh/network.h takes. */
void remote_network(const struct fields *facts, struct fields *config);
/* Adds the modules that this network needs. */
void remote_network_modules(const struct fields *facts, struct strings *modules);

/* A chipset's watchdog, which can be left running through a kexec. */
struct remote_watchdog {
    const char *identity; /* these two as sysfs has them */
    const char *driver;
    const char *module;
    const char *option; /* of the kernel's config */
};
/* NULL if the machine shows none. */
const struct remote_watchdog *remote_watchdog(const struct fields *facts);
