/* pgboot kernel: fetch, import, build, check and list. */
#include "builds/kernel/kernel.h"
#include "builds/cache.h"
#include "builds/kernel/kernel_config.h"
#include "builds/kernel/kernel_fetch.h"
#include "cli/listing.h"
#include "host/notice.h"
#include "kconfig/diff.h"
#include "kconfig/needs.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/table.h"
#include "util/text.h"

#include <stdio.h>

static void print_kernel(const char *name, const struct kernel *kernel)
{
    bool is_foreign = kernel->architecture != architecture_host();
    printf("%s is Linux %s%s%s (%.12s), %s its config, %s modules\n", name, kernel->release,
           is_foreign ? " for " : "", is_foreign ? kernel->architecture->name : "", kernel->id.hex,
           kernel->config ? "with" : "without", kernel->modules ? "with" : "without");
}

/* Without --name, a kernel is named after its release. */
static struct error *name_kernel(const struct call *call, const struct kernel *kernel)
{
    const char *name = fields_get_or(&call->options, "name", kernel->release);
    TRY(cache_set_name(KERNEL_KIND, name, &kernel->id));
    print_kernel(name, kernel);
    return NULL;
}

static struct error *run_fetch(const struct call *call)
{
    interrupt_catch();
    const struct strings *names = &call->arguments;
    const struct fetch_options options = {
        .update = fields_get(&call->options, "update") != NULL,
        .allow_unsigned = fields_get(&call->options, "allow-unsigned") != NULL,
    };
    for (size_t i = 0; i < names->count; i++)
        TRY(kernel_fetch_check_name(names->items[i]));
    for (size_t i = 0; i < names->count; i++) {
        AUTO(kernel) kernel = {0};
        TRY(kernel_fetch(names->items[i], &options, &kernel));
        print_kernel(names->items[i], &kernel);
    }
    return NULL;
}

static const struct command fetch_command = {
    .name = "fetch",
    .summary = "download prebuilt kernels, unless the cache has them",
    .arguments = "NAME... [--update] [--allow-unsigned]",
    .description =
        "NAME is debian:SUITE, debian:SUITE/VERSION, or mainline:VERSION for Ubuntu's\n"
        "build of an upstream release; debian is the default kernel of this host's apt.\n"
        "A name that ends with +arm64 or +x86-64 is for that architecture.\n"
        "Signatures are checked, and no root is needed. Experiments accept the same names.",
    .example = "pgboot kernel fetch debian:bullseye debian:trixie-backports/6.18\n"
               "pgboot kernel fetch mainline:4.2.8 mainline:4.6-rc3",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"update", 0, NULL, "fetch it again, and move the name to what the archive has now"},
            {"allow-unsigned", 0, NULL, "accept a mainline build that has no signed checksums"},
            {0},
        },
    .run = run_fetch,
};

static struct error *run_import(const struct call *call)
{
    interrupt_catch();
    const char *name = fields_get(&call->options, "name");
    if (name)
        TRY(kernel_is_fetchable(name) ? kernel_fetch_check_name(name) : cache_check_name(name));
    AUTO(kernel) kernel = {0};
    TRY(kernel_import(&call->arguments, fields_get(&call->options, "config"),
                      fields_get(&call->options, "modules"), &kernel));
    TRY(cache_mark_imported(KERNEL_KIND, &kernel.id));
    return name_kernel(call, &kernel);
}

static const struct command import_command = {
    .name = "import",
    .summary = "put a kernel that is already built into the cache",
    .arguments = "PATH... [--name NAME] [--config FILE] [--modules DIR]",
    .description =
        "PATH is a bzImage or Image, a built tree, a directory laid out like /, a copy of\n"
        "a cache entry, or the packages of one kernel: .deb, .rpm or .pkg.tar.*, as files\n"
        "or unpacked. Its config and modules are taken from the image or next to it.",
    .example = "pgboot kernel import /boot/vmlinuz-6.1.0-9-amd64 --name stable\n"
               "pgboot kernel import linux-image-*.deb linux-modules-*.deb",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"name", 0, "NAME", "its name in experiments; by default its release"},
            {"config", 0, "FILE", "its config"},
            {"modules", 0, "DIR", "its modules, as in /lib/modules/RELEASE"},
            {0},
        },
    .run = run_import,
};

