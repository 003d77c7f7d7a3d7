#include "preflight/resolver.h"

#include "box/qemu_count.h"
#include "builds/kernel/kernel_fetch.h"
#include "builds/kernel/kernel_recipe.h"
#include "builds/kernel/kernel_reindex.h"
#include "builds/postgres/postgres.h"
#include "host/paths.h"
#include "image/symbol_tables.h"
#include "model/settings.h"
#include "preflight/architectures.h"
#include "preflight/oldest_kernel.h"
#include "preflight/scripts.h"
#include "preflight/server_needs.h"
#include "util/file.h"
#include "util/intern.h"
#include "util/text.h"

#include <string.h>

/* One kernel or PostgreSQL build to resolve. */
struct build_request {
    struct resolved_plan *resolved;
    struct artifact *artifact;
    struct diagnostics *diagnostics;
    const struct fields *recipe; /* NULL for a name in the cache, or a path */
    const char *base_dir;
    bool is_stored; /* the campaign has it, and the result is only compared with that */
};

/* Lists a file for objects/, and sets *sha256 to its hash. */
static struct error *add_copy(struct resolved_plan *resolved, const char *path, char **sha256)
{
    struct digest digest;
    TRY(sha256_of_file(path, &digest));
    fields_set(&resolved->artifacts.copies, digest.hex, path);
    replace_string(sha256, digest.hex);
    return NULL;
}

static bool needs_symbols(const struct resolved_plan *resolved)
{
    const struct plan *plan = &resolved->plan;
    for (size_t i = 0; i < plan->cell_count; i++)
        if (plan->cells[i].typed.profile)
            return true;
    return box_counts(&resolved->box);
}

static void add_messages(struct strings *to, const struct artifact *about,
                         const struct strings *from)
{
    for (size_t i = 0; i < from->count; i++)
        strings_addf(to, "%s %s: %s", artifact_kind_names[about->kind], about->name,
                     from->items[i]);
}

/* Adds "name=value" for each setting that this kernel's configurations require. */
static void list_uses(const struct plan *plan, const char *kernel, struct strings *uses)
{
    AUTO(intern) seen = {0};
    for (size_t i = 0; i < plan->cell_count; i++) {
        const struct fields *given = &plan->cells[i].settings;
        if (!text_equal(plan->cells[i].typed.kernel, kernel))
            continue;
        AUTO(fields) settings = {0};
        fields_merge(&settings, given);
        settings_derive(given, 1, &settings);
        FOR_EACH_FIELD (field, &settings) {
            AUTO_FREE char *use = xformat("%s=%s", field->name, field->value);
            if (!strchr(field->name, '.') && !settings_is_optional(given, field->name) &&
                intern_add(&seen, use, strlen(use)) > uses->count)
                strings_add(uses, use);
        }
    }
}

static struct error *obtain_kernel(const struct build_request *request)
{
    struct artifact *artifact = request->artifact;
    AUTO(kernel) kernel = {0};
    AUTO(fields) recipe = {0};
    if (request->recipe)
        oldest_kernel_complete_recipe(request->resolved, request->recipe, &recipe);
    AUTO_FREE char *name =
        kernel_fetch_name_for(artifact->name, box_architecture(&request->resolved->box));
    TRY(request->recipe ? kernel_recipe_build(&recipe, request->base_dir, &kernel)
                        : kernel_find(name, request->base_dir, &kernel));
    if (artifact->lost_sha256)
        TRY(kernel_reindex_as(artifact->lost_sha256, &kernel));
    replace_string(&artifact->sha256, kernel.id.hex);
    replace_string(&artifact->architecture, architecture_to_store(kernel.architecture));
    replace_string(&artifact->release, kernel.release);
    replace_string(&artifact->compiler, kernel.compiler);
    AUTO(fields) identity = {0};
    TRY(kernel_identify(&kernel, &identity));
    replace_string(&artifact->banner, fields_get(&identity, "banner"));
    replace_string(&artifact->build_id, fields_get(&identity, "build_id"));
    replace_string(&artifact->image, kernel.image);
    replace_string(&artifact->archive, kernel.modules);
    replace_string(&artifact->archive_virtual, kernel.modules_virtual);
    replace_string(&artifact->archive_name, kernel.modules ? KERNEL_MODULES_ARCHIVE : NULL);
    if (kernel.config)
        TRY(add_copy(request->resolved, kernel.config, &artifact->config_sha256));
    AUTO(strings) problems = {0};
    AUTO(strings) warnings = {0};
    AUTO(strings) uses = {0};
    list_uses(&request->resolved->plan, artifact->name, &uses);
    TRY(kernel_check(&kernel, &uses, &problems, &warnings));
    add_messages(&request->diagnostics->problems, artifact, &problems);
    add_messages(&request->diagnostics->warnings, artifact, &warnings);
    return NULL;
}

