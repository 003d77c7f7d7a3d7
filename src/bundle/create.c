#include "bundle/create.h"

#include "builds/kernel/kernel_hints.h"
#include "builds/unpack.h"
#include "bundle/archive.h"
#include "bundle/logs.h"
#include "bundle/portable.h"
#include "bundle/readme.h"
#include "campaign/results_dir.h"
#include "experiment/snapshot.h"
#include "format/rowfile.h"
#include "host/notice.h"
#include "host/shell_word.h"
#include "host/workdir.h"
#include "preflight/box_reader.h"
#include "preflight/origin.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define UNPACKED_MAX_BYTES ((size_t)4 << 30)

struct packing {
    const struct bundle_request *request;
    struct workdir work;
    struct fields campaign; /* the head of the folder's file */
    struct artifacts artifacts;
    struct experiment experiment;
    struct box box;
    struct privacy privacy;
    char *cmdlines; /* all of the experiment's */
    struct strings needs;
    struct fields files; /* see bundle_archive_write() */
    struct strings leaks;
};

static void packing_free(struct packing *packing)
{
    workdir_free(&packing->work);
    fields_free(&packing->campaign);
    artifacts_free(&packing->artifacts);
    experiment_free(&packing->experiment);
    box_free(&packing->box);
    privacy_free(&packing->privacy);
    free(packing->cmdlines);
    strings_free(&packing->needs);
    fields_free(&packing->files);
    strings_free(&packing->leaks);
}

static struct error *read_campaign(struct packing *packing)
{
    const char *folder = packing->request->results;
    AUTO_FREE char *path = path_resolve(folder, CAMPAIGN_FILE);
    AUTO_FREE char *bisection = path_resolve(folder, BISECT_FILE);
    AUTO_FREE char *box = path_resolve(folder, BOX_FILE);
    if (!file_exists(path))
        return error_input("%s has no campaign, so there is nothing to repeat", folder);
    if (file_exists(bisection))
        return error_input("%s contains a bisection; `pgboot run` the two sides of its answer, and "
                           "bundle that",
                           folder);
    TRY(origin_read(folder, &packing->campaign, &packing->artifacts));
    AUTO_FREE char *objects = path_resolve(folder, "objects");
    origin_point_into(&packing->artifacts, objects);
    TRY(results_dir_read_experiment(folder, &packing->campaign, &packing->experiment));
    /* Whatever can be read of it is of use, also if the file with its addresses is gone. */
    AUTO(strings) problems = {0};
    box_read(&packing->box, box, ENCODING_RAW, &problems);
    const struct axis *cmdline = experiment_axis(&packing->experiment, "cmdline");
    packing->cmdlines = cmdline ? strings_join(&cmdline->values, " ") : xstrdup("");
    return NULL;
}

/* Takes found, which may be NULL. */
static void add_leak(struct packing *packing, const char *where, char *found)
{
    AUTO_FREE char *text = found;
    AUTO_FREE char *word = text ? shell_word(text) : NULL;
    AUTO_FREE char *line = text ? xformat("%s has %s", where, word) : NULL;
    if (line)
        strings_add_once(&packing->leaks, line);
}

static struct error *add_object(struct packing *packing, const char *hash, const char *path,
                                const char *title, enum privacy_check check)
{
    if (!origin_is_hash(hash))
        return error_input("the campaign's hash of %s is damaged", title);
    AUTO_FREE char *name = xformat("objects/%s", hash);
    AUTO_FREE char *stored = path_resolve(packing->request->results, name);
    if (fields_get(&packing->files, name))
        return NULL;
    fields_add(&packing->files, name, path ? path : stored);
    AUTO(buf) plain = {0};
    TRY(error_wrap(unpack_file(path ? path : stored, UNPACKED_MAX_BYTES, &plain), "%s", title));
    add_leak(packing, title,
             privacy_find(&packing->privacy, buf_text(&plain), plain.length, check));
    return interrupted() ? error_failed("interrupted") : NULL;
}

static struct error *add_cached(struct packing *packing, const char *title, const char *path,
                                struct digest *digest)
{
    if (!file_exists(path))
        return error_input("%s has left the cache; resume the campaign to get it again, or use "
                           "--light",
                           title);
    TRY(sha256_of_file(path, digest));
    return add_object(packing, digest->hex, path, title, CHECK_BINARY);
}

static struct error *add_kernel(struct packing *packing, struct artifact *kernel, const char *title)
{
    struct digest digest;
    add_leak(packing, title, privacy_find_builder(&packing->privacy, kernel->banner));
    TRY(add_cached(packing, title, kernel->image, &digest));
    fields_set(&kernel->extra, ORIGIN_ENTRY ORIGIN_KERNEL_IMAGE, digest.hex);
    AUTO_FREE char *entry = path_parent(kernel->image);
    AUTO(strings) names = strings_of_split(ORIGIN_KERNEL_FILES, " ");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_resolve(entry, names.items[i]);
        AUTO_FREE char *key = xformat(ORIGIN_ENTRY "%s", names.items[i]);
        if (!file_exists(path))
            continue;
        TRY(add_cached(packing, title, path, &digest));
        fields_set(&kernel->extra, key, digest.hex);
    }
    AUTO(fields) hints = {0};
    if (!kernel->bundled)
        TRY(kernel_hints_add(kernel->sha256, packing->cmdlines, &hints));
    fields_merge_prefixed(&kernel->extra, ORIGIN_HINT, &hints);
    return NULL;
}

