/*
 * Takes the plan of each SELECT of a timed script. EXPLAIN runs right after the statement, in its
 * session, so it sees the same settings and tables and warms nothing for it. The clock stands
 * still.
 */
#pragma once

#include "format/psql_script.h"
#include "util/fields.h"

#define QUERY_PLANS_FOLDER "/tmp/plans"
/* With this line psql prints the text and waits for a line, while init starts or stops the clock.
 */
#define QUERY_PROMPT_TEXT "<pgboot-clock>"
#define QUERY_PROMPT "\\prompt " QUERY_PROMPT_TEXT " pgboot_clock\n"

/* Start from {0}, with a folder that is empty. */
struct query_plans {
    const char *folder;
    struct strings sources; /* "FILE:LINE" of each statement */
    size_t omitted;         /* statements beyond the limit */
};

/* Appends the script's text with an \i after each SELECT. Every line keeps its number. */
struct error *query_plans_add(struct query_plans *plans, const char *name, const char *text,
                              const struct psql_script *script, struct buf *changed);
/* After psql has ended: adds the facts of model/plan_facts.h. */
void query_plans_collect(const struct query_plans *plans, struct fields *facts);
void query_plans_free(struct query_plans *plans);
