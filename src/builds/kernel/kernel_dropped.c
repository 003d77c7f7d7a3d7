#include "builds/kernel/kernel_dropped.h"

#include "util/file.h"
#include "util/intern.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

/* Each "did you mean" hint costs a pass over all the options of the kernel. */
#define MAX_HINTS 20

struct kconfig_definitions {
    const struct kconfig *fragments;
    const struct architecture *architecture;
    struct strings names;
    struct intern known;          /* the same names */
    struct intern in_user_choice; /* all members of each choice that the user selected */
};

static void kconfig_definitions_free(struct kconfig_definitions *found)
{
    strings_free(&found->names);
    intern_free(&found->known);
    intern_free(&found->in_user_choice);
}

static void end_choice(struct kconfig_definitions *found, size_t first)
{
    bool is_chosen = false;
    for (size_t i = first; i < found->names.count; i++)
        is_chosen |= kconfig_enabled(found->fragments, found->names.items[i]);
    for (size_t i = first; is_chosen && i < found->names.count; i++)
        intern_add(&found->in_user_choice, found->names.items[i], strlen(found->names.items[i]));
}

static struct error *read_definitions(const char *file, struct kconfig_definitions *found)
{
    AUTO(buf) text = {0};
    TRY(file_read(file, KCONFIG_MAX_BYTES, &text));
    size_t choice_start = found->names.count;
    char *cursor = text.data;
    for (char *line; (line = text_next_line(&cursor));) {
        AUTO(strings) words = {0};
        if (strstr(line, "config") || strstr(line, "choice"))
            strings_split(&words, line, " \t");
        const char *keyword = words.count ? words.items[0] : "";
        if (words.count >= 2 && text_has_word("config menuconfig", keyword)) {
            strings_add(&found->names, words.items[1]);
            intern_add(&found->known, words.items[1], strlen(words.items[1]));
        } else if (words.count == 1 && text_equal(keyword, "choice")) {
            choice_start = found->names.count;
        } else if (text_equal(keyword, "endchoice")) {
            end_choice(found, choice_start);
            choice_start = found->names.count;
        }
    }
    return NULL;
}

/* Adds the options that the Kconfig files define, but not those of other architectures. */
static struct error *find_definitions(const char *dir, struct kconfig_definitions *found)
{
    AUTO(strings) entries = {0};
    TRY(dir_list(dir, &entries));
    bool is_arch = text_equal(path_name(dir), "arch");
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        AUTO_FREE char *path = xformat("%s/%s", dir, entry);
        struct stat info;
        if (lstat(path, &info) != 0)
            continue;
        if (S_ISDIR(info.st_mode) &&
            (!is_arch || text_after(entry, found->architecture->kernel_folder)))
            TRY(find_definitions(path, found));
        else if (S_ISREG(info.st_mode) && text_after(entry, "Kconfig"))
            TRY(read_definitions(path, found));
    }
    return NULL;
}

/* Kconfig sets these by probing the toolchain, so in a generated config they are not requests. */
static bool is_probed(const char *name)
{
    static const char *const prefixes[] = {"CC_",  "GCC_",    "CLANG_", "AS_",   "LD_",
                                           "LLD_", "PAHOLE_", "RUSTC_", "HAVE_", "ARCH_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_after(name, prefixes[i]) && !text_after(name, "CC_OPTIMIZE"))
            return true;
    return false;
}

/* Why the option was dropped, or NULL if it was not or that is expected. The caller frees it. */
static char *explain(const struct kconfig_option *option, const char *actual,
                     const struct kconfig_definitions *found, bool with_hint)
{
    size_t length = strlen(option->name);
    bool is_from_user = kconfig_get(found->fragments, option->name);
    bool is_applied = kconfig_same_value(option->value, actual);
    if (!is_from_user && (is_applied || is_probed(option->name) ||
                          intern_find(&found->in_user_choice, option->name, length)))
        return NULL;
    if (!actual && !intern_find(&found->known, option->name, length)) {
        /* Unknown names are normal in shipped fragments and in configs of other versions. */
        AUTO_FREE char *hint =
            is_from_user && with_hint ? text_suggest(option->name, &found->names) : xstrdup("");
        return is_from_user ? xformat("this kernel has no such option%s", hint) : NULL;
    }
    if (is_applied)
        return NULL;
    return kconfig_same_value(actual, "n")
               ? xstrdup("it depends on an option that is off, or its choice selects another")
               : xformat("the build has %s", actual);
}

/* The shipped NR_CPUS is only for the versions that have no MAXSMP. */
static bool is_raised_by_maxsmp(const char *name, const struct kernel_recipe *recipe,
                                const struct kconfig *actual)
{
    return text_equal(name, "NR_CPUS") && kconfig_enabled(actual, "MAXSMP") &&
           !kconfig_get(&recipe->fragments, name);
}

struct error *kernel_find_dropped(const struct kernel_recipe *recipe, const struct kconfig *actual,
                                  const char *tree, struct strings *lines)
{
    AUTO(kconfig_definitions) found = {.fragments = &recipe->fragments,
                                       .architecture = recipe->architecture};
    AUTO(strings) others = {0};
    TRY(find_definitions(tree, &found));
    FOR_EACH (option, recipe->wanted.options, recipe->wanted.count) {
        if (is_raised_by_maxsmp(option->name, recipe, actual))
            continue;
        AUTO_FREE char *cause =
            explain(option, kconfig_get(actual, option->name), &found, lines->count < MAX_HINTS);
        if (cause)
            strings_addf(kconfig_get(&recipe->fragments, option->name) ? lines : &others,
                         "CONFIG_%s=%s was dropped: %s", option->name, option->value, cause);
    }
    strings_append(lines, &others);
    return NULL;
}
