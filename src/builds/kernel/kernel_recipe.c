#include "builds/kernel/kernel_recipe.h"

#include "builds/cache.h"
#include "builds/kernel/kernel_config.h"
#include "builds/kernel/kernel_upstream.h"
#include "builds/source_tree.h"
#include "host/paths.h"
#include "kconfig/needs.h"
#include "kconfig/pins.h"
#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define UPSTREAM "https://cdn.kernel.org/pub/linux/kernel"
#define SINGLE_KEYS                                                                                \
    "source git mirror architecture config oldest_kernel defaults toolchain toolchain_tag cc wrap name"
#define REPEATED_KEYS "fragment patch make"
#define OLD_DEFAULTS "1.0.0"

struct recipe_reader {
    const struct fields *keys;
    const char *base_dir;
    struct kernel_recipe *recipe;
    struct strings *problems;
    enum error_reason reason;
    bool states_architecture;
};

static void add_problem(struct recipe_reader *reader, struct error *error)
{
    if (!error)
        return;
    strings_add(reader->problems, error->message);
    reader->reason = error->reason ? error->reason : reader->reason;
    error_free(error);
}

static void check_keys(const struct recipe_reader *reader)
{
    AUTO(strings) known = strings_of_split(SINGLE_KEYS " " REPEATED_KEYS, " ");
    FOR_EACH_FIELD (key, reader->keys) {
        AUTO_FREE char *hint = text_suggest(key->name, &known);
        if (!strings_contain(&known, key->name))
            strings_addf(reader->problems, "unknown key \"%s\"%s", key->name, hint);
        else if (!*key->value)
            strings_addf(reader->problems, "%s has no value", key->name);
        else if (text_has_word(SINGLE_KEYS, key->name) &&
                 fields_get(reader->keys, key->name) != key->value)
            strings_addf(reader->problems, "%s is given more than once", key->name);
    }
}

static struct error *read_source(const struct recipe_reader *reader)
{
    struct kernel_recipe *recipe = reader->recipe;
    const char *source = fields_get(reader->keys, "source");
    const char *git = fields_get(reader->keys, "git");
    const char *mirror = text_getenv("PGBOOT_KERNEL_MIRROR", UPSTREAM);
    recipe->mirror = xstrdup(fields_get_or(reader->keys, "mirror", mirror));
    while (text_ends_with(recipe->mirror, "/"))
        recipe->mirror[strlen(recipe->mirror) - 1] = '\0';
    if (!source)
        return error_input("source is missing: a version, a tarball, a tree or a git revision");
    AUTO_FREE char *path = path_resolve(reader->base_dir, git ? git : source);
    if (git) {
        recipe->path = TAKE(path);
        recipe->revision = xstrdup(source);
        AUTO(source_tree) found = {0};
        return source_tree_identify(recipe->path, source, NULL, &found);
    }
    /* A directory that happens to be called 6.1 is reached as ./6.1. */
    if ((recipe->version = kernel_upstream_version(source)))
        return NULL;
    if (!file_exists(path))
        return error_input("the source %s is not a version, and there is no such file", path);
    recipe->path = TAKE(path);
    return NULL;
}

static bool has_old_defaults(const struct recipe_reader *reader)
{
    return fields_equal(reader->keys, "defaults", OLD_DEFAULTS);
}

/* The file of the shipped fragment of that name, or NULL. */
static char *shipped_fragment(const struct recipe_reader *reader, const char *name)
{
    AUTO_FREE char *inner = xformat("kernel-configs/%s%s.config",
                                    has_old_defaults(reader) ? OLD_DEFAULTS "/" : "", name);
    AUTO_FREE char *path = paths_source(inner);
    return !strchr(name, '/') && file_exists(path) ? TAKE(path) : NULL;
}

/* An architecture may add to a shipped fragment, in a file of the same name in its own folder. */
static struct error *read_shipped(const struct recipe_reader *reader, const char *path)
{
    struct kernel_recipe *recipe = reader->recipe;
    AUTO_FREE char *folder = path_parent(path);
    AUTO_FREE char *own = xformat("%s/%s/%s", folder, recipe->architecture->name, path_name(path));
    TRY(kernel_config_read(path, &recipe->wanted));
    return file_exists(own) ? kernel_config_read(own, &recipe->wanted) : NULL;
}

