/*
 * The settings of one run as C values, parsed once from their canonical text by the rows of
 * setting_table. That text stays the stored form, since configuration ids are hashes of it.
 */
#pragma once

#include "util/fields.h"

/* Each of these is in the order of the setting's words in the table. */
enum storage_kind {
    STORAGE_TMPFS,
    STORAGE_DISK,
};
enum connection_kind {
    CONNECTION_UNIX,
    CONNECTION_TCP,
};
enum cache_state {
    CACHE_WARM,
    CACHE_COLD,
};
enum client_driver {
    DRIVER_PGBOOT_BENCH,
    DRIVER_PGBENCH,
};
enum pooler_kind {
    POOLER_NONE,
    POOLER_PGBOUNCER,
};

/* An integer that is absent, or still a word such as "auto" or "2*cpus": see settings_derive(). */
#define SETTING_UNSET (-1)

/* It points into the fields that it was parsed from. A text that is absent is NULL. */
struct run_settings {
    const struct fields
        *text; /* all settings; pg.*, sysctl.* and the other families are only here */

    const char *kernel;
    const char *cmdline;

    const char *postgres;
    int64_t scale;
    bool unlogged;
    int64_t fillfactor;
    int64_t partitions;
    const char *partition_method;
    const char *initdb;
    const char *schema;
    const char *setup;
    const char *files;
    int64_t load_timeout_ms;
    enum storage_kind storage;
    const char *filesystem;
    const char *mount_options;
    bool wal_disk;
    const char *numa;

    const char *cpus;
    const char *smt; /* "yes", "no" or absent */
    const char *server_cpus;
    bool huge_pages;
    const char *transparent_huge_pages;
    const char *preempt;
    const char *governor;
    const char *energy_performance_preference;
    const char *io_scheduler;
    int64_t read_ahead_bytes;
    enum connection_kind connection;
    const char *pg_conf;

    const char *workload; /* absent in a query's run, once the settings are derived */
    const char *query;
    const char *before;
    int64_t clients;
    int64_t threads;
    int64_t duration_ms;
    int64_t warmup_ms;
    int64_t transactions;
    int64_t timeout_ms;
    double rate; /* 0 if it is absent */
    const char *protocol;
    bool reconnect;
    enum cache_state cache;
    enum client_driver driver;
    const char *client_cpus;
    enum pooler_kind pooler;
    const char *pooler_cpus;
    bool profile;
    int64_t seed;

    bool counted; /* no setting: init sets it in a boot whose instructions are counted */
};

struct run_settings run_settings_parse(const struct fields *text);

/* Whether the data or the WAL is on a disk. */
bool run_settings_use_disks(const struct run_settings *settings);
