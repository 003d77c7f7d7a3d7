#include "bundle/readme.h"

#include "host/shell_word.h"
#include "model/run_columns.h"
#include "model/version.h"
#include "preflight/origin.h"
#include "util/text.h"

/* The size of the sender's box, and nothing that says which one it is. */
#define BOX_KEYS "kind architecture cpus memory " BUNDLE_ACCELERATOR

void bundle_describe(bool light, const struct box *box, const struct strings *needs,
                     struct fields *head)
{
    fields_set(head, "pgboot", PGBOOT_VERSION);
    fields_set(head, BUNDLE_LIGHT, light ? "yes" : "no");
    FOR_EACH_FIELD (field, &box->values)
        if (text_has_word(BOX_KEYS, field->name))
            fields_set(head, field->name, field->value);
    for (size_t i = 0; light && i < needs->count; i++)
        fields_add(head, BUNDLE_NEED, needs->items[i]);
}

static void add_commands(const struct fields *head, struct buf *text)
{
    bool counted = fields_equal(head, BUNDLE_ACCELERATOR, ACCELERATOR_COUNT);
    buf_printf(text,
               "\nTo read its results, repeat them, and see what you have reproduced:\n\n"
               "    pgboot compare FILE\n    pgboot run FILE %s -o mine",
               counted ? "--count" : "[--box YOURS.ini]");
    FOR_EACH_FIELD (field, head) {
        AUTO_FREE char *word = shell_word(field->value);
        if (text_equal(field->name, BUNDLE_NEED))
            buf_printf(text, " \\\n        --with %s=PATH", word);
    }
    buf_add_text(text, "\n    pgboot compare FILE mine\n\nFILE is this archive, not unpacked. ");
    buf_add_text(text, fields_equal(head, BUNDLE_LIGHT, "yes")
                           ? "It has no binaries: pgboot shows what\nit would fetch and build on "
                             "your host, and asks first.\n"
                           : "Its binaries run only on the box,\nwhich they fully control. "
                             "Without --box, that is QEMU.\n");
}

static void add_artifacts(const struct artifacts *artifacts, struct buf *text)
{
    buf_add_text(text, "\nWhat ran, by SHA-256 (scripts and patches are in objects/):\n\n");
    FOR_EACH_ARTIFACT (artifact, artifacts) {
        const char *version = artifact->release ? artifact->release : artifact->version;
        buf_printf(text, "    %s", artifact_kind_names[artifact->kind]);
        if (artifact->kind != ARTIFACT_IMAGE)
            buf_printf(text, " %s%s%s", artifact->name, version ? ": " : "",
                       version ? version : "");
        buf_printf(text, "\n        %s\n", artifact->sha256);
        FOR_EACH_FIELD (extra, &artifact->extra)
            if (origin_input_name(extra))
                buf_printf(text, "      with %s\n        %s\n", origin_input_name(extra),
                           extra->value);
    }
}

void bundle_readme(const struct fields *head, const struct experiment *experiment,
                   const struct artifacts *artifacts, struct buf *text)
{
    buf_add_text(text,
                 "This is a PostgreSQL benchmark with its results, made by pgboot " PGBOOT_VERSION
                 ".\nexperiment.ini has all of its settings, among them:\n\n");
    FOR_EACH (axis, experiment->axes, experiment->axis_count) {
        AUTO_FREE char *values = strings_join(&axis->values, ", ");
        if (axis->values.count > 1 || text_equal(axis->name, "workload"))
            buf_printf(text, "    %s = %s\n", axis->name, values);
    }
    buf_add_text(text, "\nThe sender's box:\n\n");
    FOR_EACH_FIELD (field, head)
        if (text_has_word(BOX_KEYS, field->name))
            buf_printf(text, "    %s = %s\n", field->name, field->value);
    add_commands(head, text);
    add_artifacts(artifacts, text);
}
