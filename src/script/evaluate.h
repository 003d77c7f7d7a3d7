/* Carries out a script's instructions for one client. Allocates only while buffers still grow. */
#ifndef PGBOOT_SCRIPT_EVALUATE_H
#define PGBOOT_SCRIPT_EVALUATE_H

#include "script/program.h"

/* Errors are ERROR_FAILED, and name the place in the script. */
struct error *evaluate_set(const struct script *script, const struct instruction *set,
                           struct scope *scope);
struct error *evaluate_sleep(const struct script *script, const struct instruction *sleep,
                             struct scope *scope, int64_t *nanoseconds);

/* Replaces text with the statement, its variables filled in. One that is not set stays as it is. */
void evaluate_text(const struct statement *statement, struct scope *scope, struct buf *text);
/* Stores a text for each reference of the statement. They belong to the variables. */
struct error *evaluate_parameters(const struct script *script, const struct instruction *sql,
                                  struct scope *scope, const char **values);

#endif
