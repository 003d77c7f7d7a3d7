#include "preflight/origin.h"

#include "model/setting_files.h"
#include "store/campaign_file.h"
#include "util/file.h"
#include "util/sha256.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool origin_is_hash(const char *text)
{
    size_t digits = sizeof((struct digest){0}.hex) - 1;
    return text && strspn(text, "0123456789abcdef") == digits && !text[digits];
}

bool origin_is_same_file(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const struct artifact *origin_artifact_of(const struct artifacts *artifacts,
                                          const struct section *section)
{
    if (section->kind == SECTION_EXCLUDE)
        return NULL;
    return artifacts_find(artifacts,
                          section->kind == SECTION_KERNEL ? ARTIFACT_KERNEL : ARTIFACT_POSTGRES,
                          section->label);
}

const char *origin_input_name(const struct field *extra)
{
    const char *colon = text_after(extra->name, "input.") ? strchr(extra->name, ':') : NULL;
    return colon ? colon + 1 : NULL;
}

const char *origin_entry_name(const struct field *extra)
{
    const char *name = text_after(extra->name, ORIGIN_ENTRY);
    return name && text_has_word(ORIGIN_KERNEL_IMAGE " " ORIGIN_KERNEL_FILES, name) ? name : NULL;
}

void origin_name_objects(struct fields *recipe, const struct artifact *built, const char *base_dir)
{
    AUTO_FREE bool *used = xcalloc(built->extra.count + 1, sizeof(*used));
    /* The inputs are numbered in the order of the lines, but the config comes first. */
    static const char *const passes[] = {"config", "fragment patch"};
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        FOR_EACH (line, recipe->items, recipe->count) {
            size_t i = 0;
            while (i < built->extra.count &&
                   (used[i] ||
                    !text_equal(origin_input_name(&built->extra.items[i]), path_name(line->value))))
                i++;
            if (i == built->extra.count || !text_has_word(passes[pass], line->name))
                continue;
            used[i] = true;
            AUTO_FREE char *path = base_dir ? path_resolve(base_dir, line->value) : NULL;
            AUTO_FREE char *copy = xformat("objects/%s", built->extra.items[i].value);
            if (!path || !file_exists(path))
                replace_string(&line->value, copy);
        }
    }
}

void origin_list_objects(const struct artifact *artifact, struct strings *hashes)
{
    bool is_own_object = artifact->kind == ARTIFACT_IMAGE || artifact->kind == ARTIFACT_FILE;
    const char *const names[] = {is_own_object ? artifact->sha256 : NULL,
                                 artifact->manifest_sha256,
                                 artifact->symbols_sha256,
                                 artifact->archive_sha256,
                                 artifact->config_sha256,
                                 artifact->kind == ARTIFACT_KERNEL ? NULL : artifact->archive};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i])
            strings_add_once(hashes,
                             names[i] == artifact->archive ? path_name(names[i]) : names[i]);
    FOR_EACH_FIELD (extra, &artifact->extra)
        if (origin_input_name(extra) || origin_entry_name(extra))
            strings_add_once(hashes, extra->value);
}

static char *kernel_folder(const struct artifact *kernel, const char *objects)
{
    return xformat("%s/kernel-%s", objects, kernel->sha256);
}

struct error *origin_link_kernels(const struct artifacts *artifacts, const char *objects)
{
    FOR_EACH_ARTIFACT (kernel, artifacts) {
        if (!kernel->bundled || !origin_is_hash(kernel->sha256))
            continue;
        AUTO_FREE char *folder = kernel_folder(kernel, objects);
        FOR_EACH_FIELD (extra, &kernel->extra) {
            if (!origin_entry_name(extra))
                continue;
            AUTO_FREE char *link = path_resolve(folder, origin_entry_name(extra));
            AUTO_FREE char *target = xformat("../%s", extra->value);
            TRY(dir_create(folder));
            if (symlink(target, link) != 0 && errno != EEXIST)
                return error_system("cannot create %s", link);
        }
    }
    return NULL;
}

static void point_at(char **path, const struct artifact *kernel, const char *objects,
                     const char *name)
{
    AUTO_FREE char *key = xformat(ORIGIN_ENTRY "%s", name);
    AUTO_FREE char *folder = kernel_folder(kernel, objects);
    free(*path);
    *path = fields_get(&kernel->extra, key) ? path_resolve(folder, name) : NULL;
}

void origin_point_into(struct artifacts *artifacts, const char *objects)
{
    AUTO_FREE char *here = getcwd(NULL, 0);
    AUTO_FREE char *folder = path_resolve(here ? here : ".", objects);
    FOR_EACH_ARTIFACT (artifact, artifacts) {
        if (artifact->bundled && artifact->kind == ARTIFACT_KERNEL) {
            point_at(&artifact->image, artifact, folder, ORIGIN_KERNEL_IMAGE);
            point_at(&artifact->archive, artifact, folder, KERNEL_MODULES_FILE);
            point_at(&artifact->archive_virtual, artifact, folder, KERNEL_MODULES_VIRTUAL_FILE);
        } else if (artifact->bundled && artifact->archive) {
            AUTO_FREE char *path = path_resolve(folder, path_name(artifact->archive));
            replace_string(&artifact->archive, path);
        }
    }
}

