#include "deploy/payload.h"

#include "box/qemu.h"
#include "builds/kernel/kernel_hints.h"
#include "builds/postgres/postgres_entry.h"
#include "experiment/listed.h"
#include "experiment/run_key.h"
#include "format/record.h"
#include "host/paths.h"
#include "image/cpio.h"
#include "model/run_columns.h"
#include "model/setting_files.h"
#include "util/file.h"
#include "util/sha256.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define OVERHEAD_MARGIN 4
#define RUN_MARGIN_S 300
#define LARGE_BOX_CPUS 384

static void set_if_present(struct fields *fields, const char *name, const char *value)
{
    if (value)
        fields_set(fields, name, value);
}

/* Adds an archive to a list unless it is there, and tells the guest to expect it. */
static void add_archive(struct payload *payload, struct strings *list, const char *archive,
                        const char *name)
{
    if (!archive || strings_contain(list, archive))
        return;
    strings_add(list, archive);
    fields_setf(&payload->job.boot, "archives", "%s %s", fields_get(&payload->job.boot, "archives"),
                name ? name : "");
}

static void add_symbols(struct payload *payload, const struct artifacts *artifacts,
                        const char *postgres)
{
    const struct artifact *image = artifacts_image(artifacts);
    const struct artifact *build = artifacts_find(artifacts, ARTIFACT_POSTGRES, postgres);
    add_archive(payload, &payload->objects, image->symbols_sha256, image->symbols_name);
    add_archive(payload, &payload->objects, build->symbols_sha256, build->symbols_name);
}

/* A results folder has its objects beside its image. Otherwise use the original. */
static struct error *find_object(const struct resolved_plan *resolved, const char *image,
                                 const char *hash, const char *kind, char **found)
{
    AUTO_FREE char *objects = path_parent(image);
    AUTO_FREE char *stored = path_resolve(objects, hash);
    const char *path =
        file_exists(stored) ? stored : fields_get_or(&resolved->artifacts.copies, hash, stored);
    struct digest digest;
    TRY(error_wrap(sha256_of_file(path, &digest), "the campaign's %s", kind));
    if (strcmp(digest.hex, hash) != 0)
        return error_failed("the campaign's %s %s is damaged", kind, path);
    *found = xstrdup(path);
    return NULL;
}

static struct error *pack_file(const struct resolved_plan *resolved, const char *image,
                               const char *hash, struct cpio *cpio)
{
    AUTO_FREE char *path = xformat(JOB_FILES "/%s", hash);
    const char *text = fields_get(&resolved->artifacts.texts, hash);
    if (text) {
        cpio_add_data(cpio, path, text, strlen(text));
        return NULL;
    }
    AUTO_FREE char *found = NULL;
    AUTO(buf) data = {0};
    TRY(find_object(resolved, image, hash, "data file", &found));
    TRY(file_read(found, 1 << 30, &data));
    cpio_add_data(cpio, path, buf_text(&data), data.length);
    return NULL;
}

/* Adds a row for the artifact to the job's builds or files, once. It may be NULL. */
static void add_artifact(struct payload *payload, const struct artifact *artifact,
                         struct rows *rows)
{
    if (!artifact || rows_find(rows, "name", artifact->name))
        return;
    struct fields *row = rows_add(rows);
    fields_set(row, "name", artifact->name);
    fields_set(row, "sha256", artifact->sha256);
    set_if_present(row, "bindir", artifact->bindir);
    set_if_present(row, "reads_only", artifact->reads_only);
    if (artifact->min_kernel)
        fields_set(row, "variant", postgres_variant(artifact->min_kernel));
    add_archive(payload, &payload->archives, artifact->archive, artifact->archive_name);
    add_archive(payload, &payload->objects, artifact->archive_sha256, artifact->archive_name);
}

/* Adds a run's PostgreSQL build and the user's files to the job. */
static void add_artifacts(struct payload *payload, const struct artifacts *artifacts,
                          const struct fields *settings)
{
    AUTO(strings) files = {0};
    settings_list_files(settings, &files);
    add_artifact(payload,
                 artifacts_find(artifacts, ARTIFACT_POSTGRES, fields_get(settings, "postgres")),
                 &payload->job.builds);
    for (size_t i = 0; i < files.count; i++)
        add_artifact(payload, artifacts_find(artifacts, ARTIFACT_FILE, files.items[i]),
                     &payload->job.files);
}

