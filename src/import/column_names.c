#include "import/column_names.h"

#include "format/record.h"
#include "import/cell_text.h"
#include "model/result_set.h"
#include "model/settings.h"
#include "util/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OUTCOME_PREFIX "out."

/* Other people's names for a setting, or else for a built-in column. */
static const struct {
    const char *others;
    const char *setting;
    enum run_column column;
} aliases[] = {
    {"kernels kernel_version linux linux_version linux_kernel", .setting = "kernel"},
    {"pg pg_version pgversion postgresql postgresql_version postgres_version",
     .setting = "postgres"},
    {"client connections conns nclients num_clients number_of_clients client_count concurrency",
     .setting = "clients"},
    {"jobs number_of_threads", .setting = "threads"},
    {"sf scale_factor scaling_factor", .setting = "scale"},
    {"cores", .setting = "cpus"},
    {"query_mode", .setting = "protocol"},
    {"duration_s", .setting = "duration"},
    {"repeat repetition rep iteration iter trial sample run_no run_number run_id",
     .column = COLUMN_REPEAT},
    {"boot_id", .column = COLUMN_BOOT},
    {"ok", .column = COLUMN_STATUS},
    {"failed_transactions number_of_failed_transactions", .column = COLUMN_TRANSACTIONS_FAILED},
    {"transactions_per_second transactions_per_sec transactions_s tx_s throughput_tx_s",
     .column = COLUMN_TPS},
};

/*
 * A name has a meaning only if each of its words is understood: "TPS improvement" is not the tps,
 * and "sched_latency_ns" is no outcome. It needs one of the first words, and may have the second.
 */
#define TPS_WORDS "tps throughput"
#define TPS_QUALIFIERS                                                                             \
    "mean avg average median total pgbench excl excluding without initial conn connection connections establishing time"
#define OUTCOME_WORDS                                                                              \
    TPS_WORDS                                                                                      \
    " tpm nopm qps latency lat mean avg average median stddev stdev std sd deviation variance cv change diff delta speedup improvement gain error errors failed failures skipped retries elapsed date timestamp note notes comment comments remark remarks"
#define OUTCOME_QUALIFIERS                                                                         \
    TPS_QUALIFIERS " incl including min max standard dev percent pct ratio p50 p90 p95 p99 s ms us"
#define OUTCOME_NAMES "id no nr min max started ended runs boots log logfile"

/* Lower case, with "_" for whatever separates words. */
static char *simplify(const char *text)
{
    struct buf name = {0};
    bool apart = false;
    for (const char *c = text; *c; c++) {
        bool letter = isalnum((unsigned char)*c) || *c & 0x80;
        if (name.length && ((letter && apart) || *c == '%'))
            buf_add_char(&name, '_');
        if (letter)
            buf_add_char(&name, (char)tolower((unsigned char)*c));
        else if (*c == '%')
            buf_add_text(&name, "percent");
        apart = !letter;
    }
    return buf_take(&name);
}

bool column_name_has_any(const struct strings *words, const char *wanted)
{
    for (size_t i = 0; i < words->count; i++)
        if (text_has_word(wanted, words->items[i]))
            return true;
    return false;
}

static bool consists_of(const struct strings *words, const char *needed, const char *allowed)
{
    for (size_t i = 0; i < words->count; i++)
        if (!text_has_word(needed, words->items[i]) && !text_has_word(allowed, words->items[i]))
            return false;
    return column_name_has_any(words, needed);
}

double column_name_unit_ms(const char *unit)
{
    if (text_has_word("s sec seconds", unit))
        return 1000;
    if (text_has_word("us usec \u00b5s \u03bcs", unit))
        return 0.001;
    return text_has_word("ms msec", unit) ? 1 : 0;
}

/* pgboot's column for a latency that these words describe, or NULL. */
static const char *name_latency(const struct strings *words, double *unit_ms)
{
    static const struct {
        enum run_column column;
        const char *words;
    } kinds[] = {
        {COLUMN_LATENCY_MEAN, "mean avg average"},
        {COLUMN_LATENCY_P50, "p50 50th median"},
        {COLUMN_LATENCY_P95, "p95 95th"},
        {COLUMN_LATENCY_P99, "p99 99th"},
        {COLUMN_LATENCY_P999, "p999"},
        {COLUMN_LATENCY_MAX, "max maximum"},
    };
    const char *name =
        column_name_has_any(words, "latency lat") ? run_column_name(COLUMN_LATENCY_MEAN) : NULL;
    if (!name && !column_name_has_any(words, "p50 p95 p99 p999"))
        return NULL;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        size_t kind = 0;
        while (kind < COUNT_OF(kinds) && !text_has_word(kinds[kind].words, word))
            kind++;
        if (kind < COUNT_OF(kinds))
            name = run_column_name(kinds[kind].column);
        else if (column_name_unit_ms(word) > 0)
            *unit_ms = column_name_unit_ms(word);
        else if (!text_has_word("latency lat in percentile", word))
            return NULL;
    }
    return name;
}

