#include "preflight/server_check.h"

#include "builds/postgres/postgres_probe.h"
#include "model/initdb_options.h"
#include "preflight/server_needs.h"
#include "preflight/setting_names.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PROBLEMS 50

struct server_trial {
    struct postgres_probe probe;
    struct server_needs needs;
    char *title;
    struct strings *problems;
};

static void server_trial_free(struct server_trial *trial)
{
    postgres_probe_free(&trial->probe);
    server_needs_free(&trial->needs);
    free(trial->title);
}

/* One of the names in "a|b" has to accept the value. "?" excuses only that none exists. */
static void check_value(struct server_trial *trial, const struct field *setting)
{
    AUTO(strings) names = strings_of_split(setting->name, "|");
    AUTO_PTR(error) refusal = NULL;
    for (size_t i = 0; i < names.count; i++) {
        AUTO_PTR(error) error =
            postgres_probe_set(&trial->probe, &(struct field){names.items[i], setting->value}, 1);
        if (!error)
            return;
        if (!refusal && postgres_probe_has_setting(&trial->probe, names.items[i]))
            refusal = TAKE(error);
    }
    AUTO_FREE char *pair = xformat("%s=%s", setting->name, setting->value);
    const char *place = fields_get(&trial->needs.places, pair);
    if (place) {
        strings_addf(trial->problems, "%s: %s %s %s%s%s", place, trial->title,
                     refusal ? "refuses" : "has no setting", setting->name, refusal ? ": " : "",
                     refusal ? refusal->message : "");
    } else if (refusal) {
        strings_addf(trial->problems, "%s refuses pg.%s = %s: %s", trial->title, setting->name,
                     setting->value, refusal->message);
    } else if (strings_contain(&trial->needs.required, setting->name)) {
        AUTO_FREE char *start = xformat(SETTING_NAMES_MISSING, trial->title, "pg.", setting->name);
        for (size_t i = 0; i < trial->problems->count; i++)
            if (text_after(trial->problems->items[i], start))
                return;
        strings_addf(trial->problems, "%s" SETTING_NAMES_OPTIONAL, start);
    }
}

/* Halves the list until it has found the settings at fault, so a good list takes one process. */
static void check_values(struct server_trial *trial, const struct field *settings, size_t count)
{
    if (count == 0 || trial->problems->count >= MAX_PROBLEMS)
        return;
    if (count == 1) {
        check_value(trial, settings);
        return;
    }
    AUTO_PTR(error) error = postgres_probe_set(&trial->probe, settings, count);
    if (!error)
        return;
    check_values(trial, settings, count / 2);
    check_values(trial, settings + count / 2, count - count / 2);
}

static void check_files(struct server_trial *trial, const char *kind, const struct strings *names,
                        const char *suffix)
{
    AUTO(strings) present = {0};
    for (size_t i = 0; i < trial->probe.files.count; i++) {
        const char *file = trial->probe.files.items[i];
        if (text_ends_with(file, suffix))
            strings_add_owned(&present, xstrndup(file, strlen(file) - strlen(suffix)));
    }
    for (size_t i = 0; i < names->count; i++) {
        const char *name = path_name(names->items[i]);
        if (strings_contain(&present, name) ||
            (text_ends_with(name, suffix) && strings_contain(&trial->probe.files, name)))
            continue;
        AUTO_FREE char *hint = text_suggest(name, &present);
        strings_addf(trial->problems, "%s has no %s \"%s\"%s", trial->title, kind, name, hint);
    }
}

static void check_build(struct resolved_plan *resolved, const struct artifact *build,
                        const char *image)
{
    AUTO(server_trial) trial = {.title = xformat("the PostgreSQL build \"%s\"", build->name),
                                .problems = &resolved->diagnostics.problems};
    server_needs_list(resolved, build->name, &trial.needs);
    /* Its limit is this host's stack size, not the guest's. */
    while (fields_get(&trial.needs.values, "max_stack_depth"))
        fields_remove(&trial.needs.values, "max_stack_depth");
    if (!trial.needs.values.count && !trial.needs.extensions.count)
        return;
    const char *own = build->archive_sha256
                          ? fields_get(&resolved->artifacts.copies, build->archive_sha256)
                          : build->archive;
    AUTO(strings) archives = STRINGS(image, own);
    AUTO_PTR(error) error = postgres_probe_open(&trial.probe, &archives, build->bindir);
    if (error) {
        AUTO_FREE char *warning = xformat("%s does not run on this host, so its values and "
                                          "libraries are checked only in the guest: %s",
                                          trial.title, error->message);
        strings_add_once(&resolved->diagnostics.warnings, warning);
        return;
    }
    check_values(&trial, trial.needs.values.items, trial.needs.values.count);
    check_files(&trial, "library", &trial.needs.libraries, ".so");
    check_files(&trial, "extension", &trial.needs.extensions, ".control");
}

/* What the build needs to create this configuration's data. */
static struct error *check_data(const struct artifact *build, const struct run_settings *settings)
{
    AUTO(fields) options = {0};
    TRY(initdb_options_parse(settings->initdb ? settings->initdb : "", &options));
    TRY(initdb_options_check_version(&options, build->version));
    bool on_musl = build->libc && text_after(build->libc, "musl");
    if (on_musl && fields_equal(&options, "--locale-provider", "icu"))
        return error_input("it has no ICU for initdb; import an installation that has");
    if (on_musl && fields_equal(&options, "--lc-collate", "C.UTF-8"))
        return error_input("musl would turn initdb's --lc-collate=C.UTF-8 into C");
    if (settings->partitions > 0 && !settings->schema && strtol(build->version, NULL, 10) < 11)
        return error_input("partitions needs PostgreSQL 11 or later");
    return NULL;
}

void server_check(struct resolved_plan *resolved)
{
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        const struct artifact *build =
            artifacts_find(&resolved->artifacts, ARTIFACT_POSTGRES, cell->typed.postgres);
        if (build && build->version)
            diagnostics_add(&resolved->diagnostics, error_wrap(check_data(build, &cell->typed),
                                                               "the PostgreSQL build \"%s\" is %s",
                                                               build->name, build->version));
    }
    /* A resumed campaign's image is not among the copies, but was checked when it started. */
    const char *sha256 = artifacts_image(&resolved->artifacts)->sha256;
    const char *image = sha256 ? fields_get(&resolved->artifacts.copies, sha256) : NULL;
    /* What came in a bundle never runs on the host. */
    FOR_EACH_ARTIFACT (build, &resolved->artifacts)
        if (image && build->bindir && !build->bundled &&
            !artifacts_image(&resolved->artifacts)->bundled)
            check_build(resolved, build, image);
}
