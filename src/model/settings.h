/*
 * The table of settings, behind parsing, planning and the reference page. A run's settings are
 * fields with canonical names and values; one that is absent is left as the system has it.
 */
#pragma once

#include "util/error.h"
#include "util/fields.h"

/* What must be redone when a setting changes, from the widest scope to the narrowest. */
enum scope {
    SCOPE_CAMPAIGN, /* not a property of a run, and so never an axis */
    SCOPE_BOOT,
    SCOPE_DATA,
    SCOPE_SERVER,
    SCOPE_RUN,
};

enum setting_type {
    TYPE_TEXT,
    TYPE_FILE,      /* a path. These three name files, which travel in the job */
    TYPE_FILE_LIST, /* paths with commas between them */
    TYPE_MIX,       /* see model/mix.h */
    TYPE_INITDB,    /* see model/initdb_options.h */
    TYPE_BOOL,
    TYPE_CHOICE,
    TYPE_COUNT,
    TYPE_PER_CPU, /* a count, or a multiple of the CPUs */
    TYPE_NUMBER,
    TYPE_DURATION,
    TYPE_SIZE,
    TYPE_CPUS, /* a count or a list */
    TYPE_CPU_LIST,
    TYPE_NUMA,
};

/* Where a setting's value goes in struct run_settings. */
struct setting_member {
    enum {
        MEMBER_NONE,
        MEMBER_TEXT,
        MEMBER_BOOL,
        MEMBER_INTEGER,
        MEMBER_REAL,
        MEMBER_ENUM,
    } type;
    size_t offset;
};

struct setting {
    const char *name; /* ends with "." for a family, such as "pg." */
    enum setting_type type;
    enum scope scope;
    const char *otherwise; /* the default value, or "" for none */
    struct setting_member member;
    const char *help;
    const char *words; /* the choices, or words that are allowed besides the type's values */
    int64_t min;       /* for counts, and in ms for durations */
    int64_t max;
    bool knob; /* the system may lack it, so "name?" can make it optional */
};

/* The same for every version of PostgreSQL, whatever its own default. */
#define SETTINGS_SHARED_BUFFERS_MB 128

/* The field that lists the names of optional knobs, with spaces between them. */
#define SETTINGS_OPTIONAL "optional"

/* The rows in the order of the reference page; the last has no name. */
extern const struct setting setting_table[];

/* The row for a canonical name, or NULL. */
const struct setting *setting_find(const char *name);
bool setting_is_family(const struct setting *setting);

/* Makes a name canonical, and notes a final "?". The caller frees *name. */
struct error *setting_parse_name(const char *text, char **name, bool *optional);
/* Makes a value of that setting canonical; "" means absent. The caller frees *value. */
struct error *setting_parse_value(const char *name, const char *text, char **value);

/* Sets a canonical value, or removes the setting if it is "". */
void settings_put(struct fields *settings, const char *name, const char *value);
/* Sets each default, except for SCOPE_CAMPAIGN. */
void settings_add_defaults(struct fields *settings);
void settings_mark_optional(struct fields *settings, const char *name);
bool settings_is_optional(const struct fields *settings, const char *name);
/* A duration's value in ms; otherwise, if it is absent or a word. */
int64_t settings_get_ms(const struct fields *settings, const char *name, int64_t otherwise);

/* The bytes of a server setting such as pg.shared_buffers, whose bare numbers count units. */
int64_t settings_get_pg_bytes(const struct fields *settings, const char *name, int64_t unit,
                              int64_t otherwise);
int64_t settings_get_shared_buffers(const struct fields *settings);

/* A key that two runs share if they agree on all settings of this scope or a wider one. */
char *settings_signature(const struct fields *settings, enum scope scope);

/* Whether a query or a number of transactions takes this setting's place. */
bool settings_is_ignored(const struct fields *settings, const char *name);
/* Sets in derived what follows from the CPUs online and from other settings, such as "auto". */
void settings_derive(const struct fields *settings, int cpus, struct fields *derived);

/* max_connections where it is not set. It must not vary with clients, or it would
 * confound a comparison of client counts. */
int64_t settings_default_connections(int box_cpus);
