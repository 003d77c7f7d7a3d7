#include "campaign/additions.h"

#include "experiment/defaults.h"
#include "preflight/resolver.h"
#include "util/text.h"

#include <inttypes.h>

/* The value of `profile` with which the campaign began, if it has changed since. */
#define FIRST_PROFILE "first_profile"

static const char *profile_of(const struct experiment *experiment)
{
    const struct axis *axis = experiment_axis(experiment, "profile");
    return axis && axis->values.count == 1 ? axis->values.items[0] : "";
}

void additions_keep_ids(struct plan *plan, const struct fields *campaign)
{
    const char *first = fields_get(campaign, FIRST_PROFILE);
    if (first)
        plan_name_cells_as_if(plan, "profile", first);
}

/* The symbols come with the image and the builds, so those are looked up once more. */
static void add_symbols(struct resolved_plan *resolved, const char *objects)
{
    struct artifacts *artifacts = &resolved->artifacts;
    if (artifacts_image(artifacts)->bundled) {
        strings_add(&resolved->diagnostics.problems,
                    "profiles cannot be added to a campaign that came in a bundle");
        return;
    }
    AUTO(artifacts) used = {0};
    FOR_EACH_ARTIFACT (artifact, artifacts)
        if (artifact->sha256 &&
            (artifact->kind == ARTIFACT_IMAGE || artifact->kind == ARTIFACT_POSTGRES))
            artifacts_add(&used, artifact->kind, artifact->name)->sha256 =
                xstrdup(artifact->sha256);
    FOR_EACH_ARTIFACT (old, &used)
        artifacts_remove(artifacts, old->kind, old->name);
    resolver_find(resolved, objects);
    FOR_EACH_ARTIFACT (old, &used) {
        struct artifact *now = artifacts_find(artifacts, old->kind, old->name);
        if (now && !now->sha256)
            now->lost_sha256 = xstrdup(old->sha256);
        else if (now && !text_equal(now->sha256, old->sha256))
            strings_addf(&resolved->diagnostics.problems,
                         "profiles cannot be added: the campaign's %s, %.12s, has been replaced by "
                         "%.12s, whose symbols do not fit it; use a new folder",
                         old->kind == ARTIFACT_IMAGE ? "image" : "PostgreSQL build", old->sha256,
                         now->sha256);
    }
}

static void check_clients(struct resolved_plan *resolved, const struct strings *old_clients)
{
    AUTO(plan) old = {0};
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        const struct run_settings *settings = &cell->typed;
        if (strings_contain(old_clients, fields_get_or(&cell->settings, "clients", ""))) {
            plan_add_cell(&old, &cell->settings);
            old.cells[old.cell_count - 1].writes = cell->writes;
        } else if (cell->writes && !settings->schema && settings->scale != SETTING_UNSET &&
                   settings->clients > settings->scale) {
            AUTO_FREE char *warning =
                xformat("this campaign keeps its scale of %" PRId64 ", so %" PRId64
                        " clients that write may wait for each other's rows",
                        settings->scale, settings->clients);
            strings_add_once(&resolved->diagnostics.warnings, warning);
        }
    }
    /* Guests that choose the sizes themselves do so for the most clients of the whole plan. */
    AUTO(fields) before = {0};
    AUTO(fields) after = {0};
    defaults_encode_demand(&old, &before);
    defaults_encode_demand(&resolved->plan, &after);
    bool grows = false;
    FOR_EACH_FIELD (field, &before)
        grows |= !fields_equal(&after, field->name, field->value);
    if (grows)
        strings_add(&resolved->diagnostics.changes,
                    "more clients than before would change the sizes that are \"auto\"");
}

void additions_apply(struct resolved_plan *resolved, const struct experiment *before,
                     struct fields *campaign, const char *objects)
{
    if (resolved->diagnostics.problems.count || resolved->diagnostics.changes.count)
        return;
    const struct strings *clients = &experiment_axis(before, "clients")->values;
    if (experiment_axis(&resolved->experiment, "clients")->values.count > clients->count)
        check_clients(resolved, clients);
    const char *profile = profile_of(before);
    if (!text_equal(profile, profile_of(&resolved->experiment))) {
        fields_set(campaign, FIRST_PROFILE, profile);
        add_symbols(resolved, objects);
    }
    additions_keep_ids(&resolved->plan, campaign);
}
