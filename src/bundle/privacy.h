/* What a bundle must not say about its sender, and how that is found in text or removed from it. */
#pragma once

#include "box/box_file.h"

#define PRIVACY_REMOVED "[removed]"

/* Owns all of its members. Start from {0}. */
struct privacy {
    struct strings words;    /* the sender's host names, addresses and folders */
    struct strings kept;     /* texts that the sender has declared harmless */
    struct strings releases; /* such as 2.6.32.69, which looks like an address */
    struct fields renames;   /* the new name of each path in the experiment, the longest first */
};

/* Adds the names of this host, of the user's folders, and of the box with its ways of access. */
void privacy_add_sender(struct privacy *privacy, const char *results, const struct box *box);
/* Does nothing if it is kept, or too short or too common to identify anyone. */
void privacy_add_word(struct privacy *privacy, const char *word);
void privacy_add_rename(struct privacy *privacy, const char *path, const char *name);

/* The caller frees the result of each of these. */

/* The text with the new names of paths. */
char *privacy_rename(const struct privacy *privacy, const char *text);
/* The same, and without the words, addresses, URLs, home folders and passwords. */
char *privacy_scrub(const struct privacy *privacy, const char *text);
/* A booted command line, with values only for known tuning parameters and for those in `own`. */
char *privacy_scrub_cmdline(const char *cmdline, const char *own);

/* For what cannot be changed without changing the experiment. Each includes the one before. */
enum privacy_check {
    CHECK_BINARY,  /* the sender's folders */
    CHECK_SOURCE,  /* and the other words */
    CHECK_SCRIPT,  /* and passwords */
    CHECK_SETTING, /* and all that privacy_scrub() removes */
};
/* The first private thing in the data, or NULL. Of a password, it is only what precedes it. */
char *privacy_find(const struct privacy *privacy, const char *data, size_t length,
                   enum privacy_check check);
/* "user@host" from a kernel's banner, unless it is pgboot's or a distribution's; or NULL. */
char *privacy_find_builder(const struct privacy *privacy, const char *banner);

void privacy_free(struct privacy *privacy);
