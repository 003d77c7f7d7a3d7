#include "preflight/artifacts.h"

#include "format/rowfile.h"
#include "util/text.h"

#include <stdlib.h>

const char *const artifact_kind_names[ARTIFACT_KIND_COUNT] = {
    [ARTIFACT_IMAGE] = "image",
    [ARTIFACT_KERNEL] = "kernel",
    [ARTIFACT_POSTGRES] = "postgres",
    [ARTIFACT_FILE] = "file",
};

/* clang-format off */
#define STRING(member) {#member, offsetof(struct artifact, member)}
/* clang-format on */

/* The strings that are stored under the names of their members, in the order of the file. */
static const struct stored_string {
    const char *name;
    size_t offset;
} stored_strings[] = {
    STRING(sha256),        STRING(manifest_sha256), STRING(release),         STRING(compiler),
    STRING(image),         STRING(bindir),          STRING(version),         STRING(libc),
    STRING(min_kernel),    STRING(archive),         STRING(archive_virtual), STRING(archive_name),
    STRING(config_sha256), STRING(symbols_name),    STRING(symbols_sha256),  STRING(banner),
    STRING(build_id),      STRING(reads_only),      STRING(archive_sha256),  STRING(architecture),
    STRING(bundled),
};

static char **member(struct artifact *artifact, size_t index)
{
    return (char **)((char *)artifact + stored_strings[index].offset);
}

struct artifact *artifacts_add(struct artifacts *artifacts, enum artifact_kind kind,
                               const char *name)
{
    struct artifact *artifact = ARRAY_PUSH(artifacts->items, artifacts->count);
    *artifact = (struct artifact){.kind = kind, .name = xstrdup(name)};
    return artifact;
}

struct artifact *artifacts_find(const struct artifacts *artifacts, enum artifact_kind kind,
                                const char *name)
{
    FOR_EACH_ARTIFACT (artifact, artifacts)
        if (artifact->kind == kind && text_equal(artifact->name, name))
            return artifact;
    return NULL;
}

struct artifact *artifacts_image(const struct artifacts *artifacts)
{
    return artifacts_find(artifacts, ARTIFACT_IMAGE, "image");
}

void artifacts_remove(struct artifacts *artifacts, enum artifact_kind kind, const char *name)
{
    struct artifact *artifact = artifacts_find(artifacts, kind, name);
    if (!artifact)
        return;
    artifact_free(artifact);
    *artifact = artifacts->items[--artifacts->count];
}

bool artifacts_are_built(const struct artifacts *artifacts)
{
    FOR_EACH_ARTIFACT (artifact, artifacts)
        if (!artifact->sha256)
            return false;
    return true;
}

const char *artifacts_oldest_kernel(const struct artifacts *artifacts)
{
    const char *oldest = NULL;
    FOR_EACH_ARTIFACT (artifact, artifacts)
        if (artifact->release && (!oldest || text_compare_versions(artifact->release, oldest) < 0))
            oldest = artifact->release;
    return oldest;
}

static struct error *decode_row(struct artifacts *artifacts, const struct fields *row)
{
    enum artifact_kind kind = 0;
    while (!fields_equal(row, "kind", artifact_kind_names[kind]))
        if (++kind == ARTIFACT_KIND_COUNT)
            return error_input("unknown kind \"%s\"", fields_get(row, "kind"));
    struct artifact *artifact = artifacts_add(artifacts, kind, fields_get(row, "name"));
    artifact->has_recipe = fields_get(row, "recipe");
    FOR_EACH_FIELD (field, row)
        if (!text_has_word("kind name recipe", field->name))
            fields_set(&artifact->extra, field->name, field->value);
    for (size_t i = 0; i < COUNT_OF(stored_strings); i++) {
        replace_string(member(artifact, i), fields_get(row, stored_strings[i].name));
        fields_remove(&artifact->extra, stored_strings[i].name);
    }
    if (kind == ARTIFACT_KERNEL && !(artifact->release && artifact->image))
        return error_input("the %s is missing", artifact->release ? "image" : "release");
    return kind == ARTIFACT_POSTGRES && !artifact->bindir ? error_input("the bindir is missing")
                                                          : NULL;
}

struct error *artifacts_decode(struct artifacts *artifacts, const struct rows *rows,
                               const char *path)
{
    for (size_t i = 0; i < rows->count; i++)
        TRY(error_wrap(decode_row(artifacts, &rows->items[i]), "%s:%zu", path,
                       i + ROWFILE_FIRST_ROW));
    return NULL;
}

void artifacts_encode(const struct artifacts *artifacts, struct rows *rows)
{
    FOR_EACH_ARTIFACT (artifact, artifacts) {
        struct fields *row = rows_add(rows);
        fields_set(row, "kind", artifact_kind_names[artifact->kind]);
        fields_set(row, "name", artifact->name);
        if (artifact->has_recipe)
            fields_set(row, "recipe", "yes");
        fields_merge(row, &artifact->extra);
        for (size_t i = 0; i < COUNT_OF(stored_strings); i++)
            if (*member(artifact, i))
                fields_set(row, stored_strings[i].name, *member(artifact, i));
    }
}

void artifact_free(struct artifact *artifact)
{
    free(artifact->name);
    free(artifact->lost_sha256);
    fields_free(&artifact->extra);
    for (size_t i = 0; i < COUNT_OF(stored_strings); i++)
        free(*member(artifact, i));
    *artifact = (struct artifact){0};
}

void artifacts_free(struct artifacts *artifacts)
{
    FOR_EACH_ARTIFACT (artifact, artifacts)
        artifact_free(artifact);
    free(artifacts->items);
    fields_free(&artifacts->copies);
    fields_free(&artifacts->texts);
}
