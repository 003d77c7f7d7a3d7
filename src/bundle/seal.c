#include "bundle/seal.h"

#include "bundle/portable.h"
#include "experiment/experiment_file.h"
#include "experiment/snapshot.h"
#include "format/rowfile.h"
#include "model/setting_files.h"
#include "preflight/origin.h"
#include "store/campaign_file.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>

/* They go into each job, whose other fields are the box's to set. */
#define HINTS ORIGIN_HINT "configured_preempt " ORIGIN_HINT "unknown_parameters"

static struct error *seal_artifact(struct artifact *artifact, const char *folder, const char *id,
                                   bool light)
{
    if (!origin_is_hash(artifact->sha256))
        return error_input("it has no SHA-256");
    if (portable_leads_out(artifact->name))
        return error_input("its name leads out of the bundle");
    struct fields extra = {0};
    FOR_EACH_FIELD (field, &artifact->extra)
        if (text_has_word(HINTS, field->name) ||
            ((origin_input_name(field) || origin_entry_name(field)) &&
             origin_is_hash(field->value)))
            fields_add(&extra, field->name, field->value);
    fields_free(&artifact->extra);
    artifact->extra = extra;
    replace_string(&artifact->bundled, !light || artifact->kind == ARTIFACT_FILE ? id : NULL);
    if (light)
        free(TAKE(artifact->reads_only));
    if (!light && artifact->kind == ARTIFACT_KERNEL &&
        !fields_get(&artifact->extra, ORIGIN_ENTRY ORIGIN_KERNEL_IMAGE))
        return error_input("it has no image");
    AUTO(strings) hashes = {0};
    if (artifact->bundled)
        origin_list_objects(artifact, &hashes);
    for (size_t i = 0; i < hashes.count; i++) {
        AUTO_FREE char *path = xformat("%s/objects/%s", folder, hashes.items[i]);
        if (!origin_is_hash(hashes.items[i]) || !file_exists(path))
            return error_input("the bundle lacks its object %.64s", hashes.items[i]);
    }
    return NULL;
}

/* A name that the bundle does not have would be looked for on this host. */
static struct error *check_names(const struct axis *axis, const struct artifacts *artifacts,
                                 bool light)
{
    AUTO(strings) names = {0};
    enum artifact_kind kind = text_equal(axis->name, "kernel")     ? ARTIFACT_KERNEL
                              : text_equal(axis->name, "postgres") ? ARTIFACT_POSTGRES
                                                                   : ARTIFACT_FILE;
    for (size_t i = 0; i < axis->values.count; i++) {
        if (kind == ARTIFACT_FILE)
            setting_files_list(axis->name, axis->values.items[i], &names);
        else
            strings_add(&names, axis->values.items[i]);
    }
    for (size_t i = 0; i < names.count; i++) {
        bool may_be_built = light && kind != ARTIFACT_FILE && !portable_leads_out(names.items[i]);
        if (!may_be_built && !artifacts_find(artifacts, kind, names.items[i]))
            return error_input("%s names \"%s\", which is not in the bundle", axis->name,
                               names.items[i]);
    }
    return NULL;
}

/* Even the checks of a recipe read its files, so it may name none of the user's. */
static struct error *check_recipe(const struct section *section)
{
    FOR_EACH_FIELD (line, &section->lines)
        if (text_has_word("source git config fragment patch toolchain", line->name) &&
            portable_leads_out(line->value))
            return error_input("[%s %s]: %s leads out of the bundle",
                               section_kind_names[section->kind], section->label, line->name);
    return NULL;
}

static struct error *seal_experiment(struct experiment *experiment,
                                     const struct artifacts *artifacts, bool light)
{
    struct axis *toolchain = experiment_axis(experiment, "toolchain");
    if (toolchain && !light)
        replace_string(&toolchain->values.items[0], "");
    if (toolchain && portable_leads_out(toolchain->values.items[0]))
        return error_input("toolchain leads out of the bundle");
    portable_keep_recipes(experiment, light ? artifacts : &(struct artifacts){0});
    FOR_EACH (section, experiment->sections, experiment->section_count)
        TRY(check_recipe(section));
    FOR_EACH (axis, experiment->axes, experiment->axis_count)
        TRY(check_names(axis, artifacts, light));
    return artifacts_image(artifacts) ? NULL : error_input("it has no image");
}

struct error *bundle_seal(const char *folder, const char *id, bool light,
                          struct experiment *experiment)
{
    AUTO(fields) head = {0};
    AUTO(artifacts) artifacts = {0};
    TRY(origin_read(folder, &head, &artifacts));
    FOR_EACH_ARTIFACT (artifact, &artifacts)
        TRY(error_wrap(seal_artifact(artifact, folder, id, light), "the %s \"%s\"",
                       artifact_kind_names[artifact->kind], artifact->name));

    AUTO_FREE char *path = path_resolve(folder, EXPERIMENT_FILE);
    AUTO(strings) problems = {0};
    experiment_read(experiment, path, ENCODING_RAW, &problems);
    if (problems.count)
        return error_input("%s", problems.items[0]);
    TRY(seal_experiment(experiment, &artifacts, light));
    AUTO(buf) text = {0};
    snapshot_format(experiment, &text);
    TRY(file_write(path, text.data, text.length));

    AUTO(rows) rows = {0};
    AUTO_FREE char *campaign = path_resolve(folder, CAMPAIGN_FILE);
    AUTO_FREE char *objects = path_resolve(folder, "objects");
    artifacts_encode(&artifacts, &rows);
    TRY(dir_create(objects));
    TRY(origin_link_kernels(&artifacts, objects));
    return rowfile_write(campaign, CAMPAIGN_FILE, &head, &rows);
}
