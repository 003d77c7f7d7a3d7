/* Runs apt without root, on the host's package lists or on private ones. apt verifies all files. */
#pragma once

#include "host/workdir.h"
#include "model/architecture.h"
#include "util/fields.h"
#include "util/strings.h"

/* Start with only the architecture. Until an update, it has the host's sources and lists. */
struct apt {
    const struct architecture *architecture;
    struct workdir work;
    struct strings options;
    char *update_failure; /* why some private lists are missing, or NULL */
};

/* Whether the host is Debian, or has a source of Debian's. */
struct error *apt_has_debian(bool *has_debian);
/* Downloads private lists of the host's sources. Fails only if apt cannot be tried. */
struct error *apt_update(struct apt *apt);
/*
 * The same for a suite of Debian's and its security updates, from the Debian mirrors that the host
 * uses, or else from Debian's own.
 */
struct error *apt_update_suite(struct apt *apt, const char *suite);
/* Adds the record of each package whose name matches a regular expression. Fails if none does. */
struct error *apt_show(const struct apt *apt, const char *pattern, struct rows *packages);
/* Each package is NAME=VERSION. dir must be empty, and is so again after a failure. */
struct error *apt_download(const struct apt *apt, const struct strings *packages, const char *dir);
void apt_free(struct apt *apt);
