/* A disk that works through a campaign by itself, and keeps the results. */
#ifndef PGBOOT_CAMPAIGN_STANDALONE_H
#define PGBOOT_CAMPAIGN_STANDALONE_H

#include "campaign/preflight.h"

/* Writes its image to path, and appends what the user is to do with it. */
struct error *standalone_build(const struct wishes *wishes, const char *path, struct buf *advice);

#endif
