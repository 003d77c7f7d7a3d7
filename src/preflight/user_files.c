#include "preflight/user_files.h"

#include "model/setting_files.h"
#include "script/builtin.h"
#include "script/limits.h"
#include "util/file.h"
#include "util/sha256.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* Each boot carries them in its initramfs. */
#define DATA_MAX_BYTES (512 << 20)

/* One file to resolve. */
struct request {
    struct resolved_plan *resolved;
    const char *name;
    const char *path;   /* of the user's file; NULL if that is gone or must not be read */
    const char *copy;   /* of the campaign's copy, or NULL. One of the two is there */
    const char *stored; /* the hash of that copy, or NULL */
};

static void keep_text(const struct request *request, const struct buf *text, struct digest *digest)
{
    *digest = sha256_of(buf_text(text), text->length);
    fields_set(&request->resolved->artifacts.texts, digest->hex, buf_text(text));
}

/* Whether the file has the bytes that the results folder stored, in whatever encoding. */
static bool is_stored_text(const struct request *request)
{
    AUTO(buf) text = {0};
    AUTO_PTR(error) error = file_read_text(request->path, ENCODING_RAW, SCRIPT_MAX_BYTES, &text);
    return !error && text_equal(request->stored, sha256_of(text.data, text.length).hex);
}

static struct error *read_script(const struct request *request, struct digest *digest)
{
    AUTO(buf) text = {0};
    if (request->copy && (!request->path || is_stored_text(request)))
        TRY(file_read_text(request->copy, ENCODING_RAW, SCRIPT_MAX_BYTES, &text));
    else
        TRY(file_read_text(request->path, request->resolved->encoding, SCRIPT_MAX_BYTES, &text));
    keep_text(request, &text, digest);
    return NULL;
}

/* Its bytes stay as they are, for COPY to judge. */
static struct error *read_data(const struct request *request, struct digest *digest)
{
    const char *path = request->path ? request->path : request->copy;
    TRY(error_as_input(file_require_regular(path)));
    struct stat info = {0};
    if (stat(path, &info) == 0 && info.st_size > DATA_MAX_BYTES)
        return error_input("%s is larger than the limit of %dMB; let a script generate such data",
                           path, DATA_MAX_BYTES >> 20);
    TRY(error_as_input(sha256_of_file(path, digest)));
    struct fields *copies = &request->resolved->artifacts.copies;
    if (!fields_get(copies, digest->hex))
        request->resolved->data_bytes += info.st_size;
    fields_set(copies, digest->hex, path);
    return NULL;
}

static void warn_of_conf(const struct request *request, const struct pg_conf_file *conf)
{
    struct strings *warnings = &request->resolved->diagnostics.warnings;
    AUTO_FREE char *names = strings_join(&conf->left_out, ", ");
    if (conf->left_out.count)
        strings_addf(warnings, "pg_conf %s: left out, since pgboot sets up the server itself: %s",
                     request->name, names);
    FOR_EACH_FIELD (folder, &conf->missing_folders)
        strings_addf(warnings, "%s: there is no folder %s, so nothing is included from it",
                     folder->value, folder->name);
}

static struct error *read_conf(const struct request *request, struct digest *digest)
{
    struct resolved_plan *resolved = request->resolved;
    AUTO(pg_conf_file) conf = {0};
    AUTO(buf) text = {0};
    AUTO_PTR(error) error =
        request->path ? pg_conf_file_read(&conf, request->path, resolved->encoding) : NULL;
    if (request->copy)
        TRY(file_read_text(request->copy, ENCODING_RAW, SCRIPT_MAX_BYTES, &text));
    bool lost_include =
        error ? error->errnum == ENOENT : pg_conf_file_lost_folder(&conf, buf_text(&text));
    if (request->copy && (!request->path || lost_include)) {
        pg_conf_file_free(&conf);
        TRY(error_wrap(pg_conf_file_restore(&conf, buf_text(&text)), "%s", request->copy));
    } else if (error) {
        return TAKE(error);
    } else {
        buf_truncate(&text, 0);
        pg_conf_file_format(&conf, &text);
    }
    keep_text(request, &text, digest);
    if (user_files_conf(resolved, request->name))
        return NULL;
    warn_of_conf(request, &conf);
    struct named_conf *kept = xcalloc(1, sizeof(*kept));
    *kept = (struct named_conf){xstrdup(request->name), conf, resolved->confs};
    resolved->confs = kept;
    conf = (struct pg_conf_file){0};
    return NULL;
}

