#include "report/html_data.h"

#include "model/settings.h"
#include "report/json_values.h"
#include "util/text.h"

#include <string.h>

/* The configs of two distant kernels differ in thousands of options. */
#define MAX_MINOR_DIFFERENCES 400
#define MAX_FAILED_BOOTS 200
/* They are listed in the page's header. */
#define MAX_MACHINES 20

/* The settings that all runs share: the few that always matter, and any that is not the default. */
static json_t *settings_json(const struct comparison *comparison)
{
    const struct dataframe *runs = &comparison->results->runs;
    json_t *list = json_array();
    for (size_t i = 0; i < runs->column_count; i++) {
        const struct dataframe_column *column = runs->columns[i];
        const char *name = column->name;
        if (!column->setting || column->texts.count != 1 || text_equal(name, comparison->by.name) ||
            comparison_axis(comparison, name) < comparison->axis_count)
            continue;
        const struct setting *setting = setting_find(name);
        const char *value = intern_text(&column->texts, 1);
        if (text_has_word("kernel postgres workload scale duration storage", name) || !setting ||
            (!text_equal(value, setting->otherwise) && !text_has_word("threads warmup", name)))
            json_array_append_new(list, json_pack("[oo]", json_text(name), json_text(value)));
    }
    return list;
}

static char *describe_machine(const struct fields *facts)
{
    AUTO(strings) parts = {0};
    if (fields_get(facts, "cpu.model"))
        strings_add(&parts, fields_get(facts, "cpu.model"));
    if (fields_get(facts, "cpu.count"))
        strings_addf(&parts, "%s CPU%s", fields_get(facts, "cpu.count"),
                     fields_equal(facts, "cpu.count", "1") ? "" : "s");
    if (fields_get_int(facts, "cpu.sockets", 1) > 1)
        strings_addf(&parts, "%s sockets", fields_get(facts, "cpu.sockets"));
    double gigabytes = (double)fields_get_int(facts, "memory.MemTotal", 0) / (1 << 20);
    if (gigabytes > 0)
        strings_addf(&parts, "%.*f GB", gigabytes < 10, gigabytes);
    return strings_join(&parts, ", ");
}

/* One boot represents each box. What varies between the sides is listed as a difference. */
static json_t *machines_json(const struct comparison *comparison)
{
    const struct result_set *results = comparison->results;
    AUTO(intern) boxes = {0};
    AUTO(strings) machines = {0};
    for (size_t i = 0; i < comparison->group_count; i++) {
        size_t row = comparison->groups[i].rows[0];
        uint32_t box = dataframe_code(dataframe_find(&results->runs, RESULT_SET_HARDWARE), row);
        uint32_t known = boxes.count;
        if (intern_add(&boxes, (const char *)&box, sizeof(box)) <= known)
            continue;
        AUTO(fields) facts = {0};
        result_set_read_facts(results, stored_text(results, COLUMN_BOOT, row), "0", &facts);
        AUTO_FREE char *machine = describe_machine(&facts);
        if (*machine && machines.count < MAX_MACHINES)
            strings_add_once(&machines, machine);
    }
    return json_texts(&machines);
}

static json_t *differences_json(const struct comparison *comparison)
{
    json_t *pairs = json_array();
    const struct difference *each = comparison->differences;
    const struct difference *end = each ? each + comparison->difference_count : NULL;
    while (each != end) {
        const size_t *sides = each->sides;
        json_t *rows = json_array();
        size_t minor = 0;
        size_t count = 0;
        for (; each != end && memcmp(each->sides, sides, sizeof(each->sides)) == 0; each++) {
            count++;
            AUTO_FREE char *name =
                each->where ? xformat("%s, at %s", each->name, each->where) : xstrdup(each->name);
            if (each->matters || minor++ < MAX_MINOR_DIFFERENCES)
                json_array_append_new(rows, json_pack("[ooobo]", json_text(name),
                                                      json_text(each->values[0]),
                                                      json_text(each->values[1]), each->matters,
                                                      json_text(each->topic)));
        }
        json_array_append_new(pairs, json_pack("{s[II] sI so}", "sides", (json_int_t)sides[0],
                                               (json_int_t)sides[1], "count", (json_int_t)count,
                                               "rows", rows));
    }
    return pairs;
}

static void add_failed_boots(struct html_data *data)
{
    static const char *const columns[] = {"boot",  "kernel",  "cmdline",    "round",     "status",
                                          "error", "console", "server_log", "pooler_log"};
    const struct dataframe *boots = &data->comparison->results->boots;
    json_t *list = json_add_array(data->root, "failed_boots");
    size_t count = 0;
    for (size_t row = 0; row < boots->rows; row++) {
        if (text_equal(dataframe_get(boots, "status", row), "interrupted"))
            continue;
        if (text_equal(dataframe_get(boots, "status", row), "ok") &&
            !*dataframe_get(boots, "error", row))
            continue;
        if (count++ >= MAX_FAILED_BOOTS)
            continue;
        json_t *boot = json_object();
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            json_object_set_new(boot, columns[i], json_text(dataframe_get(boots, columns[i], row)));
        json_array_append_new(list, boot);
    }
    json_object_set_new(data->root, "failed_boot_count", json_integer((json_int_t)count));
}

