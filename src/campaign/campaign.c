#include "campaign/campaign.h"

#include "campaign/accelerator.h"
#include "campaign/attempt.h"
#include "campaign/folder.h"
#include "campaign/progress.h"
#include "common/file.h"
#include "common/interrupt.h"
#include "common/notice.h"
#include "common/settings.h"
#include "common/sha256.h"
#include "common/text.h"
#include "results/input.h"
#include "results/tables.h"

#include <stdlib.h>

/* How often in a row a boot may die without a new result before it, or its run, is given up. */
#define ATTEMPTS 2

struct campaign {
    struct setup setup;
    struct folder folder;
    struct database *database;
    struct progress progress;
    char *image;
    struct strings spoke;     /* the signatures of the kernels that have reached init */
    struct fields unbootable; /* by signature, why one that never has is not tried again */
};

static void campaign_free(struct campaign *campaign)
{
    if (campaign->database)
        database_free(campaign->database);
    folder_free(&campaign->folder);
    setup_free(&campaign->setup);
    free(campaign->image);
    strings_free(&campaign->spoke);
    fields_free(&campaign->unbootable);
}

/* A planned boot on its way through one or more attempts. */
struct voyage {
    struct campaign *campaign;
    const struct planned_boot *boot;
    struct strings keys; /* of its runs */
    bool *open;          /* for each run, whether it still lacks an outcome */
    size_t open_count;
};

static void voyage_free(struct voyage *voyage)
{
    strings_free(&voyage->keys);
    free(voyage->open);
}

static struct error *voyage_start(struct voyage *voyage)
{
    const struct planned_boot *boot = voyage->boot;
    const char *id = fields_get(&voyage->campaign->folder.campaign, "id");
    voyage->open = xcalloc(boot->run_count, sizeof(bool));
    for (size_t i = 0; i < boot->run_count; i++) {
        bool found = false;
        strings_add_owned(&voyage->keys, payload_run_key(id, boot->round, &boot->runs[i]));
        TRY(tables_has_run(voyage->campaign->database, voyage->keys.items[i], &found));
        voyage->open[i] = !found;
        voyage->open_count += !found;
    }
    return NULL;
}

/* The index of the run with this key, or the count of runs. */
static size_t find_run(const struct voyage *voyage, const char *key)
{
    size_t run = 0;
    while (run < voyage->keys.count && !text_equal(voyage->keys.items[run], key))
        run++;
    return run;
}

static void close_run(struct voyage *voyage, size_t run)
{
    if (run == voyage->keys.count || !voyage->open[run])
        return;
    voyage->open[run] = false;
    voyage->open_count--;
    progress_done(&voyage->campaign->progress, run);
}

static void observe(void *context, const char *type, const struct fields *fields)
{
    struct voyage *voyage = context;
    struct progress *progress = &voyage->campaign->progress;
    if (!type) {
        progress_tick(progress);
        return;
    }
    size_t run = find_run(voyage, fields_get(fields, "key"));
    const struct cell *cell = run < voyage->keys.count ? voyage->boot->runs[run].cell : NULL;
    if (text_equal(type, "step"))
        progress_step(progress, cell, fields_get_or(fields, "name", ""));
    if (!text_equal(type, "result") || !cell)
        return;
    close_run(voyage, run);
    AUTO_FREE char *described = progress_describe_cell(&voyage->campaign->setup.experiment, cell);
    if (!fields_equal(fields, "status", "ok"))
        notice_warning("%s: %s: %s", described, fields_get_or(fields, "status", ""),
                       fields_get_or(fields, "error", ""));
}

static void plan_open_runs(const struct voyage *voyage, struct payload *payload)
{
    struct planned_boot rest = {.round = voyage->boot->round};
    for (size_t i = 0; i < voyage->boot->run_count; i++)
        if (voyage->open[i])
            *ARRAY_PUSH(rest.runs, rest.run_count) = voyage->boot->runs[i];
    const struct campaign *campaign = voyage->campaign;
    payload_plan(payload, &campaign->setup, fields_get(&campaign->folder.campaign, "id"), &rest,
                 "reboot");
    free(rest.runs);
}

static struct error *boot_once(struct campaign *campaign, struct payload *payload,
                               struct attempt *attempt)
{
    const struct box *box = &campaign->setup.box;
    AUTO(driver) driver = {0};
    AUTO(session) session = {0};
    TRY(driver_open(&driver, box, campaign->folder.work));
    progress_step(&campaign->progress, NULL, "boot");
    TRY(payload_pack(payload, &campaign->setup, campaign->image, campaign->folder.work));
    struct launch launch = payload_launch(payload);
    TRY(session_start(&session, &driver, &launch));
    return attempt_watch(attempt, &session, settings_get_ms(&box->values, "boot_timeout", 0));
}

/* Fails the open runs of the attempt's job; only the one with this key, unless it is NULL. */
static struct error *give_up(struct voyage *voyage, struct attempt *attempt, const char *only,
                             const char *status, const char *cause)
{
    const struct rows *runs = &attempt->payload->job.runs;
    for (size_t i = 0; i < runs->count; i++) {
        const char *key = fields_get(&runs->items[i], "key");
        size_t run = find_run(voyage, key);
        if (!voyage->open[run] || (only && !text_equal(only, key)))
            continue;
        TRY(attempt_fail_run(attempt, &runs->items[i], status, cause));
        close_run(voyage, run);
    }
    return NULL;
}

