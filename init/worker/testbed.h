/* The tuned machine and its loaded server. Between runs, it changes only what has to change. */
#pragma once

#include "format/job.h"
#include "init/machine/storage.h"
#include "init/postgres/server.h"
#include "init/postgres/write_counters.h"
#include "init/worker/survey.h"

/* Start from {0}, with job set. It lasts as long as the boot. */
struct testbed {
    const struct job *job;
    struct survey survey;
    struct knobs knobs;
    struct storage storage;
    struct server server;
    char *tuned_for;  /* the signature of the settings, or NULL */
    char *loaded_for; /* likewise */
    struct write_counters after_load;
    bool warm;
    bool unusable; /* something could not be undone, so the boot must end */
};

/* Tunes, loads and starts whatever a run with these settings needs. */
struct error *testbed_prepare(struct testbed *testbed, const struct run_settings *settings);
/* Stops the server and removes its data, so that the next run gets new ones. */
struct error *testbed_discard(struct testbed *testbed);
/* Runs the script of the setting before, if there is one. A cold cache is then emptied again. */
struct error *testbed_run_before(struct testbed *testbed, const struct run_settings *settings);
/* After a failure: the next run starts from nothing. */
void testbed_reset(struct testbed *testbed);
