#include "experiment/experiment.h"

#include "common/file.h"
#include "common/settings.h"
#include "common/text.h"
#include "experiment/ini.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FROM_SET "--set"
#define VALUES_MAX 10000
#define AXES_MAX 500
#define SECTIONS_MAX 1000
#define LABELLED "exclude kernel postgres"

struct axis *experiment_axis(const struct experiment *experiment, const char *name)
{
    for (size_t i = 0; i < experiment->axis_count; i++)
        if (text_equal(experiment->axes[i].name, name))
            return &experiment->axes[i];
    return NULL;
}

const struct section *experiment_section(const struct experiment *experiment, const char *kind,
                                         const char *label)
{
    for (size_t i = 0; i < experiment->section_count; i++)
        if (text_equal(experiment->sections[i].kind, kind) &&
            text_equal(experiment->sections[i].label, label))
            return &experiment->sections[i];
    return NULL;
}

int64_t experiment_count(const struct experiment *experiment, const char *name)
{
    int64_t count = 0;
    text_to_int(experiment_axis(experiment, name)->values.items[0], &count);
    return count;
}

bool axis_is_from_set(const struct axis *axis)
{
    return text_equal(axis->where, FROM_SET);
}

void axis_blame(const struct axis *axis, struct error *error, struct strings *problems)
{
    if (axis->where && !axis_is_from_set(axis))
        error = error_wrap(error, "%s", axis->where);
    if (error)
        strings_add_once(problems, error->message);
    error_free(error);
}

/* As in postgresql.conf, a server's value may stand in single quotes. */
static char *without_pg_quotes(const char *name, const char *text)
{
    size_t length = strlen(text);
    if (!text_after(name, "pg.") || length < 2 || *text != '\'' || text[length - 1] != '\'')
        return xstrdup(text);
    struct buf plain = {0};
    for (size_t i = 1; i + 1 < length; i += 1 + (text[i] == '\'' && text[i + 1] == '\''))
        buf_add_char(&plain, text[i]);
    return buf_take(&plain);
}

static struct error *parse_values(const char *name, const char *text, bool split,
                                  struct strings *values)
{
    AUTO(strings) written = {0};
    TRY(ini_values(text, split, &written));
    if (written.count > VALUES_MAX)
        return error_input("%s has more than %d values", name, VALUES_MAX);
    for (size_t i = 0; i < written.count; i++) {
        AUTO_FREE char *plain = without_pg_quotes(name, written.items[i]);
        AUTO_FREE char *value = NULL;
        struct error *error = setting_parse_value(name, plain, &value);
        if (error && !split && strchr(plain, ','))
            return error_wrap(error, "several values belong under [matrix]");
        TRY(error);
        if (strings_contain(values, value))
            return error_input("%s has the value \"%s\" twice", name, value);
        strings_add(values, value);
    }
    if (values->count > 1 && setting_find(name)->scope == SCOPE_CAMPAIGN)
        return error_input("%s counts repetitions, so it cannot be an axis", name);
    return NULL;
}

static struct error *assign(struct experiment *experiment, const char *where, const char *written,
                            const char *text, bool in_matrix)
{
    AUTO_FREE char *name = NULL;
    AUTO(strings) values = {0};
    bool optional = false;
    TRY(setting_parse_name(written, &name, &optional));
    TRY(parse_values(name, text, in_matrix, &values));

    bool from_set = text_equal(where, FROM_SET);
    struct axis *axis = experiment_axis(experiment, name);
    if (axis && axis->where && !from_set)
        return error_input("%s is already set at %s", name, axis->where);
    if (!axis && experiment->axis_count == AXES_MAX)
        return error_input("there are more than %d settings", AXES_MAX);
    if (!axis) {
        axis = ARRAY_PUSH(experiment->axes, experiment->axis_count);
        axis->name = xstrdup(name);
    }
    strings_free(&axis->values);
    axis->values = values;
    values = (struct strings){0};
    replace_string(&axis->where, where);
    replace_string(&axis->base_dir, from_set ? "." : experiment->base_dir);
    axis->in_matrix = in_matrix && setting_find(name)->scope != SCOPE_CAMPAIGN;
    axis->optional = optional;
    return NULL;
}

static struct error *check_version(const char *text)
{
    int64_t version = 0;
    if (!text_to_int(text, &version) || version < 1)
        return error_input("version takes a whole number, not \"%s\"", text);
    if (version > EXPERIMENT_VERSION)
        return error_input("version %s needs a newer pgboot", text);
    return NULL;
}

/* The section that a line is in, which its first line creates. */
static struct error *find_section(struct experiment *experiment, const struct ini_line *line,
                                  struct section **found)
{
    if (!*line->label)
        return error_input("[%s] needs a name, as in [%s first]", line->section, line->section);
    *found = (struct section *)experiment_section(experiment, line->section, line->label);
    if (*found && (*found)->header_line != line->header_line)
        return error_input("there is a [%s %s] in line %zu already", line->section, line->label,
                           (*found)->header_line);
    if (!*found && experiment->section_count == SECTIONS_MAX)
        return error_input("there are more than %d sections", SECTIONS_MAX);
    if (!*found) {
        *found = ARRAY_PUSH(experiment->sections, experiment->section_count);
        **found = (struct section){.kind = xstrdup(line->section),
                                   .label = xstrdup(line->label),
                                   .where = xstrdup(line->where),
                                   .header_line = line->header_line};
    }
    return NULL;
}

