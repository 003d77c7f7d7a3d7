#include "preflight/oldest_kernel.h"

#include "builds/kernel/kernel_fetch.h"
#include "builds/kernel/kernel_recipe.h"
#include "model/filesystems.h"
#include "preflight/architectures.h"
#include "preflight/shared_toolchain.h"
#include "util/text.h"

#include <string.h>

#define NEW_FOLDER "use a new folder, so that all kernels are measured alike"

/* Either may be NULL. */
static const char *older_of(const char *a, const char *b)
{
    return !a || (b && text_compare_versions(b, a) < 0) ? b : a;
}

static void lower(struct resolved_plan *resolved, const char *release)
{
    if (!resolved->begun && older_of(resolved->oldest_kernel, release) != resolved->oldest_kernel)
        replace_string(&resolved->oldest_kernel, release);
}

/* NULL if it shows only when the kernel is built. */
static char *recipe_version(const struct resolved_plan *resolved, const struct fields *recipe)
{
    char *version = NULL;
    AUTO(fields) complete = {0};
    architectures_complete_recipe(resolved, recipe, &complete);
    error_ignore(kernel_recipe_version(&complete, resolved->experiment.base_dir, &version),
                 "checking or building the recipe reports it");
    return version;
}

static const struct fields *recipe_of(const struct resolved_plan *resolved, const char *name)
{
    const struct section *section = experiment_section(&resolved->experiment, SECTION_KERNEL, name);
    return section ? &section->lines : NULL;
}

static char *release_of(const struct resolved_plan *resolved, const struct artifact *artifact)
{
    if (artifact->release)
        return xstrdup(artifact->release);
    const struct fields *recipe = recipe_of(resolved, artifact->name);
    return artifact->kind == ARTIFACT_KERNEL && recipe ? recipe_version(resolved, recipe) : NULL;
}

void oldest_kernel_add_recipe(struct resolved_plan *resolved, const struct fields *recipe)
{
    AUTO_FREE char *version = resolved->begun ? NULL : recipe_version(resolved, recipe);
    lower(resolved, version);
}

void oldest_kernel_add_name(struct resolved_plan *resolved, const char *name)
{
    AUTO(kernel) kernel = {0};
    AUTO_FREE char *meant = kernel_fetch_name_for(name, box_architecture(&resolved->box));
    if (recipe_of(resolved, name))
        oldest_kernel_add_recipe(resolved, recipe_of(resolved, name));
    else if (!resolved->begun)
        error_ignore(
            kernel_find(meant, experiment_axis(&resolved->experiment, "kernel")->base_dir, &kernel),
            "it is reported if the kernel is needed");
    lower(resolved, kernel.release);
}

static bool is_release(const char *text)
{
    size_t major = strspn(text, "0123456789");
    return major && text[major] == '.' && strspn(text + major + 1, "0123456789");
}

void oldest_kernel_choose(struct resolved_plan *resolved)
{
    if (resolved->begun)
        return;
    const struct axis *axis = experiment_axis(&resolved->experiment, "oldest_kernel");
    const char *stated = axis ? axis->values.items[0] : "";
    if (is_release(stated))
        lower(resolved, stated);
    else if (*stated)
        diagnostics_add(
            &resolved->diagnostics,
            axis_locate(axis, error_input("oldest_kernel takes a release such as 3.2, not \"%s\"",
                                          stated)));
    FOR_EACH_ARTIFACT (artifact, &resolved->artifacts) {
        AUTO_FREE char *release = release_of(resolved, artifact);
        lower(resolved, release);
    }
}

void oldest_kernel_complete_recipe(const struct resolved_plan *resolved, const struct fields *lines,
                                   struct fields *recipe)
{
    /* First, so that the user's fragments win. */
    if (box_kind(&resolved->box) == &ssh_kind && !fields_get(lines, "config"))
        fields_add(recipe, "fragment", "ssh");
    architectures_complete_recipe(resolved, lines, recipe);
    kernel_recipe_complete(recipe, resolved->oldest_kernel, resolved->from_1_0);
    shared_toolchain_apply(resolved, recipe);
}

/* The type of a file system that the kernel has to mount and cannot, or NULL. */
static const char *unsuitable_filesystem(const struct resolved_plan *resolved, const char *kernel,
                                         const char *release)
{
    /* The image of 1.0.0 has no XFS features after 3.16, and makes ext3 and ext4 for 2.6. */
    const char *oldest = older_of(resolved->oldest_kernel, resolved->from_1_0 ? "3.16" : NULL);
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        const char *type = cell->typed.filesystem ? cell->typed.filesystem : FILESYSTEM_DEFAULT;
        if (run_settings_use_disks(&cell->typed) && text_equal(cell->typed.kernel, kernel) &&
            (!resolved->from_1_0 || text_equal(type, "xfs")) &&
            text_compare_versions(release, filesystem_choose(type, oldest)->since) < 0)
            return type;
    }
    return NULL;
}

/* Only kernels that are built without a config of the user's get pinned options. */
static bool has_pinned_kernels(const struct resolved_plan *resolved, const struct artifact *besides)
{
    FOR_EACH_ARTIFACT (artifact, &resolved->artifacts) {
        const struct fields *recipe = recipe_of(resolved, artifact->name);
        if (artifact->kind == ARTIFACT_KERNEL && artifact != besides && recipe &&
            !fields_get(recipe, "config") && !fields_get(recipe, "oldest_kernel"))
            return !resolved->from_1_0;
    }
    return false;
}

void oldest_kernel_check(struct resolved_plan *resolved)
{
    const char *oldest = resolved->oldest_kernel;
    if (!resolved->begun || !oldest)
        return;
    FOR_EACH_ARTIFACT (kernel, &resolved->artifacts) {
        AUTO_FREE char *release = release_of(resolved, kernel);
        if (older_of(oldest, release) == oldest)
            continue;
        const char *type = unsuitable_filesystem(resolved, kernel->name, release);
        if (type)
            diagnostics_add(&resolved->diagnostics,
                            error_input("the kernel \"%s\" is %s, but this campaign makes %s with "
                                        "the features of Linux %s; " NEW_FOLDER,
                                        kernel->name, release, type, oldest));
        if (has_pinned_kernels(resolved, kernel) && !kernel_recipe_same_pins(oldest, release))
            diagnostics_add(&resolved->diagnostics,
                            error_input("the kernel \"%s\" is %s, but this campaign builds its "
                                        "kernels with the options of Linux %s; " NEW_FOLDER,
                                        kernel->name, release, oldest));
    }
}

const char *oldest_kernel_for_box(const struct resolved_plan *resolved)
{
    return older_of(resolved->oldest_kernel, artifacts_oldest_kernel(&resolved->artifacts));
}
