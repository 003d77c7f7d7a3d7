/*
 * Chooses the scale, the shared buffers and max_connections for a box. The host does that if it
 * knows the box's size. Otherwise they are "auto", and each guest does it from its job's demand.
 */
#pragma once

#include "util/fields.h"

#define SIZING_AUTO "auto"
#define SIZING_BYTES_PER_SCALE (INT64_C(15) << 20)

/* The larger of two numbers of clients. */
struct client_count {
    int64_t fixed;
    int64_t per_1000_cpus; /* 0 unless the box's CPUs are unknown */
};

/* The most that any configuration asks for, so that all get the same sizes. Start from {0}. */
struct demand {
    struct client_count clients;
    struct client_count unpooled;
    int64_t auto_scale;     /* 1 if the scale has to grow with the clients */
    int64_t scale;          /* where it is a number */
    int64_t shared_buffers; /* bytes, where they are stated */
    int64_t wal;            /* bytes, where a workload writes */
    int64_t unfilled;       /* the percentage of a page that fillfactor leaves empty */
    int64_t on_tmpfs;       /* 1 or 0 */
};

/* What a box has, or what a plan needs. Sizes are in bytes; 0 is unknown. */
struct capacity {
    int cpus;
    int64_t memory;
    int64_t disk;
    int64_t wal_disk;
};

struct sizes {
    int64_t clients;
    int64_t scale; /* for "auto" */
    int64_t shared_buffers;
    int64_t max_connections;
    bool holds_data; /* the shared buffers do */
};

/* The size of pgbench's tables. fillfactor is not positive where it is unset. */
int64_t sizing_table_bytes(int64_t scale, int64_t fillfactor);

/* Adds a configuration. cpus is 0 if the box's are unknown. */
void demand_add(struct demand *demand, const struct fields *settings, bool writes, int cpus);
/* Sets the fields for a job's boot line. */
void demand_encode(const struct demand *demand, struct fields *boot);

/* An unknown memory or disk is no limit. */
struct sizes sizing_choose(const struct demand *demand, const struct capacity *box);
/* In the guest: sets in derived what a run's "auto" sizes mean. memory is MemTotal, in bytes. */
void sizing_derive(const struct fields *boot, const struct fields *settings, int cpus,
                   int64_t memory, struct fields *derived);
