/* Builds a kernel from its recipe, in a private copy of the source, unless the cache has it. */
#include "builds/build_log.h"
#include "builds/cache.h"
#include "builds/kernel/compiler_age.h"
#include "builds/kernel/kernel_config.h"
#include "builds/kernel/kernel_dropped.h"
#include "builds/kernel/kernel_upstream.h"
#include "builds/source_tree.h"
#include "host/notice.h"
#include "host/resources.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/programs.h"
#include "util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With the output directly inside the source, kbuild uses relative paths, which never vary. */
#define OUTPUT_DIR "pgboot-output"
#define WRAP_PLACEHOLDER "{}"
#define DROPPED_SHOWN 10

struct kernel_build {
    const struct kernel_recipe *recipe;
    struct workdir work;
    struct build_log log;
    struct toolchain toolchain;
    const struct strings *wrap; /* the user's, or the toolchain's */
    char *cross_compile;        /* NULL unless the toolchain has a directory */
    char *cc;                   /* the value of CC */
    struct buf cc_version;      /* the output of its --version */
    char *tree;
    char *output;
    char *config_file;
    struct kconfig config;
};

static void kernel_build_free(struct kernel_build *build)
{
    workdir_free(&build->work);
    build_log_free(&build->log);
    toolchain_free(&build->toolchain);
    free(build->cross_compile);
    free(build->cc);
    buf_free(&build->cc_version);
    free(build->tree);
    free(build->output);
    free(build->config_file);
    kconfig_free(&build->config);
}

/* kbuild cannot work in a path with spaces, colons or other characters special to make or sh. */
static bool is_kbuild_safe(const char *path)
{
    return !strpbrk(path, " \t\n:;,'\"`$#%&|<>()[]{}*?\\=!");
}

/* make runs in another directory. A compiler whose path is unsafe is reached through a symlink. */
static struct error *locate_compiler(struct kernel_build *build)
{
    const struct toolchain *toolchain = &build->toolchain;
    const char *dir = toolchain->dir ? toolchain->dir : build->recipe->cc_dir;
    AUTO_FREE char *link = xformat("%s/compiler", build->work.path);
    bool needs_link = dir && !is_kbuild_safe(dir);
    if (needs_link && symlink(dir, link) != 0)
        return error_system("cannot create %s", link);
    if (!toolchain->dir) {
        build->cc = path_resolve(needs_link ? link : dir ? dir : ".", build->recipe->cc);
        return NULL;
    }
    build->cross_compile = xformat("%s/%s", needs_link ? link : dir, toolchain->prefix);
    /* Without -B, some builds of gcc run the assembler that is in PATH. */
    build->cc = xformat("%sgcc -B%s", build->cross_compile, build->cross_compile);
    return NULL;
}

static struct error *open_toolchain(struct kernel_build *build)
{
    const struct kernel_recipe *recipe = build->recipe;
    TRY(toolchain_open(&recipe->toolchain, &build->toolchain));
    build->wrap = build->toolchain.wrap.count ? &build->toolchain.wrap : &recipe->wrap;
    const char *tag = build->toolchain.tag;
    if (!tag || !recipe->toolchain_tag || text_equal(tag, recipe->toolchain_tag))
        return NULL;
    return error_input("the toolchain %s has changed: it is now %s, but the other kernels were "
                       "built with %s. Restore it, or use a new results folder",
                       recipe->toolchain.location, tag, recipe->toolchain_tag);
}

static struct error *start_work(struct kernel_build *build)
{
    /* A bisection must stop on this, and not skip one candidate after another. */
    TRY(error_because(REASON_HOST_RESOURCES, open_toolchain(build)));
    TRY(cache_draft_start(KERNEL_KIND, &build->work));
    if (!is_kbuild_safe(build->work.path)) {
        workdir_free(&build->work);
        AUTO_FREE char *own = getenv("TMPDIR") ? realpath(getenv("TMPDIR"), NULL) : NULL;
        const char *parent = own && is_kbuild_safe(own) ? own : "/var/tmp";
        error_ignore(workdir_sweep(parent), "the next build tries again");
        TRY(workdir_open_in(parent, &build->work));
    }
    build->tree = xformat("%s/linux", build->work.path);
    build->output = xformat("%s/" OUTPUT_DIR, build->tree);
    build->config_file = xformat("%s/.config", build->output);
    return locate_compiler(build);
}

