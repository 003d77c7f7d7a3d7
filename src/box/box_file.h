/* The keys and values of a box file, whatever the kind of box. */
#pragma once

#include "model/architecture.h"
#include "util/fields.h"
#include "util/strings.h"

#define BOX_VERSION 1
/* The longest kernel command line, before Linux 2.6.22 and since. */
#define OLD_CMDLINE_MAX 255
#define CMDLINE_MAX 2047

/*
 * The values of a box file, in canonical form. Keys outside [box] are prefixed with their section,
 * as in "console.kind". Start from {0}.
 */
struct box {
    struct fields values;
    bool unusable;  /* of a newer version, or incomplete, so no further errors are reported */
    char *path;     /* absolute, of the file that says how it is reached; NULL without a file */
    char *encoding; /* of that file, if the user named one */
    struct fields kernels; /* the image of each kernel that it is known to get, by name */
};

/* Parses one key of a box file. Relative paths are resolved against `folder`. */
struct error *box_set(struct box *box, const char *section, const char *name, const char *value,
                      const char *folder);
/* Sets a value that the file left out. */
void box_default(struct box *box, const char *name, const char *value);

/* Of all that the box boots. It is the host's until the file or a campaign's kernels say. */
const struct architecture *box_architecture(const struct box *box);
/* Sets it, unless the file did. */
void box_default_architecture(struct box *box, const struct architecture *architecture);
/* For estimates: 2 if the file of a real machine has no cpus. */
int box_cpus(const struct box *box);
/* In bytes; 0 if it is absent. */
int64_t box_size(const struct box *box, const char *name);
/* In milliseconds; 0 if it is absent. */
int64_t box_ms(const struct box *box, const char *name);
/* The box's part of the kernel command line. The caller frees it. */
char *box_cmdline(const struct box *box);
size_t box_cmdline_max(const char *release);
/* False if kernel is NULL. */
bool kernel_is_before(const char *kernel, const char *release);

/* Adds the values that can affect a measurement; addresses and timeouts cannot. */
void box_identity(const struct box *box, struct fields *values);
/* Whether it has an address, a command or other free text in which a secret may be. */
bool box_may_hold_secret(const struct box *box);
/* Adds a problem for each of the space-separated keys that is absent. reason: "kind = ipmi". */
void box_require(const struct box *box, const char *keys, const char *reason,
                 struct strings *problems);
/* The same for each that is present. reason is what would allow it. */
void box_forbid(const struct box *box, const char *keys, const char *reason,
                struct strings *problems);
/* Adds the error's message unless the list has it, and frees the error, which may be NULL. */
void box_add_problem(struct strings *problems, struct error *error);

void box_free(struct box *box);