/* A campaign of 1.0.0 began with the portable server of each build. */
static void choose_server(const struct build_request *request, struct postgres *build)
{
    const char *oldest = request->resolved->from_1_0 ? NULL : request->resolved->oldest_kernel;
    postgres_choose(build, oldest);
    if (!request->recipe && build->archive && postgres_can_run_native(oldest) &&
        text_equal(postgres_variant(build->min_kernel), POSTGRES_PORTABLE))
        strings_addf(&request->diagnostics->warnings,
                     "the PostgreSQL build \"%s\" has only the portable server, while \"default\" "
                     "is native on these kernels; compare it with \"portable\", or build it again",
                     request->artifact->name);
}

/* Replaces the image's build with a fuller one, if the plan needs what the image leaves out. */
static struct error *complete_postgres(const struct build_request *request, struct postgres *build)
{
    if (build->archive || request->is_stored)
        return NULL;
    const char *name = request->artifact->name;
    AUTO(server_needs) needs = {0};
    server_needs_list(request->resolved, name, &needs);
    if (!server_needs_exceed_image(&needs))
        return NULL;
    AUTO_FREE char *kernel = xstrdup(build->min_kernel);
    postgres_free(build);
    TRY(postgres_build_full(name, server_needs_compression(&needs),
                            box_architecture(&request->resolved->box), build));
    postgres_choose(build, kernel);
    return NULL;
}

static struct error *obtain_postgres(const struct build_request *request)
{
    struct artifact *artifact = request->artifact;
    AUTO(postgres) build = {0};
    AUTO(fields) recipe = {0};
    if (request->recipe)
        architectures_complete_recipe(request->resolved, request->recipe, &recipe);
    TRY(request->recipe ? postgres_recipe_build(&recipe, request->base_dir, &build)
                        : postgres_find(artifact->name, request->base_dir,
                                        box_architecture(&request->resolved->box), &build));
    choose_server(request, &build);
    TRY(complete_postgres(request, &build));
    if (build.object)
        TRY(add_copy(request->resolved, build.object, &artifact->archive_sha256));
    replace_string(&artifact->sha256, build.id.hex);
    replace_string(&artifact->architecture, architecture_to_store(build.architecture));
    replace_string(&artifact->bindir, build.bindir);
    replace_string(&artifact->version, build.version);
    replace_string(&artifact->libc, build.libc);
    replace_string(&artifact->min_kernel, build.min_kernel);
    replace_string(&artifact->archive, build.archive);
    replace_string(&artifact->archive_name, build.archive_name);
    AUTO_FREE char *symbols = NULL;
    if (needs_symbols(request->resolved))
        TRY(postgres_symbols(&build, &symbols, &artifact->symbols_name));
    return symbols ? add_copy(request->resolved, symbols, &artifact->symbols_sha256) : NULL;
}

/* By the kind of artifact, whose name is also that of the setting that selects it. */
static const struct builder {
    enum section_kind section;
    void (*check)(const struct fields *recipe, const char *base_dir, struct strings *problems,
                  struct strings *inputs);
    struct error *(*obtain)(const struct build_request *request);
} builders[ARTIFACT_KIND_COUNT] = {
    [ARTIFACT_KERNEL] = {SECTION_KERNEL, kernel_recipe_check, obtain_kernel},
    [ARTIFACT_POSTGRES] = {SECTION_POSTGRES, postgres_recipe_check, obtain_postgres},
};

