#include "campaign/results_dir.h"

#include "box/keys.h"
#include "campaign/additions.h"
#include "campaign/progress.h"
#include "campaign/recorded_runs.h"
#include "experiment/defaults.h"
#include "experiment/experiment_file.h"
#include "experiment/ini.h"
#include "experiment/snapshot.h"
#include "format/rowfile.h"
#include "host/notice.h"
#include "host/shell_word.h"
#include "preflight/box_reader.h"
#include "preflight/oldest_kernel.h"
#include "preflight/origin.h"
#include "results/load.h"
#include "store/database.h"
#include "util/file.h"
#include "util/sha256.h"
#include "util/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/*
 * The user can edit experiment.ini and box.ini, so the file "campaign" has what they are compared
 * with: the hash of the experiment's copy in objects/, and the box's identity. 1.0.0 wrote neither.
 */
#define PINNED_EXPERIMENT "experiment_sha256"
/* What was chosen when the campaign began. It never changes, and 1.0.0 wrote only OLDEST_KERNEL. */
#define CHOICES_VERSION "choices"
#define OLDEST_KERNEL "oldest_kernel"
#define CHOSEN_DEFAULT "default."
#define LOCK_WAIT_MS 500

static bool is_pinned(const struct results_dir *folder)
{
    return fields_get(&folder->campaign, PINNED_EXPERIMENT);
}

static struct error *lock(struct results_dir *folder)
{
    AUTO_FREE char *path = path_resolve(folder->path, "lock");
    /* A reader holds it for a moment, to see whether the campaign is running. */
    for (struct deadline end = deadline_in_ms(LOCK_WAIT_MS); !deadline_passed(end);) {
        struct error *error = file_lock(path, false, &folder->lock);
        if (!error || error->errnum != EWOULDBLOCK)
            return error;
        error_free(error);
        clock_sleep_ms(LOCK_WAIT_MS / 20);
    }
    return error_input("another pgboot is running in %s", folder->path);
}

