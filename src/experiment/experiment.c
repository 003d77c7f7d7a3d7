#include "experiment/experiment.h"

#include "model/settings.h"
#include "util/text.h"

#include <stdlib.h>

const char *const section_kind_names[SECTION_KIND_COUNT] = {
    [SECTION_EXCLUDE] = "exclude",
    [SECTION_KERNEL] = "kernel",
    [SECTION_POSTGRES] = "postgres",
};

struct experiment experiment_defaults(void)
{
    struct experiment experiment = {.base_dir = xstrdup(".")};
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (!*setting->otherwise)
            continue;
        struct axis *axis = ARRAY_PUSH(experiment.axes, experiment.axis_count);
        axis->name = xstrdup(setting->name);
        axis->base_dir = xstrdup(".");
        strings_add(&axis->values, setting->otherwise);
    }
    return experiment;
}

struct axis *experiment_axis(const struct experiment *experiment, const char *name)
{
    for (size_t i = 0; i < experiment->axis_count; i++)
        if (text_equal(experiment->axes[i].name, name))
            return &experiment->axes[i];
    return NULL;
}

const struct section *experiment_section(const struct experiment *experiment,
                                         enum section_kind kind, const char *label)
{
    for (size_t i = 0; i < experiment->section_count; i++)
        if (experiment->sections[i].kind == kind &&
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

bool experiment_has_query(const struct experiment *experiment)
{
    const struct axis *axis = experiment_axis(experiment, "query");
    return axis && (axis->values.count > 1 || *axis->values.items[0]);
}

bool axis_is_from_set(const struct axis *axis)
{
    return text_equal(axis->where, AXIS_FROM_SET);
}

struct error *axis_locate(const struct axis *axis, struct error *error)
{
    return axis->where && !axis_is_from_set(axis) ? error_wrap(error, "%s", axis->where) : error;
}

void experiment_free(struct experiment *experiment)
{
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        free(axis->name);
        strings_free(&axis->values);
        free(axis->where);
        free(axis->base_dir);
        free(axis->reason);
    }
    FOR_EACH (section, experiment->sections, experiment->section_count) {
        free(section->label);
        free(section->where);
        fields_free(&section->lines);
    }
    free(experiment->axes);
    free(experiment->sections);
    free(experiment->base_dir);
    *experiment = (struct experiment){0};
}