/* Options that these do not mention get upstream's defaults, as with a user's config. */
static struct error *read_defaults(const struct recipe_reader *reader)
{
    static const char *const names[] = {"required", "qemu", "servers", "performance"};
    struct kernel_recipe *recipe = reader->recipe;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *path = shipped_fragment(reader, names[i]);
        if (!path)
            return error_failed("pgboot's own kernel-configs/%s.config is missing", names[i]);
        TRY(read_shipped(reader, path));
    }
    if (has_old_defaults(reader)) {
        recipe->target = xstrdup("allnoconfig");
        return NULL;
    }
    AUTO(buf) pins = {0};
    kconfig_pins(fields_get(reader->keys, "oldest_kernel"), &pins);
    return kconfig_parse(&recipe->wanted, buf_text(&pins), "the pins");
}

/* The recipe may state it with its key or with ARCH= for make. */
static struct error *read_architecture(struct recipe_reader *reader)
{
    const char *name = fields_get(reader->keys, "architecture");
    FOR_EACH_FIELD (key, reader->keys)
        if (text_equal(key->name, "make") && text_after(key->value, "ARCH="))
            name = text_after(key->value, "ARCH=");
    FOR_EACH (row, architectures, ARCHITECTURE_COUNT)
        if (text_equal(name, row->kernel_folder))
            name = row->name;
    const struct architecture *stated = NULL;
    struct error *unknown = name ? architecture_parse(name, &stated) : NULL;
    reader->recipe->architecture = stated ? stated : architecture_host();
    reader->states_architecture = stated;
    return unknown;
}

/* kbuild would silently convert the config of another architecture. */
static struct error *follow_config(const struct recipe_reader *reader, const char *path)
{
    struct kernel_recipe *recipe = reader->recipe;
    const struct architecture *own = kconfig_architecture(&recipe->wanted);
    if (own && own != recipe->architecture && reader->states_architecture)
        return error_input(
            "the config %s is for %s, but the recipe's or the box's architecture is %s", path,
            own->name, recipe->architecture->name);
    recipe->architecture = own ? own : recipe->architecture;
    return NULL;
}

static struct error *read_base(const struct recipe_reader *reader)
{
    struct kernel_recipe *recipe = reader->recipe;
    const char *oldest = fields_get(reader->keys, "oldest_kernel");
    if (oldest && *oldest && !(isdigit((unsigned char)*oldest) && strchr(oldest, '.')))
        return error_input("oldest_kernel must be a version such as 3.2, not \"%s\"", oldest);
    const char *defaults = fields_get(reader->keys, "defaults");
    if (defaults && *defaults && !has_old_defaults(reader))
        return error_input("defaults can only be " OLD_DEFAULTS ", not \"%s\"", defaults);
    const char *config = fields_get(reader->keys, "config");
    if (!config)
        return read_defaults(reader);
    AUTO_FREE char *path = path_resolve(reader->base_dir, config);
    if (!file_exists(path) && text_has_word("allnoconfig defconfig tinyconfig", config)) {
        recipe->target = xstrdup(config);
        return NULL;
    }
    TRY(kernel_config_read(path, &recipe->wanted));
    strings_add(&recipe->inputs, path);
    return recipe->wanted.count ? follow_config(reader, path)
                                : error_input("the config %s has no options", path);
}

static struct error *read_fragment(const struct recipe_reader *reader, const char *name)
{
    struct kernel_recipe *recipe = reader->recipe;
    AUTO_FREE char *path = path_resolve(reader->base_dir, name);
    AUTO_FREE char *shipped =
        file_exists(path) && !dir_exists(path) ? NULL : shipped_fragment(reader, name);
    if (shipped)
        return read_shipped(reader, shipped);
    AUTO(buf) text = {0};
    TRY(kernel_config_read_text(path, &text));
    TRY(kconfig_parse(&recipe->wanted, buf_text(&text), path));
    strings_add(&recipe->inputs, path);
    return kconfig_parse(&recipe->fragments, buf_text(&text), path);
}

