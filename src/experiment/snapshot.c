#include "experiment/snapshot.h"

#include "common/sha256.h"
#include "common/text.h"
#include "experiment/ini.h"

static char *join_values(const struct strings *values, bool sorted)
{
    AUTO(strings) quoted = {0};
    for (size_t i = 0; i < values->count; i++)
        strings_add_owned(&quoted, ini_quote(values->items[i]));
    if (sorted)
        strings_sort(&quoted);
    return strings_join(&quoted, ", ");
}

static void format_axes(const struct experiment *experiment, bool in_matrix, struct buf *text)
{
    for (size_t i = 0; i < experiment->axis_count; i++) {
        const struct axis *axis = &experiment->axes[i];
        AUTO_FREE char *values = join_values(&axis->values, false);
        if (axis->in_matrix == in_matrix)
            buf_printf(text, "%s%s = %s\n", axis->name, axis->optional ? "?" : "", values);
    }
}

static void format_lines(const struct section *section, const char *separator, struct buf *text)
{
    FOR_EACH_FIELD (line, &section->lines) {
        AUTO_FREE char *value = ini_quote(line->value);
        buf_printf(text, "%s%s = %s", line == section->lines.items ? "" : separator, line->name,
                   value);
    }
}

/* False for an exclusion that names a value which --set or --quick has taken away. */
static bool matters(const struct experiment *experiment, const struct section *section)
{
    if (!text_equal(section->kind, "exclude"))
        return true;
    FOR_EACH_FIELD (line, &section->lines) {
        const struct axis *axis = experiment_axis(experiment, line->name);
        if (axis ? !strings_contain(&axis->values, line->value) : *line->value != '\0')
            return false;
    }
    return true;
}

void snapshot_format(const struct experiment *experiment, struct buf *text)
{
    buf_printf(text,
               "; The experiment as it was run. Its scripts and patches are in objects/.\n\n"
               "[run]\nversion = %d\n",
               EXPERIMENT_VERSION);
    format_axes(experiment, false, text);
    buf_add_text(text, "\n[matrix]\n");
    format_axes(experiment, true, text);
    for (size_t i = 0; i < experiment->section_count; i++) {
        const struct section *section = &experiment->sections[i];
        if (!matters(experiment, section))
            continue;
        buf_printf(text, "\n[%s %s]\n", section->kind, section->label);
        format_lines(section, "\n", text);
        buf_add_char(text, '\n');
    }
}

/* Whether the section has a say in what was measured for the kernels and builds of basis. */
static bool concerns(const struct section *section, const struct experiment *basis)
{
    if (text_equal(section->kind, "exclude"))
        return matters(basis, section);
    return strings_contain(&experiment_axis(basis, section->kind)->values, section->label);
}

static void describe(const struct experiment *experiment, const struct experiment *basis,
                     struct fields *description)
{
    for (size_t i = 0; i < experiment->axis_count; i++) {
        const struct axis *axis = &experiment->axes[i];
        AUTO_FREE char *values = join_values(&axis->values, true);
        if (!text_equal(values, "\"\""))
            fields_setf(description, axis->name, "%s%s", values,
                        axis->optional ? " (optional)" : "");
    }
    for (size_t i = 0; i < experiment->section_count; i++) {
        const struct section *section = &experiment->sections[i];
        AUTO_FREE char *name = xformat("[%s %s]", section->kind, section->label);
        AUTO(buf) lines = {0};
        format_lines(section, "; ", &lines);
        if (concerns(section, basis))
            fields_set(description, name, buf_text(&lines));
    }
}

void snapshot_compare_fields(const struct fields *before, const struct fields *after,
                             struct strings *changes)
{
    FOR_EACH_FIELD (field, before)
        if (!fields_equal(after, field->name, field->value))
            strings_addf(changes, "%s was %s, and is now %s", field->name, field->value,
                         fields_get_or(after, field->name, "absent"));
    FOR_EACH_FIELD (field, after)
        if (!fields_get(before, field->name))
            strings_addf(changes, "%s was absent, and is now %s", field->name, field->value);
}

void snapshot_compare(const struct experiment *before, const struct experiment *after,
                      struct strings *changes)
{
    AUTO(fields) old = {0};
    AUTO(fields) new = {0};
    describe(before, before, &old);
    describe(after, before, &new);
    if (experiment_count(after, "boots") >= experiment_count(before, "boots"))
        fields_set(&new, "boots", fields_get(&old, "boots"));

    const struct strings *kernels = &experiment_axis(before, "kernel")->values;
    size_t kept = 0;
    for (size_t i = 0; i < kernels->count; i++)
        kept += strings_contain(&experiment_axis(after, "kernel")->values, kernels->items[i]);
    if (kept == kernels->count)
        fields_set(&new, "kernel", fields_get(&old, "kernel"));
    snapshot_compare_fields(&old, &new, changes);
}

char *snapshot_id(const struct experiment *experiment)
{
    AUTO(buf) text = {0};
    snapshot_format(experiment, &text);
    struct digest digest = sha256_of(text.data, text.length);
    return xstrndup(digest.hex, 8);
}
