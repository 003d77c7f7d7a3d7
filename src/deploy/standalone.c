#include "deploy/standalone.h"

#include "deploy/boot_export.h"
#include "deploy/standalone_menu.h"
#include "experiment/snapshot.h"
#include "host/shell_word.h"
#include "image/bootdisk.h"
#include "kconfig/kconfig.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/sha256.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

#define MB (INT64_C(1) << 20)
/* Several times the measured sizes, which leaves room for retries. */
#define BYTES_PER_BOOT (MB / 2)
#define BYTES_PER_RUN (MB / 4)
#define BYTES_PER_PROFILE (MB / 2)
#define SPARE_BYTES (4 * MB)
/* What GRUB puts before the command line. */
#define BOOT_IMAGE "BOOT_IMAGE= "

struct standalone {
    struct boot_export export;
    struct bootdisk disk;
    struct fields files;     /* as bootdisk_finish() takes them */
    struct rows boots;       /* as standalone_menu() takes them */
    struct strings variants; /* each pair of kernel and cmdline */
    struct buf lines;        /* the first lines of the results partition */
};

static void standalone_free(struct standalone *build)
{
    bootdisk_free(&build->disk);
    boot_export_free(&build->export);
    fields_free(&build->files);
    rows_free(&build->boots);
    strings_free(&build->variants);
    buf_free(&build->lines);
}

/* Checks that a kernel can write its results to the disk that it was booted from. */
static struct error *check_kernel(struct resolved_plan *resolved, const struct artifact *kernel)
{
    const char *path = kernel->config_sha256
                           ? fields_get(&resolved->artifacts.copies, kernel->config_sha256)
                           : NULL;
    const char *name = kernel->name;
    struct diagnostics *diagnostics = &resolved->diagnostics;
    if (text_compare_versions(kernel->release, "3.6") < 0)
        strings_addf(&diagnostics->warnings, "kernel %s: it is too old for UEFI; boot under BIOS",
                     name);
    if (!path)
        return NULL;
    AUTO(buf) text = {0};
    AUTO(kconfig) config = {0};
    TRY(file_read_text(path, ENCODING_RAW, 16 * MB, &text));
    TRY(kconfig_parse(&config, buf_text(&text), path));
    const char *usb = kconfig_get(&config, "USB_STORAGE");
    if (!kconfig_enabled(&config, "MSDOS_PARTITION"))
        strings_addf(&diagnostics->problems,
                     "kernel %s: no CONFIG_MSDOS_PARTITION: it cannot find the results partition",
                     name);
    if (!text_equal(usb, "y") && !(text_equal(usb, "m") && kernel->archive))
        strings_addf(&diagnostics->warnings,
                     "kernel %s: no CONFIG_USB_STORAGE: it cannot report to a USB stick", name);
    return NULL;
}

static void add_line(struct standalone *build, const struct fields *fields)
{
    fields_encode(fields, &build->lines);
    buf_add_char(&build->lines, '\n');
}

static void add_text(struct standalone *build, const char *kind, const char *text)
{
    AUTO(fields) line = {0};
    fields_set(&line, "file", kind);
    fields_set(&line, "text", text);
    add_line(build, &line);
}

/* Only the disk comes back, so it stores all that a results folder does, except the image. */
static struct error *add_artifacts(struct standalone *build)
{
    const struct resolved_plan *resolved = &build->export.resolved;
    AUTO(buf) text = {0};
    snapshot_format(&resolved->experiment, &text);
    add_text(build, "experiment", buf_text(&text));
    FOR_EACH_FIELD (script, &resolved->artifacts.texts)
        add_text(build, "object", script->value);
    FOR_EACH_FIELD (copy, &resolved->artifacts.copies) {
        TRY(file_read(copy->value, 1 << 30, &text));
        /* Encoded, a text may be three times as long. */
        if (strlen(buf_text(&text)) == text.length &&
            text.length < PARTITION_LOG_MAX_LINE_MB * MB / 4)
            add_text(build, "object", buf_text(&text));
    }
    return NULL;
}

