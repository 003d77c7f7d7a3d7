#include "box/box_file.h"

#include "box/keys.h"
#include "model/settings.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A key's name without owner section, or NULL if it belongs to another section. */
static const char *name_in(const struct box_key *key, const char *section)
{
    AUTO_FREE char *prefix = xformat("%s.", section);
    if (text_equal(section, "box"))
        return strchr(key->name, '.') ? NULL : key->name;
    return text_after(key->name, prefix);
}

static struct error *reject_key(const char *section, const char *name)
{
    AUTO(strings) sections = {0};
    AUTO(strings) names = {0};
    for (const struct box_key *key = box_keys; key->name; key++) {
        const char *dot = strchr(key->name, '.');
        AUTO_FREE char *owner =
            dot ? xstrndup(key->name, (size_t)(dot - key->name)) : xstrdup("box");
        strings_add_once(&sections, owner);
        if (name_in(key, section))
            strings_add(&names, name_in(key, section));
    }
    AUTO_FREE char *list = strings_join(&sections, "], [");
    if (!names.count)
        return error_input("this line belongs under one of [%s]", list);
    AUTO_FREE char *from_file = xformat("%s_file", name);
    if (text_has_word("password token", name) && strings_contain(&names, from_file))
        return error_input("%s is not allowed here; use %s_file or %s_env", name, name, name);
    AUTO_FREE char *hint = text_suggest(name, &names);
    return error_input("unknown key \"%s\"%s", name, hint);
}

static struct error *parse_version(struct box *box, const char *value)
{
    int64_t version = 0;
    if (!text_to_int(value, &version) || version < 1)
        return error_input("version takes a whole number such as %d, not \"%s\"", BOX_VERSION,
                           value);
    box->unusable = version > BOX_VERSION;
    if (box->unusable)
        return error_input(
            "this box file of version %s needs a newer pgboot; this one reads version %d", value,
            BOX_VERSION);
    return NULL;
}

struct error *box_set(struct box *box, const char *section, const char *name, const char *value,
                      const char *folder)
{
    if (box->unusable)
        return NULL;
    AUTO_FREE char *lower = text_lower(xstrdup(name));
    if (text_equal(section, "box") && text_equal(lower, "version"))
        return parse_version(box, value);
    const struct box_key *key = box_keys;
    while (key->name && !text_equal(name_in(key, section), lower))
        key++;
    if (!key->name)
        return reject_key(section, lower);
    if (fields_get(&box->values, key->name) && !text_equal(key->name, "directory"))
        return error_input("%s is set twice", lower);
    AUTO_FREE char *text = NULL;
    TRY(box_key_parse(key, value, folder, &text));
    fields_set(&box->values, key->name, text);
    if (key->type == KEY_COMMAND && !fields_get(&box->values, "directory"))
        return box_set(box, "box", "directory", ".", folder);
    return NULL;
}

void box_default(struct box *box, const char *name, const char *value)
{
    if (!fields_get(&box->values, name))
        fields_set(&box->values, name, value);
}

const struct architecture *box_architecture(const struct box *box)
{
    const struct architecture *stated = architecture_find(fields_get(&box->values, "architecture"));
    return stated ? stated : architecture_host();
}

void box_default_architecture(struct box *box, const struct architecture *architecture)
{
    if (architecture != architecture_host() || architecture_to_store(architecture))
        box_default(box, "architecture", architecture->name);
}

int box_cpus(const struct box *box)
{
    return (int)fields_get_int(&box->values, "cpus", 2);
}

int64_t box_size(const struct box *box, const char *name)
{
    int64_t bytes = 0;
    return text_to_size(fields_get_or(&box->values, name, ""), &bytes) ? bytes : 0;
}

int64_t box_ms(const struct box *box, const char *name)
{
    return settings_get_ms(&box->values, name, 0);
}

char *box_cmdline(const struct box *box)
{
    const char *given = fields_get_or(&box->values, "cmdline", "");
    const char *device = fields_get(&box->values, "console.device");
    const char *space = *given ? " " : "";
    if (text_after(given, "console=") || strstr(given, " console="))
        return xstrdup(given);
    /* Also use the screen, so that a hang can be diagnosed at the machine. */
    if (device)
        return xformat("console=tty0 console=%s%s%s", device, space, given);
    return xformat("console=%s%s%s", box_architecture(box)->console, space, given);
}

bool kernel_is_before(const char *kernel, const char *release)
{
    return kernel && text_compare_versions(kernel, release) < 0;
}

size_t box_cmdline_max(const char *release)
{
    return kernel_is_before(release, "2.6.22") ? OLD_CMDLINE_MAX : CMDLINE_MAX;
}

void box_identity(const struct box *box, struct fields *values)
{
    FOR_EACH_FIELD (field, &box->values)
        if (!box_key_find(field->name)->may_change)
            fields_set(values, field->name, field->value);
    if (!architecture_to_store(box_architecture(box)))
        fields_remove(values, "architecture");
}

bool box_may_hold_secret(const struct box *box)
{
    FOR_EACH_FIELD (field, &box->values) {
        const struct box_key *key = box_key_find(field->name);
        if (key->may_change &&
            (key->type == KEY_TEXT || key->type == KEY_COMMAND || key->type == KEY_URL))
            return true;
    }
    return false;
}

void box_require(const struct box *box, const char *keys, const char *reason,
                 struct strings *problems)
{
    AUTO(strings) names = strings_of_split(keys, " ");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *label = box_key_label(names.items[i]);
        AUTO_FREE char *problem = xformat("the box file lacks %s, which %s needs", label, reason);
        if (!fields_get(&box->values, names.items[i]))
            strings_add_once(problems, problem);
    }
}

void box_forbid(const struct box *box, const char *keys, const char *reason,
                struct strings *problems)
{
    FOR_EACH_FIELD (field, &box->values) {
        AUTO_FREE char *label = box_key_label(field->name);
        if (text_has_word(keys, field->name))
            strings_addf(problems, "%s has no effect without %s", label, reason);
    }
}

void box_add_problem(struct strings *problems, struct error *error)
{
    if (error)
        strings_add_once(problems, error->message);
    error_free(error);
}

void box_free(struct box *box)
{
    fields_free(&box->values);
    fields_free(&box->kernels);
    free(TAKE(box->path));
    free(TAKE(box->encoding));
}
