#include "init/postgres/server.h"

#include "format/pg_conf.h"
#include "init/base/job_load.h"
#include "init/base/program.h"
#include "init/base/step.h"
#include "init/base/system.h"
#include "init/machine/placement.h"
#include "init/postgres/cluster.h"
#include "init/postgres/huge_pages.h"
#include "model/initdb_options.h"
#include "model/settings.h"
#include "util/file.h"
#include "util/text.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static const struct service service = {
    .name = "PostgreSQL",
    .log = SERVER_LOG,
    .port = SERVER_PORT,
    .database = "postgres",
    .query = "SELECT lower(name), source, current_setting(name) FROM pg_settings",
};

static const char access_rules[] = "local all all trust\nhost all all 127.0.0.1/32 trust\n";

static bool uses_huge_pages(const struct run_settings *settings, const struct knobs *knobs)
{
    return settings->huge_pages && !strings_contain(&knobs->skipped, "huge_pages");
}

static struct error *write_config(const struct fields *config)
{
    AUTO(buf) text = {0};
    FOR_EACH_FIELD (line, config)
        pg_conf_format_line(line->name, line->value, &text);
    return file_write(CLUSTER_DIR "/postgresql.conf", text.data, text.length);
}

/* What initdb would choose by probing the kernel is fixed instead, so all kernels get the same. */
static void set_base_config(const struct server *server, const struct run_settings *settings,
                            const struct knobs *knobs, struct fields *config)
{
    bool tcp = settings->connection == CONNECTION_TCP;
    fields_set(config, "listen_addresses", tcp ? "127.0.0.1" : "");
    fields_set(config, "port", SERVER_PORT);
    fields_set(config, "unix_socket_directories", "/tmp");
    fields_setf(config, "max_connections", "%" PRId64,
                settings_default_connections(server->box_cpus));
    fields_setf(config, "shared_buffers", "%dMB", SETTINGS_SHARED_BUFFERS_MB);
    fields_set(config, "restart_after_crash", "off");
    /* These two must hold two segments, and are otherwise left at PostgreSQL's defaults. */
    int64_t least_wal_mb = initdb_options_least_wal(settings->initdb) >> 20;
    if (least_wal_mb > 80)
        fields_setf(config, "min_wal_size", "%" PRId64 "MB", least_wal_mb);
    if (least_wal_mb > 1024)
        fields_setf(config, "max_wal_size", "%" PRId64 "MB", least_wal_mb);
    AUTO_FREE char *version = file_read_value(CLUSTER_DIR "/PG_VERSION");
    if (version && text_compare_versions(version, "9.4") < 0)
        return;
    /* posix, PostgreSQL's own choice, needs fallocate() on tmpfs. */
    const char *oldest = fields_get_or(&server->job->boot, "oldest_kernel", "2.6");
    fields_set(config, "dynamic_shared_memory_type",
               text_compare_versions(oldest, "3.5") < 0 ? "sysv" : "posix");
    fields_set(config, "huge_pages", uses_huge_pages(settings, knobs) ? "on" : "off");
}

/* Fails if the server lacks the setting, or refuses the value unless that is NULL. */
static struct error *try_setting(const char *bindir, const char *name, const char *value)
{
    AUTO(strings) argv = {0};
    strings_addf(&argv, "%s/postgres", bindir);
    strings_add_all(&argv, "-C", name, "-D", CLUSTER_DIR, NULL);
    if (value)
        strings_addf(&argv, "--%s=%s", name, value);
    return program_run(&argv, NULL);
}

/* "?" does not excuse this. */
static struct error *value_refused(const struct fields *settings, const char *name,
                                   struct error *error)
{
    return error_because(REASON_SETTING_REFUSED, error_wrap(error, "cannot set %s = %s", name,
                                                            fields_get_or(settings, name, "")));
}

/* Finds the first name in "a|b" for which this server accepts the value. */
static struct error *choose_name(const char *bindir, const struct fields *settings,
                                 const struct field *setting, struct knobs *knobs, char **chosen)
{
    AUTO(strings) names = strings_of_split(setting->name + strlen("pg."), "|");
    AUTO_PTR(error) refusal = NULL;
    AUTO_PTR(error) missing = NULL;
    for (size_t i = 0; i < names.count; i++) {
        struct error *error = try_setting(bindir, names.items[i], setting->value);
        if (!error) {
            *chosen = xstrdup(names.items[i]);
            return NULL;
        }
        AUTO_PTR(error) unknown = try_setting(bindir, names.items[i], NULL);
        struct error **kept = unknown ? &missing : &refusal;
        error_free(*kept);
        *kept = error;
    }
    return refusal ? value_refused(settings, setting->name, TAKE(refusal))
                   : knobs_check(knobs, settings, setting->name, TAKE(missing));
}

static struct error *add_pg_conf(const struct job *job, const struct run_settings *settings,
                                 struct fields *config)
{
    AUTO_FREE char *path = job_load_file_path(job, settings->pg_conf);
    AUTO(buf) text = {0};
    AUTO(fields) lines = {0};
    TRY(file_read(path, 64 << 20, &text));
    TRY(error_wrap(pg_conf_parse(text.data, &lines), "pg_conf %s", settings->pg_conf));
    FOR_EACH_FIELD (line, &lines)
        if (!pg_conf_is_overridden(settings->text, line->name))
            fields_set(config, line->name, line->value);
    return NULL;
}

