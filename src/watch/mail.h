/* A mail in the form that `sendmail -t` reads, and handing it to such a command. */
#pragma once

#include "util/buf.h"
#include "util/error.h"
#include "util/strings.h"

#include <time.h>

/* It owns nothing. A header that is NULL is left out. */
struct mail {
    const char *from;
    const char *to;
    const char *subject;
    const char *id;
    const char *in_reply_to;
    const char *body;
};

void mail_format(const struct mail *mail, time_t date, struct buf *text);
/*
 * Runs the command with the file as its stdin, and creates the file `receipt` if it succeeds. A
 * process of its own does both, and goes on if we are killed: the mail is then not sent again.
 */
struct error *mail_hand_over(const struct strings *command, const char *path, const char *receipt);
