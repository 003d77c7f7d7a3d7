#include "preflight/scripts.h"

#include "model/mix.h"
#include "preflight/psql_check.h"
#include "preflight/user_files.h"
#include "script/builtin.h"
#include "script/script.h"
#include "util/text.h"

/* Finds what would fail in the guest with this protocol, driver and variables. */
static struct error *check_cell(const struct script *script, const char *name,
                                const struct run_settings *settings)
{
    bool simple = text_equal(settings->protocol, "simple");
    bool pgbench = settings->driver == DRIVER_PGBENCH;
    if (simple)
        TRY(script_check_simple(script));
    if (pgbench)
        TRY(script_check_pgbench(script));
    AUTO(strings) variables = {0};
    /* pgbench sends NULL for a parameter that is not set. */
    script_required_variables(script, !simple && !pgbench, &variables);
    for (size_t i = 0; i < variables.count; i++) {
        AUTO_FREE char *setting = xformat("var.%s", variables.items[i]);
        if (!fields_get(settings->text, setting))
            return error_input("%s uses :%s before it sets it; give it a value as %s", name,
                               variables.items[i], setting);
    }
    return NULL;
}

/* Checks one script of a workload, in the configurations that run that workload. */
static struct error *check_script(const struct resolved_plan *resolved, const char *workload,
                                  const char *name)
{
    const char *text =
        script_builtin(name) ? script_builtin(name) : user_files_text(&resolved->artifacts, name);
    if (!text)
        return NULL;
    AUTO_PTR(script) script = NULL;
    TRY(script_compile(name, text, &script));
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count)
        if (text_equal(cell->typed.workload, workload))
            TRY(check_cell(script, name, &cell->typed));
    return NULL;
}

static bool may_write(const struct artifacts *artifacts, const struct run_settings *settings)
{
    const struct artifact *file = artifacts_find(artifacts, ARTIFACT_FILE, settings->workload);
    if (settings->query || settings->before)
        return true;
    return !(file ? text_equal(file->reads_only, "yes")
                  : text_equal(settings->workload, "select-only"));
}

void scripts_mark_cells(struct resolved_plan *resolved)
{
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        const struct pg_conf_file *conf = user_files_conf(resolved, cell->typed.pg_conf);
        cell->conf = conf ? &conf->settings : NULL;
        cell->writes = may_write(&resolved->artifacts, &cell->typed);
    }
}

void scripts_resolve(struct resolved_plan *resolved, const char *objects)
{
    user_files_resolve(resolved, objects);
    const struct axis *axis = experiment_axis(&resolved->experiment, "workload");
    for (size_t i = 0; i < axis->values.count; i++) {
        const char *workload = axis->values.items[i];
        AUTO(mix) mix = mix_parse(workload);
        FOR_EACH (script, mix.scripts, mix.count)
            diagnostics_add(&resolved->diagnostics,
                            axis_locate(axis, check_script(resolved, workload, script->name)));
    }
    psql_check(resolved);
    scripts_mark_cells(resolved);
}