/* Writes the files. chosen maps each pg setting that is applied to its name in this server. */
static struct error *configure(const struct server *server, const char *bindir,
                               const struct run_settings *settings, struct knobs *knobs,
                               struct fields *config, struct fields *chosen)
{
    set_base_config(server, settings, knobs, config);
    if (settings->pg_conf)
        TRY(add_pg_conf(server->job, settings, config));
    TRY(write_config(config));
    FOR_EACH_FIELD (setting, settings->text) {
        if (!text_after(setting->name, "pg."))
            continue;
        AUTO_FREE char *name = NULL;
        if (strchr(setting->name, '|') || settings_is_optional(settings->text, setting->name))
            TRY(choose_name(bindir, settings->text, setting, knobs, &name));
        else
            name = xstrdup(setting->name + strlen("pg."));
        if (name) {
            fields_set(config, name, setting->value);
            fields_set(chosen, setting->name, name);
        }
    }
    TRY(write_config(config));
    return file_write(CLUSTER_DIR "/pg_hba.conf", access_rules, strlen(access_rules));
}

/* A bad line stops the server, but a library only warns of one. */
static struct error *check_libraries(const struct fields *config, const struct fields *sources)
{
    FOR_EACH_FIELD (line, config) {
        AUTO_FREE char *fact = xformat("pg.%s", line->name);
        if (strchr(line->name, '.') && fields_equal(sources, fact, "default"))
            return error_because(REASON_SETTING_REFUSED,
                                 error_failed("cannot set %s = %s: its library kept the default",
                                              line->name, line->value));
    }
    return NULL;
}

static struct error *read_back(struct server *server, char *rows,
                               const struct run_settings *settings, const struct fields *config,
                               const struct fields *chosen, struct knobs *knobs)
{
    AUTO(fields) sources = {0};
    fields_free(&server->facts);
    const struct fields *build = rows_find(&server->job->builds, "name", settings->postgres);
    const char *variant = build ? fields_get(build, "variant") : "portable";
    if (variant)
        fields_add(&server->facts, "pg.variant", variant);
    for (char *row; (row = text_next_line(&rows));) {
        const char *name = strsep(&row, "\t");
        const char *source = strsep(&row, "\t");
        AUTO_FREE char *fact = xformat("pg.%s", name);
        if (row) {
            fields_add(&sources, fact, source);
            fields_add(&server->facts, fact, row);
        }
    }
    FOR_EACH_FIELD (setting, chosen) {
        AUTO_FREE char *fact = xformat("pg.%s", setting->value);
        const char *source = fields_get(&sources, fact);
        /* Some are read from the file but have another source, such as wal_buffers = -1. */
        if (source && !text_equal(source, "default"))
            knobs_record(knobs, setting->name, fields_get(&server->facts, fact));
        else if (source && strchr(setting->value, '.'))
            return value_refused(settings->text, setting->name,
                                 error_failed("its library kept the default"));
        else
            TRY(knobs_check(knobs, settings->text, setting->name,
                            error_failed("this server does not report it as set")));
    }
    TRY(check_libraries(config, &sources));
    /* A kernel that predates MAP_HUGETLB ignores the flag. */
    int64_t untouched = system_memory("", "HugePages_Free") - system_memory("", "HugePages_Rsvd");
    if (uses_huge_pages(settings, knobs) && untouched >= system_memory("", "HugePages_Total"))
        return knobs_check(knobs, settings->text, "huge_pages",
                           error_failed("the server did not use any huge pages"));
    return NULL;
}

static struct error *reserve_huge_pages(const struct server *server, int64_t bytes,
                                        const struct run_settings *settings, struct knobs *knobs)
{
    struct error *error = huge_pages_release("", knobs);
    AUTO(placement) placement = {0};
    if (!error)
        TRY(placement_set_numa(&placement, settings, &server->default_nodes, knobs));
    return knobs_check(knobs, settings->text, "huge_pages",
                       error ? error : huge_pages_reserve("", bytes, knobs));
}

struct error *server_start(struct server *server, const char *bindir,
                           const struct run_settings *settings, struct knobs *knobs)
{
    step_start(STEP_START);
    AUTO(fields) chosen = {0};
    AUTO(fields) config = {0};
    TRY(configure(server, bindir, settings, knobs, &config, &chosen));
    /* The pool lasts as long as the other knobs do. */
    if (settings->huge_pages && !fields_get(&knobs->facts, "knob.huge_pages")) {
        step_start(STEP_TUNE);
        TRY(reserve_huge_pages(server, huge_pages_needed_bytes(bindir, &config), settings, knobs));
        step_start(STEP_START);
        if (!uses_huge_pages(settings, knobs))
            TRY(configure(server, bindir, settings, knobs, &config, &chosen));
    }
    AUTO(placement) placement = {0};
    TRY(placement_pin(&placement, settings->text, "server_cpus", knobs));
    TRY(placement_set_numa(&placement, settings, &server->default_nodes, knobs));
    AUTO(strings) argv = {0};
    strings_addf(&argv, "%s/postgres", bindir);
    strings_add_all(&argv, "-D", CLUSTER_DIR, NULL);
    AUTO(buf) rows = {0};
    TRY(program_serve(&service, &argv, &server->child, &rows));
    return read_back(server, rows.data, settings, &config, &chosen, knobs);
}

struct error *server_stop(struct server *server)
{
    if (!server->child.pid)
        return NULL;
    kill(server->child.pid, SIGINT);
    if (!child_wait(&server->child, step_deadline()) || server->child.status != 0)
        return error_failed("PostgreSQL did not shut down cleanly");
    return NULL;
}

void server_kill(struct server *server)
{
    /* An immediate shutdown, which unlike SIGKILL gives back the shared memory. */
    child_stop(&server->child, SIGQUIT, 7000);
    system_kill_user();
}
