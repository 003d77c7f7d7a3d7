/* The options of initdb that the setting initdb may give. */
#pragma once

#include "util/fields.h"
#include "util/strings.h"

#define INITDB_NO_CHECKSUMS "--no-data-checksums"

/*
 * Sets a field for each option, under its long name, as in "--wal-segsize" = "64". A switch has the
 * value "". Fails for an option that is not for the user, or a value that the guest cannot honour.
 */
struct error *initdb_options_parse(const char *text, struct fields *options);
/* Adds the options as arguments. Joined by spaces, they are the setting's canonical text. */
void initdb_options_list(const struct fields *options, struct strings *arguments);

/* Fails for an option that this version of PostgreSQL lacks. */
struct error *initdb_options_check_version(const struct fields *options, const char *version);
/* The least min_wal_size and max_wal_size that the server accepts. setting may be NULL. */
int64_t initdb_options_least_wal(const char *setting);
