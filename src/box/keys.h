/* The keys of a box file, as a table, and the canonical form of their values. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

/* A results folder's copy has these in place of the keys that say how the box is reached. */
#define BOX_ACCESS_FILE "access_file"
#define BOX_ACCESS_ENCODING "access_encoding"

enum key_type {
    KEY_TEXT,
    KEY_CHOICE,
    KEY_BOOL,
    KEY_NUMBER,
    KEY_RATE,
    KEY_PORT,
    KEY_SIZE,
    KEY_DURATION,
    KEY_PATH,
    KEY_COMMAND,
    KEY_MAC,
    KEY_FINGERPRINT,
    KEY_URL,
    KEY_TTY,
    KEY_ARCHITECTURE,
};

/* Each kind of box accepts some of these groups of keys. */
enum key_group {
    KEYS_COMMON = 1 << 0,
    KEYS_QEMU = 1 << 1,
    KEYS_ACCELERATOR = 1 << 2,
    KEYS_REAL = 1 << 3,
    KEYS_PXE = 1 << 4,
    KEYS_LAVA = 1 << 5,
    KEYS_SSH = 1 << 6,
};

struct box_key {
    const char *name; /* as in struct box */
    enum key_group group;
    enum key_type type;
    bool may_change; /* it cannot affect a measurement, so it may differ when a campaign resumes */
    const char *default_value;
    const char *choices;
};

/* Ends with {0}. */
extern const struct box_key box_keys[];

/* NULL if there is none. */
const struct box_key *box_key_find(const char *name);
/* Whether the key, which must exist, is one that an access_file supplies. */
bool box_key_is_access(const char *name);
/* The caller frees *value. */
struct error *box_key_parse(const struct box_key *key, const char *text, const char *folder,
                            char **value);
/* The key as the user writes it: "cpus", or "[console] port". The caller frees it. */
char *box_key_label(const char *name);
