/* The user's scripts among the materials: workloads, schemas and set-up SQL. */
#ifndef PGBOOT_CAMPAIGN_SCRIPTS_H
#define PGBOOT_CAMPAIGN_SCRIPTS_H

#include "campaign/materials.h"

/* The scripts' part of materials_gather(). Each workload is compiled. */
void scripts_gather(struct materials *materials, const struct experiment *experiment,
                    struct plan *plan, const char *objects, struct findings *findings);

#endif
