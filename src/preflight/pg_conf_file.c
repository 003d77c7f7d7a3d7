#include "preflight/pg_conf_file.h"

#include "format/pg_conf.h"
#include "util/file.h"
#include "util/printable.h"
#include "util/text.h"

#include <string.h>

#define MAX_BYTES (1 << 20)
#define MAX_DEPTH 10 /* as in the server */
#define MAX_FILES 1000
#define MAX_SETTINGS 1000
#define NOT_FOUND_LINE "# not found: %s\n"

struct reader {
    struct pg_conf_file *conf;
    const char *encoding;
    size_t files;
};

static struct error *read_file(struct reader *reader, const char *path, int depth);

static struct error *read_folder(struct reader *reader, const char *path, int depth)
{
    AUTO(strings) names = {0};
    TRY(error_as_input(dir_list(path, &names)));
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *file = path_resolve(path, names.items[i]);
        if (*names.items[i] != '.' && text_ends_with(file, ".conf") && !dir_exists(file))
            TRY(read_file(reader, file, depth));
    }
    return NULL;
}

static struct error *include(struct reader *reader, const struct field *line, const char *from,
                             const char *place, int depth)
{
    if (!*line->value)
        return error_input("%s needs a path", line->name);
    if (depth > MAX_DEPTH)
        return error_input("the includes are nested more than %d deep", MAX_DEPTH);
    AUTO_FREE char *folder = path_parent(from);
    AUTO_FREE char *path = path_resolve(folder, line->value);
    /* A copy of Debian's file often comes without its empty conf.d, which the server would refuse.
     */
    if (text_equal(line->name, "include_dir") && !file_exists(path)) {
        AUTO_FREE char *name = printable_line(line->value);
        fields_set(&reader->conf->missing_folders, name, place);
        return NULL;
    }
    if (text_equal(line->name, "include_dir"))
        return read_folder(reader, path, depth);
    bool skipped = text_equal(line->name, "include_if_exists") && !file_exists(path);
    return skipped ? NULL : read_file(reader, path, depth);
}

static struct error *take_setting(struct pg_conf_file *conf, const struct field *line,
                                  const char *place)
{
    if (conf->settings.count + conf->left_out.count == MAX_SETTINGS)
        return error_input("there are more settings than the limit of %d", MAX_SETTINGS);
    if (pg_conf_is_left_out(line->name)) {
        strings_add_once(&conf->left_out, line->name);
        return NULL;
    }
    AUTO_FREE char *name = xformat("pg.%s", line->name);
    AUTO_FREE char *given = xformat("%s=%s", name, line->value);
    AUTO_FREE char *valid = text_valid_utf8(given);
    if (!text_equal(valid, given))
        return error_input("not UTF-8; name its encoding with --encoding, such as --encoding "
                           "windows-1252");
    /* The image has this zone only under its short name, and the others take a build. */
    bool is_utc = text_equal(line->name, "timezone") && text_equal(line->value, "Etc/UTC");
    fields_set(&conf->settings, name, is_utc ? "UTC" : line->value);
    fields_set(&conf->places, name, place);
    return NULL;
}

static struct error *take_line(struct reader *reader, const char *text, const char *path,
                               const char *place, int depth)
{
    AUTO(fields) line = {0};
    TRY(pg_conf_parse_line(text, &line));
    if (!line.count)
        return NULL;
    if (text_has_word("include include_if_exists include_dir", line.items->name))
        return include(reader, line.items, path, place, depth + 1);
    return take_setting(reader->conf, line.items, place);
}

static struct error *read_file(struct reader *reader, const char *path, int depth)
{
    if (++reader->files > MAX_FILES)
        return error_input("more files are included than the limit of %d", MAX_FILES);
    AUTO(buf) text = {0};
    TRY(file_read_text(path, reader->encoding, MAX_BYTES, &text));
    /* Left by a failed copy. The defaults would pass for what it should have said. */
    if (!depth && strspn(buf_text(&text), " \t\n") == text.length)
        return error_input("%s:1: the file is empty", path);
    char *cursor = text.data;
    size_t number = 1;
    for (const char *line; (line = text_next_line(&cursor)); number++) {
        AUTO_FREE char *place = xformat("%s:%zu", path, number);
        TRY(error_wrap(take_line(reader, line, path, place, depth), "%s", place));
    }
    return NULL;
}

struct error *pg_conf_file_read(struct pg_conf_file *conf, const char *path, const char *encoding)
{
    TRY(read_file(&(struct reader){conf, encoding ? encoding : ENCODING_RAW, 0}, path, 0));
    fields_sort(&conf->settings);
    strings_sort(&conf->left_out);
    return NULL;
}

void pg_conf_file_format(const struct pg_conf_file *conf, struct buf *text)
{
    buf_add_text(text, "# The settings of pg_conf and of the files that it includes.\n");
    FOR_EACH_FIELD (setting, &conf->settings)
        pg_conf_format_line(setting->name + strlen("pg."), setting->value, text);
    for (size_t i = 0; i < conf->left_out.count; i++)
        buf_printf(text, "# left out: %s\n", conf->left_out.items[i]);
    FOR_EACH_FIELD (folder, &conf->missing_folders)
        buf_printf(text, NOT_FOUND_LINE, folder->name);
}

bool pg_conf_file_lost_folder(const struct pg_conf_file *conf, const char *text)
{
    FOR_EACH_FIELD (folder, &conf->missing_folders) {
        AUTO_FREE char *line = xformat(NOT_FOUND_LINE, folder->name);
        if (!strstr(text, line))
            return true;
    }
    return false;
}

struct error *pg_conf_file_restore(struct pg_conf_file *conf, const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    AUTO(fields) lines = {0};
    TRY(pg_conf_parse(copy, &lines));
    fields_merge_prefixed(&conf->settings, "pg.", &lines);
    return NULL;
}

void pg_conf_file_free(struct pg_conf_file *conf)
{
    fields_free(&conf->settings);
    fields_free(&conf->places);
    strings_free(&conf->left_out);
    fields_free(&conf->missing_folders);
}
