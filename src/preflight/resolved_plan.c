#include "preflight/resolved_plan.h"

#include <stdlib.h>

void diagnostics_add(struct diagnostics *diagnostics, struct error *error)
{
    if (!error)
        return;
    strings_add_once(&diagnostics->problems, error->message);
    diagnostics->host_at_fault |= error->reason == REASON_HOST_RESOURCES;
    error_free(error);
}

void diagnostics_free(struct diagnostics *diagnostics)
{
    strings_free(&diagnostics->problems);
    strings_free(&diagnostics->warnings);
    strings_free(&diagnostics->changes);
}

void resolved_plan_free(struct resolved_plan *resolved)
{
    experiment_free(&resolved->experiment);
    box_free(&resolved->box);
    plan_free(&resolved->plan);
    artifacts_free(&resolved->artifacts);
    diagnostics_free(&resolved->diagnostics);
    free(resolved->oldest_kernel);
    fields_free(&resolved->kept_defaults);
    fields_free(&resolved->demand);
    while (resolved->confs) {
        AUTO_FREE struct named_conf *first = resolved->confs;
        resolved->confs = first->next;
        free(first->name);
        pg_conf_file_free(&first->conf);
    }
}
