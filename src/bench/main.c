/* pgboot-bench: chooses between help, a check, a load and a run, and prints what comes of it. */
#include "bench/output.h"
#include "bench/tables.h"
#include "common/file.h"
#include "common/text.h"
#include "script/builtin.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* Takes the error, which may be NULL. */
static void warn(struct error *error)
{
    if (error)
        fprintf(stderr, "pgboot-bench: warning: %s\n", error->message);
    error_free(error);
}

static void list_builtins(struct buf *text)
{
    AUTO(strings) names = {0};
    script_builtin_names(&names);
    for (size_t i = 0; i < names.count; i++)
        buf_printf(text, "%-14s %s\n", names.items[i], script_builtin_title(names.items[i]));
}

static struct error *show_builtin(const char *name, struct buf *text)
{
    AUTO(buf) title = {0};
    AUTO(buf) script = {0};
    TRY(workload_read_builtin(name, &title, &script));
    buf_printf(text, "-- %s\n%s", buf_text(&title), buf_text(&script));
    return NULL;
}

/* Better now than after an hour's run. */
static struct error *check_writable(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    if (dir_exists(path))
        return error_input("--report: %s is a folder", path);
    if (access(access(path, F_OK) == 0 ? path : parent, W_OK) != 0)
        return error_as_input(error_system("--report: cannot write %s", path));
    return NULL;
}

static struct error *prepare_tables(const struct options *options, struct workload *workload)
{
    if (!workload->has_builtin && options->no_vacuum)
        return NULL;
    AUTO_PTR(pg_conn) connection = NULL;
    TRY(connection_open(options, &connection));
    if (workload->has_builtin)
        TRY(tables_read_scale(connection, &workload->scale));
    if (options->scale && options->scale != workload->scale)
        warn(error_failed("-s is ignored: the tables were loaded at scale %" PRId64,
                          workload->scale));
    if (!options->no_vacuum)
        warn(error_wrap(tables_tidy(connection), "going on without a vacuum, which -n leaves out"));
    return NULL;
}

static struct error *run(const struct options *options, struct workload *workload, struct buf *text)
{
    if (options->report)
        TRY(check_writable(options->report));
    TRY(prepare_tables(options, workload));
    AUTO(outcome) outcome = {0};
    struct error *error = run_benchmark(options, workload, &outcome);
    if (outcome.tally.notices)
        warn(error_wrap(connection_error(outcome.tally.first_notice),
                        "notices from the server: %" PRId64 ", such as", outcome.tally.notices));
    TRY(error);
    output_summary(options, workload, &outcome, text);
    if (!options->report)
        return NULL;
    AUTO(buf) line = {0};
    output_report(&outcome, &line);
    return file_write(options->report, line.data, line.length);
}

/* text is for stdout, and is shown only on success. */
static struct error *dispatch(int argc, char **argv, struct buf *text)
{
    AUTO(options) options = {0};
    TRY(options_parse(&options, argc, argv));
    if (options.help) {
        options_format_help(text);
        return NULL;
    }
    if (fields_equal(&options.scripts, "builtin", "list")) {
        list_builtins(text);
        return NULL;
    }
    if (options.show_script)
        return show_builtin(options.show_script, text);
    if (options.initialize)
        return tables_load(&options, &(struct tables_options){.scale = options.scale,
                                                              .no_vacuum = options.no_vacuum,
                                                              .unlogged = options.unlogged});
    AUTO(workload) workload = {0};
    TRY(workload_load(&workload, &options));
    return options.check ? NULL : run(&options, &workload, text);
}

int main(int argc, char **argv)
{
    AUTO(buf) text = {0};
    AUTO_PTR(error) error = dispatch(argc, argv, &text);
    if (!error)
        error = fd_write(STDOUT_FILENO, "the output", text.data, text.length);
    if (!error)
        return 0;
    fprintf(stderr, "pgboot-bench: %s\n", error->message);
    return (int)error->kind;
}
