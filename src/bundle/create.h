/* `pgboot bundle`: packs a campaign so that a stranger can repeat it. */
#pragma once

#include "util/error.h"
#include "util/strings.h"

struct bundle_request {
    const char *results; /* the folder */
    const char *output;
    bool light;                 /* with recipes and hashes, and without binaries */
    const struct strings *kept; /* see struct privacy */
};

/* Fails, and writes nothing, if something private is in what it cannot change. */
struct error *bundle_create(const struct bundle_request *request);
