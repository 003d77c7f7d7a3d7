/* A box: something that boots a kernel and shows its console. Each kind has a file of its own. */
#ifndef PGBOOT_BOX_BOX_H
#define PGBOOT_BOX_BOX_H

#include "common/child.h"
#include "common/fields.h"

#define BOX_VERSION 1

/* The lines of a box file's [box], in canonical form. Start from {0}. */
struct box {
    struct fields values;
};

/* Takes one line of a box file. */
struct error *box_set(struct box *box, const char *section, const char *name, const char *value);
/* Sets a value that the file left out. */
void box_default(struct box *box, const char *name, const char *value);
/* Fills in all that does not depend on the size of the experiment. oldest_kernel may be NULL. */
void box_complete(struct box *box, const char *oldest_kernel);
/* Adds what is wrong with the box, or with it for this kernel. */
void box_check(const struct box *box, const char *oldest_kernel, struct strings *problems);

int box_cpus(const struct box *box);
/* In bytes; 0 if it is absent. */
int64_t box_size(const struct box *box, const char *name);
void box_free(struct box *box);

/* What to boot. */
struct launch {
    const char *kernel;
    const char *initramfs;
    const char *cmdline;
    const char *work_dir; /* for the box's own files; the caller removes it */
};

/* A running boot. AUTO(session) stops it. Start from {.fd = -1}. */
struct session {
    int fd; /* the console, which ends when the box does */
    struct child child;
    char *log; /* the path of the box's own complaints */
};

struct error *box_start(const struct box *box, const struct launch *launch,
                        struct session *session);
/* After the console has ended: an error if the box itself failed, and not just its guest. */
struct error *box_outcome(struct session *session);
void session_free(struct session *session);

/* The words that this box needs on the kernel's command line. */
const char *box_cmdline(const struct box *box);

#endif