static int64_t results_size(const struct standalone *build)
{
    const struct plan *plan = &build->export.resolved.plan;
    int64_t bytes = SPARE_BYTES + (int64_t)build->lines.length;
    for (size_t b = 0; b < plan->boot_count; b++) {
        bytes += BYTES_PER_BOOT;
        for (size_t r = 0; r < plan->boots[b].run_count; r++)
            bytes += BYTES_PER_RUN + (plan->boots[b].runs[r].repeat ? 0 : BYTES_PER_PROFILE);
    }
    return bytes;
}

/* Appends a file's path on the disk. The file is stored once, however many boots use it. */
static void add_to_disk(struct standalone *build, const char *source, struct buf *paths)
{
    size_t i = 0;
    while (i < build->files.count && !text_equal(build->files.items[i].value, source))
        i++;
    AUTO_FREE char *path = xformat(BOOTDISK_FOLDER "/%zu", i);
    fields_set(&build->files, path, source);
    buf_printf(paths, "%s/%s", paths->length ? " " : "", path);
}

static size_t find_variant(struct standalone *build, const char *label)
{
    size_t i = 0;
    strings_add_once(&build->variants, label);
    while (!text_equal(build->variants.items[i], label))
        i++;
    return i;
}

static struct error *add_to_menu(struct standalone *build, const struct payload *payload)
{
    const struct job *job = &payload->job;
    AUTO(buf) kernel = {0};
    AUTO(buf) archives = {0};
    add_to_disk(build, payload->kernel->image, &kernel);
    for (size_t i = 0; i < payload->archives.count; i++)
        add_to_disk(build, payload->archives.items[i], &archives);
    const char *name = payload->kernel->name;
    const char *own = payload->settings->cmdline ? payload->settings->cmdline : "";
    size_t length = strlen(BOOT_IMAGE) + kernel.length + strlen(payload->cmdline);
    size_t room = box_cmdline_max(payload->kernel->release);
    if (length > room)
        return error_input("under GRUB, cmdline is %zu characters too long for the kernel \"%s\"",
                           length - room, name);

    AUTO(buf) text = {0};
    job_format(job, &text);
    struct fields *boot = rows_add(&build->boots);
    fields_setf(boot, "label", "kernel %s%s%s", name, *own ? ", " : "", own);
    fields_setf(boot, "variant", "%zu", find_variant(build, fields_get(boot, "label")));
    fields_setf(boot, "job", "%.*s", JOB_HASH_DIGITS, sha256_of(text.data, text.length).hex);
    fields_set(boot, "position", fields_get(&job->boot, "position"));
    fields_set(boot, "linux", kernel.data);
    fields_set(boot, "initrd", archives.data);
    fields_set(boot, "cmdline", payload->cmdline);

    AUTO(fields) plan = {0};
    fields_set(&plan, "launch", fields_get(&job->boot, "launch"));
    fields_set(&plan, "position", fields_get(&job->boot, "position"));
    fields_set(&plan, "kernel", name);
    fields_set(&plan, "cmdline", own);
    fields_setf(&plan, "runs", "%zu", job->runs.count);
    add_line(build, &plan);
    return NULL;
}

static struct error *add_boot(struct standalone *build, size_t index)
{
    AUTO(payload) payload = {0};
    fields_set(&payload.job.boot, "results", build->disk.results.id);
    fields_setf(&payload.job.boot, "position", "%zu of %zu", index + 1,
                build->export.resolved.plan.boot_count);
    /* Even the last boot reboots: GRUB may have to retry it, and can power off if Linux cannot. */
    TRY(boot_export_pack(&build->export, index, "reboot", &payload));
    return add_to_menu(build, &payload);
}

static struct error *add_file(struct standalone *build, const char *path, const struct buf *content)
{
    AUTO_FREE char *source = path_resolve(build->export.work.path, path_name(path));
    fields_set(&build->files, path, source);
    return file_write(source, content->data, content->length);
}

static char *describe_return(const struct standalone *build)
{
    return xformat("To return the results, send the disk, or from Linux its first part:\n"
                   "  sudo dd if=/dev/sdX bs=1M count=%" PRId64 " | gzip >results.img.gz\n"
                   "They are read with: pgboot collect results.img.gz -o results\n",
                   (build->disk.results.start + build->disk.results_bytes) / MB);
}

