/* One pass of `pgboot watch`: find what is new, measure it, tell the news, and tidy up. */
#pragma once

#include "watch/history.h"
#include "watch/watch_options.h"

/* Start from {0}. */
struct watch_outcome {
    enum news news;   /* the most important that this call has told */
    struct buf mails; /* all that it has told */
    size_t failures;  /* candidates that lack results */
};

/* It fills the outcome also if it fails. The next call then goes on from there. */
struct error *watch_run(const struct watch_options *options, struct watch_outcome *outcome);
void watch_outcome_free(struct watch_outcome *outcome);
