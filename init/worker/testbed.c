#include "init/worker/testbed.h"

#include "init/base/lowmem.h"
#include "init/base/step.h"
#include "init/machine/placement.h"
#include "init/machine/preemption.h"
#include "init/machine/tuning.h"
#include "init/postgres/cluster.h"
#include "init/postgres/dataset.h"
#include "model/settings.h"
#include "util/text.h"

#include <stdlib.h>

void testbed_reset(struct testbed *testbed)
{
    step_start(STEP_CLEAN);
    server_kill(&testbed->server);
    free(TAKE(testbed->loaded_for));
    free(TAKE(testbed->tuned_for));
}

static struct error *find_bindir(const struct job *job, const char *name, const char **bindir)
{
    const struct fields *build = rows_find(&job->builds, "name", name);
    *bindir = build ? fields_get_or(build, "bindir", "") : "/pg/default/bin";
    if (!build && !text_equal(name, "default"))
        return error_failed("this boot has no PostgreSQL build \"%s\"", name);
    return NULL;
}

static struct error *end_boot_on_error(struct testbed *testbed, struct error *error)
{
    testbed->unusable |= error != NULL;
    return error;
}

static struct error *stop(struct testbed *testbed, bool keep_data)
{
    testbed->warm = false;
    if (testbed->server.child.pid || testbed->storage.volumes[VOLUME_DATA].type)
        step_start(STEP_STOP);
    if (keep_data)
        return server_stop(&testbed->server);
    server_kill(&testbed->server);
    return end_boot_on_error(testbed, storage_release(&testbed->storage));
}

struct error *testbed_discard(struct testbed *testbed)
{
    free(TAKE(testbed->loaded_for));
    return stop(testbed, false);
}

static struct error *tune(struct testbed *testbed, const struct run_settings *settings)
{
    step_start(STEP_TUNE);
    TRY(end_boot_on_error(testbed, knobs_undo(&testbed->knobs)));
    placement_unpin();
    TRY(survey_check(&testbed->survey, settings, &testbed->knobs));
    TRY(preemption_apply("", fields_get(&testbed->survey.facts, "kernel.preempt"), settings,
                         &testbed->knobs));
    AUTO(strings) drives = {0};
    TRY(storage_find_disks(&testbed->storage, settings, &drives));
    return tuning_apply("", settings, &drives, &testbed->knobs);
}

/* Starts from a new file system, so that earlier runs leave no files or transaction ids behind. */
static struct error *load(struct testbed *testbed, const char *bindir,
                          const struct run_settings *settings)
{
    step_start(STEP_CREATE);
    TRY(storage_create(&testbed->storage, settings));
    /* The file system's module may have refused a parameter just now. */
    TRY(survey_check(&testbed->survey, settings, &testbed->knobs));
    TRY(cluster_create(bindir, settings, lowmem_applies(testbed->job)));
    if (lowmem_applies(testbed->job))
        lowmem_discard_files();
    TRY(server_start(&testbed->server, bindir, settings, &testbed->knobs));
    TRY(dataset_load(testbed->job, settings));
    testbed->after_load = write_counters_read(NULL);
    return NULL;
}

static bool is_unchanged(const struct testbed *testbed)
{
    step_start(STEP_INSPECT);
    struct write_counters now = write_counters_read(&testbed->after_load);
    return !write_counters_show_write(&testbed->after_load, &now);
}

/* Leaves the server running, with the data in memory or not, as the setting cache asks. */
static struct error *prepare_cache(struct testbed *testbed, const char *bindir,
                                   const struct run_settings *settings)
{
    bool cold = settings->cache == CACHE_COLD;
    if (cold) {
        TRY(stop(testbed, true));
        TRY(storage_drop_caches(&testbed->storage));
    }
    if (!testbed->server.child.pid)
        TRY(server_start(&testbed->server, bindir, settings, &testbed->knobs));
    if (!cold && !testbed->warm) {
        TRY(dataset_warm(settings));
        testbed->warm = true;
    }
    return NULL;
}

struct error *testbed_prepare(struct testbed *testbed, const struct run_settings *settings)
{
    AUTO_FREE char *data = settings_signature(settings->text, SCOPE_DATA);
    AUTO_FREE char *tuning = settings_signature(settings->text, SCOPE_SERVER);
    bool loaded = text_equal(testbed->loaded_for, data) && is_unchanged(testbed);
    bool tuned = text_equal(testbed->tuned_for, tuning);
    const char *bindir = NULL;
    if (!loaded || !tuned)
        TRY(stop(testbed, loaded));
    if (!tuned)
        TRY(tune(testbed, settings));
    replace_string(&testbed->tuned_for, tuning);
    TRY(find_bindir(testbed->job, settings->postgres, &bindir));
    if (!loaded)
        TRY(load(testbed, bindir, settings));
    replace_string(&testbed->loaded_for, data);

    return prepare_cache(testbed, bindir, settings);
}

struct error *testbed_run_before(struct testbed *testbed, const struct run_settings *settings)
{
    if (!settings->before)
        return NULL;
    testbed->warm = false;
    TRY(dataset_run_before(testbed->job, settings));
    if (settings->cache == CACHE_WARM)
        return NULL;
    const char *bindir = NULL;
    TRY(find_bindir(testbed->job, settings->postgres, &bindir));
    return prepare_cache(testbed, bindir, settings);
}
