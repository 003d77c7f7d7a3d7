#include "results/load.h"

#include "collect/results_db.h"
#include "import/read_file.h"
#include "results/annotate.h"
#include "store/campaign_file.h"
#include "store/tables.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define TEXT_MAX (16 << 20)

static struct error *read_optional(const char *folder, const char *name, char **text)
{
    AUTO_FREE char *path = path_resolve(folder, name);
    AUTO(buf) data = {0};
    if (!file_exists(path))
        return NULL;
    TRY(file_read_text(path, ENCODING_RAW, TEXT_MAX, &data));
    *text = buf_take(&data);
    return NULL;
}

static struct error *read_configs(const char *folder, const struct dataframe *boots,
                                  struct fields *configs)
{
    const struct dataframe_column *hashes = dataframe_find(boots, "config_sha256");
    for (uint32_t code = 1; hashes && code <= hashes->texts.count; code++) {
        const char *hash = intern_text(&hashes->texts, code);
        /* It comes from an untrusted log, and becomes part of a path. */
        if (hash[strspn(hash, "0123456789abcdef")])
            continue;
        AUTO_FREE char *name = xformat("objects/%s", hash);
        AUTO_FREE char *text = NULL;
        TRY(read_optional(folder, name, &text));
        if (text)
            fields_add(configs, hash, text);
    }
    return NULL;
}

static struct error *read_folder(struct result_set_source *source, const char *folder,
                                 const struct result_options *options, struct result_set *part)
{
    AUTO_PTR(database) database = NULL;
    TRY(results_db_open(folder, RESULTS_DB_READ, &database));
    TRY(tables_read_all_runs(database, &part->runs));
    TRY(annotate_hardware(database, &part->runs));
    if (options->boots)
        TRY(tables_read_boots(database, &part->boots));
    AUTO(strings) types = strings_of_split(options->records ? options->records : "", " ");
    for (size_t i = 0; i < types.count; i++)
        TRY(tables_read_records(database, types.items[i], part));

    TRY(read_configs(folder, &part->boots, &part->configs));
    TRY(read_optional(folder, EXPERIMENT_FILE, &source->experiment));
    AUTO_FREE char *experiment = path_resolve(folder, EXPERIMENT_FILE);
    TRY(annotate_listed(database, source->experiment ? experiment : NULL, &part->runs));
    TRY(read_optional(folder, BOX_FILE, &source->box));
    AUTO_FREE char *campaign = path_resolve(folder, CAMPAIGN_FILE);
    AUTO(fields) head = {0};
    return file_exists(campaign) ? campaign_file_read(campaign, &head, &source->artifacts) : NULL;
}

static void set_source(struct dataframe *dataframe, const char *path)
{
    struct dataframe_column *column = dataframe_column(dataframe, RESULT_SET_SOURCE);
    uint32_t code = dataframe_intern(column, path, strlen(path));
    for (size_t row = 0; row < dataframe->rows; row++)
        dataframe_set_code(column, row, code);
}

static struct error *read_source(struct result_set_source *source,
                                 const struct result_options *options, struct result_set *part)
{
    struct import_source file = {.path = source->path,
                                 .encoding = options->encoding,
                                 .runs = &part->runs,
                                 .warnings = &part->warnings};
    const char *folder = source->path;
    if (options->unpacked)
        folder = fields_get_or(options->unpacked, source->path, folder);
    TRY(dir_exists(folder) ? read_folder(source, folder, options, part) : import_read_file(&file));
    set_source(&part->runs, source->path);
    set_source(&part->boots, source->path);
    return NULL;
}

static bool has_boot(const struct dataframe *dataframe, const char *boot)
{
    const struct dataframe_column *column = runs_column(dataframe, COLUMN_BOOT);
    return column && intern_find(&column->texts, boot, strlen(boot));
}

/* Adds the rows whose boots are new, and returns how many others there are. */
static size_t merge_rows(struct dataframe *all, struct dataframe *part, size_t number)
{
    struct dataframe_column *boots = runs_column(part, COLUMN_BOOT);
    AUTO_FREE bool *wanted = xcalloc(part->rows, sizeof(*wanted));
    size_t left_out = 0;
    for (size_t row = 0; row < part->rows; row++) {
        const char *boot = dataframe_text(boots, row);
        /* Boot "1" of one table is not boot "1" of the next. */
        wanted[row] = !result_set_is_own_boot(boot) || !has_boot(all, boot);
        left_out += !wanted[row];
        if (wanted[row] && has_boot(all, boot)) {
            AUTO_FREE char *distinct = xformat("%s (%zu)", boot, number);
            dataframe_set(boots, row, distinct);
        }
    }
    dataframe_append(all, part, wanted);
    return left_out;
}

static void merge_records(struct result_set *results, const struct dataframe *records)
{
    AUTO_FREE bool *known = xcalloc(records->rows, sizeof(*known));
    for (size_t row = 0; row < records->rows; row++)
        known[row] = has_boot(&results->records, dataframe_get(records, "boot", row));
    for (size_t row = 0; row < records->rows; row++)
        if (!known[row])
            result_set_add_record(
                results, dataframe_get(records, "boot", row), dataframe_get(records, "type", row),
                dataframe_get(records, "key", row), dataframe_get(records, "body", row));
}

static void merge(struct result_set *results, struct result_set *part, const char *path)
{
    size_t left_out = merge_rows(&results->runs, &part->runs, results->source_count);
    merge_rows(&results->boots, &part->boots, results->source_count);
    merge_records(results, &part->records);
    fields_merge(&results->configs, &part->configs);
    strings_append(&results->warnings, &part->warnings);
    if (left_out)
        strings_addf(&results->warnings,
                     "%s: %zu runs are left out, since their boots were loaded already", path,
                     left_out);
}

static struct error *check_distinct(const struct strings *paths)
{
    AUTO(intern) seen = {0};
    for (size_t i = 0; i < paths->count; i++) {
        AUTO_FREE char *real = realpath(paths->items[i], NULL);
        uint32_t known = seen.count;
        if (real && intern_add(&seen, real, strlen(real)) <= known)
            return error_input("%s is given twice", paths->items[i]);
    }
    return NULL;
}

struct error *load_results(const struct strings *paths, const struct result_options *options,
                           struct result_set *results)
{
    TRY(check_distinct(paths));
    for (size_t i = 0; i < paths->count; i++) {
        struct result_set_source *source = ARRAY_PUSH(results->sources, results->source_count);
        source->path = xstrdup(paths->items[i]);
        /* The first is read in place, which saves a copy of it. */
        AUTO(result_set) part = {0};
        TRY(read_source(source, options, i ? &part : results));
        if (i)
            merge(results, &part, source->path);
    }
    annotate_unify_hardware(&results->runs);
    return NULL;
}
