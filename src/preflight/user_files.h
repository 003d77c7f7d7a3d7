/* Makes an artifact of each file that a setting names, from the user's file or the stored copy. */
#pragma once

#include "preflight/resolved_plan.h"

/* objects is the folder with a resumed campaign's copies, or NULL. Errors are added to problems. */
void user_files_resolve(struct resolved_plan *resolved, const char *objects);

/* The text of a script or of pg_conf; NULL for a data file, or one that could not be read. */
const char *user_files_text(const struct artifacts *artifacts, const char *name);
/* The pg_conf of that name, which may be NULL; NULL if there is none. */
const struct pg_conf_file *user_files_conf(const struct resolved_plan *resolved, const char *name);
