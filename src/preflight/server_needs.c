#include "preflight/server_needs.h"

#include "experiment/defaults.h"
#include "format/pg_conf.h"
#include "model/setting_files.h"
#include "model/settings.h"
#include "model/sizing.h"
#include "preflight/user_files.h"
#include "util/intern.h"
#include "util/text.h"

#include <string.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* The end of the comment, string or word at the start of sql, or else of its first character. */
static const char *token_end(const char *sql)
{
    static const char *const pairs[][2] = {{"--", "\n"}, {"/*", "*/"}, {"'", "'"}, {"\"", "\""}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *inside = text_after(sql, pairs[i][0]);
        const char *close = inside ? strstr(inside, pairs[i][1]) : NULL;
        if (inside)
            return close ? close + strlen(pairs[i][1]) : inside + strlen(inside);
    }
    return sql + MAX_OF(strspn(sql, WORD_LETTERS), 1);
}

void server_needs_add_extensions(const char *sql, struct strings *extensions)
{
    AUTO_FREE char *lower = text_lower(xstrdup(sql));
    int matched = 0; /* words of CREATE EXTENSION */
    for (const char *at = lower, *end; *at; at = end) {
        end = token_end(at);
        if (strchr(" \t\n", *at) || text_after(at, "--") || text_after(at, "/*"))
            continue;
        bool quoted = *at == '"' && end - at > 2;
        AUTO_FREE char *word = xstrndup(at + quoted, (size_t)(end - at) - (quoted ? 2 : 0));
        if (matched == 2 && text_has_word("if not exists", word))
            continue;
        if (matched == 2 && strchr(WORD_LETTERS, *word))
            strings_add_once(extensions, word);
        matched = matched == 1 && text_equal(word, "extension") ? 2 : text_equal(word, "create");
    }
}

static void add_libraries(const char *list, struct strings *libraries)
{
    AUTO(strings) names = strings_of_split(list, ", \"");
    for (size_t i = 0; i < names.count; i++)
        strings_add_once(libraries, names.items[i]);
}

static void add_scripts(const struct artifacts *artifacts, const struct field *setting,
                        struct server_needs *needs)
{
    AUTO(strings) names = {0};
    setting_files_list(setting->name, setting->value, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *text = user_files_text(artifacts, names.items[i]);
        server_needs_add_extensions(text ? text : "", &needs->extensions);
    }
}

static void add_value(const char *name, const char *value, bool required,
                      struct server_needs *needs)
{
    fields_add(&needs->values, name, value);
    if (required)
        strings_add_once(&needs->required, name);
    if (text_ends_with(name, "_preload_libraries"))
        add_libraries(value, &needs->libraries);
}

static bool is_new(struct intern *seen, const struct field *setting)
{
    AUTO_FREE char *pair = xformat("%s=%s", setting->name, setting->value);
    uint32_t known = seen->count;
    return intern_add(seen, pair, strlen(pair)) > known;
}

static void add_conf(const struct resolved_plan *resolved, const struct cell *cell,
                     struct intern *seen, struct server_needs *needs)
{
    const struct pg_conf_file *conf = user_files_conf(resolved, cell->typed.pg_conf);
    FOR_EACH_FIELD (line, &conf->settings) {
        const char *name = line->name + strlen("pg.");
        if (pg_conf_is_overridden(&cell->settings, name) || !is_new(seen, line))
            continue;
        AUTO_FREE char *pair = xformat("%s=%s", name, line->value);
        fields_add(&needs->places, pair,
                   fields_get_or(&conf->places, line->name, cell->typed.pg_conf));
        add_value(name, line->value, true, needs);
    }
}

void server_needs_list(const struct resolved_plan *resolved, const char *build,
                       struct server_needs *needs)
{
    AUTO(fields) chosen = {0};
    defaults_list(&resolved->experiment, &chosen);
    AUTO(intern) seen = {0};
    FOR_EACH (cell, resolved->plan.cells, resolved->plan.cell_count) {
        if (!text_equal(cell->typed.postgres, build))
            continue;
        FOR_EACH_FIELD (field, &cell->settings) {
            if (!is_new(&seen, field))
                continue;
            add_scripts(&resolved->artifacts, field, needs);
            const char *name = text_after(field->name, "pg.");
            bool sized = name && text_has_word("shared_buffers max_connections", name) &&
                         text_equal(field->value, SIZING_AUTO);
            if (name && !sized && !fields_get(&chosen, field->name))
                add_value(name, field->value, !settings_is_optional(&cell->settings, field->name),
                          needs);
        }
        if (cell->conf)
            add_conf(resolved, cell, &seen, needs);
    }
}

static bool needs_time_zones(const char *name, const char *value)
{
    AUTO_FREE char *lower = text_lower(xstrdup(value));
    if (text_has_word("timezone log_timezone", name))
        return !text_has_word("utc gmt", lower);
    return text_equal(name, "timezone_abbreviations") && !text_equal(lower, "default");
}

bool server_needs_compression(const struct server_needs *needs)
{
    FOR_EACH_FIELD (field, &needs->values) {
        AUTO_FREE char *lower = text_lower(xstrdup(field->value));
        if (text_ends_with(field->name, "_compression") && text_has_word("lz4 zstd", lower))
            return true;
    }
    return false;
}

static bool has_contrib(const struct strings *names)
{
    return names->count > (size_t)strings_contain(names, "plpgsql");
}

bool server_needs_exceed_image(const struct server_needs *needs)
{
    FOR_EACH_FIELD (field, &needs->values)
        if (needs_time_zones(field->name, field->value))
            return true;
    return server_needs_compression(needs) || has_contrib(&needs->libraries) ||
           has_contrib(&needs->extensions);
}

void server_needs_free(struct server_needs *needs)
{
    fields_free(&needs->values);
    strings_free(&needs->required);
    fields_free(&needs->places);
    strings_free(&needs->libraries);
    strings_free(&needs->extensions);
}
