/* A user's postgresql.conf, psql script, mix and options for initdb. Each gets the same text. */
#include "tests/fuzz/support.h"

#include "format/pg_conf.h"
#include "format/psql_script.h"
#include "model/settings.h"
#include "util/text.h"

#include <string.h>

static void try_conf(const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    AUTO(fields) settings = {0};
    AUTO(fields) again = {0};
    AUTO(buf) written = {0};
    if (!fuzz_accepts(pg_conf_parse(copy, &settings)))
        return;
    FOR_EACH_FIELD (setting, &settings)
        pg_conf_format_line(setting->name, setting->value, &written);
    FUZZ_CHECK(fuzz_accepts(pg_conf_parse(written.data, &again)) && again.count == settings.count);
    FOR_EACH_FIELD (setting, &settings)
        FUZZ_CHECK(fields_equal(&again, setting->name, setting->value));
}

static void try_script(const char *text)
{
    AUTO(psql_script) script = psql_script_scan(text);
    AUTO(strings) carried = STRINGS("a/b.sql", "/c.csv");
    size_t last = 0;
    FOR_EACH (select, script.selects, script.select_count) {
        FUZZ_CHECK(last <= select->start && select->start < select->end);
        FUZZ_CHECK(select->end <= select->sent && select->sent <= strlen(text));
        last = select->sent;
    }
    FOR_EACH (file, script.files, script.file_count) {
        const char *found = psql_script_find(&carried, "a/q.sql", file);
        FUZZ_CHECK(!found || strstr(file->path, "b.sql") || strstr(file->path, "c.csv"));
    }
}

static void try_setting(const char *name, const char *text)
{
    AUTO_FREE char *value = NULL;
    AUTO_FREE char *again = NULL;
    if (fuzz_accepts(setting_parse_value(name, text, &value)) && strlen(value) <= strlen(text))
        FUZZ_CHECK(fuzz_accepts(setting_parse_value(name, value, &again)) &&
                   text_equal(value, again));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    try_conf(text);
    try_script(text);
    try_setting("workload", text);
    try_setting("files", text);
    try_setting("initdb", text);
    return 0;
}