static void start_command(const struct kernel_build *build, struct strings *argv)
{
    const struct strings *wrap = build->wrap;
    for (size_t i = 0; i < wrap->count; i++) {
        AUTO(buf) word = {0};
        const char *rest = wrap->items[i];
        for (const char *mark; (mark = strstr(rest, WRAP_PLACEHOLDER));
             rest = mark + strlen(WRAP_PLACEHOLDER))
            buf_printf(&word, "%.*s%s", (int)(mark - rest), rest, build->work.path);
        buf_add_text(&word, rest);
        strings_add_owned(argv, buf_take(&word));
    }
}

/* These variables would change the kernel without changing its cache key. */
static void clean_environment(struct strings *env)
{
    AUTO(strings) patterns = {0};
    strings_split(&patterns,
                  "MAKE* *FLAGS *FLAGS_* KBUILD_* KCONFIG_* CONFIG_* ARCH CROSS_COMPILE LLVM* "
                  "LOCALVERSION INSTALL_* SOURCE_DATE_EPOCH CPATH C_INCLUDE_PATH",
                  " ");
    for (char **entry = environ; *entry; entry++) {
        AUTO_FREE char *name = xstrndup(*entry, strcspn(*entry, "="));
        for (size_t i = 0; i < patterns.count; i++)
            if (fnmatch(patterns.items[i], name, 0) == 0)
                strings_add_once(env, name);
    }
    strings_add_all(env, "LC_ALL=C", "TZ=UTC", NULL);
}

/* The last arguments, up to a NULL, are goals and further variables. */
__attribute__((sentinel)) static struct error *run_make(const struct kernel_build *build,
                                                        const char *what, ...)
{
    const struct kernel_recipe *recipe = build->recipe;
    AUTO(strings) argv = {0};
    start_command(build, &argv);
    AUTO_FREE char *arch = xformat("ARCH=%s", recipe->architecture->kernel_arch);
    /* Everything is on the command line, because a container does not inherit our environment. */
    strings_add_all(&argv, "make", "-C", build->tree, arch, "KBUILD_BUILD_USER=pgboot",
                    "KBUILD_BUILD_VERSION=1", "KBUILD_BUILD_TIMESTAMP=Thu Jan 1 00:00:00 UTC 1970",
                    NULL);
    /* This makes the toolchain part of the banner, and so of the kernel's id. */
    strings_addf(&argv, "KBUILD_BUILD_HOST=%s",
                 build->toolchain.tag ? build->toolchain.tag : "pgboot");
    if (build->cross_compile)
        strings_addf(&argv, "CROSS_COMPILE=%s", build->cross_compile);
    strings_addf(&argv, "-j%d", resources_read("").cpus);
    strings_addf(&argv, "O=%s", build->output);
    AUTO_FREE char *ccache = programs_find("ccache");
    bool use_ccache = ccache && !build->wrap->count && !strstr(recipe->cc, "ccache");
    strings_addf(&argv, "CC=%s%s", use_ccache ? "ccache " : "", build->cc);
    va_list args;
    va_start(args, what);
    for (const char *argument; (argument = va_arg(args, const char *));)
        if (*argument)
            strings_add(&argv, argument);
    va_end(args);
    for (size_t i = 0; i < recipe->variables.count; i++)
        if (!text_after(recipe->variables.items[i], "KCFLAGS="))
            strings_add(&argv, recipe->variables.items[i]);
    AUTO(strings) env = {0};
    clean_environment(&env);
    /* What a killed make or compiler leaves behind then goes with the directory. */
    if (!build->wrap->count)
        strings_addf(&env, "TMPDIR=%s", build->work.path);
    return build_log_run(&build->log, what,
                         (struct child_spec){.argv = &argv, .env = &env, .dir = build->tree});
}

