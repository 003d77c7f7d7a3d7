#include "model/setting_files.h"

#include "model/mix.h"
#include "model/settings.h"

typedef void file_visitor(void *context, char **file);

/* Lets visit see or replace each file's name, and returns the value that results. */
static char *visit_files(const char *name, const char *value, file_visitor *visit, void *context)
{
    const struct setting *setting = *value ? setting_find(name) : NULL;
    enum setting_type type = setting ? setting->type : TYPE_TEXT;
    if (type == TYPE_MIX) {
        AUTO(mix) mix = mix_parse(value);
        FOR_EACH (script, mix.scripts, mix.count)
            if (!mix_is_builtin(script->name))
                visit(context, &script->name);
        return mix_format(&mix);
    }
    if (type != TYPE_FILE && type != TYPE_FILE_LIST)
        return xstrdup(value);
    AUTO(strings) files = strings_of_split(value, type == TYPE_FILE_LIST ? "," : "");
    for (size_t i = 0; i < files.count; i++)
        visit(context, &files.items[i]);
    return strings_join(&files, ",");
}

static void add_file(void *files, char **file)
{
    strings_add_once(files, *file);
}

void setting_files_list(const char *name, const char *value, struct strings *files)
{
    AUTO_FREE char *unchanged = visit_files(name, value, add_file, files);
}

void settings_list_files(const struct fields *settings, struct strings *files)
{
    FOR_EACH_FIELD (field, settings)
        setting_files_list(field->name, field->value, files);
}

static void rename_file(void *new_names, char **file)
{
    replace_string(file, fields_get_or(new_names, *file, *file));
}

char *setting_files_rename(const char *name, const char *value, const struct fields *new_names)
{
    return visit_files(name, value, rename_file, (void *)new_names);
}
