/* A console log, through the collector and loader into every output. The first byte says how. */
#include "tests/fuzz/records.h"

#include "collect/input.h"
#include "report/html.h"
#include "results/export.h"
#include "results/folded.h"
#include "store/tables.h"
#include "util/file.h"
#include "util/text.h"

#include <jansson.h>
#include <stdlib.h>

#define LISTS "facts samples profile"

static char *export_text(const struct result_set *results, enum export_table table,
                         enum export_format format)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    export_write(results, table, format, out);
    fclose(out);
    return text;
}

static size_t count_csv_rows(const char *text)
{
    size_t rows = 0;
    for (bool quoted = false; *text; text++) {
        quoted ^= *text == '"';
        rows += *text == '\n' && !quoted;
    }
    return rows;
}

static void check_exports(struct result_set *results, enum export_table table)
{
    AUTO_FREE char *csv = export_text(results, table, EXPORT_CSV);
    AUTO_FREE char *text = export_text(results, table, EXPORT_JSON);
    json_auto_t *json = json_loads(text, 0, NULL);
    FUZZ_CHECK(json_object_size(json) == 2);
    json_object_del(json, "version");
    size_t rows = json_array_size(json_object_iter_value(json_object_iter(json)));
    FUZZ_CHECK(count_csv_rows(csv) == rows + 1);
    FUZZ_CHECK(table != EXPORT_RUNS || rows == results->runs.rows);

    AUTO_FREE char *folded = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&folded, &length);
    fuzz_accepts(folded_write(results, out));
    fclose(out);
}

/* The report reads the samples, and explains with them and with the profiles. */
static void report(const struct result_set *results)
{
    struct compare_options options;
    AUTO(comparison) comparison = {0};
    AUTO(buf) page = {0};
    FUZZ_CHECK(fuzz_accepts(compare_options_read(&(struct fields){0}, &options)));
    if (fuzz_accepts(comparison_make(results, &options, &comparison)))
        html_format(&comparison, &(struct html_options){0}, &page);
}

static bool feed(const struct buf *log, size_t piece, struct collector *collector)
{
    FUZZ_CHECK(fuzz_accepts(collector_begin(collector)));
    for (size_t at = 0; at < log->length; at += piece) {
        AUTO_PTR(error)
        error = collector_feed(collector, "log", log->data + at, MIN_OF(piece, log->length - at));
        FUZZ_CHECK(!error || (error->kind == ERROR_INPUT && text_after(error->message, "log:")));
        if (error)
            return false;
    }
    FUZZ_CHECK(fuzz_accepts(collector_end_input(collector)));
    FUZZ_CHECK(collector->scanner.damaged >= 0);
    return true;
}

static bool load(const struct buf *log, struct result_set *results)
{
    struct database *database = records_empty_database();
    AUTO(collector) collector = {.database = database};
    AUTO(strings) types = strings_of_split(LISTS, " ");
    if (!feed(log, SIZE_MAX / 2, &collector) ||
        !fuzz_accepts(tables_read_all_runs(database, &results->runs)))
        return false;
    FUZZ_CHECK(fuzz_accepts(tables_read_boots(database, &results->boots)));
    for (size_t i = 0; i < types.count; i++)
        FUZZ_CHECK(fuzz_accepts(tables_read_records(database, types.items[i], results)));
    return true;
}

/* However the bytes arrive, the same records are found, and none is added twice. */
static void check_repeat(const struct buf *log)
{
    AUTO(collector) first = {.database = records_empty_database()};
    AUTO(collector) second = {.database = first.database};
    if (!feed(log, SIZE_MAX / 2, &first))
        return;
    FUZZ_CHECK(feed(log, 3, &second));
    FUZZ_CHECK(second.added == 0 && second.repeated == first.added + first.repeated);
}

/* Collects files into a new folder, and gives the runs that it then has. */
static char *collect_files(const struct strings *files, const char *name)
{
    const char *folder = fuzz_path(name);
    AUTO_FREE char *logs = path_resolve(folder, "logs");
    AUTO_PTR(database) database = NULL;
    FUZZ_CHECK(fuzz_accepts(tree_remove(folder)) && fuzz_accepts(dir_create(logs)));
    FUZZ_CHECK(fuzz_accepts(database_open(folder, true, &database)));
    AUTO(collector) collector = {.database = database, .logs = logs};
    FUZZ_CHECK(fuzz_accepts(collector_begin(&collector)));
    for (size_t i = 0; i < files->count; i++)
        if (!fuzz_accepts(input_collect(files->items[i], &(struct input_options){0}, &collector)))
            return NULL;
    FUZZ_CHECK(fuzz_accepts(collector_commit(&collector)));
    AUTO(strings) paths = {0};
    AUTO(result_set) results = {0};
    strings_add(&paths, folder);
    if (!fuzz_accepts(load_results(
            &paths, &(struct result_options){.boots = true, .records = LISTS}, &results)))
        return NULL;
    return export_text(&results, EXPORT_RUNS, EXPORT_CSV);
}

/* The logs that the collector writes give the same runs again. */
static void check_rebuilding(const void *data, size_t size)
{
    AUTO(strings) files = {0};
    strings_add(&files, fuzz_file("console.log", data, size));
    AUTO_FREE char *runs = collect_files(&files, "first");
    if (!runs)
        return;
    AUTO(strings) names = {0};
    AUTO(strings) logs = {0};
    FUZZ_CHECK(fuzz_accepts(dir_list(fuzz_path("first/logs"), &names)));
    for (size_t i = 0; i < names.count; i++)
        strings_add_owned(&logs, path_resolve(fuzz_path("first/logs"), names.items[i]));
    AUTO_FREE char *again = collect_files(&logs, "second");
    FUZZ_CHECK(text_equal(runs, again));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    uint8_t how = *data++;
    size--;
    AUTO(buf) log = {0};
    AUTO(result_set) results = {0};
    records_seal(data, size, &log);
    if (how == 'z') /* as it is, which lets gzip through */
        check_rebuilding(data, size);
    else if (how == 'f')
        check_rebuilding(log.data, log.length);
    else if (how == 't')
        check_repeat(&log);
    else if (!load(&log, &results))
        return 0;
    else if (how == 'r')
        report(&results);
    else
        check_exports(&results, how % (EXPORT_PROFILES + 1));
    return 0;
}
