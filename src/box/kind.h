/* What each kind of box provides. box.h and driver.h say what the functions are for. */
#ifndef PGBOOT_BOX_KIND_H
#define PGBOOT_BOX_KIND_H

#include "box/driver.h"

#define QEMU_CONSOLE "console=ttyS0,115200"

struct box_kind {
    const char *name;
    void (*complete)(struct box *box, const char *oldest_kernel);
    void (*check)(const struct box *box, const char *oldest_kernel, struct strings *problems);
    /* These two may be NULL. */
    void (*check_boot)(const struct box *box, const char *release, const char *cmdline,
                       struct strings *problems);
    bool (*try_parts)(const struct box *box, const char *work_dir, part_reporter *report);

    /* Both may be NULL. close also follows an open that has failed. */
    struct error *(*open)(struct driver *driver);
    struct error *(*close)(struct driver *driver);

    /* stop also follows a start that has failed. write and reopen may be NULL. */
    struct error *(*start)(struct box_session *session, const struct launch *launch);
    void (*read)(struct box_session *session, int wait_ms, struct buf *data);
    void (*write)(struct box_session *session, const void *data, size_t length);
    void (*reopen)(struct box_session *session);
    struct error *(*outcome)(struct box_session *session);
    void (*stop)(struct box_session *session);
};

/* manual is a real machine that somebody else starts; pgboot only prepares its boots. */
extern const struct box_kind qemu_kind, pxe_kind, lava_kind, manual_kind;

const struct box_kind *box_kind(const struct box *box);

/* What all real machines share. */
void real_complete(struct box *box, const char *oldest_kernel);
void real_check(const struct box *box, const char *oldest_kernel, struct strings *problems);

#endif
