#include "preflight/box_reader.h"

#include "box/keys.h"
#include "experiment/ini.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>

/* A copy may refer to a file that has since become a copy itself. */
#define ACCESS_FILES_MAX 4

struct box_reader {
    struct box *box;
    const char *folder;
    char *access_line; /* where the first key is that an access_file would supply */
};

static struct error *take_line(void *context, const struct ini_line *line)
{
    struct box_reader *reader = context;
    const struct fields *found = &reader->box->values;
    AUTO(strings) values = {0};
    AUTO_PTR(error) error = ini_values(line->value, false, &values);
    /* The original message quotes the value, which may be a password. */
    if (error)
        return error_input("a double quote is not closed, or is a typographic one");
    if (*line->label)
        return error_input("[%s] takes no name; a file describes one box", line->section);
    size_t known = found->count;
    TRY(box_set(reader->box, line->section, line->name, values.items[0], reader->folder));
    if (found->count == known)
        return NULL;
    const struct box_key *key = box_key_find(found->items[known].name);
    if (*line->value == '\'' && key->type != KEY_COMMAND)
        return error_input("%s would keep its single quotes; write \" instead", line->name);
    if (!reader->access_line && box_key_is_access(key->name))
        reader->access_line = xformat("%s: %s", line->where, line->name);
    return NULL;
}

static void read_file(struct box *box, const char *path, const char *encoding, int depth,
                      struct strings *problems);

static struct error *add_access(struct box *box, int depth)
{
    const char *path = fields_get(&box->values, BOX_ACCESS_FILE);
    if (depth == ACCESS_FILES_MAX)
        return error_input("%s refers to further files, more than %d", path, ACCESS_FILES_MAX);
    TRY(file_require_regular(path));
    AUTO(box) other = {0};
    AUTO(strings) found = {0};
    read_file(&other, path, fields_get(&box->values, BOX_ACCESS_ENCODING), depth + 1, &found);
    if (found.count)
        return error_input("%s", found.items[0]);
    /* Its power switch must not be used on another machine. */
    static const char *const names[] = {"kind", "mac", "lava.device_type"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *ours = fields_get_or(&box->values, names[i], "absent");
        const char *theirs = fields_get_or(&other.values, names[i], "absent");
        if (!text_equal(ours, theirs))
            return error_input("%s describes another box: its %s is %s, not %s", path, names[i],
                               theirs, ours);
    }
    FOR_EACH_FIELD (field, &other.values)
        if (box_key_is_access(field->name))
            fields_set(&box->values, field->name, field->value);
    replace_string(&box->path, other.path);
    replace_string(&box->encoding, other.encoding);
    return NULL;
}

static void read_file(struct box *box, const char *path, const char *encoding, int depth,
                      struct strings *problems)
{
    AUTO_FREE char *folder = path_parent(path);
    AUTO_FREE char *base = realpath(folder, NULL);
    struct box_reader reader = {box, folder, NULL};
    ini_read(path, encoding, take_line, &reader, problems);
    if (fields_get(&box->values, "host"))
        box_default(box, "kind", "ssh");
    AUTO_FREE char *access_line = reader.access_line;
    box->path = path_resolve(base ? base : folder, path_name(path));
    replace_string(&box->encoding, encoding && *encoding ? encoding : NULL);
    const char *access_file = fields_get(&box->values, BOX_ACCESS_FILE);
    if (!access_file)
        return;
    if (access_line)
        strings_addf(problems, "%s is read from %s; change it there, or name a box file with --box",
                     access_line, access_file);
    AUTO_PTR(error) error = add_access(box, depth);
    if (error)
        strings_addf(problems,
                     "%s: cannot tell how the box is reached (%s); name its file with --box", path,
                     error->message);
    box->unusable |= error != NULL;
    fields_remove(&box->values, BOX_ACCESS_FILE);
    fields_remove(&box->values, BOX_ACCESS_ENCODING);
}

void box_read(struct box *box, const char *path, const char *encoding, struct strings *problems)
{
    read_file(box, path, encoding, 0, problems);
}