static void describe_boot(struct payload *payload, const struct resolved_plan *resolved,
                          const struct artifact *kernel)
{
    struct fields *boot = &payload->job.boot;
    AUTO_FREE char *launch = record_new_launch();
    fields_set(boot, "launch", launch);
    fields_set(boot, run_column_name(COLUMN_IMAGE_SHA256),
               artifacts_image(&resolved->artifacts)->sha256);
    fields_set(boot, run_column_name(COLUMN_KERNEL_SHA256), kernel->sha256);
    set_if_present(boot, "config_sha256", kernel->config_sha256);
    set_if_present(boot, "compiler", kernel->compiler);
    set_if_present(boot, run_column_name(COLUMN_BOX), fields_get(&resolved->box.values, "name"));
    fields_set(boot, "expected_release", kernel->release);
    set_if_present(boot, "expected_banner", kernel->banner);
    set_if_present(boot, "expected_build_id", kernel->build_id);
    static const char *const for_guest[] = {"accelerator", "disk_serial", "wal_disk_serial",
                                            "erase", "pin"};
    for (size_t i = 0; i < COUNT_OF(for_guest); i++)
        set_if_present(boot, for_guest[i], fields_get(&resolved->box.values, for_guest[i]));
    AUTO_FREE char *qemu = job_is_counted(&payload->job) ? qemu_release(&resolved->box) : NULL;
    set_if_present(boot, "qemu", qemu);
    set_if_present(boot, "oldest_kernel", resolved->oldest_kernel);
    fields_merge(boot, &resolved->demand);
    fields_set(boot, "archives", JOB_ARCHIVE);
    bool virtual = box_is_virtual(&resolved->box) && kernel->archive_virtual;
    add_archive(payload, &payload->archives, virtual ? kernel->archive_virtual : kernel->archive,
                kernel->archive_name);
    payload->kernel = kernel;
}

static void add_times(struct payload *payload, const struct resolved_plan *resolved,
                      const struct planned_boot *boot, size_t run)
{
    /* Where the guest chooses the scale, the limit has to do for a large machine. */
    int64_t cpus =
        fields_get_int(&resolved->box.values, "cpus",
                       resolved->demand.count ? LARGE_BOX_CPUS : box_cpus(&resolved->box));
    struct cost cost = resource_estimate_cost(boot, run, (int)cpus, true);
    int64_t ms =
        (int64_t)(cost.measured * 1000) + MAX_OF(boot->runs[run].cell->typed.timeout_ms, 0);
    payload->longest_run_ms = MAX_OF(payload->longest_run_ms, ms);
    payload->limit_s += ms / 1000 + (int64_t)(cost.overhead * OVERHEAD_MARGIN) + RUN_MARGIN_S;
}

