#include "init/postgres/psql.h"

#include "format/psql_script.h"
#include "init/base/job_load.h"
#include "init/base/program.h"
#include "init/base/step.h"
#include "init/base/system.h"
#include "init/postgres/cluster.h"
#include "model/setting_files.h"
#include "model/settings.h"
#include "util/file.h"
#include "util/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ERROR_LINES 6

/* A link that is there already is replaced. Anything else is the server's. */
static struct error *add_link(const char *target, const char *folder, const char *place)
{
    AUTO_FREE char *link = path_resolve(folder, place);
    AUTO_FREE char *parent = path_parent(link);
    TRY(dir_create(parent));
    struct stat info;
    if (lstat(link, &info) == 0 && S_ISLNK(info.st_mode) && !dir_exists(link))
        unlink(link);
    return symlink(target, link) == 0 ? NULL : error_system("cannot put the file at %s", link);
}

static struct error *add_links(const char *target, const char *folder, const char *name)
{
    TRY(add_link(target, folder, psql_script_place(name)));
    return add_link(target, folder, path_name(name));
}

struct error *psql_make_folder(const char *path)
{
    TRY(tree_remove(path));
    TRY(dir_create(path));
    if (chown(path, POSTGRES_USER, POSTGRES_USER) != 0)
        return error_system("cannot give %s to the server's user", path);
    return NULL;
}

struct error *psql_place_files(const struct job *job, const struct run_settings *settings,
                               const char *script, const struct fields *instead)
{
    AUTO(strings) carried = {0};
    setting_files_list("files", settings->files ? settings->files : "", &carried);
    for (size_t i = 0; i < carried.count; i++) {
        const char *name = carried.items[i];
        AUTO_FREE char *target = job_load_file_path(job, name);
        TRY(add_links(fields_get_or(instead, name, target), PSQL_FOLDER, name));
        TRY(add_links(target, CLUSTER_DIR, name));
    }
    AUTO_FREE char *target = job_load_file_path(job, script);
    return add_link(fields_get_or(instead, script, target), PSQL_FOLDER, psql_script_place(script));
}

void psql_add_command(const struct run_settings *settings, bool for_run, struct strings *argv)
{
    program_add_psql(argv);
    strings_add(argv, "--output=/dev/null");
    strings_addf(argv, "--set=scale=%" PRId64, settings->scale);
    strings_addf(argv, "--set=unlogged=%s", settings->unlogged ? "yes" : "no");
    strings_addf(argv, "--set=fillfactor=%s", fields_get_or(settings->text, "fillfactor", "100"));
    strings_addf(argv, "--set=partitions=%s", fields_get_or(settings->text, "partitions", "0"));
    FOR_EACH_FIELD (field, settings->text)
        if (for_run && text_after(field->name, "var."))
            strings_addf(argv, "--set=%s=%s", field->name + strlen("var."), field->value);
}

struct error *psql_start(const struct strings *argv, int in_fd, int out_fd, struct child *child)
{
    AUTO_CLOSE int log = open(PSQL_LOG, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0644);
    if (log < 0)
        return error_system("cannot write " PSQL_LOG);
    struct child_spec spec = {.argv = argv,
                              .dir = PSQL_FOLDER,
                              .in_fd = in_fd,
                              .out_fd = out_fd,
                              .err_fd = log,
                              .user = POSTGRES_USER};
    return child_start(child, &spec);
}

struct error_search {
    const char *ignored;
    struct strings lines;
    bool ended;
};

/* A message starts with "psql:FILE:LINE: LEVEL:", and its details follow on lines of their own. */
static void search_line(void *context, const char *line)
{
    static const char *const errors[] = {" ERROR:  ", " FATAL:  ", " PANIC:  ", " error: ", NULL};
    static const char *const others[] = {
        " NOTICE:  ", " WARNING:  ", " INFO:  ", " LOG:  ", " DEBUG:  ", NULL};
    struct error_search *search = context;
    const char *message = text_after(line, "psql:");
    search->ended |= search->lines.count && (message || search->lines.count == ERROR_LINES);
    bool starts = message && text_find_any(message, errors) && !text_find_any(message, others) &&
                  !(search->ignored && text_after(message, search->ignored));
    if (!search->ended && (starts || search->lines.count))
        strings_addf(&search->lines, "%.300s", starts ? message + (*message == ' ') : line);
}

struct error *psql_find_error(const char *log, const char *ignored)
{
    struct error_search search = {.ignored = ignored};
    struct error *unread = file_stream_lines(log, search_line, &search);
    AUTO(strings) lines = search.lines;
    AUTO_FREE char *message = strings_join(&lines, "\n");
    return unread ? unread : lines.count ? error_failed("%s", message) : NULL;
}

struct error *psql_wait(struct child *child)
{
    if (!child_wait(child, step_deadline()))
        return error_failed("psql did not finish in time");
    AUTO_FREE char *end = child_describe_end(child);
    return child->status == 0 ? NULL : error_failed("psql %s", end);
}

struct error *psql_run(const struct job *job, const struct run_settings *settings,
                       const char *setting)
{
    const char *script = fields_get(settings->text, setting);
    if (!script)
        return NULL;
    TRY(psql_place_files(job, settings, script, &(struct fields){0}));
    AUTO(strings) argv = {0};
    psql_add_command(settings, setting_find(setting)->scope == SCOPE_RUN, &argv);
    strings_addf(&argv, "--file=./%s", psql_script_place(script));
    strings_add(&argv, PSQL_UNLIMITED);
    AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    AUTO(child) psql = {0};
    TRY(psql_start(&argv, 0, nowhere, &psql));
    AUTO_PTR(error) failure = psql_wait(&psql);
    struct error *cause = failure && !psql.pid ? psql_find_error(PSQL_LOG, NULL) : NULL;
    return error_wrap(cause ? cause : TAKE(failure), "%s %s", setting, script);
}
