/* pgboot kernel: import, build, check and list. */
#include "builds/kernel.h"
#include "builds/cache.h"
#include "cli/command.h"
#include "common/notice.h"
#include "common/table.h"
#include "common/text.h"

#include <jansson.h>
#include <stdio.h>

/* Without --name, a kernel is called by its release. */
static struct error *name_kernel(const struct call *call, const struct kernel *kernel)
{
    const char *name = fields_get_or(&call->options, "name", kernel->release);
    TRY(cache_set_name(KERNEL_KIND, name, &kernel->id));
    printf("%s is Linux %s (%.12s), %s its config, %s modules\n", name, kernel->release,
           kernel->id.hex, kernel->config ? "with" : "without",
           kernel->modules ? "with" : "without");
    return NULL;
}

static struct error *check_name_option(const struct call *call)
{
    const char *name = fields_get(&call->options, "name");
    return name ? cache_check_name(name) : NULL;
}

static struct error *run_import(const struct call *call)
{
    TRY(check_name_option(call));
    AUTO(kernel) kernel = {0};
    TRY(kernel_import(&call->arguments, fields_get(&call->options, "config"),
                      fields_get(&call->options, "modules"), &kernel));
    return name_kernel(call, &kernel);
}

static const struct command import_command = {
    .name = "import",
    .summary = "put a kernel that is already built into the cache",
    .arguments = "PATH... [--name NAME] [--config FILE] [--modules DIR]",
    .description =
        "PATH is a bzImage, a built tree, a folder laid out like /, or the .deb files of\n"
        "one kernel. Its config and modules are taken from inside or beside the image.",
    .example = "pgboot kernel import /boot/vmlinuz-6.1.0-9-amd64 --name stable\n"
               "pgboot kernel import linux-image-*.deb linux-modules-*.deb",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"name", 0, "NAME", "what experiments call it; by default its release"},
            {"config", 0, "FILE", "its config"},
            {"modules", 0, "DIR", "its modules, as in /lib/modules/RELEASE"},
            {0},
        },
    .run = run_import,
};

static void add_row(struct table *table, const char *name, const struct kernel *kernel)
{
    struct strings *row = table_add_row(table);
    strings_add(row, *name ? name : "-");
    strings_addf(row, "%.12s", kernel->id.hex);
    strings_add_all(row, kernel->release, kernel->config ? "yes" : "no",
                    kernel->modules ? "yes" : "no", kernel->compiler ? kernel->compiler : "-",
                    NULL);
}

static json_t *as_json(const char *name, const struct kernel *kernel)
{
    return json_pack("{s:s?, s:s, s:s, s:s?, s:s, s:s?, s:s?, s:s?}", "name", *name ? name : NULL,
                     "id", kernel->id.hex, "release", kernel->release, "compiler", kernel->compiler,
                     "image", kernel->image, "config", kernel->config, "modules", kernel->modules,
                     "modules_virtual", kernel->modules_virtual);
}

static struct error *run_list(const struct call *call)
{
    size_t is_json = 0;
    TRY(call_choice(call, "format", "text json", &is_json));
    AUTO(fields) entries = {0};
    for (size_t i = 0; i < call->arguments.count; i++)
        fields_add(&entries, call->arguments.items[i], call->arguments.items[i]);
    if (!entries.count)
        TRY(cache_list(KERNEL_KIND, &entries));
    AUTO(table) table = {0};
    strings_add_all(table_add_row(&table), "name", "id", "release", "config", "modules", "compiler",
                    NULL);
    json_auto_t *list = json_array();
    FOR_EACH_FIELD (entry, &entries) {
        AUTO(kernel) kernel = {0};
        TRY(kernel_find_cached(entry->value, &kernel));
        add_row(&table, entry->name, &kernel);
        if (is_json && json_array_append_new(list, as_json(entry->name, &kernel)) != 0)
            return error_failed("JSON cannot hold %s, which is not UTF-8", kernel.image);
    }
    AUTO(buf) text = {0};
    table_format(&table, &text);
    if (is_json) {
        json_dumpf(list, stdout, JSON_INDENT(2));
        putchar('\n');
    } else if (entries.count) {
        fputs(buf_text(&text), stdout);
    } else {
        notice("the cache has no kernel; see pgboot kernel --help");
    }
    return NULL;
}

static const struct command list_command = {
    .name = "list",
    .summary = "show the kernels in the cache",
    .arguments = "[KERNEL...] [--format text|json]",
    .example = "pgboot kernel list\npgboot kernel list debian --format json",
    .max_arguments = SIZE_MAX,
    .options =
        (const struct command_option[]){
            {"format", 0, "FORMAT", "text, or json, which has the paths of the files"},
            {0},
        },
    .run = run_list,
};

const struct command kernel_command = {
    .name = "kernel",
    .summary = "import, build, check and list kernels",
    .example = "pgboot kernel import /boot/vmlinuz-6.1.0-9-amd64 --name stable\npgboot kernel list",
    .subcommands = (const struct command *const[]){&import_command, &list_command, NULL},
};
