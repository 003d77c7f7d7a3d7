/* The folder of `pgboot watch`: its lock, and the stored history. docs/watch.md has the layout. */
#pragma once

#include "util/fields.h"
#include "watch/history.h"

#define WATCH_FILE "watch"
#define WATCH_INDEX "index.html"
#define WATCH_CANDIDATES "candidates"
#define WATCH_KERNELS "kernels"
/* The cache's journal, in the folder and in each candidate's; see cache_set_journal(). */
#define WATCH_BUILT "built"

/* In a candidate's folder. */
#define ENTRY_FILE "candidate"
#define ENTRY_RESULTS "results"
#define ENTRY_FAILED_RESULTS "results-failed"
#define ENTRY_BISECTION "bisection"
#define ENTRY_MAIL "mail.txt"
#define ENTRY_REPORT "report.html"
#define ENTRY_TOLD "told"

/* Owns all of its members. Start from {.lock = -1}. */
struct watch_dir {
    char *path;
    int lock;
    struct fields head; /* of the file "watch": source, by, metric and oldest_kernel */
    struct watch_history history;
};

/* Creates the folder if it is new, locks it, and reads it. */
struct error *watch_dir_open(struct watch_dir *dir, const char *path);
/* Sets a field of the head. Once there is a candidate, another value is an error. */
struct error *watch_dir_pin(struct watch_dir *dir, const char *name, const char *value);
/* Replaces a candidate's record in one step. It dates one that has no date. */
struct error *watch_dir_save(const struct watch_dir *dir, struct entry *entry);
/* Removes a candidate from the folder and from the history. */
struct error *watch_dir_forget(struct watch_dir *dir, struct entry *entry);
/* Whether a candidate has a mail that is yet to be handed over. */
bool watch_dir_is_untold(const struct watch_dir *dir, const struct entry *entry);
void watch_dir_free(struct watch_dir *dir);

/* The caller frees each of these. A path in the folder. */
char *watch_dir_path(const struct watch_dir *dir, const char *file);
/* A path in a candidate's folder: "DIR/candidates/0007-v6.2/results". */
char *watch_dir_entry_path(const struct watch_dir *dir, const struct entry *entry,
                           const char *file);
/* The same without DIR. */
char *watch_dir_entry_link(const struct entry *entry, const char *file);

/* Reads a candidate's record. The caller frees the entry, also after an error. */
struct error *watch_dir_read_entry(const char *path, struct entry *entry);
