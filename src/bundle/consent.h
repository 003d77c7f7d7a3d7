/* What a light bundle needs from whoever runs it: source trees, and permission to build. */
#pragma once

#include "experiment/experiment.h"
#include "util/error.h"

/* Links each name that the bundle's head needs, in its folder, to the path in NAME=PATH. */
struct error *bundle_link_needs(const char *folder, const struct fields *head,
                                const struct strings *paths);
/* Shows all that the experiment would fetch and build. Fails unless the user agrees, or has. */
struct error *bundle_ask(const char *bundle, const struct experiment *experiment, bool agreed);
