/* Makes an unpacked bundle's experiment one that reads nothing outside its folder. */
#pragma once

#include "experiment/experiment.h"
#include "util/error.h"

/*
 * Checks and rewrites the folder's experiment.ini and "campaign", and fills the experiment. Scripts
 * are marked as bundled with this id. Unless it is light, so are its binaries, and its recipes are
 * removed, so that nothing is looked up, fetched, built or run on the host.
 */
struct error *bundle_seal(const char *folder, const char *id, bool light,
                          struct experiment *experiment);
