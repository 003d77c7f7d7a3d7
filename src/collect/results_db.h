/*
 * Opens the results.db of a folder so that it has exactly the records of the folder's logs. Those
 * that it lacks or has wrong are taken from the logs. If it has one that they lack, it is refused.
 */
#pragma once

#include "collect/collector.h"

enum results_db_use {
    RESULTS_DB_READ,     /* the folder is left as it is; a private copy is repaired or made */
    RESULTS_DB_WRITE,    /* the folder is created if needed, and its database is repaired */
    RESULTS_DB_CAMPAIGN, /* the same, by the holder of the folder's lock */
};

/* Whether a campaign is running in the folder. */
bool results_db_is_live(const char *folder);

struct error *results_db_open(const char *folder, enum results_db_use use,
                              struct database **database);

/* For a folder that has only logs. */
struct error *results_db_create(const char *folder);

/* Feeds the records of a folder's database to a collector unchecked, for when its logs are lost. */
struct error *results_db_salvage(const char *folder, struct collector *collector);