void payload_plan(struct payload *payload, const struct resolved_plan *resolved,
                  const char *campaign_id, const struct planned_boot *boot, const char *after)
{
    struct job *job = &payload->job;
    const struct cell *first = boot->runs[0].cell;
    describe_boot(payload, resolved,
                  artifacts_find(&resolved->artifacts, ARTIFACT_KERNEL, first->typed.kernel));
    payload->settings = &first->typed;
    fields_set(&job->boot, "after", after);
    payload->limit_s = box_ms(&resolved->box, "boot_timeout") / 1000;
    fields_setf(&job->boot, run_column_name(COLUMN_ROUND), "%d", boot->round);
    if (boot->round > experiment_count(&resolved->experiment, "boots"))
        fields_set(&job->boot, run_column_name(COLUMN_UNTIL_SURE), "yes");
    listed_add(&resolved->experiment, boot, &job->boot);
    FOR_EACH_FIELD (field, &first->settings) {
        size_t sharing = 0;
        while (sharing < boot->run_count &&
               fields_equal(&boot->runs[sharing].cell->settings, field->name, field->value))
            sharing++;
        if (sharing == boot->run_count)
            fields_add(&job->settings, field->name, field->value);
    }
    for (size_t i = 0; i < boot->run_count; i++) {
        const struct planned_run *run = &boot->runs[i];
        AUTO_FREE char *key = run_key_format(run_key_of(campaign_id, boot->round, run));
        AUTO(fields) own = {0};
        FOR_EACH_FIELD (field, &run->cell->settings)
            if (!fields_get(&job->settings, field->name))
                fields_add(&own, field->name, field->value);
        struct fields *line = rows_add(&job->runs);
        fields_set(line, run_column_name(COLUMN_KEY), key);
        fields_setf(line, run_column_name(COLUMN_REPEAT), "%d", run->repeat);
        fields_merge_prefixed(line, RECORD_ASKED, &own);
        add_artifacts(payload, &resolved->artifacts, &run->cell->settings);
        payload->profiled |= run->repeat == 0;
        if (run->repeat == 0 || job_is_counted(job))
            add_symbols(payload, &resolved->artifacts, run->cell->typed.postgres);
        add_times(payload, resolved, boot, i);
    }
}

struct error *payload_pack(struct payload *payload, const struct resolved_plan *resolved,
                           const char *image, const char *work_dir)
{
    AUTO_FREE char *from_box = box_cmdline(&resolved->box);
    AUTO_FREE char *parameters =
        xformat("%s %s", from_box, payload->settings->cmdline ? payload->settings->cmdline : "");
    if (payload->kernel->bundled)
        fields_merge_stripped(&payload->job.boot, "hint.", &payload->kernel->extra);
    else
        TRY(kernel_hints_add(payload->kernel->sha256, parameters, &payload->job.boot));
    AUTO(buf) text = {0};
    job_format(&payload->job, &text);
    struct digest digest = sha256_of(text.data, text.length);
    payload->cmdline =
        preflight_cmdline(&resolved->box, digest.hex, payload->settings->cmdline,
                          payload->profiled && preflight_profiles_flat(payload->kernel->release));
    for (size_t i = 0; i < payload->objects.count; i++) {
        char *path = NULL;
        TRY(find_object(resolved, image, payload->objects.items[i], "archive", &path));
        strings_add_owned(&payload->archives, path);
    }

    AUTO_PTR(cpio) cpio = cpio_new(JOB_ARCHIVE);
    cpio_add_data(cpio, JOB_PATH, text.data, text.length);
    AUTO(strings) added = {0};
    for (size_t i = 0; i < payload->job.files.count; i++) {
        const char *hash = fields_get(&payload->job.files.items[i], "sha256");
        if (!strings_contain(&added, hash))
            TRY(pack_file(resolved, image, hash, cpio));
        strings_add(&added, hash);
    }
    AUTO_FREE char *job_archive = path_resolve(work_dir, "job.cpio.gz");
    TRY(cpio_write(cpio, job_archive));

    struct strings archives = {0};
    strings_add(&archives, image);
    strings_append(&archives, &payload->archives);
    strings_add(&archives, job_archive);
    strings_free(&payload->archives);
    payload->archives = archives;
    payload->work_dir = xstrdup(work_dir);
    return NULL;
}

struct error *payload_pack_first_run(struct payload *payload, const struct resolved_plan *resolved,
                                     const char *campaign_id, const char *after,
                                     const char *work_dir)
{
    struct planned_boot first = resolved->plan.boots[0];
    first.run_count = 1;
    payload_plan(payload, resolved, campaign_id, &first, after);
    AUTO_FREE char *image = paths_image(box_architecture(&resolved->box), "initramfs.cpio.gz");
    return payload_pack(payload, resolved, image, work_dir);
}

struct launch payload_launch(const struct payload *payload)
{
    return (struct launch){payload->kernel->image, &payload->archives, payload->cmdline,
                           payload->work_dir, payload->limit_s};
}

void payload_free(struct payload *payload)
{
    job_free(&payload->job);
    strings_free(&payload->archives);
    strings_free(&payload->objects);
    free(payload->work_dir);
    free(payload->cmdline);
}
