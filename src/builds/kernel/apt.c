#include "builds/kernel/apt.h"

#include "util/child.h"
#include "util/distribution.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/programs.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEBIAN_KEYRING "/usr/share/keyrings/debian-archive-keyring.gpg"
#define DEBIAN_MIRROR "http://deb.debian.org/debian"
#define MAX_COMPLAINTS 8192
#define SECURITY "-security"

/* The host's hooks would tell its desktop about lists that are not its own. */
static const char private_config[] = "#clear APT::Update;\n"
                                     "Acquire::Languages \"none\";\n";
/* Nothing that the host has installed or pinned bears on another suite. */
static const char suite_config[] = "APT::Default-Release \"\";\n"
                                   "Dir::Etc::Preferences \"/dev/null\";\n"
                                   "Dir::Etc::PreferencesParts \"/dev/null\";\n"
                                   "Dir::Etc::SourceParts \"/dev/null\";\n";

/* apt starts each message with "E: " or "W: ", and may continue it over many lines. */
static struct error *apt_error(char *complaints, struct error *otherwise)
{
    AUTO(buf) text = {0};
    for (const char *line; (line = text_next_line(&complaints));)
        if (text_after(line, "E: ") || text_after(line, "W: "))
            buf_printf(&text, "%s%s", text.length ? "\n" : "", line + strlen("E: "));
    if (!text.length)
        return otherwise;
    error_free(otherwise);
    return error_failed("%s", text.data);
}

/* Takes over argv. */
static struct error *run_apt(const struct apt *apt, struct strings argv, const char *dir,
                             struct buf *output)
{
    AUTO(strings) command = argv;
    AUTO(strings) env = STRINGS("LC_ALL=C");
    AUTO(buf) ignored = {0};
    strings_append(&command, &apt->options);
    /* As root, apt would download as a user who cannot enter our private directories. */
    strings_add(&command, "-oAPT::Sandbox::User=root");
    AUTO_CLOSE int log = memfd_create("apt", MFD_CLOEXEC);
    if (log < 0)
        return error_system("cannot start %s", command.items[0]);
    struct child_spec spec = {.argv = &command, .env = &env, .dir = dir, .err_fd = log};
    struct error *error = child_run(&spec, DEADLINE_NEVER, output ? output : &ignored);
    char complaints[MAX_COMPLAINTS] = "";
    if (!error || interrupted() || pread(log, complaints, sizeof(complaints) - 1, 0) < 0)
        return error;
    return apt_error(complaints, error);
}

/* Writes a file into the private directory, and adds an option that ends with its path. */
static struct error *add_file(struct apt *apt, const char *option, const char *name,
                              const char *text)
{
    AUTO_FREE char *path = xformat("%s/%s", apt->work.path, name);
    strings_addf(&apt->options, "%s%s", option, path);
    return file_write(path, text, strlen(text));
}

/* sources is NULL for the host's. */
static struct error *update(struct apt *apt, const char *sources)
{
    TRY(workdir_open(&apt->work));
    const char *dir = apt->work.path;
    AUTO_FREE char *partial = xformat("%s/lists/partial", dir);
    AUTO(buf) config = {0};
    buf_printf(&config, "%s%s", private_config, sources ? suite_config : "");
    if (sources || apt->architecture != architecture_host())
        buf_printf(&config,
                   "#clear APT::Architectures;\nAPT::Architecture \"%s\";\n"
                   "Dir::State::status \"/dev/null\";\n",
                   apt->architecture->debian);
    TRY(dir_create(partial));
    TRY(add_file(apt, "--config-file=", "apt.conf", config.data));
    if (sources)
        TRY(add_file(apt, "-oDir::Etc::SourceList=", "sources.list", sources));
    strings_addf(&apt->options, "-oDir::State::Lists=%s/lists", dir);
    strings_addf(&apt->options, "-oDir::Cache=%s", dir);
    strings_add_all(&apt->options, "-oDir::Cache::pkgcache=pkgcache.bin",
                    "-oDir::Cache::srcpkgcache=", NULL);
    /* A source that fails may not be the one with the kernels. */
    AUTO_PTR(error) error = run_apt(
        apt, STRINGS("apt-get", "-qq", "update", "-oAPT::Update::Error-Mode=any"), NULL, NULL);
    if (error && (error->errnum || interrupted()))
        return TAKE(error);
    replace_string(&apt->update_failure, error ? error->message : NULL);
    return NULL;
}

struct error *apt_update(struct apt *apt)
{
    return update(apt, NULL);
}

static struct error *list_targets(const char *filter, struct buf *lines)
{
    return run_apt(&(struct apt){0},
                   STRINGS("apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)",
                           "Component: main", filter),
                   NULL, lines);
}