static struct build_request make_request(struct resolved_plan *resolved, struct artifact *artifact)
{
    const struct builder *builder = &builders[artifact->kind];
    const struct experiment *experiment = &resolved->experiment;
    const struct section *section =
        experiment_section(experiment, builder->section, artifact->name);
    if (section)
        return (struct build_request){
            resolved, artifact, &resolved->diagnostics, &section->lines, experiment->base_dir,
            false};
    return (struct build_request){
        resolved,
        artifact,
        &resolved->diagnostics,
        NULL,
        experiment_axis(experiment, artifact_kind_names[artifact->kind])->base_dir,
        false};
}

/* Checks a recipe, and records the hashes of the user's files that it names. */
static void check_recipe(const struct build_request *request)
{
    struct artifact *artifact = request->artifact;
    AUTO(strings) problems = {0};
    AUTO(strings) inputs = {0};
    artifact->has_recipe = true;
    const struct architecture *stated =
        architecture_find(fields_get(request->recipe, "architecture"));
    replace_string(&artifact->architecture, stated ? stated->name : NULL);
    AUTO(fields) recipe = {0};
    architectures_complete_recipe(request->resolved, request->recipe, &recipe);
    builders[artifact->kind].check(&recipe, request->base_dir, &problems, &inputs);
    add_messages(&request->diagnostics->problems, artifact, &problems);
    /* A missing config, patch or tree says nothing about the source that was to be built. */
    request->diagnostics->host_at_fault |= problems.count > 0;
    for (size_t i = 0; i < inputs.count && !problems.count; i++) {
        AUTO_FREE char *name = xformat("input.%zu:%s", i + 1, path_name(inputs.items[i]));
        AUTO_FREE char *sha256 = NULL;
        struct error *error = add_copy(request->resolved, inputs.items[i], &sha256);
        diagnostics_add(
            request->diagnostics,
            error_wrap(error, "%s %s", artifact_kind_names[artifact->kind], artifact->name));
        if (sha256)
            fields_set(&artifact->extra, name, sha256);
    }
}

static bool files_exist(const struct artifact *artifact)
{
    const char *const paths[] = {artifact->image, artifact->archive, artifact->archive_virtual};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !file_exists(paths[i]))
            return false;
    return true;
}

/* Compares what a name resolves to now, if anything, with what the campaign uses. */
static void compare_with_stored(const struct artifact *now, const struct artifact *stored,
                                struct diagnostics *diagnostics)
{
    const char *kind = artifact_kind_names[now->kind];
    FOR_EACH_FIELD (input, &now->extra)
        if (!fields_equal(&stored->extra, input->name, input->value))
            strings_addf(&diagnostics->changes, "[%s %s]: the file %s has changed", kind, now->name,
                         strchr(input->name, ':') + 1);
    if (now->sha256 && !text_equal(now->sha256, stored->sha256) && !postgres_is_builtin(now->name))
        strings_addf(&diagnostics->warnings,
                     "the %s \"%s\" is now %.12s; this campaign continues with %.12s", kind,
                     now->name, now->sha256, stored->sha256 ? stored->sha256 : "");
}

static void find_build(struct resolved_plan *resolved, enum artifact_kind kind, const char *name)
{
    struct artifact *stored = artifacts_find(&resolved->artifacts, kind, name);
    if (stored && stored->bundled)
        return;
    bool use_stored = stored && files_exist(stored);
    AUTO(artifact) now = {.kind = kind, .name = xstrdup(name)};
    if (stored && !use_stored)
        replace_string(&now.lost_sha256, stored->sha256);
    AUTO(diagnostics) ignored = {0};
    struct build_request request = make_request(resolved, &now);
    request.is_stored = use_stored;
    if (use_stored)
        request.diagnostics = &ignored;
    const struct axis *axis = experiment_axis(&resolved->experiment, artifact_kind_names[kind]);
    if (request.recipe)
        check_recipe(&request);
    else
        diagnostics_add(request.diagnostics, axis_locate(axis, builders[kind].obtain(&request)));
    if (use_stored) {
        compare_with_stored(&now, stored, &resolved->diagnostics);
        return;
    }
    struct artifact *slot = stored ? stored : artifacts_add(&resolved->artifacts, kind, name);
    artifact_free(slot);
    *slot = now;
    now = (struct artifact){0};
}