/* The user's own files under these names must not be overwritten. */
static struct error *check_unclaimed(const struct results_dir *folder)
{
    static const char *const names[] = {EXPERIMENT_FILE, BOX_FILE, "work"};
    AUTO_FREE char *lock_path = path_resolve(folder->path, "lock");
    /* An empty lock file is left by a pgboot that was killed before it wrote "campaign". */
    struct stat info;
    if (stat(lock_path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size == 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = path_resolve(folder->path, names[i]);
        if (file_exists(path))
            return error_input("%s is not a results folder, and pgboot would overwrite %s",
                               folder->path, path);
    }
    return NULL;
}

struct error *results_dir_read_experiment(const char *folder, const struct fields *campaign,
                                          struct experiment *experiment)
{
    const char *hash = fields_get(campaign, PINNED_EXPERIMENT);
    AUTO_FREE char *path =
        hash ? xformat("%s/objects/%s", folder, hash) : path_resolve(folder, EXPERIMENT_FILE);
    AUTO(strings) problems = {0};
    experiment_read(experiment, path, ENCODING_RAW, &problems);
    if (problems.count)
        return error_input("%s", problems.items[0]);
    struct digest digest;
    TRY(sha256_of_file(path, &digest));
    if (hash && !text_equal(digest.hex, hash))
        return error_input("the campaign's record of its experiment, %s, is damaged", path);
    return NULL;
}

static struct error *compare_experiment(struct results_dir *folder, struct resolved_plan *resolved)
{
    AUTO(experiment) before = {0};
    TRY(results_dir_read_experiment(folder->path, &folder->campaign, &before));
    snapshot_compare(&before, &resolved->experiment, &resolved->diagnostics.changes);
    additions_apply(resolved, &before, &folder->campaign, folder->objects);
    return NULL;
}

static void store_choices(const struct resolved_plan *resolved, struct fields *campaign)
{
    AUTO(fields) chosen = {0};
    defaults_list(&resolved->experiment, &chosen);
    fields_set(campaign, CHOICES_VERSION, "2");
    fields_set(campaign, OLDEST_KERNEL, resolved->oldest_kernel);
    fields_merge_prefixed(campaign, CHOSEN_DEFAULT, &chosen);
}

static void restore_choices(const struct fields *campaign, struct resolved_plan *resolved)
{
    resolved->begun = true;
    resolved->from_1_0 = !fields_get(campaign, CHOICES_VERSION);
    replace_string(&resolved->oldest_kernel, fields_get(campaign, OLDEST_KERNEL));
    fields_merge_stripped(&resolved->kept_defaults, CHOSEN_DEFAULT, campaign);
}

struct error *results_dir_plan(struct results_dir *folder, const char *path,
                               const struct run_options *options, struct resolved_plan *resolved)
{
    folder->path = xstrdup(path);
    folder->word = shell_word(path);
    folder->objects = path_resolve(path, "objects");
    folder->logs = path_resolve(path, "logs");
    AUTO_FREE char *campaign = path_resolve(path, CAMPAIGN_FILE);
    TRY(database_check(path));
    folder->resumed = file_exists(campaign);
    if (!folder->resumed) {
        TRY(check_unclaimed(folder));
        preflight_plan(resolved, options, NULL);
        return NULL;
    }

    TRY(lock(folder));
    TRY(origin_read(path, &folder->campaign, &resolved->artifacts));
    origin_point_into(&resolved->artifacts, folder->objects);
    restore_choices(&folder->campaign, resolved);
    AUTO_FREE char *experiment = path_resolve(path, EXPERIMENT_FILE);
    AUTO_FREE char *box = path_resolve(path, BOX_FILE);
    struct run_options resumed = *options;
    resumed.experiment = options->experiment ? options->experiment : experiment;
    resumed.box = options->box ? options->box : box;
    resumed.stored_experiment = !options->experiment;
    resumed.stored_box = !options->box;
    preflight_plan(resolved, &resumed, folder->objects);
    folder->from_own_experiment = resumed.stored_experiment;
    folder->from_own_box = resumed.stored_box;
    return compare_experiment(folder, resolved);
}

static void describe_box(const struct box *box, struct fields *described)
{
    AUTO(fields) identity = {0};
    box_identity(box, &identity);
    fields_merge_prefixed(described, "the box's ", &identity);
}

void results_dir_compare_box(const struct results_dir *folder, struct resolved_plan *resolved)
{
    if (!folder->resumed)
        return;
    const char *oldest = oldest_kernel_for_box(resolved);
    bool older = oldest != resolved->oldest_kernel;
    AUTO(box) suitable = {0};
    box_complete(&suitable, oldest);
    const char *machine = fields_get(&suitable.values, "machine");
    if (older && box_is_virtual(&resolved->box) &&
        !fields_equal(&resolved->box.values, "machine", machine))
        strings_addf(&resolved->diagnostics.warnings,
                     "this campaign keeps its box, but Linux %s may need machine = %s", oldest,
                     machine);

    AUTO(box) stored = {0};
    AUTO_FREE char *path = path_resolve(folder->path, BOX_FILE);
    AUTO(fields) old = {0};
    AUTO(fields) new = {0};
    if (is_pinned(folder)) {
        fields_merge_stripped(&stored.values, PINNED_BOX, &folder->campaign);
        fields_merge_prefixed(&old, "the box's ", &stored.values);
    } else {
        /* Only its identity is needed, so a missing access_file does not matter. */
        AUTO(strings) problems = {0};
        box_read(&stored, path, ENCODING_RAW, &problems);
        if (problems.count && !stored.values.count)
            strings_add(&resolved->diagnostics.problems, problems.items[0]);
        describe_box(&stored, &old);
    }
    describe_box(&resolved->box, &new);
    snapshot_compare_fields(&old, &new, &resolved->diagnostics.changes);
}

static struct error *store(const char *folder, const char *name, const struct buf *text)
{
    AUTO_FREE char *path = path_resolve(folder, name);
    return file_replace(path, buf_text(text), text->length);
}

static struct error *store_objects(const struct results_dir *folder, const struct fields *objects,
                                   bool by_path)
{
    FOR_EACH_FIELD (object, objects) {
        AUTO_FREE char *path = path_resolve(folder->objects, object->name);
        AUTO(buf) data = {0};
        if (file_exists(path))
            continue;
        if (by_path)
            TRY(file_read(object->value, 1 << 30, &data));
        else
            buf_add_text(&data, object->value);
        struct digest digest = sha256_of(buf_text(&data), data.length);
        if (!text_equal(digest.hex, object->name))
            return error_failed("%s changed while pgboot was starting", object->value);
        TRY(store(folder->objects, object->name, &data));
    }
    return NULL;
}

static void format_box(const struct fields *values, struct buf *text)
{
    AUTO(fields) sections = {0};
    buf_printf(text, "; The box as it was run.\n\n[box]\nversion = %d\n", BOX_VERSION);
    FOR_EACH_FIELD (field, values) {
        AUTO_FREE char *value = ini_quote(field->value);
        const char *dot = strchr(field->name, '.');
        AUTO_FREE char *section = xstrndup(field->name, strcspn(field->name, "."));
        if (dot)
            fields_setf(&sections, section, "%s%s = %s\n", fields_get_or(&sections, section, ""),
                        dot + 1, value);
        else
            buf_printf(text, "%s = %s\n", field->name, value);
    }
    FOR_EACH_FIELD (section, &sections)
        buf_printf(text, "\n[%s]\n%s", section->name, section->value);
}

/* 1.0.0 copied the commands, and not where they came from, so this may be their only copy. */
static struct error *keep_private(const char *path)
{
    notice_warning("%s says how the box is reached, which may include a password, so only you can "
                   "read it now; resume once with --box and the original file to remove that",
                   path);
    return chmod(path, 0600) == 0 ? NULL : error_system("cannot protect %s", path);
}

static struct error *store_box(struct results_dir *folder, const struct box *box)
{
    AUTO(fields) values = {0};
    box_identity(box, &values);
    fields_merge_prefixed(&folder->campaign, PINNED_BOX, &values);
    AUTO_FREE char *path = path_resolve(folder->path, BOX_FILE);
    bool private = box_may_hold_secret(box);
    if (private && origin_is_same_file(box->path, path))
        return keep_private(path);
    if (private)
        fields_set(&values, BOX_ACCESS_FILE, box->path);
    if (private && box->encoding)
        fields_set(&values, BOX_ACCESS_ENCODING, box->encoding);
    AUTO(buf) text = {0};
    format_box(private ? &values : &box->values, &text);
    return store(folder->path, BOX_FILE, &text);
}

static struct error *store_experiment(struct results_dir *folder,
                                      const struct resolved_plan *resolved)
{
    AUTO(buf) text = {0};
    snapshot_format(&resolved->experiment, &text);
    AUTO_FREE char *id = snapshot_id(&resolved->experiment);
    if (!folder->resumed) {
        fields_set(&folder->campaign, "id", id);
        store_choices(resolved, &folder->campaign);
    }
    struct digest digest = sha256_of(text.data, text.length);
    fields_set(&folder->campaign, PINNED_EXPERIMENT, digest.hex);
    TRY(store(folder->objects, digest.hex, &text));
    return store(folder->path, EXPERIMENT_FILE, &text);
}

struct error *results_dir_store_artifacts(const struct results_dir *folder,
                                          const struct resolved_plan *resolved)
{
    TRY(store_objects(folder, &resolved->artifacts.copies, true));
    TRY(store_objects(folder, &resolved->artifacts.texts, false));
    TRY(origin_link_kernels(&resolved->artifacts, folder->objects));
    AUTO_FREE char *path = path_resolve(folder->path, CAMPAIGN_FILE);
    AUTO(rows) artifacts = {0};
    artifacts_encode(&resolved->artifacts, &artifacts);
    return rowfile_write(path, CAMPAIGN_FILE, &folder->campaign, &artifacts);
}

struct error *results_dir_claim(struct results_dir *folder)
{
    if (folder->resumed)
        return NULL;
    TRY(dir_create(folder->path));
    TRY(lock(folder));
    AUTO_FREE char *campaign = path_resolve(folder->path, CAMPAIGN_FILE);
    if (file_exists(campaign))
        return error_input("another pgboot has just started a campaign in %s", folder->path);
    return NULL;
}

/* A file that file_replace() was writing when pgboot was killed, and not one of the user's. */
static bool is_temporary(const char *name)
{
    static const char ours[] = EXPERIMENT_FILE " " BOX_FILE " " CAMPAIGN_FILE " " BISECT_FILE
                                               " " UNTIL_SURE_FILE " " PROGRESS_FILE;
    if (fnmatch("*.[0-9]*.tmp", name, 0) != 0)
        return false;
    AUTO_FREE char *target = xstrndup(name, strlen(name) - strlen(".tmp"));
    *strrchr(target, '.') = '\0';
    return text_has_word(ours, target) || origin_is_hash(target);
}

static struct error *remove_temporaries(const char *folder)
{
    AUTO(strings) names = {0};
    TRY(dir_list(folder, &names));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_resolve(folder, names.items[i]);
        if (is_temporary(names.items[i]))
            TRY(tree_remove(path));
    }
    return NULL;
}

