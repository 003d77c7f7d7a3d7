#include "preflight/architectures.h"

/* NULL for a script, and for what is not built yet. */
static const struct architecture *architecture_of(struct resolved_plan *resolved,
                                                  const struct artifact *artifact)
{
    const struct architecture *architecture = NULL;
    if (artifact->kind != ARTIFACT_FILE && (artifact->sha256 || artifact->architecture))
        diagnostics_add(&resolved->diagnostics,
                        architecture_parse(artifact->architecture, &architecture));
    return architecture;
}

void architectures_choose(struct resolved_plan *resolved)
{
    FOR_EACH_ARTIFACT (artifact, &resolved->artifacts) {
        const struct architecture *architecture = architecture_of(resolved, artifact);
        if (architecture) {
            box_default_architecture(&resolved->box, architecture);
            return;
        }
    }
}

void architectures_check(struct resolved_plan *resolved)
{
    const struct architecture *wanted = box_architecture(&resolved->box);
    FOR_EACH_ARTIFACT (artifact, &resolved->artifacts) {
        const struct architecture *found = architecture_of(resolved, artifact);
        if (found && found != wanted)
            diagnostics_add(&resolved->diagnostics,
                            error_input("the %s \"%s\" is for %s, but the box is %s; a campaign "
                                        "has one architecture",
                                        artifact_kind_names[artifact->kind], artifact->name,
                                        found->name, wanted->name));
    }
}

void architectures_complete_recipe(const struct resolved_plan *resolved, const struct fields *lines,
                                   struct fields *recipe)
{
    FOR_EACH_FIELD (line, lines)
        fields_add(recipe, line->name, line->value);
    if (!fields_get(recipe, "architecture"))
        fields_add(recipe, "architecture", box_architecture(&resolved->box)->name);
}
