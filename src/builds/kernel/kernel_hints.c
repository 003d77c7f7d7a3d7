#include "builds/kernel/kernel_hints.h"

#include "builds/cache.h"
#include "builds/kernel/kernel_entry.h"
#include "builds/kernel/kernel_image.h"
#include "format/cmdline.h"
#include "kconfig/kconfig.h"
#include "model/preempt.h"
#include "util/file.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>

/* Whether a string in the kernel is the name, with or without "="; or else only begins with it. */
static bool has_string(const struct buf *kernel, const char *name, bool whole)
{
    size_t length = strlen(name);
    size_t exact = strcspn(name, "-_");
    const char *end = kernel->data + kernel->length;
    for (const char *at = kernel->data; (at = memmem(at, (size_t)(end - at), name, exact)); at++) {
        if ((size_t)(end - at) <= length)
            break;
        bool bounded = whole ? !at[length] || (at[length] == '=' && !at[length + 1])
                             : at > kernel->data && !at[-1];
        AUTO_FREE char *found = bounded ? xstrndup(at, length) : NULL;
        if (found && cmdline_same_name(found, name))
            return true;
    }
    return false;
}

static bool has_module(const char *modules, const char *name)
{
    AUTO(strings) names = strings_of_split(modules, " \n");
    for (size_t i = 0; i < names.count; i++)
        if (cmdline_same_name(names.items[i], name))
            return true;
    return false;
}

bool kernel_hints_lacks(const struct buf *kernel, const char *modules, const char *name)
{
    AUTO_FREE char *module = xstrndup(name, strcspn(name, "."));
    AUTO_FREE char *prefix = xformat("%s.", module);
    if (!kernel->length || has_string(kernel, name, true))
        return false;
    return modules ? !has_module(modules, module) : has_string(kernel, prefix, false);
}

/* The kernel passes on no name with a dot, and says nothing of one that it does not know. */
static bool needs_lookup(const char *name)
{
    AUTO_FREE char *sysctl = cmdline_sysctl_path(name);
    return strchr(name, '.') && !sysctl && !text_after(name, "pgboot.") &&
           !text_ends_with(name, ".dyndbg") && !text_equal(name, "modprobe.blacklist");
}

static struct error *find_unknown(const struct kernel *kernel, const struct strings *names,
                                  struct strings *unknown)
{
    AUTO(buf) data = {0};
    AUTO(buf) plain = {0};
    TRY(file_read(kernel->image, KERNEL_IMAGE_MAX_BYTES, &data));
    TRY(error_wrap(kernel_image_unpack(&data, &plain), "%s", kernel->image));
    AUTO_FREE char *path = cache_entry_path(KERNEL_KIND, &kernel->id, KERNEL_MODULE_NAMES_FILE);
    AUTO_FREE char *modules = kernel->modules ? file_read_value("%s", path) : xstrdup("");
    for (size_t i = 0; i < names->count; i++)
        if (kernel_hints_lacks(&plain, modules, names->items[i]))
            strings_add(unknown, names->items[i]);
    return NULL;
}

static struct error *add_unknown(const struct kernel *kernel, const char *cmdline,
                                 struct fields *boot)
{
    /* Unpacking takes a second, and every round asks the same. */
    static struct fields answers;
    AUTO(fields) parameters = {0};
    AUTO(strings) names = {0};
    cmdline_parse(cmdline, &parameters);
    FOR_EACH_FIELD (parameter, &parameters)
        if (needs_lookup(parameter->name))
            strings_add_once(&names, parameter->name);
    AUTO_FREE char *question = xformat("%s %s", kernel->id.hex, cmdline);
    if (names.count && !fields_get(&answers, question)) {
        AUTO(strings) unknown = {0};
        TRY(find_unknown(kernel, &names, &unknown));
        AUTO_FREE char *answer = strings_join(&unknown, " ");
        fields_add(&answers, question, answer);
    }
    if (*fields_get_or(&answers, question, ""))
        fields_set(boot, "unknown_parameters", fields_get(&answers, question));
    return NULL;
}

struct error *kernel_hints_add(const char *kernel_sha256, const char *cmdline, struct fields *boot)
{
    struct digest id;
    snprintf(id.hex, sizeof(id.hex), "%s", kernel_sha256);
    AUTO(kernel) kernel = {0};
    TRY(kernel_load(&id, &kernel));
    AUTO(buf) config = {0};
    if (kernel.config)
        TRY(file_read(kernel.config, KCONFIG_MAX_BYTES, &config));
    const char *preempt = preempt_of_config(buf_text(&config));
    if (preempt)
        fields_set(boot, "configured_preempt", preempt);
    return add_unknown(&kernel, cmdline, boot);
}