/* A build that replaces one that the cache has lost must be identical to it. */
static void check_replacements(struct resolved_plan *resolved)
{
    FOR_EACH_ARTIFACT (artifact, &resolved->artifacts) {
        AUTO_FREE char *lost = artifact->sha256 ? TAKE(artifact->lost_sha256) : NULL;
        if (lost && !text_equal(lost, artifact->sha256))
            strings_addf(&resolved->diagnostics.changes,
                         "the %s \"%s\" was %.12s, which has left the cache, and is now %.12s",
                         artifact_kind_names[artifact->kind], artifact->name, lost,
                         artifact->sha256);
    }
}

static struct error *copy_image(struct resolved_plan *resolved)
{
    struct artifact *artifact = artifacts_image(&resolved->artifacts);
    const struct architecture *architecture = box_architecture(&resolved->box);
    replace_string(&artifact->architecture, architecture_to_store(architecture));
    AUTO_FREE char *image = paths_image(architecture, "initramfs.cpio.gz");
    AUTO_FREE char *manifest = paths_image(architecture, "manifest.json");
    AUTO_FREE char *symbols = paths_image(architecture, SYMBOL_TABLES_FILE);
    TRY(add_copy(resolved, image, &artifact->sha256));
    TRY(add_copy(resolved, manifest, &artifact->manifest_sha256));
    if (!needs_symbols(resolved))
        return NULL;
    artifact->symbols_name = xstrdup(SYMBOL_TABLES_ARCHIVE);
    return add_copy(resolved, symbols, &artifact->symbols_sha256);
}

static void find_image(struct resolved_plan *resolved)
{
    const struct architecture *architecture = box_architecture(&resolved->box);
    AUTO_PTR(error) error = copy_image(resolved);
    bool is_foreign = architecture != architecture_host();
    if (error)
        strings_addf(&resolved->diagnostics.problems, "%s; `make%s%s` builds it", error->message,
                     is_foreign ? " ARCH=" : "", is_foreign ? architecture->name : "");
}

void resolver_find(struct resolved_plan *resolved, const char *objects)
{
    bool has_image = artifacts_image(&resolved->artifacts);
    if (has_image)
        architectures_choose(resolved);
    else
        artifacts_add(&resolved->artifacts, ARTIFACT_IMAGE, "image");
    AUTO(strings) kernels = {0};
    AUTO(strings) builds = {0};
    for (size_t i = 0; i < resolved->plan.cell_count; i++) {
        strings_add_once(&kernels, resolved->plan.cells[i].typed.kernel);
        strings_add_once(&builds, resolved->plan.cells[i].typed.postgres);
    }
    for (size_t i = 0; i < kernels.count; i++) {
        find_build(resolved, ARTIFACT_KERNEL, kernels.items[i]);
        architectures_choose(resolved);
    }
    if (!has_image)
        find_image(resolved);
    oldest_kernel_choose(resolved);
    scripts_resolve(resolved, objects);
    for (size_t i = 0; i < builds.count; i++)
        find_build(resolved, ARTIFACT_POSTGRES, builds.items[i]);
    check_replacements(resolved);
    architectures_check(resolved);
}

struct error *resolver_build(struct resolved_plan *resolved)
{
    FOR_EACH_ARTIFACT (artifact, &resolved->artifacts) {
        if (artifact->sha256 || !builders[artifact->kind].obtain)
            continue;
        struct build_request request = make_request(resolved, artifact);
        TRY(error_wrap(builders[artifact->kind].obtain(&request), "%s %s",
                       artifact_kind_names[artifact->kind], artifact->name));
    }
    check_replacements(resolved);
    architectures_check(resolved);
    return NULL;
}
