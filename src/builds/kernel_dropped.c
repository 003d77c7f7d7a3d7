#include "builds/kernel_dropped.h"

#include "common/file.h"
#include "common/text.h"

#include <string.h>
#include <sys/stat.h>

static struct error *read_definitions(const char *file, struct strings *names)
{
    AUTO(buf) text = {0};
    TRY(file_read(file, KCONFIG_MAX_BYTES, &text));
    char *cursor = text.data;
    for (char *line; (line = text_next_line(&cursor));) {
        AUTO(strings) words = {0};
        if (strstr(line, "config"))
            strings_split(&words, line, " \t");
        if (words.count >= 2 &&
            (text_equal(words.items[0], "config") || text_equal(words.items[0], "menuconfig")))
            strings_add(names, words.items[1]);
    }
    return NULL;
}

/* Adds the options that the Kconfig files define, but not those of other architectures. */
static struct error *find_definitions(const char *folder, struct strings *names)
{
    AUTO(strings) entries = {0};
    TRY(dir_list(folder, &entries));
    bool is_arch = text_equal(path_name(folder), "arch");
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        AUTO_FREE char *path = xformat("%s/%s", folder, entry);
        struct stat info;
        if (lstat(path, &info) != 0)
            continue;
        if (S_ISDIR(info.st_mode) && (!is_arch || text_after(entry, "x86")))
            TRY(find_definitions(path, names));
        else if (S_ISREG(info.st_mode) && text_after(entry, "Kconfig"))
            TRY(read_definitions(path, names));
    }
    return NULL;
}

/* In a config that Kconfig wrote, these describe the tools of that day and are not requests. */
static bool is_request(const struct kernel_recipe *recipe, const struct kconfig_option *option)
{
    static const char *const probed[] = {"CC_",  "GCC_",    "CLANG_", "AS_",   "LD_",
                                         "LLD_", "PAHOLE_", "RUSTC_", "HAVE_", "ARCH_"};
    if (!recipe->has_base_file || kconfig_get(&recipe->fragments, option->name))
        return true;
    for (size_t i = 0; i < COUNT_OF(probed); i++)
        if (text_after(option->name, probed[i]) && !text_after(option->name, "CC_OPTIMIZE"))
            return false;
    return true;
}

static void describe(const struct kconfig_option *option, const char *granted, const char *unknown,
                     struct strings *lines)
{
    AUTO_FREE char *outcome = unknown ? xformat("this kernel has no such option%s", unknown)
                              : kconfig_same_value(granted, "n")
                                  ? xstrdup("it depends on an option that is off, or lost a choice")
                                  : xformat("the build has %s", granted);
    strings_addf(lines, "CONFIG_%s=%s was dropped: %s", option->name, option->value, outcome);
}

struct error *kernel_find_dropped(const struct kernel_recipe *recipe, const struct kconfig *granted,
                                  const char *tree, struct strings *lines)
{
    AUTO(strings) defined = {0};
    AUTO(strings) others = {0};
    TRY(find_definitions(tree, &defined));
    for (size_t i = 0; i < recipe->wanted.count; i++) {
        const struct kconfig_option *option = &recipe->wanted.options[i];
        const char *value = kconfig_get(granted, option->name);
        bool is_named = kconfig_get(&recipe->fragments, option->name);
        if (kconfig_same_value(option->value, value) && (value || !is_named))
            continue;
        bool is_known = value || strings_contain(&defined, option->name);
        /* Shipped fragments and the configs of other versions hold unknown names on purpose. */
        if (is_known ? kconfig_same_value(option->value, value) || !is_request(recipe, option)
                     : !is_named)
            continue;
        AUTO_FREE char *hint = is_known ? NULL : text_suggest(option->name, &defined);
        describe(option, value, hint, is_named ? lines : &others);
    }
    for (size_t i = 0; i < others.count; i++)
        strings_add(lines, others.items[i]);
    return NULL;
}
