/* The interface that each kind of box implements. box.h and driver.h describe the functions. */
#pragma once

#include "box/box_file.h"
#include "box/keys.h"
#include "box/launch.h"

/* A box in use. Start from {0}. AUTO(driver) closes it. */
struct driver {
    const struct box *box;
    const char *work_dir;
    int lanes;         /* how many sessions it can run at once */
    const char *after; /* how a guest must end its boot: "reboot", "poweroff" or "halt" */
    bool can_reset;    /* if not, a session begins only when the previous guest reboots */
    void *state;       /* private to the kind */
};

/* One boot. Start from {0}. AUTO(box_session) stops it. */
struct box_session {
    struct driver *driver;
    bool queued;        /* waiting for a machine; no timeout runs yet */
    bool closed;        /* the console has closed and will not reopen */
    char *device;       /* the lab's name for the machine, once it is known; owned */
    int64_t starved_us; /* for which a busy host held up a counted guest; the reader takes it */
    void *state;        /* private to the kind */
};

typedef void part_reporter(const char *part, bool ok, const char *text);

struct box_kind {
    const char *name;
    unsigned key_groups; /* a mask of enum key_group */
    bool is_virtual;     /* pgboot creates the machine, in whatever size the experiment needs */
    bool is_interactive; /* its console accepts input */
    bool is_user_wired;  /* its console, power and network boot are set up by the user */

    /* Asks the machine. It may be NULL, and returns NULL if it cannot tell. */
    const struct architecture *(*find_architecture)(const struct box *box);
    void (*complete)(struct box *box, const char *oldest_kernel);
    void (*check)(const struct box *box, const char *oldest_kernel, struct strings *problems);
    /* These three may be NULL. */
    void (*check_boot)(const struct box *box, const char *release, const char *cmdline,
                       struct strings *problems);
    bool (*try_parts)(const struct box *box, const char *work_dir, part_reporter *report);
    /* For parts that can only be tried with a kernel. It does not start that. */
    bool (*try_launch)(const struct box *box, const struct launch *launch, part_reporter *report);

    /* Both may be NULL. close is called even after a failed open. */
    struct error *(*open)(struct driver *driver);
    struct error *(*close)(struct driver *driver);

    /* stop is called even after a failed start. write, reopen and stop may be NULL. */
    struct error *(*start)(struct box_session *session, const struct launch *launch);
    void (*read)(struct box_session *session, int wait_ms, struct buf *data);
    void (*write)(struct box_session *session, const void *data, size_t length);
    void (*reopen)(struct box_session *session);
    struct error *(*outcome)(struct box_session *session);
    void (*stop)(struct box_session *session);
};

/* A manual box is a real machine that the user starts; pgboot only prepares its boots. */
extern const struct box_kind qemu_kind, pxe_kind, lava_kind, ssh_kind, manual_kind;

/* Reports a part with the error, which it frees, or else with success. Returns whether it works. */
bool box_report_part(part_reporter *report, const char *part, struct error *error,
                     const char *success);

/* Takes the cache's lock of this name, or fails and calls the box label. Closing *fd unlocks it. */
struct error *real_lock(const char *name, const char *label, int *fd);
/* Defaults and checks for all real machines. */
void real_complete(struct box *box, const char *oldest_kernel);
void real_check(const struct box *box, const char *oldest_kernel, struct strings *problems);
