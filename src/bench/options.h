/* pgboot-bench's command line: one table behind the parser, the checks and --help. */
#pragma once

#include "script/program.h"
#include "util/fields.h"

enum protocol {
    PROTOCOL_SIMPLE,
    PROTOCOL_EXTENDED,
    PROTOCOL_PREPARED,
};

enum partition_method {
    PARTITION_NONE,
    PARTITION_RANGE,
    PARTITION_HASH,
    PARTITION_LIST, /* a run recognizes it, but -i cannot create it */
};

extern const char *const protocol_names[];
extern const char *const partition_method_names[]; /* NULL for PARTITION_NONE */

/* The options of -i. */
struct load_options {
    const char *steps;
    int64_t scale;
    int64_t fillfactor;
    bool quiet;
    bool unlogged;
    bool foreign_keys;
    int64_t partitions;
    enum partition_method partition_method; /* PARTITION_NONE if not given, which means range */
    const char *tablespace;
    const char *index_tablespace;
    int64_t jobs; /* the maximum number of server processes to use */
};

/* Start from {0}. Strings point into argv, and are NULL if the option was not given. */
struct options {
    bool help;
    bool version;
    bool initialize;
    bool check;
    bool list_builtins;
    const char *show_script;

    const char *host;
    const char *port;
    const char *user;
    const char *database;

    int64_t scale; /* 0 if not given */
    bool no_vacuum;
    bool vacuum_all;
    struct load_options load;

    struct script_option {
        bool is_file;
        const char *name; /* NAME[@WEIGHT] */
    } * scripts;
    size_t script_count;
    struct fields defines; /* in order; the last value of a name wins */
    enum dialect dialect;
    enum protocol protocol;
    int64_t clients;
    int64_t threads;      /* at most one for each client */
    int64_t transactions; /* per client; 0 under -T */
    int64_t duration_ns;  /* 0 under -t */
    int64_t warmup_ns;
    int64_t warmup_transactions; /* for each client; negative unless it was given */
    double rate;                 /* 0 for no limit */
    uint64_t seed;
    bool has_seed;
    bool reconnect;
    int64_t latency_limit_ns; /* or 0 */
    int64_t max_tries;        /* 0 for no limit */
    int64_t timeout_ns;       /* 0 for none, and negative for the default */
    bool exit_on_abort;       /* accepted for compatibility, and never read */

    const char *report;
    bool json;
    bool debug;
    bool per_command;
    bool failures_detailed;
    bool verbose_errors;
    int64_t progress_ns; /* or 0 */
    bool progress_timestamp;
    bool log;
    const char *log_prefix;
    int64_t aggregate_seconds; /* or 0 */
    double sampling_rate;      /* or 0 */
};

/* Fills in the defaults too. Every error is ERROR_INPUT. */
struct error *options_parse(struct options *options, int argc, char **argv);
void options_format_help(struct buf *text);
void options_free(struct options *options);
