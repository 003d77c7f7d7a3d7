#include "bundle/portable.h"

#include "builds/kernel/toolchain.h"
#include "model/setting_files.h"
#include "model/settings.h"
#include "preflight/origin.h"
#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The files of a bundle, and names that already have a meaning. */
#define RESERVED_NAMES                                                                             \
    "objects logs bundle campaign experiment.ini README default native portable debian"

bool portable_leads_out(const char *name)
{
    AUTO_FREE char *padded = xformat("/%s/", name);
    return *name == '/' || *name == '~' || strstr(padded, "/../");
}

char *portable_setting(const struct privacy *privacy, const char *name, const char *value)
{
    if (text_has_word("kernel postgres", name))
        return xstrdup(fields_get_or(&privacy->renames, value, value));
    AUTO_FREE char *renamed = setting_files_rename(name, value, &privacy->renames);
    char *canonical = NULL;
    if (!text_equal(renamed, value))
        error_ignore(setting_parse_value(name, renamed, &canonical), "it stays as it is");
    return canonical ? canonical : TAKE(renamed);
}

/* A script keeps its last component, by which others may include it. The caller frees the name. */
static char *choose_name(const char *path, bool is_script, struct strings *taken)
{
    AUTO_FREE char *trimmed = xstrdup(path);
    while (text_ends_with(trimmed, "/"))
        trimmed[strlen(trimmed) - 1] = '\0';
    const char *last = path_name(trimmed);
    last = !*last || *last == '~' || text_has_word(". ..", last) ? "tree" : last;
    char *name = xstrdup(last);
    for (int number = 2; strings_contain(taken, name); number++) {
        free(name);
        name = xformat("%d%c%s", number, is_script ? '/' : '-', last);
    }
    strings_add(taken, name);
    return name;
}

struct renaming {
    struct privacy *privacy;
    struct strings *needs;
    struct strings taken;
    struct fields trees; /* the new name of each path in a recipe */
};

static void renaming_free(struct renaming *renaming)
{
    strings_free(&renaming->taken);
    fields_free(&renaming->trees);
}

static void rename_artifacts(struct renaming *renaming, struct artifacts *artifacts)
{
    struct privacy *privacy = renaming->privacy;
    FOR_EACH_ARTIFACT (artifact, artifacts)
        strings_add(&renaming->taken, artifact->name);
    FOR_EACH_ARTIFACT (artifact, artifacts) {
        bool is_script = artifact->kind == ARTIFACT_FILE;
        if (!portable_leads_out(artifact->name) && (is_script || !text_after(artifact->name, "./")))
            continue;
        if (!fields_get(&privacy->renames, artifact->name)) {
            AUTO_FREE char *name = choose_name(artifact->name, is_script, &renaming->taken);
            privacy_add_rename(privacy, artifact->name, name);
        }
        replace_string(&artifact->name, fields_get(&privacy->renames, artifact->name));
        if (!is_script)
            strings_add_once(renaming->needs, artifact->name);
    }
}

static void replace_by_need(struct renaming *renaming, char **path)
{
    if (!fields_get(&renaming->trees, *path)) {
        AUTO_FREE char *name = choose_name(*path, false, &renaming->taken);
        fields_setf(&renaming->trees, *path, "./%s", name);
        strings_add(renaming->needs, name);
    }
    replace_string(path, fields_get(&renaming->trees, *path));
}

/* "6.1", "v7.3-rc1" or "default", as opposed to a tarball or a tree. */
static bool is_release(const char *source)
{
    const char *digits = source + (*source == 'v');
    return text_equal(source, "default") ||
           (isdigit((unsigned char)*digits) && !digits[strspn(digits, "0123456789.-abcetr")] &&
            !strstr(digits, ".tar"));
}

static void rewrite_toolchain(struct renaming *renaming, char **value)
{
    AUTO_FREE char *absolute = toolchain_absolute(*value, "/");
    if (**value && *absolute == '/')
        replace_by_need(renaming, value);
}

static void rewrite_recipe(struct renaming *renaming, struct fields *lines)
{
    fields_remove(lines, "mirror");
    bool has_git = fields_get(lines, "git");
    FOR_EACH (line, lines->items, lines->count) {
        if (text_equal(line->name, "toolchain"))
            rewrite_toolchain(renaming, &line->value);
        else if (text_equal(line->name, "git") ||
                 (text_equal(line->name, "source") && !has_git && !is_release(line->value)))
            replace_by_need(renaming, &line->value);
    }
}

static void rewrite_value(const struct privacy *privacy, const char *name, char **value)
{
    char *portable = portable_setting(privacy, name, *value);
    free(*value);
    *value = portable;
}

void portable_keep_recipes(struct experiment *experiment, const struct artifacts *artifacts)
{
    size_t kept = 0;
    FOR_EACH (section, experiment->sections, experiment->section_count) {
        if (section->kind == SECTION_EXCLUDE || origin_artifact_of(artifacts, section)) {
            experiment->sections[kept++] = *section;
            continue;
        }
        free(section->label);
        free(section->where);
        fields_free(&section->lines);
    }
    experiment->section_count = kept;
}

static void rewrite_section(struct renaming *renaming, struct section *section,
                            const struct artifacts *artifacts)
{
    if (section->kind == SECTION_EXCLUDE) {
        FOR_EACH (line, section->lines.items, section->lines.count)
            rewrite_value(renaming->privacy, line->name, &line->value);
        return;
    }
    origin_name_objects(&section->lines, origin_artifact_of(artifacts, section), NULL);
    rewrite_recipe(renaming, &section->lines);
}

void portable_rewrite(struct experiment *experiment, struct artifacts *artifacts,
                      struct privacy *privacy, struct strings *needs)
{
    AUTO(renaming) renaming = {privacy, needs, strings_of_split(RESERVED_NAMES, " "), {0}};
    strings_split(&renaming.taken, setting_find("workload")->words, " ");
    rename_artifacts(&renaming, artifacts);
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        for (size_t i = 0; i < axis->values.count; i++)
            rewrite_value(privacy, axis->name, &axis->values.items[i]);
        if (text_equal(axis->name, "toolchain"))
            rewrite_toolchain(&renaming, &axis->values.items[0]);
    }
    portable_keep_recipes(experiment, artifacts);
    FOR_EACH (section, experiment->sections, experiment->section_count)
        rewrite_section(&renaming, section, artifacts);
}
