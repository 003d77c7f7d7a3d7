#include "bundle/open.h"

#include "bundle/archive.h"
#include "bundle/consent.h"
#include "bundle/readme.h"
#include "bundle/seal.h"
#include "collect/results_db.h"
#include "host/notice.h"
#include "model/run_columns.h"
#include "preflight/origin.h"
#include "store/campaign_file.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>

void bundle_free(struct bundle *bundle)
{
    workdir_free(&bundle->work);
    fields_free(&bundle->head);
    free(bundle->id);
    free(bundle->experiment);
}

static struct error *refuse(const struct bundle *bundle, struct error *error)
{
    return error_wrap(error, "%s cannot be used as a bundle", bundle->path);
}

static struct error *unpack(struct bundle *bundle, const char *path)
{
    bundle->path = path;
    TRY(workdir_open(&bundle->work));
    return refuse(bundle, bundle_archive_read(path, bundle->work.path, &bundle->head, &bundle->id));
}

struct bundles {
    struct bundle *items;
    size_t count;
};

static void bundles_free(struct bundles *bundles)
{
    FOR_EACH (bundle, bundles->items, bundles->count)
        bundle_free(bundle);
    free(bundles->items);
}

struct error *bundle_load_results(const struct strings *paths, const struct result_options *options,
                                  struct result_set *results)
{
    AUTO(bundles) bundles = {xcalloc(paths->count, sizeof(struct bundle)), paths->count};
    AUTO(fields) unpacked = {0};
    for (size_t i = 0; i < paths->count; i++) {
        struct bundle *bundle = &bundles.items[i];
        if (!bundle_archive_is(paths->items[i]))
            continue;
        TRY(unpack(bundle, paths->items[i]));
        TRY(refuse(bundle, results_db_create(bundle->work.path)));
        fields_set(&unpacked, bundle->path, bundle->work.path);
    }
    struct result_options with_bundles = *options;
    with_bundles.unpacked = &unpacked;
    return load_results(paths, &with_bundles, results);
}

/* In any other campaign, the bundle's names would be looked up on this host. */
static struct error *check_own_campaign(const struct bundle *bundle, const char *folder)
{
    AUTO(fields) head = {0};
    AUTO(artifacts) artifacts = {0};
    TRY(origin_read(folder, &head, &artifacts));
    const struct artifact *image = artifacts_image(&artifacts);
    if (image && text_equal(image->bundled, bundle->id))
        return NULL;
    return error_input("%s contains another campaign than that of %s; use a new folder", folder,
                       bundle->path);
}

struct error *bundle_prepare_run(struct bundle *bundle, const struct bundle_repeat *repeat,
                                 struct run_options *options)
{
    TRY(unpack(bundle, options->experiment));
    bool light = fields_equal(&bundle->head, BUNDLE_LIGHT, "yes");
    if (!light && repeat->paths->count)
        return error_input("--with is for light bundles, and %s has all that it needs",
                           bundle->path);
    AUTO_FREE char *campaign = path_resolve(repeat->folder, CAMPAIGN_FILE);
    bool resumed = file_exists(campaign);
    if (resumed && !light) {
        options->experiment = NULL;
        return check_own_campaign(bundle, repeat->folder);
    }
    AUTO(experiment) experiment = {0};
    TRY(refuse(bundle, bundle_seal(bundle->work.path, bundle->id, light, &experiment)));
    if (light) {
        TRY(bundle_link_needs(bundle->work.path, &bundle->head, repeat->paths));
        TRY(bundle_ask(bundle->path, &experiment, repeat->agreed));
    }
    if (fields_equal(&bundle->head, BUNDLE_ACCELERATOR, ACCELERATOR_COUNT) && !resumed &&
        !options->count)
        notice("the sender's runs were counted; --count does the same");
    options->experiment = bundle->experiment = path_resolve(bundle->work.path, EXPERIMENT_FILE);
    options->stored_experiment = true;
    return NULL;
}
