#include "preflight/preflight.h"

#include "box/qemu.h"
#include "experiment/defaults.h"
#include "experiment/experiment_file.h"
#include "experiment/quick.h"
#include "format/job.h"
#include "host/notice.h"
#include "preflight/accelerator.h"
#include "preflight/box_defaults.h"
#include "preflight/box_reader.h"
#include "preflight/counting.h"
#include "preflight/oldest_kernel.h"
#include "preflight/origin.h"
#include "preflight/resolver.h"
#include "preflight/server_check.h"
#include "preflight/setting_names.h"
#include "preflight/shared_toolchain.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>

void preflight_plan(struct resolved_plan *resolved, const struct run_options *options,
                    const char *objects)
{
    struct strings *problems = &resolved->diagnostics.problems;
    if (options->box)
        box_read(&resolved->box, options->box,
                 options->stored_box ? ENCODING_RAW : options->encoding, problems);
    experiment_read(&resolved->experiment, options->experiment,
                    options->stored_experiment ? ENCODING_RAW : options->encoding, problems);
    resolved->encoding = options->encoding;
    experiment_set(&resolved->experiment, &options->sets, problems);
    AUTO_FREE char *origin = resolved->experiment.unread ? NULL : origin_of(options->experiment);
    AUTO_FREE char *borrowed = origin ? path_resolve(origin, "objects") : NULL;
    if (origin)
        diagnostics_add(&resolved->diagnostics, origin_borrow(resolved, origin, objects));
    defaults_restore(&resolved->experiment, &resolved->kept_defaults);
    counting_adapt(resolved, options->count);
    resolved->quick = options->quick;
    if (options->quick)
        quick_shrink(&resolved->experiment, box_cpus(&resolved->box));
    AUTO_PTR(error) error =
        options->adapt ? options->adapt(options->context, &resolved->experiment) : NULL;
    if (!error)
        error = plan_expand(&resolved->plan, &resolved->experiment);
    if (error)
        strings_add(problems, error->message);
    const struct box_kind *kind = box_kind(&resolved->box);
    if (kind->find_architecture && !problems->count && !artifacts_image(&resolved->artifacts)) {
        const struct architecture *found = kind->find_architecture(&resolved->box);
        if (found)
            box_default_architecture(&resolved->box, found);
    }
    resolver_find(resolved, objects ? objects : borrowed);
    if (!error)
        plan_order(&resolved->plan, &resolved->experiment);
}

char *preflight_cmdline(const struct box *box, const char *job_hash, const char *own_cmdline,
                        bool flat_profile)
{
    /* The user's options come last, so they win. Before 3.1 only a positive panic= reboots. */
    AUTO_FREE char *start = box_cmdline(box);
    return xformat("%s panic=1 pgboot.job=%.*s%s%s%s", start, JOB_HASH_DIGITS, job_hash,
                   flat_profile ? " profile=2" : "", own_cmdline ? " " : "",
                   own_cmdline ? own_cmdline : "");
}

bool preflight_profiles_flat(const char *release)
{
    return release && text_compare_versions(release, "2.6.31") < 0;
}

static void warn_of_flat_profile(struct resolved_plan *resolved, const char *kernel)
{
    AUTO_FREE char *warning = xformat(
        "the kernel \"%s\" is older than perf events, so it is booted with profile=2 for a flat "
        "profile of the kernel only. If it cannot turn that off between profiles, every run pays "
        "for a counter increment at each timer tick; see the fact kernel.profile_ticks",
        kernel);
    strings_add_once(&resolved->diagnostics.warnings, warning);
}

static void check_cell(struct resolved_plan *resolved, const struct run_settings *settings)
{
    struct diagnostics *diagnostics = &resolved->diagnostics;
    const struct artifact *kernel =
        artifacts_find(&resolved->artifacts, ARTIFACT_KERNEL, settings->kernel);
    const struct artifact *build =
        artifacts_find(&resolved->artifacts, ARTIFACT_POSTGRES, settings->postgres);
    if (!kernel || !kernel->release)
        return;
    if (build && build->min_kernel && text_compare_versions(kernel->release, build->min_kernel) < 0)
        diagnostics_add(diagnostics,
                        error_input("the PostgreSQL build \"%s\" (%s) needs Linux %s or later, but "
                                    "the kernel \"%s\" is %s%s",
                                    build->name, build->libc ? build->libc : "?", build->min_kernel,
                                    kernel->name, kernel->release,
                                    resolved->begun
                                        ? "; a campaign keeps its builds, so use a new folder"
                                        : ""));

    bool ext4 = !settings->filesystem || text_equal(settings->filesystem, "ext4");
    if (run_settings_use_disks(settings) && ext4 &&
        text_compare_versions(kernel->release, "2.6.28") < 0)
        diagnostics_add(diagnostics,
                        error_input("the kernel \"%s\" is older than ext4; set filesystem = ext3",
                                    kernel->name));

    bool flat = settings->profile && preflight_profiles_flat(kernel->release);
    if (flat)
        warn_of_flat_profile(resolved, kernel->name);

    AUTO_FREE char *hash = xformat("%0*d", JOB_HASH_DIGITS, 0);
    AUTO_FREE char *cmdline = preflight_cmdline(&resolved->box, hash, settings->cmdline, flat);
    box_check_boot(&resolved->box, kernel->release, cmdline, &diagnostics->problems);
    size_t room = box_cmdline_max(kernel->release);
    if (strlen(cmdline) > room)
        diagnostics_add(diagnostics,
                        error_input("cmdline is %zu characters too long for the kernel \"%s\"",
                                    strlen(cmdline) - room, kernel->name));
}

