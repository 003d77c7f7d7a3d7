/* Rewrites an experiment so that it names nothing on the sender's machine. */
#pragma once

#include "bundle/privacy.h"
#include "experiment/experiment.h"
#include "preflight/artifacts.h"

/* Whether a name is absolute, or leads out of the folder that it is relative to. */
bool portable_leads_out(const char *name);

/*
 * Renames the artifacts whose names are such paths, in them and in the experiment, and notes that
 * in privacy. A recipe's patches and configs become objects. needs gets the names that now stand
 * for the sender's source trees, toolchains and imported files.
 */
void portable_rewrite(struct experiment *experiment, struct artifacts *artifacts,
                      struct privacy *privacy, struct strings *needs);
/* A setting's canonical value after that. The caller frees it. */
char *portable_setting(const struct privacy *privacy, const char *name, const char *value);
/* Removes the recipes of all other kernels and builds. */
void portable_keep_recipes(struct experiment *experiment, const struct artifacts *artifacts);