static struct error *missing_file(const char *setting, const char *name, const char *path)
{
    if (!text_equal(setting, "workload"))
        return error_input("%s: there is no file %s", setting, path);
    AUTO(strings) builtins = {0};
    script_builtin_names(&builtins);
    AUTO_FREE char *hint = text_suggest(name, &builtins);
    return error_input("the workload \"%s\" is not built in, and there is no file %s%s", name, path,
                       strpbrk(name, "+@") ? "; a mix has two or more scripts, each with its "
                                             "weight, as in select-only@9+simple-update@1"
                                           : hint);
}

static struct error *resolve_file(struct resolved_plan *resolved, const struct axis *axis,
                                  const char *name, const char *objects)
{
    struct artifacts *artifacts = &resolved->artifacts;
    const struct artifact *stored = artifacts_find(artifacts, ARTIFACT_FILE, name);
    AUTO_FREE char *path = path_resolve(axis->base_dir, name);
    AUTO_FREE char *copy = stored && objects ? xformat("%s/%s", objects, stored->sha256) : NULL;
    /* A stranger's experiment must not read this host's files. */
    const struct artifact *image = artifacts_image(artifacts);
    bool is_foreign =
        stored ? stored->bundled != NULL : image && image->bundled && !axis_is_from_set(axis);
    if (is_foreign && !copy)
        return error_input("%s: the bundle has no file %s", axis->name, name);
    struct request request = {resolved, name, !is_foreign && file_exists(path) ? path : NULL, copy,
                              stored ? stored->sha256 : NULL};
    if (!request.path && !copy)
        return missing_file(axis->name, name, path);
    bool is_data = text_equal(axis->name, "files") && !text_ends_with(name, ".sql") &&
                   !text_ends_with(name, ".psql");
    struct digest digest;
    TRY((is_data                             ? read_data
         : text_equal(axis->name, "pg_conf") ? read_conf
                                             : read_script)(&request, &digest));
    if (!stored)
        artifacts_add(artifacts, ARTIFACT_FILE, name)->sha256 = xstrdup(digest.hex);
    else if (!text_equal(stored->sha256, digest.hex))
        strings_addf(&resolved->diagnostics.changes, "the file %s has changed", name);
    return NULL;
}

void user_files_resolve(struct resolved_plan *resolved, const char *objects)
{
    FOR_EACH (axis, resolved->experiment.axes, resolved->experiment.axis_count) {
        AUTO(strings) names = {0};
        for (size_t i = 0; i < axis->values.count; i++)
            setting_files_list(axis->name, axis->values.items[i], &names);
        for (size_t i = 0; i < names.count; i++)
            diagnostics_add(
                &resolved->diagnostics,
                axis_locate(axis, resolve_file(resolved, axis, names.items[i], objects)));
    }
}

const char *user_files_text(const struct artifacts *artifacts, const char *name)
{
    const struct artifact *file = artifacts_find(artifacts, ARTIFACT_FILE, name);
    return file && file->sha256 ? fields_get(&artifacts->texts, file->sha256) : NULL;
}

const struct pg_conf_file *user_files_conf(const struct resolved_plan *resolved, const char *name)
{
    for (const struct named_conf *each = resolved->confs; each; each = each->next)
        if (text_equal(each->name, name))
            return &each->conf;
    return NULL;
}
