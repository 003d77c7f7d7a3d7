#include "preflight/psql_check.h"

#include "format/psql_script.h"
#include "model/setting_files.h"
#include "model/settings.h"
#include "preflight/user_files.h"
#include "util/file.h"
#include "util/intern.h"
#include "util/text.h"

#include <string.h>

#define MAX_PROBLEMS 50
/* What a query does without. */
#define WORKLOAD_SETTINGS                                                                          \
    "workload clients threads duration warmup transactions rate protocol reconnect driver"

/* In the order in which they run. */
static const char *const script_settings[] = {"schema", "setup", "before", "query"};

/* The scripts of one configuration, as far as they have been walked. */
struct walk {
    struct resolved_plan *resolved;
    struct strings carried;
    struct strings visited;
    struct strings written; /* the last names of files that the scripts create */
    bool ran_programs;
};

static void walk_free(struct walk *walk)
{
    strings_free(&walk->carried);
    strings_free(&walk->visited);
    strings_free(&walk->written);
}

static void complain(struct walk *walk, struct error *error)
{
    struct diagnostics *diagnostics = &walk->resolved->diagnostics;
    if (diagnostics->problems.count < MAX_PROBLEMS)
        diagnostics_add(diagnostics, error);
    else
        error_free(error);
}

static bool may_exist(const struct walk *walk, const char *path)
{
    return walk->ran_programs || strings_contain(&walk->written, path_name(path)) ||
           text_after(path, "/dev/") || text_after(path, "/proc/") || text_after(path, "/sys/");
}

static void walk_script(struct walk *walk, const char *name)
{
    const char *text = user_files_text(&walk->resolved->artifacts, name);
    if (!text || strings_contain(&walk->visited, name))
        return;
    strings_add(&walk->visited, name);
    AUTO(psql_script) script = psql_script_scan(text);
    walk->ran_programs |= script.runs_programs;
    FOR_EACH (file, script.files, script.file_count) {
        const char *found = psql_script_find(&walk->carried, name, file);
        bool is_elsewhere = psql_script_place(file->path) != file->path;
        if (file->use == PSQL_WRITE)
            strings_add_once(&walk->written, path_name(file->path));
        else if (found && file->use != PSQL_READ)
            walk_script(walk, found);
        else if (!found && !may_exist(walk, file->path))
            complain(walk,
                     error_input("%s:%zu: the guest will have no file %s; list it in the setting "
                                 "files%s%s",
                                 name, file->line, file->path,
                                 is_elsewhere ? ", and read it as " : "",
                                 is_elsewhere ? path_name(file->path) : ""));
    }
}

/* A carried file is also under its last name, where it must hide no other. */
static void check_places(struct walk *walk, const char *name, const char *place)
{
    for (size_t i = 0; i < walk->carried.count; i++) {
        const char *other = walk->carried.items[i];
        if (strcmp(name, other) != 0 && text_equal(place, path_name(other)))
            complain(walk, error_input("%s and %s would both be %s in the guest; rename one",
                                       strcmp(name, other) < 0 ? name : other,
                                       strcmp(name, other) < 0 ? other : name, place));
    }
}

static void check_cell(struct resolved_plan *resolved, const struct cell *cell)
{
    AUTO(walk) walk = {.resolved = resolved};
    setting_files_list("files", fields_get_or(&cell->settings, "files", ""), &walk.carried);
    for (size_t i = 0; i < walk.carried.count; i++)
        check_places(&walk, walk.carried.items[i], path_name(walk.carried.items[i]));
    FOR_EACH (setting, script_settings, COUNT_OF(script_settings)) {
        const char *name = fields_get(&cell->settings, *setting);
        if (!name)
            continue;
        check_places(&walk, name, psql_script_place(name));
        walk_script(&walk, name);
    }
}

static struct error *check_queries(const struct resolved_plan *resolved, const struct axis *axis)
{
    for (size_t i = 0; i < axis->values.count; i++) {
        const char *name = axis->values.items[i];
        const char *text = user_files_text(&resolved->artifacts, name);
        AUTO(psql_script) script = psql_script_scan(text ? text : "");
        if (!*name)
            return error_input("query cannot be unset in only some configurations: elapsed_ms and "
                               "tps cannot be compared");
        if (text && !script.has_commands)
            return error_input("%s has no statement to time", name);
    }
    return NULL;
}

static void check_unused(struct resolved_plan *resolved)
{
    FOR_EACH (axis, resolved->experiment.axes, resolved->experiment.axis_count) {
        bool is_default = axis->values.count == 1 &&
                          text_equal(axis->values.items[0], setting_find(axis->name)->otherwise);
        if (axis->where && !is_default && text_has_word(WORKLOAD_SETTINGS, axis->name))
            diagnostics_add(&resolved->diagnostics,
                            axis_locate(axis, error_input("%s has no effect with query, which psql "
                                                          "runs once in each run",
                                                          axis->name)));
    }
}

void psql_check(struct resolved_plan *resolved)
{
    /* A campaign was checked when it began, or else began before there were such checks. */
    if (resolved->begun)
        return;
    const struct axis *query = experiment_axis(&resolved->experiment, "query");
    if (experiment_has_query(&resolved->experiment)) {
        diagnostics_add(&resolved->diagnostics, axis_locate(query, check_queries(resolved, query)));
        check_unused(resolved);
    }
    AUTO(intern) seen = {0};
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        AUTO(buf) key = {0};
        buf_add_text(&key, fields_get_or(&cell->settings, "files", ""));
        FOR_EACH (setting, script_settings, COUNT_OF(script_settings))
            buf_printf(&key, "\n%s", fields_get_or(&cell->settings, *setting, ""));
        uint32_t known = seen.count;
        if (intern_add(&seen, key.data, key.length) > known)
            check_cell(resolved, cell);
    }
}
