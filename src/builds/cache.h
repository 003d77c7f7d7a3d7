/*
 * The cache of imports and builds. Each kind, such as "kernel", has entries: directories that are
 * named by the digest of their contents and appear atomically. Names and input keys point to them.
 *
 * Processes, the package scripts among them, share the cache through flock(): an exclusive lock on
 * a lock file while an item is created, and a shared lock on the item itself while it is used.
 * `cache trim` leaves both alone. A process holds each entry that it commits, recalls or uses.
 */
#pragma once

#include "host/workdir.h"
#include "util/error.h"
#include "util/fields.h"
#include "util/sha256.h"
#include "util/strings.h"

/* Each format has a directory of its own, so that no version of pgboot misreads another's cache. */
#define CACHE_FORMAT "v1"
#define CACHE_MIN_ID_DIGITS 8
#define CACHE_FACTS_FILE "facts"

/* A path in the kind's part of the cache. The caller frees it. */
char *cache_path(const char *kind, const char *name);
/* The path of a file of an entry, whether it exists or not. The caller frees it. */
char *cache_entry_path(const char *kind, const struct digest *id, const char *file);

/* Creates a private directory for a new entry. If we are killed, a later draft removes it. */
struct error *cache_draft_start(const char *kind, struct workdir *draft);
/* Turns the draft into the entry id, with its facts. An existing entry is left unchanged. */
struct error *cache_commit(const char *kind, struct workdir *draft, const struct digest *id,
                           const struct fields *facts);
/* Adds the facts that an entry was committed with. */
struct error *cache_read_facts(const char *kind, const struct digest *id, struct fields *facts);

/* The error for an entry with a missing file or fact. */
struct error *cache_damaged(const char *kind, const struct digest *id);
/* Records that the user imported an entry, which means that pgboot cannot recreate it. */
struct error *cache_mark_imported(const char *kind, const struct digest *id);
bool cache_is_imported(const char *kind, const struct digest *id);

/* Validates a name, so that a command can fail before it does long work. */
struct error *cache_check_name(const char *name);
/*
 * Points a name to an entry, and tells the user if it pointed to another one. The name may also say
 * where the entry was fetched from, as in "debian:trixie/6.12".
 */
struct error *cache_set_name(const char *kind, const char *name, const struct digest *id);
/* Finds an entry by name, or by its id or at least the first 8 digits of it. */
bool cache_find(const char *kind, const char *name, struct digest *id);
/* The same, and holds the entry. */
bool cache_use(const char *kind, const char *name, struct digest *id);
struct error *cache_remove_name(const char *kind, const char *name);
/* Adds the kind's names to choices, and returns text_suggest() of them. */
char *cache_suggest(const char *kind, const char *name, struct strings *choices);
/* Adds a field NAME=ID for each name, in version order, then =ID for each entry without one. */
struct error *cache_list(const char *kind, struct fields *entries);

/* Records and looks up the entry that was built from the inputs with this key. */
struct error *cache_remember(const char *kind, const struct digest *key, const struct digest *id);
bool cache_recall(const char *kind, const struct digest *key, struct digest *id);

/* Waits, with a notice, until no other process works on this key. Closing *fd unlocks it. */
struct error *cache_lock(const char *kind, const struct digest *key, int *fd);
/* Holds an item: takes its shared lock until this process ends. False if it is missing. */
bool cache_hold(const char *path);
/* Lets go of all items before that. */
void cache_release(void);

/*
 * From now on, the file name of each entry and log that this process or a fork of it creates is
 * appended to the file at path, so that its owner can remove them again. NULL stops that.
 */
void cache_set_journal(const char *path);
/* Call it before creating an item. It does nothing if the item exists. */
struct error *cache_note_new(const char *path);