void origin_move(struct artifacts *artifacts, const char *origin, const char *objects)
{
    AUTO(strings) hashes = {0};
    FOR_EACH_ARTIFACT (artifact, artifacts)
        if (artifact->bundled)
            origin_list_objects(artifact, &hashes);
    for (size_t i = 0; i < hashes.count; i++)
        fields_setf(&artifacts->copies, hashes.items[i], "%s/objects/%s", origin, hashes.items[i]);
    origin_point_into(artifacts, objects);
}

struct error *origin_read(const char *folder, struct fields *head, struct artifacts *artifacts)
{
    AUTO_FREE char *path = path_resolve(folder, CAMPAIGN_FILE);
    AUTO(rows) rows = {0};
    TRY(campaign_file_read(path, head, &rows));
    return artifacts_decode(artifacts, &rows, path);
}

/* The files that the experiment file itself names, and that are not where it says. */
static void list_missing_files(const struct experiment *experiment, struct strings *missing)
{
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        AUTO(strings) names = {0};
        for (size_t i = 0; !axis_is_from_set(axis) && i < axis->values.count; i++)
            setting_files_list(axis->name, axis->values.items[i], &names);
        for (size_t i = 0; i < names.count; i++) {
            AUTO_FREE char *path = path_resolve(axis->base_dir, names.items[i]);
            if (!file_exists(path))
                strings_add(missing, names.items[i]);
        }
    }
}

static void take_artifacts(struct resolved_plan *resolved, struct artifacts *stored)
{
    AUTO(strings) missing = {0};
    list_missing_files(&resolved->experiment, &missing);
    FOR_EACH_ARTIFACT (artifact, stored) {
        bool wanted = artifact->bundled ||
                      (artifact->kind == ARTIFACT_FILE && origin_is_hash(artifact->sha256) &&
                       strings_contain(&missing, artifact->name));
        if (!wanted || artifacts_find(&resolved->artifacts, artifact->kind, artifact->name))
            continue;
        /* It is for the image of 1.0.0. */
        if (!artifact->bundled)
            free(TAKE(artifact->reads_only));
        *ARRAY_PUSH(resolved->artifacts.items, resolved->artifacts.count) = *artifact;
        *artifact = (struct artifact){0};
    }
}

char *origin_of(const char *experiment)
{
    if (!experiment || !text_equal(path_name(experiment), EXPERIMENT_FILE))
        return NULL;
    AUTO_FREE char *folder = path_parent(experiment);
    AUTO_FREE char *campaign = path_resolve(folder, CAMPAIGN_FILE);
    AUTO_FREE char *objects = path_resolve(folder, "objects");
    return file_exists(campaign) && dir_exists(objects) ? TAKE(folder) : NULL;
}

struct error *origin_borrow(struct resolved_plan *resolved, const char *origin, const char *objects)
{
    AUTO_FREE char *kept = path_resolve(origin, "objects");
    if (objects && origin_is_same_file(objects, kept))
        return NULL;
    AUTO(fields) head = {0};
    AUTO(artifacts) stored = {0};
    TRY(origin_read(origin, &head, &stored));
    FOR_EACH (section, resolved->experiment.sections, resolved->experiment.section_count)
        if (origin_artifact_of(&stored, section))
            origin_name_objects(&section->lines, origin_artifact_of(&stored, section), origin);
    /* A resumed campaign has its own copies. */
    if (objects)
        return NULL;
    const struct artifact *image = artifacts_image(&stored);
    if (image && image->bundled)
        replace_string(&resolved->oldest_kernel, fields_get(&head, "oldest_kernel"));
    take_artifacts(resolved, &stored);
    origin_point_into(&resolved->artifacts, kept);
    return NULL;
}

void origin_compare(struct resolved_plan *resolved, const char *origin)
{
    AUTO(fields) head = {0};
    AUTO(artifacts) stored = {0};
    diagnostics_add(&resolved->diagnostics, origin_read(origin, &head, &stored));
    FOR_EACH_ARTIFACT (then, &stored) {
        const struct artifact *now = artifacts_find(&resolved->artifacts, then->kind, then->name);
        if (now && now->sha256 && then->sha256 && !text_equal(now->sha256, then->sha256))
            strings_addf(&resolved->diagnostics.warnings,
                         "the %s \"%s\" is %.12s here, but was %.12s in the original campaign",
                         artifact_kind_names[now->kind], now->name, now->sha256, then->sha256);
    }
}
