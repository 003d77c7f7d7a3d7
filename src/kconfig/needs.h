/* What pgboot's image needs from a kernel, and the consequence of each missing option. No I/O. */
#pragma once

#include "kconfig/kconfig.h"
#include "model/architecture.h"
#include "util/strings.h"

enum kconfig_level {
    KCONFIG_REQUIRED, /* the image cannot run unless it is built in */
    KCONFIG_OPTIONAL, /* some experiments cannot */
    KCONFIG_MODULAR,  /* likewise, but a module will do */
};

struct kconfig_need {
    const char *options; /* any one of these will do; today's name comes first */
    enum kconfig_level level;
    const char *setting; /* the only settings that need it, or NULL */
    const char *since;   /* the first version that has the option, or NULL if 2.6.9 has it */
    const char *until;   /* the first version that no longer has it, or NULL */
    const char *consequence;
};

/* The table, which kernel-configs/required.config must satisfy. It ends with {0}. */
extern const struct kconfig_need kconfig_needs[];

/* What arm64 needs besides, and kernel-configs/arm64/required.config must satisfy. */
extern const struct kconfig_need kconfig_needs_of_arm64[];

/* NULL if the config is for another, or does not say. */
const struct architecture *kconfig_architecture(const struct kconfig *config);

/*
 * Adds a message for each missing option: a problem if the image cannot run, and a warning if it is
 * only limited or its results are distorted. has_modules says whether the kernel's modules are
 * available. uses is NULL, or an experiment's settings, such as "filesystem=xfs". An option that
 * only one setting needs is then a problem if uses has that setting, and ignored otherwise.
 */
void kconfig_check(const struct kconfig *config, bool has_modules, const struct strings *uses,
                   struct strings *problems, struct strings *warnings);