static struct error *add_binaries(struct packing *packing, struct artifact *artifact,
                                  const char *title)
{
    if (artifact->kind == ARTIFACT_KERNEL) {
        TRY(add_kernel(packing, artifact, title));
    } else if (artifact->archive) {
        struct digest digest;
        TRY(add_cached(packing, title, artifact->archive, &digest));
        replace_string(&artifact->archive, digest.hex);
    }
    AUTO(strings) hashes = {0};
    origin_list_objects(artifact, &hashes);
    for (size_t i = 0; i < hashes.count; i++)
        TRY(add_object(packing, hashes.items[i], NULL, title, CHECK_BINARY));
    return NULL;
}

static void forget_paths(struct artifact *artifact, bool light)
{
    /* A kernel's row must have an image. */
    replace_string(&artifact->image, artifact->image ? "" : NULL);
    free(TAKE(artifact->archive_virtual));
    if (light || artifact->kind == ARTIFACT_KERNEL)
        free(TAKE(artifact->archive));
    if (light)
        free(TAKE(artifact->banner));
}

static struct error *add_artifact(struct packing *packing, struct artifact *artifact)
{
    AUTO_FREE char *title =
        xformat("the %s \"%s\"", artifact_kind_names[artifact->kind], artifact->name);
    if (artifact->kind == ARTIFACT_FILE)
        return add_object(packing, artifact->sha256, NULL, title, CHECK_SCRIPT);
    FOR_EACH_FIELD (extra, &artifact->extra) {
        if (!origin_input_name(extra))
            continue;
        AUTO_FREE char *input = xformat("%s of %s", origin_input_name(extra), title);
        TRY(add_object(packing, extra->value, NULL, input, CHECK_SOURCE));
    }
    AUTO_FREE char *config = xformat("the config of %s", title);
    if (artifact->config_sha256)
        TRY(add_object(packing, artifact->config_sha256, NULL, config, CHECK_BINARY));
    if (!packing->request->light)
        TRY(add_binaries(packing, artifact, title));
    forget_paths(artifact, packing->request->light);
    /* A compiler may name the folder that it was built in. */
    AUTO_FREE char *compiler =
        artifact->compiler ? privacy_scrub(&packing->privacy, artifact->compiler) : NULL;
    replace_string(&artifact->compiler, compiler);
    return NULL;
}

static struct error *add_text(struct packing *packing, const char *name, const struct buf *text)
{
    AUTO_FREE char *path = path_resolve(packing->work.path, name);
    fields_add(&packing->files, name, path);
    return file_write(path, buf_text(text), text->length);
}

static struct error *add_experiment(struct packing *packing)
{
    AUTO(buf) text = {0};
    snapshot_format(&packing->experiment, &text);
    TRY(add_text(packing, EXPERIMENT_FILE, &text));
    for (char *rest = text.data, *line; (line = text_next_line(&rest));) {
        AUTO_FREE char *title = xformat("the experiment's %.*s", (int)strcspn(line, " "), line);
        add_leak(packing, title,
                 privacy_find(&packing->privacy, line, strlen(line), CHECK_SETTING));
    }
    return NULL;
}

static struct error *add_campaign(struct packing *packing)
{
    AUTO(fields) head = {0};
    AUTO(rows) rows = {0};
    FOR_EACH_FIELD (field, &packing->campaign)
        if (text_has_word("id oldest_kernel", field->name))
            fields_set(&head, field->name, field->value);
    FOR_EACH_ARTIFACT (artifact, &packing->artifacts)
        free(TAKE(artifact->bundled));
    artifacts_encode(&packing->artifacts, &rows);
    AUTO_FREE char *path = path_resolve(packing->work.path, CAMPAIGN_FILE);
    fields_add(&packing->files, CAMPAIGN_FILE, path);
    return rowfile_write(path, CAMPAIGN_FILE, &head, &rows);
}

static struct error *refuse_leaks(const struct packing *packing)
{
    AUTO_FREE char *list = strings_join(&packing->leaks, "\n  ");
    if (!packing->leaks.count)
        return NULL;
    return error_input("no bundle was written, since it would give these away, and they cannot be "
                       "removed without changing the experiment:\n  %s\nIf one is harmless, name "
                       "it with --keep TEXT.",
                       list);
}

static struct error *add_results(struct packing *packing)
{
    size_t left_out = 0;
    struct bundle_logs logs = {packing->request->results, fields_get(&packing->campaign, "id"),
                               packing->cmdlines, &packing->privacy};
    TRY(bundle_logs_write(&logs, packing->work.path, &packing->files, &left_out));
    if (left_out)
        notice("left out, since the experiment does not repeat them: %zu import%s or boot%s of "
               "other campaigns",
               left_out, text_plural(left_out), text_plural(left_out));
    return NULL;
}

struct error *bundle_create(const struct bundle_request *request)
{
    AUTO(packing) packing = {.request = request};
    interrupt_catch();
    TRY(read_campaign(&packing));
    TRY(workdir_open(&packing.work));
    strings_append(&packing.privacy.kept, request->kept);
    privacy_add_sender(&packing.privacy, request->results, &packing.box);
    FOR_EACH_ARTIFACT (kernel, &packing.artifacts)
        if (kernel->release)
            strings_add(&packing.privacy.releases, kernel->release);
    portable_rewrite(&packing.experiment, &packing.artifacts, &packing.privacy, &packing.needs);
    TRY(add_experiment(&packing));
    FOR_EACH_ARTIFACT (artifact, &packing.artifacts)
        TRY(add_artifact(&packing, artifact));
    TRY(refuse_leaks(&packing));
    TRY(add_campaign(&packing));
    TRY(add_results(&packing));

    AUTO(fields) head = {0};
    bundle_describe(request->light, &packing.box, &packing.needs, &head);
    AUTO(buf) readme = {0};
    bundle_readme(&head, &packing.experiment, &packing.artifacts, &readme);
    TRY(add_text(&packing, BUNDLE_README, &readme));
    return bundle_archive_write(request->output, &head, &packing.files, packing.work.path);
}