static struct error *run_build(const struct call *call)
{
    interrupt_catch();
    AUTO(fields) recipe = {0};
    fields_add(&recipe, "source", call->arguments.items[0]);
    FOR_EACH_FIELD (option, &call->options) {
        bool is_oldest = text_equal(option->name, "oldest-kernel");
        fields_add(&recipe, is_oldest ? "oldest_kernel" : option->name, option->value);
    }
    for (size_t i = 1; i < call->arguments.count; i++)
        fields_add(&recipe, "make", call->arguments.items[i]);
    AUTO(kernel) kernel = {0};
    TRY(kernel_recipe_build(&recipe, ".", &kernel));
    AUTO(strings) problems = {0};
    AUTO(strings) warnings = {0};
    TRY(kernel_check(&kernel, NULL, &problems, &warnings));
    for (size_t i = 0; i < problems.count; i++)
        notice_warning("%s", problems.items[i]);
    return name_kernel(call, &kernel);
}

static const struct command build_command = {
    .name = "build",
    .summary = "build a kernel, unless the cache has it",
    .arguments = "SOURCE [OPTION]... [NAME=VALUE]...",
    .description =
        "SOURCE is a version such as 6.1.100 or 7.0-rc3, which is fetched from upstream,\n"
        "a tarball or a tree, or with --git a revision. NAME=VALUE is a variable for\n"
        "make. Without --config, the config is upstream's defaults with pgboot's\n"
        "fragments. The source is never changed.",
    .example = "pgboot kernel build 6.1.100 --fragment hz250.config --name hz250\n"
               "pgboot kernel build v4.3 --git ~/linux --toolchain /opt/gcc-4.9",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"name", 0, "NAME", "its name in experiments; by default its release"},
            {"git", 0, "TREE", "the repository that has the revision SOURCE"},
            {"architecture", 0, "NAME", "x86-64 or arm64; by default the config's or the host's"},
            {"config", 0, "FILE", "start from this, or defconfig, tinyconfig or allnoconfig"},
            {"fragment", 0, "FILE", "options to apply on top of the config; may be repeated"},
            {"oldest-kernel", 0, "VERSION", "make the default config comparable with this version"},
            {"patch", 0, "FILE", "applied with -p1; may be repeated"},
            {"toolchain", 0, "WHAT", "FOLDER, ARCHIVE@sha256:HASH, podman:IMAGE or docker:IMAGE"},
            {"cc", 0, "COMPILER", "by default gcc"},
            {"make", 0, "NAME=VALUE", "a variable for make; may be repeated"},
            {"wrap", 0, "COMMAND", "run make through this; {} is the build's directory"},
            {"mirror", 0, "URL", "a mirror of upstream's pub/linux/kernel"},
            {0},
        },
    .run = run_build,
};

/* name is a config file or a kernel. The modules of a bare config count as available. */
static struct error *read_config(const char *name, struct kconfig *config, bool *has_modules)
{
    struct digest id;
    if (!cache_find(KERNEL_KIND, name, &id) && file_exists(name) && !kernel_is_importable(name)) {
        *has_modules = true;
        TRY(kernel_config_read(name, config));
        return config->count ? NULL : error_input("%s has no kernel options", name);
    }
    AUTO(kernel) kernel = {0};
    TRY(kernel_find(name, ".", &kernel));
    *has_modules = kernel.modules != NULL;
    return error_wrap(kernel_config_of(&kernel, config), "%s", name);
}

static void print_list(const char *title, const struct strings *lines)
{
    if (lines->count)
        puts(title);
    for (size_t i = 0; i < lines->count; i++)
        printf("  %s\n", lines->items[i]);
}

static struct error *check_one(const char *name, const struct kconfig *config, bool has_modules)
{
    TRY(kernel_config_require_complete(config, name));
    AUTO(strings) problems = {0};
    AUTO(strings) warnings = {0};
    kconfig_check(config, has_modules, NULL, &problems, &warnings);
    print_list("The image cannot run:", &problems);
    print_list("Limitations:", &warnings);
    if (problems.count)
        return error_failed("%s cannot run the image; `pgboot kernel build --fragment required` "
                            "adds what it lacks",
                            name);
    printf("%s has all that the image needs%s.\n", name, warnings.count ? " to start" : "");
    return NULL;
}

