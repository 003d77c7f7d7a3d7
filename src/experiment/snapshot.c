#include "experiment/snapshot.h"

#include "experiment/exclusions.h"
#include "experiment/experiment_file.h"
#include "experiment/ini.h"
#include "util/sha256.h"
#include "util/text.h"

static char *join_values(const struct axis *axis, bool sorted)
{
    AUTO(strings) quoted = {0};
    for (size_t i = 0; i < axis->values.count; i++)
        strings_add_owned(&quoted, experiment_quote(axis->name, axis->values.items[i]));
    if (sorted)
        strings_sort(&quoted);
    return strings_join(&quoted, ", ");
}

static void format_axes(const struct experiment *experiment, bool in_matrix, struct buf *text)
{
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        AUTO_FREE char *values = join_values(axis, false);
        if (axis->in_matrix == in_matrix)
            buf_printf(text, "%s%s = %s\n", axis->name, axis->optional ? "?" : "", values);
    }
}

/* The order of a recipe's lines matters, and that of an exclusion's does not. */
static char *join_lines(const struct section *section, const char *separator, bool canonical)
{
    bool is_exclusion = section->kind == SECTION_EXCLUDE;
    AUTO(strings) lines = {0};
    FOR_EACH_FIELD (line, &section->lines) {
        AUTO_FREE char *value =
            is_exclusion ? experiment_quote(line->name, line->value) : ini_quote(line->value);
        strings_addf(&lines, "%s = %s", line->name, value);
    }
    if (canonical && is_exclusion)
        strings_sort(&lines);
    return strings_join(&lines, separator);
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
    /* An exclusion may name a value that --set or --quick has removed. */
    AUTO_FREE bool *effective = exclusions_find_effective(experiment, experiment);
    for (size_t i = 0; i < experiment->section_count; i++) {
        const struct section *section = &experiment->sections[i];
        AUTO_FREE char *label = ini_quote(section->label);
        AUTO_FREE char *lines = join_lines(section, "\n", false);
        if (effective[i] || section->kind != SECTION_EXCLUDE)
            buf_printf(text, "\n[%s %s]\n%s\n", section_kind_names[section->kind], label, lines);
    }
}

/* Lists all that affects the measurements of the kernels and builds of basis. */
static void describe(const struct experiment *experiment, const struct experiment *basis,
                     struct fields *description)
{
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        AUTO_FREE char *values = join_values(axis, true);
        if (!text_equal(values, "\"\""))
            fields_setf(description, axis->name, "%s%s", values,
                        axis->optional ? " (optional)" : "");
    }
    AUTO_FREE bool *effective = exclusions_find_effective(experiment, basis);
    for (size_t i = 0; i < experiment->section_count; i++) {
        const struct section *section = &experiment->sections[i];
        const char *kind = section_kind_names[section->kind];
        AUTO_FREE char *lines = join_lines(section, "; ", true);
        /* Not by its label: that may change, or be the number of a line. */
        AUTO_FREE char *name = effective[i] ? xformat("the exclusion of %s", lines)
                                            : xformat("[%s %s]", kind, section->label);
        if (effective[i])
            fields_set(description, name, "present");
        else if (section->kind != SECTION_EXCLUDE &&
                 strings_contain(&experiment_axis(basis, kind)->values, section->label))
            fields_set(description, name, lines);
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

static bool keeps_values(const struct experiment *before, const struct experiment *after,
                         const char *name)
{
    const struct strings *values = &experiment_axis(before, name)->values;
    for (size_t i = 0; i < values->count; i++)
        if (!strings_contain(&experiment_axis(after, name)->values, values->items[i]))
            return false;
    return true;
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

    static const char *const growing[] = {"kernel", "clients"};
    for (size_t i = 0; i < COUNT_OF(growing); i++)
        if (fields_get(&old, growing[i]) && keeps_values(before, after, growing[i]))
            fields_set(&new, growing[i], fields_get(&old, growing[i]));
    if (fields_equal(&new, "profile", "yes") &&
        text_equal(fields_get_or(&old, "profile", "no"), "no"))
        fields_set(&old, "profile", "yes");
    snapshot_compare_fields(&old, &new, changes);
}

char *snapshot_id(const struct experiment *experiment)
{
    AUTO(buf) text = {0};
    snapshot_format(experiment, &text);
    struct digest digest = sha256_of(text.data, text.length);
    return xstrndup(digest.hex, 8);
}
