#include "results/export.h"

#include "common/settings.h"
#include "common/text.h"
#include "results/tables.h"

#include <csv.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT_VERSION 1

static const struct {
    const char *name;
    const struct column *columns;
    struct error *(*read)(struct database *database, struct rows *rows);
} tables[] = {
    [EXPORT_RUNS] = {"runs", run_columns, tables_read_runs},
    [EXPORT_BOOTS] = {"boots", boot_columns, tables_read_boots},
    [EXPORT_FACTS] = {"facts", fact_columns, tables_read_facts},
    [EXPORT_PROFILES] = {"profiles", profile_columns, tables_read_profiles},
};

/* Every plain setting, so that the header is stable, then the members of families that occur. */
static void name_settings(const struct rows *runs, struct strings *names)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (setting->scope != SCOPE_CAMPAIGN && !setting_is_family(setting))
            strings_add(names, setting->name);
    AUTO(strings) members = {0};
    for (size_t i = 0; i < runs->count; i++)
        FOR_EACH_FIELD (field, &runs->items[i])
            if (strchr(field->name, '.'))
                strings_add_once(&members, field->name);
    strings_sort(&members);
    for (size_t i = 0; i < members.count; i++)
        strings_add(names, members.items[i]);
}

/* A spreadsheet would run text that starts like a formula; an apostrophe keeps it text. */
static void write_cell(const char *text, size_t index, FILE *out)
{
    double number = 0;
    bool formula = *text && strchr("=+-@\t\r", *text) && !text_to_double(text, &number);
    AUTO_FREE char *cell = xformat("%s%s", formula ? "'" : "", text);
    if (index > 0)
        fputc(',', out);
    if (strpbrk(cell, ",;\"\t\r\n") || *cell == ' ' || text_ends_with(cell, " "))
        csv_fwrite(out, cell, strlen(cell));
    else
        fputs(cell, out);
}

static void write_csv(const struct strings *names, const struct rows *rows, FILE *out)
{
    for (size_t c = 0; c < names->count; c++)
        write_cell(names->items[c], c, out);
    fputc('\n', out);
    for (size_t r = 0; r < rows->count; r++) {
        for (size_t c = 0; c < names->count; c++)
            write_cell(fields_get_or(&rows->items[r], names->items[c], ""), c, out);
        fputc('\n', out);
    }
}

static json_t *json_value(const char *text, bool numeric)
{
    int64_t whole = 0;
    double number = 0;
    if (!*text)
        return json_null();
    if (numeric && text_to_int(text, &whole))
        return json_integer(whole);
    if (numeric && text_to_double(text, &number))
        return json_real(number);
    AUTO_FREE char *valid = text_valid_utf8(text);
    return json_string(valid);
}

static void write_json(enum export_table table, const struct strings *names, size_t settings,
                       const struct rows *rows, FILE *out)
{
    fprintf(out, "{\"version\": %d, \"%s\": [", EXPORT_VERSION, tables[table].name);
    for (size_t r = 0; r < rows->count; r++) {
        json_t *object = json_object();
        for (size_t c = 0; c < names->count; c++) {
            const char *text = fields_get_or(&rows->items[r], names->items[c], "");
            bool numeric = c >= settings && tables[table].columns[c - settings].numeric;
            json_object_set_new(object, names->items[c], json_value(text, numeric));
        }
        fputs(r ? ",\n" : "\n", out);
        json_dumpf(object, out, JSON_REAL_PRECISION(15));
        json_decref(object);
    }
    fputs("\n]}\n", out);
}

struct error *export_write(struct database *database, enum export_table table,
                           enum export_format format, FILE *out)
{
    AUTO(rows) rows = {0};
    TRY(tables[table].read(database, &rows));
    AUTO(strings) names = {0};
    if (table == EXPORT_RUNS)
        name_settings(&rows, &names);
    size_t settings = names.count;
    for (const struct column *column = tables[table].columns; column->name; column++)
        strings_add(&names, column->name);
    if (format == EXPORT_CSV)
        write_csv(&names, &rows, out);
    else
        write_json(table, &names, settings, &rows, out);
    return NULL;
}