/* failures counts the attempts in a row that have died with nothing new before that. */
static struct error *try_boot(struct voyage *voyage, const char *signature, int *failures)
{
    struct campaign *campaign = voyage->campaign;
    AUTO(payload) payload = {0};
    plan_open_runs(voyage, &payload);
    AUTO(attempt) attempt = {.payload = &payload,
                             .database = campaign->database,
                             .observe = observe,
                             .context = voyage,
                             .log = -1};
    TRY(attempt_open(&attempt, campaign->folder.logs));
    if (fields_get(&campaign->unbootable, signature))
        return give_up(voyage, &attempt, NULL, "boot-failed",
                       fields_get(&campaign->unbootable, signature));

    size_t open_before = voyage->open_count;
    TRY(boot_once(campaign, &payload, &attempt));
    if (attempt.spoke)
        strings_add_once(&campaign->spoke, signature);
    if (voyage->open_count == 0 || interrupted())
        return NULL;

    const char *cause = attempt.cause ? attempt.cause : "the boot ended without all of its results";
    notice_warning("kernel %s: %s", fields_get(&payload.job.settings, "kernel"), cause);
    *failures = voyage->open_count < open_before ? 1 : *failures + 1;
    if (*failures < ATTEMPTS)
        return NULL;
    *failures = 0;
    if (!strings_contain(&campaign->spoke, signature))
        fields_set(&campaign->unbootable, signature, cause);
    size_t culprit = find_run(voyage, attempt.running);
    if (culprit < voyage->keys.count && voyage->open[culprit])
        return give_up(voyage, &attempt, attempt.running, "guest-died", cause);
    return give_up(voyage, &attempt, NULL, "boot-failed", cause);
}

static struct error *run_boot(struct campaign *campaign, const struct planned_boot *boot)
{
    AUTO(voyage) voyage = {.campaign = campaign, .boot = boot};
    TRY(voyage_start(&voyage));
    AUTO_FREE char *signature = settings_signature(&boot->runs[0].cell->settings, SCOPE_BOOT);
    campaign->progress.boot = boot;
    for (int failures = 0; voyage.open_count > 0 && !interrupted();)
        TRY(try_boot(&voyage, signature, &failures));
    return NULL;
}

/* A process that was killed may have written a log and not yet the database. */
static struct error *collect_logs(struct campaign *campaign)
{
    AUTO(strings) names = {0};
    TRY(dir_list(campaign->folder.logs, &names));
    AUTO(collector) collector = {.database = campaign->database};
    TRY(collector_begin(&collector));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_resolve(campaign->folder.logs, names.items[i]);
        if (text_ends_with(path, ".log"))
            TRY(input_collect(path, &(struct input_options){0}, &collector));
    }
    return collector_commit(&collector);
}

static struct error *check_image(struct campaign *campaign)
{
    const char *hash =
        fields_get(materials_find(&campaign->setup.materials, "image", "image"), "sha256");
    struct digest digest;
    campaign->image = path_resolve(campaign->folder.objects, hash);
    TRY(sha256_of_file(campaign->image, &digest));
    if (!text_equal(digest.hex, hash))
        return error_failed("the campaign's image, %s, is damaged", campaign->image);
    return NULL;
}

static struct error *prepare(struct campaign *campaign, const struct wishes *wishes,
                             const char *path)
{
    struct setup *setup = &campaign->setup;
    TRY(folder_plan(&campaign->folder, path, wishes, setup));
    TRY(preflight_complete(setup));
    TRY(accelerator_choose(setup));
    folder_compare_box(&campaign->folder, setup);
    TRY(preflight_verdict(setup));
    TRY(folder_settle(&campaign->folder, setup));
    TRY(check_image(campaign));
    TRY(database_open(path, true, &campaign->database));
    return collect_logs(campaign);
}

static struct error *announce(struct campaign *campaign)
{
    const struct plan *plan = &campaign->setup.plan;
    struct progress *progress = &campaign->progress;
    progress->setup = &campaign->setup;
    progress->emulated = fields_equal(&campaign->setup.box.values, "accelerator", "tcg");
    for (size_t b = 0; b < plan->boot_count; b++) {
        AUTO(voyage) voyage = {.campaign = campaign, .boot = &plan->boots[b]};
        TRY(voyage_start(&voyage));
        for (size_t i = 0; i < plan->boots[b].run_count; i++)
            if (voyage.open[i])
                progress_expect(progress, &plan->boots[b], i);
    }
    if (campaign->folder.resumed)
        notice("resuming in %s: %zu of %zu runs are done", campaign->folder.path,
               plan->run_count - progress->runs_left, plan->run_count);
    else
        notice("the results go to %s", campaign->folder.path);
    if (progress->emulated && progress->runs_left)
        notice("QEMU emulates the CPU here, so the figures will show function, not speed");
    progress_start(progress);
    return NULL;
}

static struct error *judge(const struct campaign *campaign, const struct rows *runs)
{
    if (campaign->progress.runs_left)
        return error_failed("interrupted with %zu runs to go; `pgboot run -o %s` resumes",
                            campaign->progress.runs_left, campaign->folder.path);
    size_t failed = 0;
    for (size_t i = 0; i < runs->count; i++)
        failed += !fields_get(&runs->items[i], "tps");
    return failed ? error_failed("%zu of %zu runs failed", failed, runs->count) : NULL;
}

struct error *campaign_run(const struct wishes *wishes, const char *folder, struct rows *runs)
{
    AUTO(campaign) campaign = {.folder.lock = -1};
    interrupt_catch();
    TRY(prepare(&campaign, wishes, folder));
    TRY(announce(&campaign));
    const struct plan *plan = &campaign.setup.plan;
    for (size_t i = 0; i < plan->boot_count && !interrupted(); i++) {
        struct error *error = run_boot(&campaign, &plan->boots[i]);
        notice_progress_clear();
        TRY(error_wrap(error, "the campaign has stopped, and `pgboot run -o %s` resumes it",
                       folder));
    }
    TRY(tables_read_runs(campaign.database, runs));
    return judge(&campaign, runs);
}
