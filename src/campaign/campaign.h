/* The loop behind `pgboot run`: boot, collect, retry, until every planned run has an outcome. */
#ifndef PGBOOT_CAMPAIGN_CAMPAIGN_H
#define PGBOOT_CAMPAIGN_CAMPAIGN_H

#include "campaign/preflight.h"

/*
 * Starts or resumes the campaign in a results folder. It adds the folder's runs, as `pgboot export`
 * has them, also when it then returns an error because some are missing or failed.
 */
struct error *campaign_run(const struct wishes *wishes, const char *folder, struct rows *runs);

#endif