static struct error *add_to_section(struct experiment *experiment, const struct ini_line *line)
{
    bool exclusion = text_equal(line->section, "exclude");
    AUTO_FREE char *number = xformat("%zu", line->header_line);
    struct ini_line named = *line;
    if (exclusion && !*line->label)
        named.label = number;
    struct section *section = NULL;
    TRY(find_section(experiment, &named, &section));
    AUTO_FREE char *name = NULL;
    AUTO(strings) values = {0};
    if (exclusion) {
        bool optional = false;
        TRY(setting_parse_name(line->name, &name, &optional));
        TRY(parse_values(name, line->value, false, &values));
        if (fields_get(&section->lines, name))
            return error_input("this section has %s already; another value needs another section",
                               name);
    } else {
        name = text_lower(xstrdup(line->name));
        TRY(ini_values(line->value, false, &values));
    }
    fields_add(&section->lines, name, values.items[0]);
    return NULL;
}

static struct error *unknown_section(const char *section)
{
    if (!*section)
        return error_input("this line needs a section, such as [run], above it");
    AUTO(strings) known = {0};
    strings_split(&known, "run matrix " LABELLED, " ");
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (setting_is_family(setting))
            strings_split(&known, setting->name, ".");
    AUTO_FREE char *hint = text_suggest(section, &known);
    return error_input("unknown section [%s]%s", section, hint);
}

static struct error *take_line(void *context, const struct ini_line *line)
{
    struct experiment *experiment = context;
    if (text_has_word(LABELLED, line->section))
        return add_to_section(experiment, line);
    if (*line->label)
        return error_input("[%s] takes no name", line->section);
    if (text_equal(line->section, "run") && strcasecmp(line->name, "version") == 0)
        return check_version(line->value);
    if (text_has_word("run matrix", line->section))
        return assign(experiment, line->where, line->name, line->value,
                      text_equal(line->section, "matrix"));
    AUTO_FREE char *member = xformat("%s.%s", line->section, line->name);
    if (!setting_find(member))
        return unknown_section(line->section);
    return assign(experiment, line->where, member, line->value, false);
}

/* Before any --set, so that a slip in the file is not mistaken for a replaced axis. */
static void check_exclusions(const struct experiment *experiment, struct strings *problems)
{
    for (size_t i = 0; i < experiment->section_count; i++) {
        const struct section *section = &experiment->sections[i];
        if (!text_equal(section->kind, "exclude"))
            continue;
        FOR_EACH_FIELD (line, &section->lines) {
            const struct axis *axis = experiment_axis(experiment, line->name);
            if (!axis || !axis->where || strings_contain(&axis->values, line->value))
                continue;
            AUTO_FREE char *hint = text_suggest(line->value, &axis->values);
            strings_addf(problems, "%s: [exclude %s] matches nothing: %s is never \"%s\"%s",
                         section->where, section->label, line->name, line->value, hint);
        }
    }
}

void experiment_read(struct experiment *experiment, const char *path, struct strings *problems)
{
    *experiment = (struct experiment){.base_dir = path ? path_parent(path) : xstrdup(".")};
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (!*setting->otherwise)
            continue;
        struct axis *axis = ARRAY_PUSH(experiment->axes, experiment->axis_count);
        axis->name = xstrdup(setting->name);
        axis->base_dir = xstrdup(".");
        strings_add(&axis->values, setting->otherwise);
    }
    if (path)
        ini_read(path, take_line, experiment, problems);
    check_exclusions(experiment, problems);
}

void experiment_set(struct experiment *experiment, const struct strings *assignments,
                    struct strings *problems)
{
    for (size_t i = 0; i < assignments->count; i++) {
        const char *text = assignments->items[i];
        const char *equals = strchr(text, '=');
        AUTO_FREE char *name = xstrndup(text, strcspn(text, "="));
        AUTO_PTR(error) error = equals ? assign(experiment, FROM_SET, name, equals + 1, true)
                                       : error_input("expected NAME=VALUE, not \"%s\"", text);
        if (error)
            strings_addf(problems, FROM_SET ": %s", error->message);
    }
}

void experiment_free(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->axis_count; i++) {
        struct axis *axis = &experiment->axes[i];
        free(axis->name);
        strings_free(&axis->values);
        free(axis->where);
        free(axis->base_dir);
    }
    for (size_t i = 0; i < experiment->section_count; i++) {
        struct section *section = &experiment->sections[i];
        free(section->kind);
        free(section->label);
        free(section->where);
        fields_free(&section->lines);
    }
    free(experiment->axes);
    free(experiment->sections);
    free(experiment->base_dir);
    *experiment = (struct experiment){0};
}
