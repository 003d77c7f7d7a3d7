#include "report/what_ran.h"

#include "analysis/compare/wording.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SHOWN 6

/* "debian (6.1.0-59)", or one of the two if the other adds nothing. The caller frees it. */
static char *name_with_version(const char *name, const char *version)
{
    if (!*version || text_equal(name, version))
        return xstrdup(name);
    return *name ? xformat("%s (%s)", name, version) : xstrdup(version);
}

/* Each of these returns a text that the caller frees, which is "" if the run does not record it. */
typedef char *describer(const struct result_set *results, size_t row, const char *value);

static char *describe_kernel(const struct result_set *results, size_t row, const char *name)
{
    return name_with_version(name, stored_text(results, COLUMN_KERNEL_RELEASE, row));
}

static char *describe_postgres(const struct result_set *results, size_t row, const char *name)
{
    AUTO(strings) sets = {0};
    AUTO(fields) facts = {0};
    strings_split(&sets, stored_text(results, COLUMN_FACTS, row), ",");
    for (size_t i = 0; i < sets.count; i++)
        result_set_read_facts(results, stored_text(results, COLUMN_BOOT, row), sets.items[i],
                              &facts);
    const char *version = fields_get_or(&facts, "pg.server_version", "");
    return name_with_version(*version && text_equal(name, "default") ? "" : name, version);
}

/* A number of transactions overrides the duration. */
static char *describe_duration(const struct result_set *results, size_t row, const char *duration)
{
    const char *transactions = dataframe_get(&results->runs, "transactions", row);
    return *transactions ? xformat("%s transactions per client", transactions) : xstrdup(duration);
}

static char *describe_machine(const struct result_set *results, size_t row, const char *hardware)
{
    return xstrdup(*hardware ? hardware : stored_text(results, COLUMN_BOX, row));
}

static const struct topic {
    const char *label;
    /* Runs that agree in these are described once. The first is the value. */
    const char *columns[2];
    describer *describe;
} topics[] = {
    {"Workload", {"workload", "workload"}, NULL},
    {"Query", {"query", "query"}, NULL},
    {"PostgreSQL", {"postgres", "postgres_sha256"}, describe_postgres},
    {"Kernel", {"kernel", "kernel_release"}, describe_kernel},
    {"Scale", {"scale", "scale"}, NULL},
    {"Duration", {"duration", "transactions"}, describe_duration},
    {"Machine", {RESULT_SET_HARDWARE, "box"}, describe_machine},
};

static void add_topic(const struct comparison *comparison, const struct group *const *pair,
                      const struct topic *topic, struct fields *ran)
{
    const struct result_set *results = comparison->results;
    const struct dataframe_column *first = dataframe_find(&results->runs, topic->columns[0]);
    const struct dataframe_column *second = dataframe_find(&results->runs, topic->columns[1]);
    AUTO(intern) seen = {0};
    AUTO(strings) values = {0};
    bool lacking = false;
    for (size_t i = 0; i < (pair ? 2 : comparison->group_count); i++) {
        const struct group *group = pair ? pair[i] : &comparison->groups[i];
        if (!group->row_count)
            continue;
        size_t row = group->rows[0];
        uint32_t codes[] = {dataframe_code(first, row), dataframe_code(second, row)};
        uint32_t known = seen.count;
        if (intern_add(&seen, (const char *)codes, sizeof(codes)) <= known)
            continue;
        const char *value = dataframe_text(first, row);
        AUTO_FREE char *described =
            topic->describe ? topic->describe(results, row, value) : xstrdup(value);
        lacking |= !*described;
        if (*described && values.count <= MAX_SHOWN && !strings_contain(&values, described))
            strings_add(&values, values.count < MAX_SHOWN ? described : "others");
    }
    AUTO_FREE char *list = wording_list(&values, values.count);
    if (values.count)
        fields_setf(ran, topic->label, "%s%s", list, lacking ? " (where recorded)" : "");
}

void what_ran_list(const struct comparison *comparison, const struct group *const *pair,
                   struct fields *ran)
{
    /* If kernels are compared, the sides name them all. */
    bool by_kernel = text_equal(comparison->by.name, "kernel");
    FOR_EACH (topic, topics, COUNT_OF(topics))
        if (!by_kernel || topic->describe != describe_kernel)
            add_topic(comparison, pair, topic, ran);
}

void what_ran_text(const struct comparison *comparison, const struct group *const *pair,
                   struct text_writer *writer)
{
    AUTO(fields) ran = {0};
    AUTO(buf) text = {0};
    what_ran_list(comparison, pair, &ran);
    FOR_EACH_FIELD (topic, &ran)
        buf_printf(&text, "%s%s: %s.", text.length ? " " : "", topic->name, topic->value);
    if (text.length)
        text_writer_paragraph(writer, "%s", text.data);
}
