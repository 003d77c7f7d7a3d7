#include "campaign/status.h"

#include "campaign/additions.h"
#include "campaign/until_sure.h"
#include "collect/results_db.h"
#include "experiment/run_key.h"
#include "format/rowfile.h"
#include "model/run_columns.h"
#include "model/run_status.h"
#include "results/load.h"
#include "store/tables.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

const char *campaign_state_name(enum campaign_state state)
{
    static const char *const names[] = {[CAMPAIGN_RUNNING] = "running",
                                        [CAMPAIGN_STOPPED] = "stopped",
                                        [CAMPAIGN_FINISHED] = "finished"};
    return names[state];
}

static void add_failure(struct campaign_status *status, struct campaign_failure failure)
{
    FOR_EACH (known, status->failures, status->failure_count) {
        if (known->is_boot == failure.is_boot && text_equal(known->kernel, failure.kernel) &&
            text_equal(known->status, failure.status)) {
            known->count++;
            return;
        }
    }
    failure.count = 1;
    *ARRAY_PUSH(status->failures, status->failure_count) = failure;
}

static void count_runs(struct campaign_status *status, const char *campaign_id)
{
    const struct dataframe *runs = &status->results.runs;
    for (size_t row = 0; row < runs->rows; row++) {
        struct run_key key;
        if (!run_key_parse(dataframe_text(runs_column(runs, COLUMN_KEY), row), &key) ||
            !text_equal(key.campaign, campaign_id))
            continue;
        const char *name = dataframe_text(runs_column(runs, COLUMN_STATUS), row);
        enum run_status outcome = run_status_parse(name);
        if (run_status_use(outcome) != USE_FAILED) {
            status->runs_done++;
            continue;
        }
        status->runs_failed++;
        status->runs_to_retry += outcome == RUN_GUEST_DIED || outcome == RUN_BOOT_FAILED;
        add_failure(status, (struct campaign_failure){
                                .kernel = dataframe_get(runs, "kernel", row),
                                .status = name,
                                .error = dataframe_text(runs_column(runs, COLUMN_ERROR), row)});
    }
}

static void count_boots(struct campaign_status *status)
{
    const struct dataframe *boots = &status->results.boots;
    for (size_t row = 0; row < boots->rows; row++) {
        const char *name = dataframe_get(boots, "status", row);
        const char *error = dataframe_get(boots, "error", row);
        status->boots_interrupted += text_equal(name, BOOT_INTERRUPTED);
        /* Without an error from the host, it is still running, or pgboot was killed. */
        if (text_equal(name, BOOT_NEVER_ENDED) && *error)
            add_failure(status, (struct campaign_failure){true, dataframe_get(boots, "kernel", row),
                                                          name, .error = error});
    }
}

/* Returns the seconds that the open runs would take by the plan's estimate. */
static double count_open(struct campaign_status *status, const struct plan *plan,
                         const struct fields *campaign)
{
    const struct dataframe_column *keys = runs_column(&status->results.runs, COLUMN_KEY);
    const char *accelerator = fields_get_or(campaign, PINNED_BOX "accelerator", "kvm");
    int cpus = (int)MIN_OF(MAX_OF(fields_get_int(campaign, PINNED_BOX "cpus", 2), 1), 4096);
    double seconds = 0;
    FOR_EACH (boot, plan->boots, plan->boot_count) {
        size_t open = 0;
        for (size_t i = 0; i < boot->run_count; i++) {
            AUTO_FREE char *key =
                run_key_format(run_key_of(fields_get(campaign, "id"), boot->round, &boot->runs[i]));
            if (keys && intern_find(&keys->texts, key, strlen(key)))
                continue;
            open++;
            struct cost cost =
                resource_estimate_cost(boot, i, cpus, !text_equal(accelerator, "kvm"));
            seconds += cost.measured + cost.overhead;
        }
        status->runs_left += open;
        status->boots_left += open > 0;
        status->boots_done += open == 0;
    }
    return seconds;
}