/* Lines of "URI SUITE". apt knows which sources are Debian's only once it has their lists. */
static struct error *list_host_sources(struct buf *lines)
{
    enum distribution host = distribution_of_host();
    /* On Fedora apt is only a tool, and has no sources. */
    if (host != DISTRIBUTION_FEDORA)
        TRY(list_targets("Origin: Debian", lines));
    if (host == DISTRIBUTION_DEBIAN && !lines->length)
        TRY(list_targets("--no-release-info", lines));
    return NULL;
}

struct error *apt_has_debian(bool *has_debian)
{
    AUTO(buf) lines = {0};
    TRY(list_host_sources(&lines));
    /* On Debian, a site's own repository counts too, and must not be bypassed. */
    *has_debian = lines.length > 0 || distribution_of_host() == DISTRIBUTION_DEBIAN;
    return NULL;
}

/* Security updates are a suite of their own, in an archive of their own. */
static void add_source(struct strings *sources, const char *uri, bool is_security,
                       const char *suite, const char *keyring)
{
    bool has_updates = !strchr(suite, '-') && !text_has_word("sid unstable experimental", suite);
    const char *ending = is_security && has_updates ? SECURITY : "";
    if (!*ending && is_security != text_ends_with(suite, SECURITY))
        return;
    AUTO_FREE char *line =
        xformat("deb [target=Packages signed-by=%s] %s %s%s main\n", keyring, uri, suite, ending);
    strings_add_once(sources, line);
}

struct error *apt_update_suite(struct apt *apt, const char *suite)
{
    const char *mirror = text_getenv("PGBOOT_DEBIAN_MIRROR", NULL);
    const char *given = text_getenv("PGBOOT_DEBIAN_KEYRING", NULL);
    if (!given)
        TRY(programs_require(DEBIAN_KEYRING));
    AUTO_FREE char *keyring = realpath(given ? given : DEBIAN_KEYRING, NULL);
    if (!keyring)
        return error_as_input(error_system("cannot open $PGBOOT_DEBIAN_KEYRING"));
    if (strpbrk(keyring, " \t\n[],"))
        return error_input("apt cannot take the keyring %s; move it to a path without blanks, "
                           "brackets or commas",
                           keyring);
    AUTO(strings) sources = {0};
    AUTO(buf) lines = {0};
    if (mirror)
        add_source(&sources, mirror, text_ends_with(suite, SECURITY), suite, keyring);
    else
        TRY(list_host_sources(&lines));
    if (!sources.count && !lines.length) {
        add_source(&sources, DEBIAN_MIRROR, false, suite, keyring);
        add_source(&sources, DEBIAN_MIRROR SECURITY, true, suite, keyring);
    }
    char *cursor = lines.data;
    for (const char *line; cursor && (line = text_next_line(&cursor));) {
        AUTO_FREE char *uri = xstrndup(line, strcspn(line, " "));
        add_source(&sources, uri, text_ends_with(line, SECURITY), suite, keyring);
    }
    if (!sources.count)
        return error_failed("apt knows no mirror for Debian's %s; name one in "
                            "$PGBOOT_DEBIAN_MIRROR",
                            suite);
    AUTO_FREE char *text = strings_join(&sources, "");
    return update(apt, text);
}

struct error *apt_show(const struct apt *apt, const char *pattern, struct rows *packages)
{
    AUTO(buf) text = {0};
    TRY(run_apt(apt, STRINGS("apt-cache", "show", "--no-all-versions", pattern), NULL, &text));
    struct fields *package = NULL;
    for (char *cursor = text.data, *line; (line = text_next_line(&cursor));) {
        if (text_after(line, "Package: "))
            package = rows_add(packages);
        const char *name = strsep(&line, ":");
        if (package && line && *name != ' ')
            fields_add(package, name, text_trim(line));
    }
    return NULL;
}

struct error *apt_download(const struct apt *apt, const struct strings *packages, const char *dir)
{
    struct strings argv = STRINGS("apt-get", "-qq", "download");
    strings_append(&argv, packages);
    AUTO_PTR(error) error = run_apt(apt, argv, dir, NULL);
    AUTO(strings) left = {0};
    if (error)
        TRY(dir_list(dir, &left));
    for (size_t i = 0; i < left.count; i++) {
        AUTO_FREE char *path = path_resolve(dir, left.items[i]);
        TRY(tree_remove(path));
    }
    return TAKE(error);
}

void apt_free(struct apt *apt)
{
    workdir_free(&apt->work);
    strings_free(&apt->options);
    free(apt->update_failure);
}
