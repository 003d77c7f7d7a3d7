/* What a plan asks of a PostgreSQL build: values of settings, libraries and extensions. */
#pragma once

#include "preflight/resolved_plan.h"

/* Owns its members. Start from {0}. */
struct server_needs {
    struct fields values;      /* each distinct pair; names lack "pg.", and may be "a|b" */
    struct strings required;   /* the names among them that have no "?" */
    struct fields places;      /* for those from pg_conf, "FILE:LINE" by "NAME=VALUE" */
    struct strings libraries;  /* to preload */
    struct strings extensions; /* that scripts create */
};

/* Gathers them from the configurations that use this build, once the scripts are resolved. */
void server_needs_list(const struct resolved_plan *resolved, const char *build,
                       struct server_needs *needs);
/* Adds the names after CREATE EXTENSION, outside comments and strings. */
void server_needs_add_extensions(const char *sql, struct strings *extensions);
/* Whether they go beyond the image's build, which has no contrib, time zones, lz4 or zstd. */
bool server_needs_exceed_image(const struct server_needs *needs);
bool server_needs_compression(const struct server_needs *needs);
void server_needs_free(struct server_needs *needs);