/* A file that the user names has been compared with the folder's copy, and needs no such check. */
static struct error *check_recorded_runs(const struct results_dir *folder,
                                         const struct resolved_plan *resolved)
{
    AUTO(strings) paths = {0};
    AUTO(strings) changes = {0};
    AUTO(result_set) results = {0};
    strings_add(&paths, folder->path);
    TRY(load_results(&paths, &(struct result_options){.records = "facts"}, &results));
    const char *id = results_dir_campaign_id(folder);
    /* A bisection's runs are not in its plan. */
    AUTO_FREE char *bisection = path_resolve(folder->path, BISECT_FILE);
    if (folder->from_own_experiment && !file_exists(bisection))
        recorded_runs_compare_plan(&results, id, &resolved->plan, &changes);
    if (folder->from_own_box)
        recorded_runs_compare_box(&results, id, &resolved->box, &changes);
    AUTO_FREE char *list = strings_join(&changes, "\n  ");
    if (!changes.count)
        return NULL;
    return error_input("the files in %s describe a different experiment than its runs. Undo the "
                       "edit, or use a new folder; if there was none, name the original "
                       "experiment and --box.\n  %s",
                       folder->path, list);
}

struct error *results_dir_store(struct results_dir *folder, const struct resolved_plan *resolved)
{
    if (!is_pinned(folder) && (folder->from_own_experiment || folder->from_own_box))
        TRY(check_recorded_runs(folder, resolved));
    folder->work = path_resolve(folder->path, "work");
    TRY(tree_remove(folder->work));
    TRY(dir_create(folder->work));
    TRY(dir_create(folder->logs));
    TRY(dir_create(folder->objects));
    TRY(remove_temporaries(folder->path));
    TRY(remove_temporaries(folder->objects));
    TRY(store_box(folder, &resolved->box));
    TRY(store_experiment(folder, resolved));
    /*
     * Last, since a folder counts as resumable once it has the file "campaign". After a crash
     * before this, the copies differ from what it pins only by changes that are allowed.
     */
    return results_dir_store_artifacts(folder, resolved);
}

const char *results_dir_campaign_id(const struct results_dir *folder)
{
    return fields_get(&folder->campaign, "id");
}

struct error *results_dir_load(const struct results_dir *folder, struct result_set *results)
{
    AUTO(strings) paths = {0};
    strings_add(&paths, folder->path);
    return load_results(&paths, &(struct result_options){0}, results);
}

void results_dir_free(struct results_dir *folder)
{
    if (folder->work)
        error_ignore(tree_remove(folder->work), "the next start removes it");
    auto_close(&folder->lock);
    free(folder->path);
    free(folder->word);
    free(folder->objects);
    free(folder->logs);
    free(folder->work);
    fields_free(&folder->campaign);
}