/* A tool is needed if the tree has the file, or the config the option. */
static const struct {
    const char *file;
    const char *option;
    const char *tool;
} tools[] = {
    {"Makefile", NULL, "make"},
    {"scripts/kconfig/lexer.l", NULL, "flex"},
    {"scripts/kconfig/parser.y", NULL, "bison"},
    {"kernel/time/timeconst.bc", NULL, "bc"},
    {NULL, "KERNEL_BZIP2", "bzip2"},
    {NULL, "KERNEL_LZMA", "lzma"},
    {NULL, "KERNEL_XZ", "xz"},
    {NULL, "KERNEL_LZO", "lzop"},
    {NULL, "KERNEL_LZ4", "lz4"},
    {NULL, "KERNEL_ZSTD", "zstd"},
    {NULL, "DEBUG_INFO_BTF", "pahole"},
    {NULL, "MODULE_SIG", "openssl"},
    {NULL, "IKHEADERS", "cpio"},
    {NULL, "OBJTOOL", "/usr/include/gelf.h"},
    {NULL, "SYSTEM_TRUSTED_KEYRING", "/usr/include/openssl/bio.h"},
};

/* Other distributions keep headers elsewhere, so those are checked only after a failure. */
static struct error *check_tools(const struct kernel_build *build, bool with_headers)
{
    AUTO(buf) needed = {0};
    for (size_t i = 0; i < COUNT_OF(tools) && !build->wrap->count; i++) {
        bool is_needed = tools[i].file ? source_tree_has(build->tree, tools[i].file)
                                       : kconfig_enabled(&build->config, tools[i].option);
        if (is_needed && (with_headers || *tools[i].tool != '/'))
            buf_printf(&needed, "%s ", tools[i].tool);
    }
    return programs_require(buf_text(&needed));
}

/* Adds the compiler as the likely cause of a failure, if it is not of the tree's time. */
static struct error *blame_compiler(const struct kernel_build *build, struct error *error)
{
    if (!error || error->reason == REASON_HOST_RESOURCES || interrupted())
        return error;
    AUTO_FREE char *release = kernel_tree_version(build->tree);
    AUTO_FREE char *cause =
        release ? compiler_age_mismatch(buf_text(&build->cc_version), release) : NULL;
    AUTO_FREE char *message = cause ? xformat("%s\n%s", error->message, cause) : NULL;
    if (message)
        replace_string(&error->message, message);
    return error;
}

static struct error *configure(struct kernel_build *build)
{
    static const char what[] = "configuring the kernel";
    const struct kernel_recipe *recipe = build->recipe;
    bool is_allnoconfig = text_equal(recipe->target, "allnoconfig");
    AUTO(kconfig) start = {0};
    if (recipe->target && !is_allnoconfig) {
        TRY(run_make(build, what, recipe->target, NULL));
        TRY(kernel_config_read(build->config_file, &start));
    }
    AUTO(buf) text = {0};
    kconfig_format(&recipe->wanted, &text);
    TRY(kconfig_parse(&start, buf_text(&text), "the recipe"));
    buf_truncate(&text, 0);
    kconfig_format(&start, &text);
    AUTO_FREE char *wanted = xformat("%s/wanted.config", build->work.path);
    TRY(file_write(is_allnoconfig ? wanted : build->config_file, buf_text(&text), text.length));
    AUTO_FREE char *variable = xformat("KCONFIG_ALLCONFIG=%s", wanted);
    /* Without input, oldconfig takes the default for each option that the config does not set. */
    TRY(is_allnoconfig ? run_make(build, what, variable, "allnoconfig", NULL)
                       : run_make(build, what, "oldconfig", NULL));
    return kernel_config_read(build->config_file, &build->config);
}