static struct error *compare_with_plan(struct campaign_status *status, const char *folder,
                                       const struct fields *campaign)
{
    AUTO(experiment) experiment = {0};
    AUTO(plan) plan = {0};
    TRY(results_dir_read_experiment(folder, campaign, &experiment));
    TRY(plan_expand(&plan, &experiment));
    FOR_EACH (cell, plan.cells, plan.cell_count) {
        cell->writes = !text_equal(cell->typed.workload, "select-only");
        cell->typed.counted = fields_equal(campaign, PINNED_BOX "accelerator", ACCELERATOR_COUNT);
    }
    additions_keep_ids(&plan, campaign);
    plan_order(&plan, &experiment);
    status->seconds_left = count_open(status, &plan, campaign);
    return NULL;
}

/* The campaign itself knows its pace, and the rounds that --until-sure has added. */
static void take_progress(struct campaign_status *status, const char *folder, bool running)
{
    AUTO_FREE char *path = path_resolve(folder, PROGRESS_FILE);
    AUTO(fields) head = {0};
    error_ignore(rowfile_read(path, PROGRESS_FILE, &head, &status->under_way),
                 "the plan's estimate has to do");
    if (!running)
        rows_free(&status->under_way);
    if (status->is_bisection)
        return;
    int64_t open = (int64_t)(status->runs_left + status->runs_to_retry);
    int64_t done = (int64_t)(status->runs_done + status->runs_failed);
    int64_t more = fields_get_int(&head, "runs", 0) - done - (int64_t)status->runs_left;
    if (status->adds_rounds && more > 0) {
        status->runs_left += (size_t)more;
        open += more;
    }
    int64_t known = fields_get_int(&head, "runs_left", 0);
    double seconds = (double)fields_get_int(&head, "seconds_left", 0);
    double age = (double)time(NULL) - (double)fields_get_int(&head, "written", 0);
    if (status->under_way.count)
        status->seconds_left = seconds > 0 ? MAX_OF(seconds - MAX_OF(age, 0), 1) : NAN;
    else if (seconds > 0 && known > 0)
        status->seconds_left = seconds * (double)open / (double)known;
    else if (open && !(status->seconds_left > 0))
        status->seconds_left = NAN;
}

struct error *campaign_status_read(const char *folder, struct campaign_status *status)
{
    AUTO_FREE char *path = path_resolve(folder, CAMPAIGN_FILE);
    AUTO_FREE char *bisection = path_resolve(folder, BISECT_FILE);
    if (!file_exists(path))
        return error_input("%s has no campaign; `pgboot run -o DIR` starts one", folder);
    /* Before the results, so that a campaign which ends meanwhile does not seem to have stopped. */
    bool running = results_db_is_live(folder);
    AUTO(fields) campaign = {0};
    AUTO(rows) artifacts = {0};
    TRY(campaign_file_read(path, &campaign, &artifacts));
    AUTO(until_sure) until_sure = {0};
    TRY(until_sure_open(&until_sure, folder, NULL));
    status->adds_rounds = until_sure.wanted;
    fields_merge(&status->until_sure, &until_sure.arguments);

    AUTO(strings) paths = STRINGS(folder);
    TRY(load_results(&paths, &(struct result_options){.boots = true, .records = "facts samples"},
                     &status->results));
    count_runs(status, fields_get(&campaign, "id"));
    count_boots(status);
    status->is_bisection = file_exists(bisection);
    status->seconds_left = NAN;
    if (!status->is_bisection)
        TRY(compare_with_plan(status, folder, &campaign));
    take_progress(status, folder, running);
    bool open = status->runs_left || status->runs_to_retry || status->adds_rounds;
    status->state = running                        ? CAMPAIGN_RUNNING
                    : open || status->is_bisection ? CAMPAIGN_STOPPED
                                                   : CAMPAIGN_FINISHED;
    return NULL;
}

void campaign_status_free(struct campaign_status *status)
{
    result_set_free(&status->results);
    rows_free(&status->under_way);
    fields_free(&status->until_sure);
    free(status->failures);
}
