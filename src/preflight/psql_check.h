/* Checks the user's psql scripts against the files that the guest will have, and a query's
 * settings. */
#pragma once

#include "preflight/resolved_plan.h"

/* Adds to the problems. Call it once the user's files are resolved. */
void psql_check(struct resolved_plan *resolved);