static struct error *compile(const struct kernel_build *build)
{
    bool has_modules = false;
    for (size_t i = 0; i < build->config.count; i++)
        has_modules |= text_equal(build->config.options[i].value, "m");
    AUTO(buf) flags = {0};
    /* Debug information contains the directory, and the build id is a hash of that information. */
    if (kconfig_enabled(&build->config, "DEBUG_INFO"))
        buf_printf(&flags, "-fdebug-prefix-map=%s=/build ", build->work.path);
    AUTO_FREE char *for_assembler = flags.length ? xformat("KAFLAGS=%s", flags.data) : xstrdup("");
    const char *user_flags = "";
    for (size_t i = 0; i < build->recipe->variables.count; i++)
        if (text_after(build->recipe->variables.items[i], "KCFLAGS="))
            user_flags = text_after(build->recipe->variables.items[i], "KCFLAGS=");
    AUTO_FREE char *for_compiler = xformat("KCFLAGS=%s%s", buf_text(&flags), user_flags);
    AUTO_PTR(error) error =
        run_make(build, "compiling the kernel", for_compiler, for_assembler,
                 build->recipe->architecture->kernel_image, has_modules ? "modules" : "", NULL);
    AUTO_PTR(error) missing = error ? check_tools(build, true) : NULL;
    return missing ? error_wrap(TAKE(error), "%s", missing->message)
                   : blame_compiler(build, TAKE(error));
}

/* The list is stored with the kernel, so that a cached build prints the same warnings. */
static char *dropped_file(const struct digest *id, const struct digest *key)
{
    AUTO_FREE char *name = xformat("%.16s.dropped", key->hex);
    return cache_entry_path(KERNEL_KIND, id, name);
}

/* Warns of the first few lines of text, and refers to file for the rest. */
static void report_dropped(const char *text, const char *file)
{
    AUTO(strings) lines = strings_of_split(text, "\n");
    for (size_t i = 0; i < MIN_OF(lines.count, DROPPED_SHOWN); i++)
        notice_warning("%s", lines.items[i]);
    if (lines.count > DROPPED_SHOWN)
        notice_warning("%zu more options were dropped; see %s", lines.count - DROPPED_SHOWN, file);
}

static struct error *list_dropped(const struct kernel_build *build, char **text)
{
    AUTO(strings) lines = {0};
    TRY(kernel_find_dropped(build->recipe, &build->config, build->tree, &lines));
    strings_add(&lines, "");
    *text = strings_join(&lines, "\n");
    report_dropped(*text, build->log.path);
    return fd_write(build->log.fd, build->log.path, *text, strlen(*text));
}

static struct error *build_uncached(struct kernel_build *build, const struct source_tree *source,
                                    const struct digest *key, struct kernel *kernel)
{
    const struct kernel_recipe *recipe = build->recipe;
    TRY(build_log_open(KERNEL_KIND, key, &build->log));
    notice("building the kernel %s; the log is %s",
           recipe->version    ? recipe->version
           : recipe->revision ? recipe->revision
                              : recipe->path,
           build->log.path);
    TRY(source_tree_prepare(source, build->tree));
    if (!source_tree_has(build->tree, "Makefile") || !source_tree_has(build->tree, "arch/"))
        return error_input("%s is not a Linux source tree: it has no Makefile or arch/",
                           source->path);
    TRY(check_tools(build, false));
    /* kbuild refuses an out-of-tree build if the source tree is not clean. */
    if (source_tree_has(build->tree, ".config") || source_tree_has(build->tree, "include/config"))
        TRY(run_make(build, "cleaning the copy of the tree", "O=", "mrproper", NULL));
    /* The source may contain a symlink of that name. */
    TRY(tree_remove(build->output));
    TRY(dir_create(build->output));
    TRY(blame_compiler(build, configure(build)));
    AUTO_FREE char *dropped = NULL;
    TRY(list_dropped(build, &dropped));
    TRY(check_tools(build, false));
    TRY(compile(build));
    AUTO(strings) paths = {0};
    strings_add(&paths, build->output);
    TRY(kernel_import(&paths, build->config_file, NULL, kernel));
    AUTO_FREE char *file = dropped_file(&kernel->id, key);
    TRY(file_replace(file, dropped, strlen(dropped)));
    return cache_remember(KERNEL_KIND, key, &kernel->id);
}

