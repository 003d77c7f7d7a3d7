#include "bundle/logs.h"

#include "bundle/portable.h"
#include "collect/results_db.h"
#include "experiment/listed.h"
#include "format/record.h"
#include "store/tables.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define BOX_NAME "sender"
#define DROPPED_FIELDS "disk_serial wal_disk_serial erase expected_banner"
/* pgboot's own words and ids, which stay even if a host has such a name. */
#define PLAIN_FIELDS "key status name set facts accelerator kernel_release expected_release"

struct log_writer {
    const struct bundle_logs *source;
    struct database *database;
    struct strings boots;
    struct strings devices;
    struct buf text;
};

static void log_writer_free(struct log_writer *writer)
{
    if (writer->database)
        database_free(writer->database);
    strings_free(&writer->boots);
    strings_free(&writer->devices);
    buf_free(&writer->text);
}

static bool is_dropped(const char *name)
{
    static const char *const sysctls[] = {"hostname", "domainname", "_key", "secret", NULL};
    return text_has_word(DROPPED_FIELDS, name) ||
           (text_after(name, "sysctl.") && text_find_any(name, sysctls));
}

/* The setting whose value a field has, or NULL. */
static const char *setting_of(const char *field)
{
    const char *place = text_after(field, LISTED_PREFIX);
    if (place && strchr(place, '.'))
        return strchr(place, '.') + 1;
    const char *asked = text_after(field, RECORD_ASKED);
    return asked ? asked : text_after(field, RECORD_DERIVED);
}

/* A lab's machines stay apart, but lose their names. */
static char *number_device(struct log_writer *writer, const char *device)
{
    privacy_add_word(writer->source->privacy, device);
    strings_add_once(&writer->devices, device);
    size_t index = 0;
    while (!text_equal(writer->devices.items[index], device))
        index++;
    return xformat("device-%zu", index + 1);
}

/* The host goes on to quote the console, or the complaint of whatever runs the box. */
static char *shorten_cause(const char *cause)
{
    const char *quote = strstr(cause, "; the console");
    if (text_after(cause, "the box failed"))
        return xstrdup("the box failed");
    return xstrndup(cause, quote ? (size_t)(quote - cause) : strlen(cause));
}

static char *public_value(struct log_writer *writer, const struct record *record,
                          const struct field *field)
{
    const struct privacy *privacy = writer->source->privacy;
    const char *setting = setting_of(field->name);
    if (setting)
        return portable_setting(privacy, setting, field->value);
    if (text_has_word(PLAIN_FIELDS, field->name))
        return xstrdup(field->value);
    if (text_equal(field->name, "box"))
        return xstrdup(BOX_NAME);
    if (text_equal(field->name, "device"))
        return number_device(writer, field->value);
    AUTO_FREE char *shorter = NULL;
    if (text_equal(field->name, "kernel.cmdline"))
        shorter = privacy_scrub_cmdline(field->value, writer->source->cmdlines);
    else if (record->from_host && text_equal(field->name, "error"))
        shorter = shorten_cause(field->value);
    return privacy_scrub(privacy, shorter ? shorter : field->value);
}

static struct error *add_record(void *context, sqlite3_stmt *row)
{
    struct log_writer *writer = context;
    struct record record = {database_text(row, 0), sqlite3_column_int(row, 1),
                            sqlite3_column_int64(row, 2), database_text(row, 3),
                            database_text(row, 4)};
    AUTO(fields) fields = {0};
    AUTO(fields) public = {0};
    AUTO(buf) body = {0};
    /* These are the bulk of a log, and have only counters and the names of functions. */
    if (!text_has_word("samples profile", record.type)) {
        TRY(fields_decode(&fields, record.body));
        FOR_EACH_FIELD (field, &fields) {
            if (is_dropped(field->name))
                continue;
            AUTO_FREE char *name = privacy_rename(writer->source->privacy, field->name);
            AUTO_FREE char *value = public_value(writer, &record, field);
            fields_add(&public, name, value);
        }
        fields_encode(&public, &body);
        record.body = buf_text(&body);
    }
    record_format(&record, &writer->text);
    buf_add_char(&writer->text, '\n');
    return NULL;
}

/* Some line has to stay, since it is the evidence that the boot died. */
static struct error *add_console(void *context, sqlite3_stmt *row)
{
    struct log_writer *writer = context;
    const char *panic = strstr(database_text(row, 0), "Kernel panic");
    AUTO_FREE char *line =
        panic ? xstrndup(panic, strcspn(panic, "\n")) : xstrdup("(A bundle has no console.)");
    AUTO_FREE char *public = privacy_scrub(writer->source->privacy, line);
    buf_printf(&writer->text, "%s\n", public);
    return NULL;
}

static struct error *add_boot(void *context, sqlite3_stmt *row)
{
    strings_add(&((struct log_writer *)context)->boots, database_text(row, 0));
    return NULL;
}

struct error *bundle_logs_write(const struct bundle_logs *source, const char *folder,
                                struct fields *files, size_t *left_out)
{
    AUTO(log_writer) writer = {.source = source};
    TRY(results_db_open(source->results, RESULTS_DB_READ, &writer.database));
    int64_t all = 0;
    TRY(database_number(writer.database, "SELECT count(DISTINCT boot) FROM records", NULL, &all));
    TRY(database_query(writer.database,
                       "SELECT boot FROM records WHERE boot NOT LIKE '" IMPORT_PREFIX "%' "
                       "GROUP BY boot HAVING total(type = 'result' AND "
                       "coalesce(run, '') NOT LIKE ? || '-%') = 0 ORDER BY boot",
                       (const char *[]){source->campaign_id, NULL}, add_boot, &writer));
    *left_out = (size_t)all - writer.boots.count;
    AUTO_FREE char *logs = path_resolve(folder, "logs");
    TRY(dir_create(logs));
    for (size_t i = 0; i < writer.boots.count; i++) {
        const char *boot[] = {writer.boots.items[i], NULL};
        buf_truncate(&writer.text, 0);
        TRY(database_query(writer.database,
                           "SELECT boot, from_host, number, type, body FROM records "
                           "WHERE boot = ? ORDER BY from_host, number",
                           boot, add_record, &writer));
        TRY(database_query(writer.database, "SELECT quote FROM consoles WHERE boot = ?", boot,
                           add_console, &writer));
        AUTO_FREE char *name = xformat("logs/%06zu.log", i + 1);
        AUTO_FREE char *path = path_resolve(folder, name);
        TRY(file_write(path, writer.text.data, writer.text.length));
        fields_add(files, name, path);
    }
    return NULL;
}