static void describe_storage(const struct resolved_plan *resolved, struct buf *text)
{
    struct capacity wanted = resource_estimate_capacity(&resolved->plan, box_cpus(&resolved->box));
    const struct {
        const char *role;
        const char *serial;
        int64_t bytes;
    } disks[] = {{"data", fields_get(&resolved->box.values, "disk_serial"), wanted.disk},
                 {"wal", fields_get(&resolved->box.values, "wal_disk_serial"), wanted.wal_disk}};
    for (size_t i = 0; i < COUNT_OF(disks); i++) {
        AUTO_FREE char *size = text_from_size(disks[i].bytes);
        if (disks[i].bytes && disks[i].serial)
            buf_printf(text, "BUT IT ERASES the disk with the serial number %s.\n",
                       disks[i].serial);
        else if (disks[i].bytes)
            buf_printf(text,
                       "FIRST give it a spare disk or partition of about %s, which it erases:\n"
                       "  sudo pgboot disk format /dev/sdY --role %s\n",
                       size, disks[i].role);
    }
}

/* For the person at the machine, who may never have heard of pgboot. */
static void describe_use(const struct standalone *build, struct buf *text)
{
    const struct resolved_plan *resolved = &build->export.resolved;
    double seconds = resource_estimate_seconds(&resolved->plan, box_cpus(&resolved->box), false);
    AUTO_FREE char *span = text_from_span((int64_t)seconds);
    AUTO_FREE char *closing = describe_return(build);
    buf_printf(text,
               "This disk benchmarks PostgreSQL on an x86-64 machine, by itself.\n"
               "Boots: %zu. Time: about %s, plus what the machine needs to start each time.\n\n"
               "1. Switch Secure Boot off, and put this disk first in the boot order.\n"
               "2. Start the machine. It restarts for each boot, and switches off at the end.\n"
               "3. If it hangs, switch it off and on. The campaign goes on.\n\n"
               "It uses no network. Of the machine's other disks it writes only those that\n"
               "`pgboot disk format` has marked.\n",
               build->boots.count, span);
    describe_storage(resolved, text);
    buf_printf(text, "\n%s", closing);
}

static struct error *add_texts(struct standalone *build, struct buf *use)
{
    AUTO(buf) script = {0};
    AUTO(buf) environment = {0};
    AUTO_FREE char *closing = describe_return(build);
    TRY(standalone_menu(&build->boots, closing, &script));
    standalone_environment(build->variants.count, &environment);
    describe_use(build, use);
    TRY(add_file(build, BOOTDISK_FOLDER "/grub.cfg", &script));
    TRY(add_file(build, BOOTDISK_FOLDER "/grubenv", &environment));
    return add_file(build, "README.TXT", use);
}

struct error *standalone_build(const struct run_options *options, const char *path,
                               struct buf *advice)
{
    AUTO(standalone) build = {.disk.results.fd = -1};
    struct resolved_plan *resolved = &build.export.resolved;
    bootdisk_check_host(&resolved->diagnostics.problems);
    TRY(boot_export_open(&build.export, options, NULL));
    if (box_architecture(&resolved->box) != ARCHITECTURE_X86_64)
        return error_input("a standalone disk is only for x86-64; boot %s over SSH or the network",
                           box_architecture(&resolved->box)->name);
    FOR_EACH_ARTIFACT (artifact, &resolved->artifacts)
        if (artifact->kind == ARTIFACT_KERNEL)
            TRY(check_kernel(resolved, artifact));
    TRY(preflight_report(resolved));
    TRY(add_artifacts(&build));

    interrupt_catch();
    TRY(bootdisk_start(&build.disk, path, results_size(&build)));
    for (size_t i = 0; i < resolved->plan.boot_count; i++)
        TRY(interrupted() ? error_failed("interrupted") : add_boot(&build, i));
    TRY(partition_log_append(&build.disk.results, build.lines.data, build.lines.length));
    AUTO(buf) use = {0};
    TRY(add_texts(&build, &use));
    TRY(bootdisk_finish(&build.disk, &build.files, build.export.work.path));
    AUTO_FREE char *word = shell_word(path);
    buf_printf(advice,
               "Wrote %s (%" PRId64 " MB). Copy it to a disk of that size or more:\n"
               "  sudo dd if=%s of=/dev/sdX bs=1M conv=fsync\n"
               "Its README.TXT says:\n\n%s",
               path, build.disk.bytes / MB, word, use.data);
    return NULL;
}