/* MAXSMP hides the limits that it raises, so a fragment that sets one turns it off. */
static struct error *respect_cpu_limits(struct kernel_recipe *recipe)
{
    const struct kconfig *own = &recipe->fragments;
    if (!kconfig_enabled(&recipe->wanted, "MAXSMP") || kconfig_get(own, "MAXSMP") ||
        !(kconfig_get(own, "NR_CPUS") || kconfig_get(own, "NODES_SHIFT")))
        return NULL;
    return kconfig_parse(&recipe->wanted, "CONFIG_MAXSMP=n", "the recipe");
}

static struct error *read_patch(const struct recipe_reader *reader, const char *name)
{
    AUTO_FREE char *path = path_resolve(reader->base_dir, name);
    if (!file_exists(path))
        return error_input("the patch %s is missing", path);
    strings_add(&reader->recipe->patches, path);
    strings_add(&reader->recipe->inputs, path);
    return NULL;
}

static struct error *read_variable(const struct recipe_reader *reader, const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    if (!length || text[length] != '=')
        return error_input("the make variable \"%s\" is not NAME=VALUE", text);
    if (text_after(text, "O=") || text_after(text, "KBUILD_OUTPUT=") ||
        text_after(text, "KCONFIG_CONFIG="))
        return error_input("%.*s cannot be set: pgboot builds in a directory of its own",
                           (int)length, text);
    if (text_after(text, "CC="))
        replace_string(&reader->recipe->cc, text + length + 1);
    else
        strings_add(&reader->recipe->variables, text);
    return NULL;
}

/* Uses the distribution's cross compiler, unless the recipe names other tools. */
static void add_cross_compile(const struct recipe_reader *reader)
{
    struct kernel_recipe *recipe = reader->recipe;
    AUTO_FREE char *prefix = architecture_tool_prefix(recipe->architecture);
    const char *toolchain = fields_get(reader->keys, "toolchain");
    bool has_tools = toolchain && !toolchain_is_image(toolchain);
    for (size_t i = 0; i < recipe->variables.count; i++)
        has_tools |= text_after(recipe->variables.items[i], "CROSS_COMPILE=") != NULL;
    if (*prefix && !has_tools)
        strings_addf(&recipe->variables, "CROSS_COMPILE=%s", prefix);
}

/* The compiler that the kernel's Makefile would choose; we need it in order to add ccache. */
static char *default_compiler(const struct strings *variables)
{
    const char *prefix = "";
    for (size_t i = 0; i < variables->count; i++) {
        const char *llvm = text_after(variables->items[i], "LLVM=");
        const char *cross = text_after(variables->items[i], "CROSS_COMPILE=");
        if (llvm && *llvm)
            return xformat("%sclang%s", text_ends_with(llvm, "/") ? llvm : "",
                           *llvm == '-' ? llvm : "");
        prefix = cross ? cross : prefix;
    }
    return xformat("%sgcc", prefix);
}

/* make runs in another directory, so relative paths of programs must be made absolute. */
static char *absolute_dir(const char *dir)
{
    char *real = realpath(dir, NULL);
    return real ? real : xstrdup(dir);
}

/* A space separates the compiler from its arguments, unless the whole text is an existing path. */
static void resolve_compiler(struct kernel_recipe *recipe, const char *base_dir)
{
    AUTO_FREE char *path = path_resolve(base_dir, recipe->cc);
    if (strchr(recipe->cc, '/') && file_exists(path)) {
        AUTO_FREE char *dir = path_parent(path);
        recipe->cc_dir = absolute_dir(dir);
        replace_string(&recipe->cc, path_name(path));
    } else if (*recipe->cc != '/' && memchr(recipe->cc, '/', strcspn(recipe->cc, " "))) {
        recipe->cc_dir = absolute_dir(base_dir);
    }
}

static void resolve_wrapper(struct strings *wrap, const char *base_dir)
{
    if (!wrap->count || !strchr(wrap->items[0], '/'))
        return;
    AUTO_FREE char *base = absolute_dir(base_dir);
    AUTO_FREE char *resolved = path_resolve(base, wrap->items[0]);
    replace_string(&wrap->items[0], resolved);
}

