/* The calls of LAVA's REST API, version 0.2, that pgboot makes. */
#pragma once

#include "box/box_file.h"
#include "util/strings.h"

#include <jansson.h>

/* Start from {0}. It borrows the box. */
struct lava_server {
    const struct box *box;
    struct strings headers; /* with the token */
    json_t *tags;           /* the ids of the box's tags */
    char *network;          /* the lab's commands that set up a loader's network, or NULL */
};

enum lava_state {
    LAVA_QUEUED,
    LAVA_RUNNING,
    LAVA_FINISHED,
};

/* The status of a job. Start from {0}; the caller frees the strings. */
struct lava_status {
    enum lava_state state;
    char *health; /* "Complete", "Incomplete", "Canceled", ... */
    char *device; /* NULL until one is assigned */
};

/* Reads the token, and checks that the server accepts it and knows the device type and tags. */
struct error *lava_connect(struct lava_server *server, const struct box *box);
/* Sets server->network, if all devices that may get a job agree on it. */
struct error *lava_learn_network(struct lava_server *server);
void lava_server_free(struct lava_server *server);

struct error *lava_submit(const struct lava_server *server, const char *definition, int64_t *job);
struct error *lava_get_status(const struct lava_server *server, int64_t job,
                              struct lava_status *status);
/* Replaces text with the job's log from this line (0 is the first). *more: it was truncated. */
struct error *lava_get_log(const struct lava_server *server, int64_t job, size_t line,
                           struct buf *text, bool *more);
/* Also works after Ctrl-C. */
struct error *lava_cancel(const struct lava_server *server, int64_t job);