static void print_changes(const char *title, const struct kconfig_change *changes, size_t count)
{
    AUTO(table) table = {0};
    for (const struct kconfig_change *change = changes; change < changes + count; change++) {
        struct strings *row = table_add_row(&table);
        strings_add(row, "");
        if (change->topic)
            strings_add(row, change->topic);
        if (text_equal(change->names[0], change->names[1]))
            strings_add(row, change->names[0]);
        else
            strings_addf(row, "%s -> %s", change->names[0], change->names[1]);
        strings_addf(row, "%s -> %s", change->values[0] ? change->values[0] : "absent",
                     change->values[1] ? change->values[1] : "absent");
    }
    AUTO(buf) text = {0};
    table_format(&table, &text);
    printf("\n%s (%zu):\n%s", title, count, buf_text(&text));
}

static void compare_two(const struct call *call, const struct kconfig *a, const struct kconfig *b)
{
    AUTO(kconfig_diff) diff = {0};
    kconfig_compare(a, b, &diff);
    if (!diff.count) {
        puts("The configs are the same.");
        return;
    }
    printf("%s -> %s\n", call->arguments.items[0], call->arguments.items[1]);
    size_t known = diff.performance_count;
    if (known)
        print_changes("Known to affect performance", diff.changes, known);
    else
        puts("\nNo difference is known to affect performance.");
    if (diff.count > known)
        print_changes("Other differences", diff.changes + known, diff.count - known);
}

static struct error *run_check(const struct call *call)
{
    AUTO(kconfig) first = {0};
    AUTO(kconfig) second = {0};
    bool has_modules = false;
    TRY(read_config(call->arguments.items[0], &first, &has_modules));
    if (call->arguments.count == 1)
        return check_one(call->arguments.items[0], &first, has_modules);
    TRY(read_config(call->arguments.items[1], &second, &has_modules));
    compare_two(call, &first, &second);
    return NULL;
}

static const struct command check_command = {
    .name = "check",
    .summary = "say what a kernel's config lacks, or how two differ",
    .arguments = "KERNEL|CONFIG [KERNEL|CONFIG]",
    .description =
        "Given one, it says what the image needs and the config lacks, and exits with 1\n"
        "if the image cannot run. Given two, it lists the differences, those known to\n"
        "affect performance first. Nothing is booted.",
    .example =
        "pgboot kernel check /proc/config.gz\npgboot kernel check debian:bookworm debian:trixie",
    .min_arguments = 1,
    .max_arguments = 2,
    .run = run_check,
};

static struct error *describe(const char *name, struct strings *row, json_t **object)
{
    AUTO(kernel) kernel = {0};
    TRY(kernel_find_cached(name, &kernel));
    strings_addf(row, "%.12s", kernel.id.hex);
    strings_add_all(row, kernel.release, kernel.architecture->name, kernel.config ? "yes" : "no",
                    kernel.modules ? "yes" : "no", kernel.compiler ? kernel.compiler : "-", NULL);
    *object = json_pack("{s:s, s:s, s:s, s:s?, s:s, s:s?, s:s?, s:s?}", "id", kernel.id.hex,
                        "release", kernel.release, "architecture", kernel.architecture->name,
                        "compiler", kernel.compiler, "image", kernel.image, "config", kernel.config,
                        "modules", kernel.modules, "modules_virtual", kernel.modules_virtual);
    return NULL;
}

static struct error *run_list(const struct call *call)
{
    return listing_run(&(struct listing){KERNEL_KIND, NULL,
                                         "release architecture config modules compiler", describe},
                       call);
}

static const struct command list_command = {
    .name = "list",
    .summary = "show the kernels in the cache",
    .arguments = "[KERNEL...] [--format text|json]",
    .example = "pgboot kernel list\npgboot kernel list debian --format json",
    .max_arguments = SIZE_MAX,
    .options = listing_options,
    .run = run_list,
};

const struct command kernel_command = {
    .name = "kernel",
    .summary = "fetch, import, build, check and list kernels",
    .example = "pgboot kernel import /boot/vmlinuz-6.1.0-9-amd64 --name stable\npgboot kernel list",
    .subcommands = (const struct command *const[]){&fetch_command, &import_command, &build_command,
                                                   &check_command, &list_command, NULL},
};