static char *describe_run(const struct comparison *comparison, size_t row)
{
    AUTO(strings) parts = {0};
    for (size_t i = 0; i <= comparison->axis_count; i++) {
        const char *name = i ? comparison->axes[i - 1].name : comparison->by.name;
        const char *value = dataframe_get(&comparison->results->runs, name, row);
        if (*value)
            strings_addf(&parts, "%s %s", name, value);
    }
    return strings_join(&parts, ", ");
}

/* The runs that were left out, counted by their settings and status. */
static json_t *left_out_json(const struct comparison *comparison)
{
    const struct dataframe *runs = &comparison->results->runs;
    AUTO(intern) kinds = {0};
    json_t *list = json_array();
    for (size_t row = 0; row < runs->rows; row++) {
        enum run_status ending = comparison->measurements.runs[row].status;
        if (comparison->group_of[row] != NO_GROUP || ending == RUN_OK || ending == RUN_PROFILE)
            continue;
        const char *status = stored_text(comparison->results, COLUMN_STATUS, row);
        AUTO_FREE char *settings = describe_run(comparison, row);
        AUTO_FREE char *kind = xformat("%s\n%s", settings, status);
        uint32_t code = intern_add(&kinds, kind, strlen(kind));
        if (code > json_array_size(list))
            json_array_append_new(
                list, json_pack("{so so so si}", "settings", json_text(settings), "status",
                                json_text(status), "error",
                                json_text(stored_text(comparison->results, COLUMN_ERROR, row)),
                                "runs", 0));
        json_t *count = json_object_get(json_array_get(list, code - 1), "runs");
        json_integer_set(count, json_integer_value(count) + 1);
    }
    return list;
}

struct hashes {
    json_t *rows;
    struct intern known;
};

static void add_hash(struct hashes *hashes, const char *kind, const char *name, const char *detail,
                     const char *sha256)
{
    AUTO_FREE char *key = xformat("%s\n%s", name, sha256);
    if (*sha256 && intern_add(&hashes->known, key, strlen(key)) > json_array_size(hashes->rows))
        json_array_append_new(hashes->rows, json_pack("[oooo]", json_text(kind), json_text(name),
                                                      json_text(detail), json_text(sha256)));
}

static void add_artifact(struct hashes *hashes, const struct fields *row)
{
    const char *name = fields_get_or(row, "name", "");
    add_hash(hashes, fields_get_or(row, "kind", ""), name,
             fields_get_or(row, "release", fields_get_or(row, "version", "")),
             fields_get_or(row, "sha256", ""));
    add_hash(hashes, "kernel config", name, "", fields_get_or(row, "config_sha256", ""));
    FOR_EACH_FIELD (field, row)
        if (text_after(field->name, "input.") && strchr(field->name, ':'))
            add_hash(hashes, "file", strchr(field->name, ':') + 1, "", field->value);
}

/* Collected logs and exported tables have no list of artifacts, but their runs have hashes. */
static json_t *hashes_json(const struct result_set *results)
{
    static const char *const kinds[] = {"image", "kernel", "postgres", "workload"};
    struct hashes hashes = {.rows = json_array()};
    for (size_t i = 0; i < results->source_count; i++)
        for (size_t k = 0; k < results->sources[i].artifacts.count; k++)
            add_artifact(&hashes, &results->sources[i].artifacts.items[k]);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        AUTO_FREE char *column = xformat("%s_sha256", kinds[i]);
        const struct dataframe_column *hash = dataframe_find(&results->runs, column);
        const struct dataframe_column *name = dataframe_find(&results->runs, kinds[i]);
        for (size_t row = 0; hash && row < results->runs.rows; row++)
            add_hash(&hashes, kinds[i], name ? dataframe_text(name, row) : kinds[i], "",
                     dataframe_text(hash, row));
    }
    intern_free(&hashes.known);
    return hashes.rows;
}

/* Reports get shared, and a real machine's box file has addresses and user names. */
static bool is_virtual(const char *box)
{
    return box && strstr(box, "\nkind = qemu\n");
}

static json_t *sources_json(const struct result_set *results)
{
    json_t *list = json_array();
    FOR_EACH (source, results->sources, results->source_count)
        json_array_append_new(list,
                              json_pack("{so so so}", "path", json_text(source->path), "experiment",
                                        json_text(source->experiment), "box",
                                        json_text(is_virtual(source->box) ? source->box : NULL)));
    return list;
}

void html_add_details(struct html_data *data)
{
    const struct comparison *comparison = data->comparison;
    json_object_set_new(data->root, "settings", settings_json(comparison));
    json_object_set_new(data->root, "machines", machines_json(comparison));
    json_object_set_new(data->root, "differences", differences_json(comparison));
    json_object_set_new(data->root, "facts_compared",
                        json_boolean(comparison->facts_compared && comparison->contrast_count));
    add_failed_boots(data);
    json_object_set_new(data->root, "left_out", left_out_json(comparison));
    json_object_set_new(data->root, "hashes", hashes_json(comparison->results));
    json_object_set_new(data->root, "sources", sources_json(comparison->results));
}