void preflight_check_cells(struct resolved_plan *resolved)
{
    for (size_t i = 0; i < resolved->plan.cell_count; i++)
        check_cell(resolved, &resolved->plan.cells[i].typed);
    oldest_kernel_check(resolved);
}

static void check_compilers(struct resolved_plan *resolved)
{
    AUTO(strings) compilers = {0};
    AUTO(strings) examples = {0};
    FOR_EACH_ARTIFACT (kernel, &resolved->artifacts) {
        const char *compiler = kernel->compiler;
        /* Skip the program's name: one compiler may have several. */
        const char *version = compiler && strchr(compiler, ' ') ? strchr(compiler, ' ') : compiler;
        if (!version || strings_contain(&compilers, version))
            continue;
        strings_add(&compilers, version);
        strings_addf(&examples, "\n  %s: %s", kernel->name, compiler);
    }
    AUTO_FREE char *list = strings_join(&examples, "");
    AUTO_FREE char *warning = xformat(
        "the kernels were built by different compilers, which can itself change their speed:%s",
        list);
    if (compilers.count > 1)
        strings_add_once(&resolved->diagnostics.warnings, warning);
}

static void default_size(struct box *box, const char *name, int64_t bytes)
{
    AUTO_FREE char *size = text_from_size(bytes);
    if (bytes)
        box_default(box, name, size);
}

void preflight_fit(struct resolved_plan *resolved)
{
    struct box *box = &resolved->box;
    const char *oldest = oldest_kernel_for_box(resolved);
    box_complete(box, oldest);
    box_defaults_choose(resolved);
    if (box_is_virtual(box)) {
        struct capacity wanted = resource_estimate_capacity(&resolved->plan, box_cpus(box));
        /* A data file is in the initramfs, unpacked, and at last in a table and its WAL. */
        int64_t data = (resolved->data_bytes >> 24) << 24;
        default_size(box, "memory", wanted.memory + 5 * data);
        default_size(box, "disk", wanted.disk ? wanted.disk + 3 * data : 0);
        default_size(box, "wal_disk", wanted.wal_disk);
    }
    FOR_EACH_ARTIFACT (kernel, &resolved->artifacts)
        if (kernel->image)
            fields_set(&box->kernels, kernel->name, kernel->image);
    box_check(box, oldest, &resolved->diagnostics.problems);
    if (box_is_virtual(box) && !resolved->from_1_0)
        qemu_fit_host(box, &resolved->diagnostics.problems);

    struct capacity capacity = {(int)fields_get_int(&box->values, "cpus", 0),
                                box_size(box, "memory"), box_size(box, "disk"),
                                box_size(box, "wal_disk")};
    resource_estimate_check(&resolved->plan, &capacity, &resolved->diagnostics.problems);
    counting_check(resolved);
    preflight_check_cells(resolved);
    setting_names_check(resolved);
    shared_toolchain_check(resolved);
    server_check(resolved);
    check_compilers(resolved);
}

struct error *preflight_report(struct resolved_plan *resolved)
{
    struct diagnostics *diagnostics = &resolved->diagnostics;
    for (; diagnostics->warnings_shown < diagnostics->warnings.count; diagnostics->warnings_shown++)
        notice_warning("%s", diagnostics->warnings.items[diagnostics->warnings_shown]);
    AUTO_FREE char *problems = strings_join(&diagnostics->problems, "\n  ");
    if (diagnostics->problems.count > 1)
        return error_input("%zu problems:\n  %s", diagnostics->problems.count, problems);
    if (diagnostics->problems.count)
        return error_input("%s", problems);
    AUTO_FREE char *changes = strings_join(&diagnostics->changes, "\n  ");
    if (diagnostics->changes.count)
        return error_input(
            "the results folder contains a different experiment. Only more boots, kernels, "
            "client counts and profiles can be added; for anything else, use a new folder.\n  %s",
            changes);
    return NULL;
}

void preflight_show_defaults(const struct resolved_plan *resolved)
{
    AUTO(fields) chosen = {0};
    AUTO(buf) list = {0};
    defaults_list(&resolved->experiment, &chosen);
    fields_encode(&chosen, &list);
    if (chosen.count && !resolved->begun)
        notice("chosen for this box: %s; `pgboot plan` says why", list.data);
}

struct error *preflight_check(struct resolved_plan *resolved)
{
    if (artifacts_are_built(&resolved->artifacts)) {
        preflight_fit(resolved);
        return preflight_report(resolved);
    }
    /* Use a copy of the box: a build may turn out to be an older kernel, with other defaults. */
    struct box given = resolved->box;
    resolved->box = (struct box){.unusable = given.unusable};
    fields_merge(&resolved->box.values, &given.values);
    preflight_fit(resolved);
    box_free(&resolved->box);
    resolved->box = given;
    return preflight_report(resolved);
}

struct error *preflight_build(struct resolved_plan *resolved)
{
    if (!artifacts_are_built(&resolved->artifacts)) {
        TRY(resolver_build(resolved));
        oldest_kernel_choose(resolved);
        preflight_fit(resolved);
        TRY(preflight_report(resolved));
    }
    TRY(accelerator_choose(resolved));
    if (fields_equal(&resolved->box.values, "accelerator", "kvm"))
        preflight_fit(resolved);
    return preflight_report(resolved);
}

struct error *preflight_complete(struct resolved_plan *resolved)
{
    /* Its callers boot this pgboot's own image. */
    if (artifacts_image(&resolved->artifacts)->bundled)
        return error_input("this experiment came in a bundle, whose image only `pgboot run` boots");
    TRY(preflight_check(resolved));
    return preflight_build(resolved);
}

void run_options_free(struct run_options *options)
{
    strings_free(&options->sets);
}