/* Call it once the compiler, the variables and the wrapper have been read. */
static struct error *read_toolchain(const struct recipe_reader *reader, bool names_compiler)
{
    struct kernel_recipe *recipe = reader->recipe;
    const char *text = fields_get_or(reader->keys, "toolchain", "");
    if (!*text)
        return NULL;
    recipe->toolchain.architecture = recipe->architecture;
    replace_string(&recipe->toolchain_tag, fields_get(reader->keys, "toolchain_tag"));
    TRY(error_because(REASON_HOST_RESOURCES,
                      toolchain_source_read(text, reader->base_dir, &recipe->toolchain)));
    if (recipe->toolchain.kind == TOOLCHAIN_IMAGE)
        return recipe->wrap.count
                   ? error_input("wrap cannot be combined with the container image %s", text)
                   : NULL;
    return names_compiler || !text_equal(recipe->cc, "gcc")
               ? error_input(
                     "cc, CC, CROSS_COMPILE and LLVM cannot be combined with the toolchain %s, which has its own compiler",
                     text)
               : NULL;
}

enum error_reason kernel_recipe_read(const struct fields *keys, const char *base_dir,
                                     struct kernel_recipe *recipe, struct strings *problems)
{
    struct recipe_reader reader = {keys, base_dir, recipe, problems, REASON_OTHER, false};
    check_keys(&reader);
    add_problem(&reader, read_source(&reader));
    add_problem(&reader, read_architecture(&reader));
    add_problem(&reader, read_base(&reader));
    replace_string(&recipe->cc, fields_get(keys, "cc"));
    FOR_EACH_FIELD (key, keys) {
        if (text_equal(key->name, "fragment"))
            add_problem(&reader, read_fragment(&reader, key->value));
        else if (text_equal(key->name, "patch"))
            add_problem(&reader, read_patch(&reader, key->value));
        else if (text_equal(key->name, "make"))
            add_problem(&reader, read_variable(&reader, key->value));
    }
    if (!fields_get(keys, "config"))
        add_problem(&reader, respect_cpu_limits(recipe));
    add_cross_compile(&reader);
    bool names_compiler = recipe->cc;
    if (!recipe->cc)
        recipe->cc = default_compiler(&recipe->variables);
    if (!recipe->cc[strspn(recipe->cc, " ")] && !fields_equal(keys, "cc", ""))
        strings_add(problems, "the compiler is empty; set cc or CC to a program");
    resolve_compiler(recipe, base_dir);
    const char *wrap = fields_get_or(keys, "wrap", "");
    if (!strings_split_quoted(&recipe->wrap, wrap, "\"'"))
        strings_addf(problems, "a quote is not closed in: %s", wrap);
    resolve_wrapper(&recipe->wrap, base_dir);
    add_problem(&reader, read_toolchain(&reader, names_compiler));
    replace_string(&recipe->name, fields_get(keys, "name"));
    if (recipe->name)
        add_problem(&reader, cache_check_name(recipe->name));
    return reader.reason;
}

void kernel_recipe_check(const struct fields *recipe, const char *base_dir,
                         struct strings *problems, struct strings *inputs)
{
    AUTO(kernel_recipe) parsed = {0};
    kernel_recipe_read(recipe, base_dir, &parsed, problems);
    strings_append(inputs, &parsed.inputs);
}

void kernel_recipe_complete(struct fields *recipe, const char *oldest, bool from_1_0)
{
    if (from_1_0)
        fields_set(recipe, "defaults", OLD_DEFAULTS);
    else if (oldest && !fields_get(recipe, "oldest_kernel"))
        fields_set(recipe, "oldest_kernel", oldest);
}

bool kernel_recipe_same_pins(const char *oldest_a, const char *oldest_b)
{
    AUTO(buf) a = {0};
    AUTO(buf) b = {0};
    kconfig_pins(oldest_a, &a);
    kconfig_pins(oldest_b, &b);
    return text_equal(buf_text(&a), buf_text(&b));
}

void kernel_recipe_free(struct kernel_recipe *recipe)
{
    free(recipe->path);
    free(recipe->revision);
    free(recipe->version);
    free(recipe->mirror);
    strings_free(&recipe->patches);
    free(recipe->target);
    kconfig_free(&recipe->wanted);
    kconfig_free(&recipe->fragments);
    toolchain_source_free(&recipe->toolchain);
    free(recipe->toolchain_tag);
    free(recipe->cc);
    free(recipe->cc_dir);
    strings_free(&recipe->variables);
    strings_free(&recipe->wrap);
    free(recipe->name);
    strings_free(&recipe->inputs);
    *recipe = (struct kernel_recipe){0};
}
