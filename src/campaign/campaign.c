#include "campaign/campaign.h"

#include "analysis/compare/wording.h"
#include "box/qemu_count.h"
#include "campaign/until_sure.h"
#include "collect/results_db.h"
#include "host/notice.h"
#include "model/run_columns.h"
#include "model/run_status.h"
#include "preflight/origin.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"

#include <stdlib.h>

void campaign_free(struct campaign *campaign)
{
    scheduler_free(&campaign->scheduler);
    if (campaign->database)
        database_free(campaign->database);
    results_dir_free(&campaign->folder);
    resolved_plan_free(&campaign->resolved);
    free(campaign->image);
    free(campaign->origin);
}

static struct error *check_image(struct campaign *campaign)
{
    const char *hash = artifacts_image(&campaign->resolved.artifacts)->sha256;
    struct digest digest;
    campaign->image = path_resolve(campaign->folder.objects, hash);
    TRY(sha256_of_file(campaign->image, &digest));
    if (!text_equal(digest.hex, hash))
        return error_failed("the campaign's image, %s, is damaged", campaign->image);
    return NULL;
}

struct error *campaign_plan(struct campaign *campaign, const struct run_options *options,
                            const char *folder)
{
    TRY(results_dir_plan(&campaign->folder, folder, options, &campaign->resolved));
    until_sure_check(options->until_sure, &campaign->resolved);
    campaign->origin = campaign->folder.resumed ? NULL : origin_of(options->experiment);
    campaign->jobs = options->jobs;
    if (options->jobs > 1 && !box_counts(&campaign->resolved.box))
        diagnostics_add(&campaign->resolved.diagnostics,
                        error_input("--jobs needs --count: timed boots would disturb each other"));
    return preflight_check(&campaign->resolved);
}

struct error *campaign_claim(struct campaign *campaign)
{
    struct resolved_plan *resolved = &campaign->resolved;
    TRY(preflight_build(resolved));
    results_dir_compare_box(&campaign->folder, resolved);
    if (campaign->origin)
        origin_compare(resolved, campaign->origin);
    TRY(preflight_report(resolved));
    TRY(results_dir_claim(&campaign->folder));
    /* Before the campaign's files are rewritten, since a log may be of a newer format. */
    return results_db_open(campaign->folder.path, RESULTS_DB_CAMPAIGN, &campaign->database);
}

struct error *campaign_open(struct campaign *campaign)
{
    struct resolved_plan *resolved = &campaign->resolved;
    if (campaign->origin)
        origin_move(&resolved->artifacts, campaign->origin, campaign->folder.objects);
    TRY(results_dir_store(&campaign->folder, resolved));
    TRY(check_image(campaign));
    preflight_show_defaults(resolved);
    resolved->begun = true;
    campaign->scheduler = (struct scheduler){.resolved = resolved,
                                             .folder = &campaign->folder,
                                             .database = campaign->database,
                                             .image = campaign->image,
                                             .jobs = campaign->jobs};
    struct progress *progress = &campaign->scheduler.progress;
    progress->resolved = resolved;
    progress->emulated = box_counts(&campaign->resolved.box) ||
                         fields_equal(&resolved->box.values, "accelerator", "tcg");
    return NULL;
}

static struct error *announce(struct campaign *campaign)
{
    const struct plan *plan = &campaign->resolved.plan;
    struct progress *progress = &campaign->scheduler.progress;
    TRY(scheduler_expect(&campaign->scheduler, plan->boots, plan->boot_count));
    if (campaign->folder.resumed)
        notice("resuming in %s: %zu of %zu runs are done", campaign->folder.path,
               plan->run_count - progress->runs_left, plan->run_count);
    else
        notice("the results go to %s", campaign->folder.path);
    if (box_counts(&campaign->resolved.box) && progress->runs_left)
        notice("%s", WORDING_COUNTED);
    else if (progress->emulated && progress->runs_left)
        notice("QEMU runs without KVM, so the runs are emulated: not a measure of speed; "
               "--count gives exact counts of instructions instead");
    return NULL;
}

struct error *campaign_load_runs(const struct campaign *campaign, struct dataframe *runs)
{
    AUTO(result_set) all = {0};
    TRY(results_dir_load(&campaign->folder, &all));
    const struct dataframe_column *imported = runs_column(&all.runs, COLUMN_IMPORTED_FROM);
    AUTO_FREE bool *measured = xcalloc(all.runs.rows, sizeof(*measured));
    for (size_t row = 0; row < all.runs.rows; row++)
        measured[row] = !dataframe_code(imported, row);
    dataframe_free(runs);
    dataframe_append(runs, &all.runs, measured);
    return NULL;
}

static struct error *check_outcome(const struct campaign *campaign, const struct dataframe *runs)
{
    size_t left = campaign->scheduler.progress.runs_left;
    if (left)
        return error_failed("interrupted with %zu run%s to go; `pgboot run -o %s` resumes", left,
                            text_plural(left), campaign->folder.word);
    size_t failed = 0;
    const struct dataframe_column *status = runs_column(runs, COLUMN_STATUS);
    for (size_t row = 0; row < runs->rows; row++)
        failed += run_status_use(run_status_parse(dataframe_text(status, row))) == USE_FAILED;
    return failed ? error_failed("%zu of %zu runs failed", failed, runs->rows) : NULL;
}

struct error *campaign_run(const struct run_options *options, const char *folder,
                           struct dataframe *runs)
{
    AUTO(campaign) campaign = {.folder.lock = -1};
    interrupt_catch();
    AUTO_FREE char *bisect_file = path_resolve(folder, BISECT_FILE);
    if (file_exists(bisect_file))
        return error_input(
            "%s contains a bisection; resume it with `pgboot bisect`, or choose another "
            "directory with -o",
            folder);
    AUTO(until_sure) until_sure = {0};
    TRY(until_sure_open(&until_sure, folder, options->until_sure));
    TRY(campaign_plan(&campaign, options, folder));
    TRY(campaign_claim(&campaign));
    TRY(campaign_open(&campaign));
    TRY(until_sure_save(&until_sure));
    TRY(announce(&campaign));
    const struct plan *plan = &campaign.resolved.plan;
    struct error *error = scheduler_run(&campaign.scheduler, plan->boots, plan->boot_count);
    if (!error)
        error = until_sure_run(&until_sure, &campaign.scheduler, &campaign.resolved.plan);
    notice_progress_clear();
    TRY(error_wrap(error, "the campaign has stopped, and `pgboot run -o %s` resumes it",
                   campaign.folder.word));
    TRY(campaign_load_runs(&campaign, runs));
    return check_outcome(&campaign, runs);
}
