#include "bisect/bisect_step.h"

#include "experiment/run_key.h"
#include "model/run_columns.h"
#include "preflight/resolver.h"
#include "util/interrupt.h"
#include "util/text.h"

static void add_cell(const struct bisect_step *step, size_t cell, struct plan *plan)
{
    AUTO(fields) settings = {0};
    fields_merge(&settings, &step->cells->cells[cell].settings);
    fields_set(&settings, artifact_kind_names[step->kind], step->name);
    plan_add_cell(plan, &settings);
}

static void drop_profiled_runs(struct plan *plan)
{
    FOR_EACH (boot, plan->boots, plan->boot_count) {
        size_t kept = 0;
        for (size_t i = 0; i < boot->run_count; i++)
            if (boot->runs[i].repeat > 0)
                boot->runs[kept++] = boot->runs[i];
        plan->run_count -= boot->run_count - kept;
        boot->run_count = kept;
    }
}

static struct error *build(struct campaign *campaign, char **unbuilt)
{
    struct resolved_plan *resolved = &campaign->resolved;
    struct diagnostics *diagnostics = &resolved->diagnostics;
    struct strings *problems = &diagnostics->problems;
    resolver_find(resolved, campaign->folder.objects);
    if (!problems->count)
        diagnostics_add(diagnostics, resolver_build(resolved));
    /* A full disk, a lack of memory or Ctrl-C is no reason to skip this candidate. */
    if (problems->count && (diagnostics->host_at_fault || interrupted()))
        return error_failed("%s", problems->items[problems->count - 1]);
    preflight_check_cells(resolved);
    if (problems->count)
        *unbuilt = xstrdup(problems->items[0]);
    strings_free(problems);
    /* The warnings were shown for the two ends, and every commit would repeat them. */
    diagnostics->warnings_shown = diagnostics->warnings.count;
    return preflight_report(resolved);
}

struct error *bisect_step_prepare(const struct bisect_step *step, struct campaign *campaign,
                                  char **unbuilt)
{
    struct resolved_plan *resolved = &campaign->resolved;
    plan_free(&resolved->plan);
    for (size_t cell = 0; cell < step->cells->cell_count; cell++)
        if (step->cell == BISECT_STEP_ALL_CELLS || step->cell == cell)
            add_cell(step, cell, &resolved->plan);
    TRY(build(campaign, unbuilt));
    if (*unbuilt) {
        artifacts_remove(&resolved->artifacts, step->kind, step->name);
        return NULL;
    }
    plan_add_round(&resolved->plan, &resolved->experiment, step->round, NULL);
    if (!step->profiled)
        drop_profiled_runs(&resolved->plan);
    return results_dir_store_artifacts(&campaign->folder, resolved);
}

struct error *bisect_step_run(struct campaign *campaign)
{
    const struct plan *plan = &campaign->resolved.plan;
    struct scheduler *scheduler = &campaign->scheduler;
    scheduler->progress = (struct progress){.resolved = &campaign->resolved,
                                            .emulated = scheduler->progress.emulated};
    TRY(scheduler_expect(scheduler, plan->boots, plan->boot_count));
    TRY(scheduler_run(scheduler, plan->boots, plan->boot_count));
    return scheduler->progress.runs_left ? error_failed("interrupted") : NULL;
}

struct error *bisect_runs_load(struct bisect_runs *runs, const struct campaign *campaign,
                               const char *metric)
{
    bisect_runs_free(runs);
    TRY(campaign_load_runs(campaign, &runs->table));
    runs->campaign_id = results_dir_campaign_id(&campaign->folder);
    runs->measurements = measurements_make(&runs->table, dataframe_find(&runs->table, metric));
    return NULL;
}

void bisect_runs_free(struct bisect_runs *runs)
{
    measurements_free(&runs->measurements);
    dataframe_free(&runs->table);
}

double bisect_step_read(const struct bisect_step *step, size_t cell, const struct bisect_runs *runs,
                        const char **cause)
{
    AUTO(plan) plan = {0};
    add_cell(step, cell, &plan);
    const struct dataframe_column *keys = runs_column(&runs->table, COLUMN_KEY);
    const struct dataframe_column *errors = runs_column(&runs->table, COLUMN_ERROR);
    AUTO_FREE size_t *rows = NULL;
    size_t count = 0;
    *cause = "its runs lack the metric";
    for (size_t row = 0; row < runs->table.rows; row++) {
        struct run_key key;
        if (!run_key_parse(dataframe_text(keys, row), &key) || key.round != step->round ||
            !text_equal(key.campaign, runs->campaign_id) ||
            !text_equal(key.cell, plan.cells[0].id) ||
            runs->measurements.runs[row].use == USE_PROFILE)
            continue;
        *ARRAY_PUSH(rows, count) = row;
        if (dataframe_code(errors, row))
            *cause = dataframe_text(errors, row);
    }
    AUTO(boot_means) means = measurements_average(&runs->measurements, rows, count);
    return means.boot_count ? means.mean : 0;
}