static const char *builtin_name(const char *name, const struct strings *words, double *unit_ms)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (text_has_word(aliases[i].others, name))
            return aliases[i].setting ? aliases[i].setting : run_column_name(aliases[i].column);
    if (consists_of(words, TPS_WORDS, TPS_QUALIFIERS))
        return run_column_name(COLUMN_TPS);
    const char *latency = name_latency(words, unit_ms);
    return latency ? latency : text_equal(name, RESULT_SET_SOURCE) ? "data_source" : name;
}

void column_name_read_exact(const char *name, enum role role, struct column_name *header)
{
    const struct setting *setting = setting_find(name);
    const struct column *column = column_find(run_columns, name);
    header->name = xstrdup(name);
    header->known = column || (setting && setting->scope != SCOPE_CAMPAIGN);
    header->role = column ? ROLE_OUTCOME : header->known ? ROLE_SETTING : role;
    header->numeric = column && column->numeric && !column_name_is(header, COLUMN_REPEAT) &&
                      !column_name_is(header, COLUMN_ROUND);
    header->is_count =
        header->known && setting && (setting->type == TYPE_COUNT || setting->type == TYPE_PER_CPU);
    if (header->numeric && text_after(name, "latency_"))
        header->unit_ms = 1;
}

static void read_name(const char *text, struct column_name *header)
{
    const char *setting = text_after(text, RECORD_ASKED);
    const char *outcome = text_after(text, OUTCOME_PREFIX);
    const char *written = setting ? setting : outcome ? outcome : text;
    AUTO_FREE char *simple = setting_find(written) ? xstrdup(written) : simplify(written);
    AUTO(strings) words = strings_of_split(simple, "_");
    double unit_ms = 1;
    const char *name = setting_find(simple) || column_find(run_columns, simple)
                           ? simple
                           : builtin_name(simple, &words, &unit_ms);
    /* In other people's tables these may be measured: a count and an elapsed time. */
    bool doubtful = !setting && text_has_word("transactions duration", name);
    if (doubtful && outcome)
        name = text_equal(name, "duration") ? "elapsed" : run_column_name(COLUMN_TRANSACTIONS_DONE);
    /* A setting cannot have the name of a built-in column. */
    AUTO_FREE char *own =
        setting && column_find(run_columns, name) ? xformat("%s_name", simple) : NULL;
    bool remark = consists_of(&words, OUTCOME_WORDS, OUTCOME_QUALIFIERS) ||
                  text_has_word(OUTCOME_NAMES, name) || text_equal(text, "#");
    enum role role = outcome || remark ? ROLE_OUTCOME : ROLE_UNKNOWN;
    column_name_read_exact(own ? own : name, setting ? ROLE_SETTING : role, header);
    header->unit_ms *= unit_ms;
    header->stated = setting || outcome;
    header->presumed = remark && !header->known && !header->stated;
    if (doubtful && !outcome)
        header->role = ROLE_UNKNOWN;
}

static bool add_wide(struct column_name *header, const char *name, const char *value)
{
    AUTO(column_name) named = {0};
    read_name(name, &named);
    AUTO_FREE char *canonical = canonical_setting_value(named.name, value);
    fields_set(&header->settings, named.name, canonical);
    header->known = named.known;
    return *named.name && *value && (!named.is_count || cell_text_is_number(canonical));
}

/* "clients=32", "os=RHEL 6 cpus=60", "32 clients", "run 2" and "run2". */
static bool read_wide(const char *text, struct column_name *header)
{
    AUTO_FREE char *simple = simplify(text);
    char name[8];
    char count[10];
    char rest;
    if (sscanf(simple, "%9[0-9]_%7[a-z]%c", count, name, &rest) == 2 ||
        sscanf(simple, "%7[a-z]_%9[0-9]%c", name, count, &rest) == 2 ||
        sscanf(simple, "%7[a-z]%9[0-9]%c", name, count, &rest) == 2)
        if (text_has_word("client clients run", name))
            return add_wide(header, name, count);
    AUTO_FREE char *copy = xstrdup(text);
    for (char *equals; (equals = strrchr(copy, '='));) {
        *equals = '\0';
        char *blank = strrchr(copy, ' ');
        if (!add_wide(header, blank ? blank + 1 : copy, text_trim(equals + 1)))
            return false;
        *(blank ? blank : copy) = '\0';
    }
    return !*copy && *text;
}

void column_name_read_in_table(const char *text, const char *cells, struct column_name *header)
{
    bool wide = read_wide(text, header);
    bool known = header->known;
    if (!wide)
        fields_free(&header->settings);
    read_name(!wide ? text : cells ? cells : run_column_name(COLUMN_TPS), header);
    header->known &= !wide || known;
    header->role = wide ? ROLE_WIDE : text_equal(text, "-") ? ROLE_SKIPPED : header->role;
}

char *canonical_setting_value(const char *name, const char *value)
{
    const struct setting *setting = setting_find(name);
    char *canonical = NULL;
    if (*value && setting && setting->type != TYPE_TEXT && setting->type != TYPE_FILE &&
        setting->type != TYPE_MIX)
        error_ignore(setting_parse_value(name, value, &canonical),
                     "other tools allow other values");
    return canonical ? canonical : xstrdup(value);
}

void column_name_free(struct column_name *header)
{
    free(header->name);
    fields_free(&header->settings);
}
