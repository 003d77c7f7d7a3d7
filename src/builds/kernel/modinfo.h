/* Reads a kernel module's release and dependencies from its ELF sections. No I/O. */
#pragma once

#include "model/architecture.h"
#include "util/buf.h"
#include "util/error.h"
#include "util/strings.h"

/* Owns its strings. Start from {0}. */
struct modinfo {
    const struct architecture *architecture;
    char *release;           /* of the kernel that it was built for, or NULL */
    struct strings depends;  /* its hard dependencies */
    struct strings softdeps; /* its soft dependencies: modules or aliases */
    bool strippable;         /* it has debug sections and no signature */
};

/* Takes a module that is not compressed. The error does not name the file. */
struct error *modinfo_parse(const struct buf *module, struct modinfo *info);
void modinfo_free(struct modinfo *info);
