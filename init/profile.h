/* A flat profile: samples counted by the function that they fell in. */
#ifndef PGBOOT_INIT_PROFILE_H
#define PGBOOT_INIT_PROFILE_H

#include "common/fields.h"

struct profile;

/* root is "" in the guest. The caller frees the profile. */
struct profile *profile_new(const char *root);
/* The process must still run, or have been seen before, for a user address to get a name. */
void profile_add(struct profile *profile, int pid, uint64_t address, bool in_kernel);
/* Adds "program;function" with its samples for the most frequent, and the rest as "[other]". */
void profile_top(const struct profile *profile, size_t most, struct fields *top);
void profile_free(struct profile *profile);
DEFINE_AUTO_PTR(profile)

#endif