/* Hashes the tool's --version, run as make will run it, so that an upgrade changes the key. */
static struct error *hash_tool(const struct kernel_build *build, const char *command,
                               struct sha256 *hash, struct buf *version)
{
    AUTO(strings) argv = {0};
    AUTO(strings) env = {0};
    start_command(build, &argv);
    strings_split(&argv, command, " ");
    strings_add(&argv, "--version");
    clean_environment(&env);
    struct child_spec spec = {.argv = &argv, .env = &env, .dir = build->work.path};
    TRY(build_run_tool(spec, version));
    sha256_add_text(hash, buf_text(version));
    return NULL;
}

static void hash_list(struct sha256 *hash, const char *name, const struct strings *list)
{
    sha256_add_text(hash, name);
    for (size_t i = 0; i < list->count; i++)
        sha256_add_text(hash, list->items[i]);
}

static struct error *make_key(struct kernel_build *build, const struct source_tree *source,
                              struct digest *key)
{
    const struct kernel_recipe *recipe = build->recipe;
    struct sha256 hash = sha256_start();
    AUTO(buf) options = {0};
    kconfig_format(&recipe->wanted, &options);
    sha256_add_text(&hash, "build " KERNEL_ENTRY_REVISION);
    sha256_add_text(&hash, source->key.hex);
    sha256_add_text(&hash, recipe->target ? recipe->target : "");
    sha256_add_text(&hash, buf_text(&options));
    hash_list(&hash, "variables", &recipe->variables);
    hash_list(&hash, "wrap", &recipe->wrap);
    sha256_add_text(&hash, recipe->cc_dir ? recipe->cc_dir : "");
    sha256_add_text(&hash, recipe->cc);
    TRY(error_wrap(hash_tool(build, build->cc, &hash, &build->cc_version),
                   "cannot run the compiler"));
    if (architecture_to_store(recipe->architecture))
        sha256_add_text(&hash, recipe->architecture->name);
    AUTO(buf) ld_version = {0};
    AUTO_FREE char *prefix = architecture_tool_prefix(recipe->architecture);
    AUTO_FREE char *ld = xformat("%sld", prefix);
    if (build->toolchain.tag)
        sha256_add_text(&hash, build->toolchain.tag);
    else
        error_ignore(hash_tool(build, ld, &hash, &ld_version),
                     "LLVM=1 and CROSS_COMPILE need no plain ld");
    *key = sha256_finish(&hash);
    return NULL;
}

static struct error *build_recipe(const struct kernel_recipe *recipe, struct kernel *kernel)
{
    AUTO_FREE char *tarball = NULL;
    if (recipe->version)
        TRY(kernel_upstream_download(recipe->version, recipe->mirror, &tarball));
    AUTO(source_tree) source = {0};
    TRY(source_tree_identify(tarball ? tarball : recipe->path, recipe->revision, &recipe->patches,
                             &source));
    AUTO(kernel_build) build = {.recipe = recipe};
    TRY(start_work(&build));
    struct digest key;
    struct digest id;
    TRY(make_key(&build, &source, &key));
    AUTO_CLOSE int lock = -1;
    TRY(cache_lock(KERNEL_KIND, &key, &lock));
    if (!cache_recall(KERNEL_KIND, &key, &id))
        return build_uncached(&build, &source, &key, kernel);
    AUTO_FREE char *file = dropped_file(&id, &key);
    AUTO_FREE char *dropped = file_read_value("%s", file);
    report_dropped(dropped ? dropped : "", file);
    return kernel_load(&id, kernel);
}

struct error *kernel_recipe_build(const struct fields *recipe, const char *base_dir,
                                  struct kernel *kernel)
{
    AUTO(kernel_recipe) parsed = {0};
    AUTO(strings) problems = {0};
    enum error_reason reason = kernel_recipe_read(recipe, base_dir, &parsed, &problems);
    AUTO_FREE char *list = strings_join(&problems, "\n");
    if (problems.count)
        return error_because(reason, error_input("%s", list));
    TRY(build_recipe(&parsed, kernel));
    return parsed.name ? cache_set_name(KERNEL_KIND, parsed.name, &kernel->id) : NULL;
}
