/* The paths through a script whose instructions have all been read. Errors are ERROR_INPUT. */
#ifndef PGBOOT_SCRIPT_FLOW_H
#define PGBOOT_SCRIPT_FLOW_H

#include "script/program.h"

/* Fills in each instruction's within, otherwise and end. */
struct error *flow_link_branches(struct script *script);
/* Refuses an instruction that every path reaches on the wrong side of a pipeline's start. */
struct error *flow_check_pipelines(const struct script *script);

#endif
