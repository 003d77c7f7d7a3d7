#include "model/settings.h"

#include "model/initdb_options.h"
#include "model/mix.h"
#include "util/cpulist.h"
#include "util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NAME_MAX_BYTES 1000
#define VALUE_MAX_BYTES 1000
#define FRACTION_MIN 0.001
#define CPU_FACTOR_MAX 1000
#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* What may follow a family's prefix. */
static const struct family {
    const char *prefix;
    const char *characters;
    bool any_case;
} families[] = {
    {"pg.", LETTERS_AND_DIGITS ".", true},        {"pgbouncer.", LETTERS_AND_DIGITS, true},
    {"sysctl.", LETTERS_AND_DIGITS "./-", false}, {"sysfs.", LETTERS_AND_DIGITS "./-:+*!@", false},
    {"var.", LETTERS_AND_DIGITS, false},
};

/* init finds its servers through these. */
static const struct {
    const char *names;
    const char *instead;
} reserved[] = {
    {"pg.port pg.listen_addresses pg.unix_socket_directories pgbouncer.listen_port "
     "pgbouncer.listen_addr pgbouncer.unix_socket_dir",
     "connection"},
    {"pg.data_directory pg.config_file pg.hba_file", "storage"},
    {"pgbouncer.auth_type pgbouncer.auth_file pgbouncer.admin_users", "pooler"},
};

bool setting_is_family(const struct setting *setting)
{
    return text_ends_with(setting->name, ".");
}

const struct setting *setting_find(const char *name)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        const char *rest = *name == *setting->name ? text_after(name, setting->name) : NULL;
        if (rest && (*rest != '\0') == setting_is_family(setting))
            return setting;
    }
    return NULL;
}

static struct error *check_unreserved(const char *prefix, const char *member)
{
    AUTO_FREE char *name = xformat("%s%s", prefix, member);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (text_has_word(reserved[i].names, name))
            return error_input("pgboot sets \"%s\" itself; see the setting \"%s\"", name,
                               reserved[i].instead);
    return NULL;
}

/* In a knob's name, "|" separates alternatives. */
static struct error *parse_members(const struct family *family, bool is_knob, const char *text,
                                   char **name)
{
    AUTO(strings) members = {0};
    AUTO_FREE char *copy = xstrdup(text);
    for (char *rest = copy; rest;) {
        char *member = text_trim(strsep(&rest, is_knob ? "|" : ""));
        if (text_after(member, "/sys/"))
            member += strlen("/sys/");
        if (!*member || member[strspn(member, family->characters)] || strstr(member, "..") ||
            text_after(member, "/sys/"))
            return error_input("\"%s\" is not a valid name after \"%s\"", text, family->prefix);
        if (family->any_case)
            text_lower(member);
        TRY(check_unreserved(family->prefix, member));
        strings_add(&members, member);
    }
    AUTO_FREE char *joined = strings_join(&members, "|");
    *name = xformat("%s%s", family->prefix, joined);
    return NULL;
}

static struct error *unknown_setting(const char *name)
{
    AUTO(strings) names = {0};
    const char *dot = strchr(name, '.');
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (setting_is_family(setting) == (dot && dot[1]))
            strings_addf(&names, "%s%s", setting->name, dot ? dot + 1 : "");
    AUTO_FREE char *hint = text_suggest(name, &names);
    return error_input("unknown setting \"%s\"%s", name, hint);
}

struct error *setting_parse_name(const char *text, char **name, bool *optional)
{
    if (strlen(text) > NAME_MAX_BYTES)
        return error_input("the name \"%.40s...\" is longer than the limit of %d bytes", text,
                           NAME_MAX_BYTES);
    AUTO_FREE char *copy = xstrdup(text);
    char *written = text_trim(copy);
    *optional = text_ends_with(written, "?");
    if (*optional)
        written[strlen(written) - 1] = '\0';
    written = text_trim(written);
    for (char *c = written; *c && *c != '.'; c++)
        *c = (char)tolower((unsigned char)*c);

    const struct setting *setting = setting_find(written);
    if (!setting)
        return unknown_setting(written);
    if (*optional && !setting->knob)
        return error_input("\"%s\" cannot be optional: it exists everywhere", written);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (text_equal(setting->name, families[i].prefix))
            return parse_members(&families[i], setting->knob, written + strlen(setting->name),
                                 name);
    *name = xstrdup(written);
    return NULL;
}

/* Each of these returns the canonical form of text, or NULL if it is not of the type. */

static char *as_text(const struct setting *setting, const char *text)
{
    (void)setting;
    return xstrdup(text);
}

static char *as_nothing(const struct setting *setting, const char *text)
{
    (void)setting, (void)text;
    return NULL;
}

static char *as_bool(const struct setting *setting, const char *text)
{
    bool value = false;
    return text_to_bool(text, &value) ? as_text(setting, value ? "yes" : "no") : NULL;
}

static char *as_count(const struct setting *setting, const char *text)
{
    int64_t count = 0;
    bool valid = text_to_int(text, &count) && count >= setting->min && count <= setting->max;
    return valid ? xformat("%" PRId64, count) : NULL;
}

static char *as_number(const struct setting *setting, const char *text)
{
    double number = 0;
    bool valid =
        text_to_double(text, &number) && number >= FRACTION_MIN && number <= (double)setting->max;
    return valid ? xformat("%.10g", number) : NULL;
}

/* The factor in "cpus", "2*cpus", "cpus*2" or "cpus/2"; 0 for any other text. */
static double cpu_factor(const char *text)
{
    AUTO(strings) words = strings_of_split(text, " \t");
    AUTO_FREE char *tight = text_lower(strings_join(&words, ""));
    const char *rest = text_after(tight, "cpus");
    double factor = 0;
    if (rest && !*rest)
        return 1;
    if (rest && strchr("*/", *rest) && text_to_double(rest + 1, &factor) && factor > 0)
        return *rest == '*' ? factor : 1 / factor;
    if (!text_ends_with(tight, "*cpus"))
        return 0;
    tight[strlen(tight) - strlen("*cpus")] = '\0';
    return text_to_double(tight, &factor) && factor > 0 ? factor : 0;
}

static char *as_per_cpu(const struct setting *setting, const char *text)
{
    double factor = cpu_factor(text);
    if (factor < FRACTION_MIN || factor > CPU_FACTOR_MAX)
        return as_count(setting, text);
    AUTO_FREE char *rounded = xformat("%g*cpus", factor);
    return xstrdup(text_equal(rounded, "1*cpus") ? "cpus" : rounded);
}

static char *as_duration(const struct setting *setting, const char *text)
{
    int64_t ms = 0;
    bool valid = text_to_duration(text, &ms) && ms >= setting->min && ms <= setting->max;
    return valid ? text_from_duration(ms) : NULL;
}

static char *as_size(const struct setting *setting, const char *text)
{
    int64_t bytes = 0;
    return text_to_size(text, &bytes) && bytes <= setting->max ? text_from_size(bytes) : NULL;
}

static char *as_cpu_list(const struct setting *setting, const char *text)
{
    (void)setting;
    struct cpulist list;
    return cpulist_parse(&list, text) ? cpulist_format(&list) : NULL;
}

static char *as_cpus(const struct setting *setting, const char *text)
{
    (void)setting;
    struct cpulist list;
    int count = cpulist_parse_request(&list, text);
    return count ? cpulist_format_request(&list, count) : NULL;
}

static char *as_numa(const struct setting *setting, const char *text)
{
    const char *colon = strchr(text, ':');
    AUTO_FREE char *mode = text_lower(xstrndup(text, strcspn(text, ":")));
    AUTO_FREE char *nodes = colon ? as_cpu_list(setting, colon + 1) : NULL;
    bool valid = nodes && text_has_word("interleave bind prefer", mode);
    return valid ? xformat("%s:%s", mode, nodes) : NULL;
}

static char *as_file_list(const struct setting *setting, const char *text)
{
    (void)setting;
    AUTO(strings) written = strings_of_split(text, ",");
    AUTO(strings) files = {0};
    for (size_t i = 0; i < written.count; i++)
        if (*text_trim(written.items[i]))
            strings_add_once(&files, text_trim(written.items[i]));
    strings_sort(&files);
    return files.count ? strings_join(&files, ",") : NULL;
}

/* These types have parts, so their errors say which part is wrong. */

static struct error *parse_mix(const char *text, char **value)
{
    AUTO(mix) mix = mix_parse(text);
    TRY(mix_check(&mix));
    *value = mix_format(&mix);
    return NULL;
}

static struct error *parse_initdb(const char *text, char **value)
{
    AUTO(fields) options = {0};
    AUTO(strings) arguments = {0};
    TRY(initdb_options_parse(text, &options));
    initdb_options_list(&options, &arguments);
    *value = strings_join(&arguments, " ");
    return NULL;
}

static const struct {
    char *(*canonical)(const struct setting *setting, const char *text);
    const char *expected;
    struct error *(*parse)(const char *text, char **value); /* instead of the two above */
} types[] = {
    [TYPE_TEXT] = {as_text, NULL},
    [TYPE_FILE] = {as_text, NULL},
    [TYPE_FILE_LIST] = {as_file_list, "paths with commas between them"},
    [TYPE_MIX] = {.parse = parse_mix},
    [TYPE_INITDB] = {.parse = parse_initdb},
    [TYPE_BOOL] = {as_bool, "yes or no"},
    [TYPE_CHOICE] = {as_nothing, NULL},
    [TYPE_COUNT] = {as_count, "a whole number"},
    [TYPE_PER_CPU] = {as_per_cpu, "a multiple such as 2*cpus, or a whole number"},
    [TYPE_NUMBER] = {as_number, "a number"},
    [TYPE_DURATION] = {as_duration, "a time such as 30s or 5min"},
    [TYPE_SIZE] = {as_size, "a size such as 128kB"},
    [TYPE_CPUS] = {as_cpus, "a list such as \"0-15,32-47\", or a count"},
    [TYPE_CPU_LIST] = {as_cpu_list, "a list of CPUs such as \"0-15,32-47\""},
    [TYPE_NUMA] = {as_numa, "interleave:NODES, bind:NODES or prefer:NODE"},
};

static struct error *bad_value(const struct setting *setting, const char *name, const char *text)
{
    AUTO(strings) forms = strings_of_split(setting->words ? setting->words : "", " ");
    if (types[setting->type].expected)
        strings_add(&forms, types[setting->type].expected);
    AUTO_FREE char *expected = strings_join(&forms, " or ");
    AUTO(buf) range = {0};
    if (setting->type == TYPE_DURATION) {
        AUTO_FREE char *min = text_from_duration(setting->min);
        AUTO_FREE char *max = text_from_duration(setting->max);
        buf_printf(&range, ", from %s to %s", min, max);
    } else if (setting->type == TYPE_SIZE) {
        AUTO_FREE char *max = text_from_size(setting->max);
        buf_printf(&range, ", up to %s", max);
    } else if (setting->type == TYPE_NUMBER) {
        buf_printf(&range, " from %g to %" PRId64, FRACTION_MIN, setting->max);
    } else if (setting->max) {
        buf_printf(&range, " from %" PRId64 " to %" PRId64, setting->min, setting->max);
    }
    return error_input("%s takes %s%s, not \"%s\"", name, expected, buf_text(&range), text);
}

struct error *setting_parse_value(const char *name, const char *text, char **value)
{
    const struct setting *setting = setting_find(name);
    if (!setting)
        return unknown_setting(name);
    if (strlen(text) > VALUE_MAX_BYTES)
        return error_input("the value of %s is longer than the limit of %d bytes", name,
                           VALUE_MAX_BYTES);
    for (const char *c = text; *c; c++)
        if (iscntrl((unsigned char)*c) && *c != '\t')
            return error_input("the value of %s has a line break or a control character", name);
    AUTO_FREE char *word = text_lower(xstrdup(text));
    if (!*text && *setting->otherwise)
        return error_input("%s needs a value; its default is %s", name, setting->otherwise);
    if (!*text || (setting->words && text_has_word(setting->words, word)))
        *value = TAKE(word);
    else if (types[setting->type].parse)
        return types[setting->type].parse(text, value);
    else
        *value = types[setting->type].canonical(setting, text);
    return *value ? NULL : bad_value(setting, name, text);
}

void settings_put(struct fields *settings, const char *name, const char *value)
{
    if (*value)
        fields_set(settings, name, value);
    else
        fields_remove(settings, name);
}

void settings_add_defaults(struct fields *settings)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (*setting->otherwise && setting->scope != SCOPE_CAMPAIGN)
            fields_set(settings, setting->name, setting->otherwise);
}

void settings_mark_optional(struct fields *settings, const char *name)
{
    AUTO(strings) names = strings_of_split(fields_get_or(settings, SETTINGS_OPTIONAL, ""), " ");
    strings_add_once(&names, name);
    strings_sort(&names);
    AUTO_FREE char *joined = strings_join(&names, " ");
    fields_set(settings, SETTINGS_OPTIONAL, joined);
}

bool settings_is_optional(const struct fields *settings, const char *name)
{
    return text_has_word(fields_get_or(settings, SETTINGS_OPTIONAL, ""), name);
}

int64_t settings_get_ms(const struct fields *settings, const char *name, int64_t otherwise)
{
    int64_t ms = 0;
    return text_to_duration(fields_get_or(settings, name, ""), &ms) ? ms : otherwise;
}

int64_t settings_get_pg_bytes(const struct fields *settings, const char *name, int64_t unit,
                              int64_t otherwise)
{
    int64_t bytes = 0;
    if (text_to_size(fields_get_or(settings, name, ""), &bytes))
        return bytes;
    int64_t units = fields_get_int(settings, name, -1);
    return units >= 0 && units <= INT32_MAX ? units * unit : otherwise;
}

int64_t settings_get_shared_buffers(const struct fields *settings)
{
    return settings_get_pg_bytes(settings, "pg.shared_buffers", 8192,
                                 SETTINGS_SHARED_BUFFERS_MB << 20);
}

char *settings_signature(const struct fields *settings, enum scope scope)
{
    /* It only borrows the names and values. */
    AUTO_FREE struct field *items = xcalloc(settings->count, sizeof(*items));
    struct fields chosen = {items, 0};
    FOR_EACH_FIELD (field, settings) {
        const struct setting *setting = setting_find(field->name);
        if (setting && setting->scope <= scope)
            items[chosen.count++] = *field;
    }
    fields_sort(&chosen);
    struct buf text = {0};
    fields_encode(&chosen, &text);
    return buf_take(&text);
}

static int64_t count_for_cpus(const struct fields *settings, const char *name, int cpus)
{
    double factor = cpu_factor(fields_get_or(settings, name, ""));
    if (factor > 0)
        return MAX_OF(((int64_t)(2 * factor * cpus) + 1) / 2, 1);
    return fields_get_int(settings, name, cpus);
}

static void derive(const struct fields *settings, struct fields *derived, const char *name,
                   char *value)
{
    if (!fields_equal(settings, name, value))
        fields_set(derived, name, value);
    free(value);
}

bool settings_is_ignored(const struct fields *settings, const char *name)
{
    if (fields_get(settings, "query"))
        return text_has_word("workload driver clients threads duration", name);
    return fields_get(settings, "transactions") && text_equal(name, "duration");
}

void settings_derive(const struct fields *settings, int cpus, struct fields *derived)
{
    int64_t clients =
        settings_is_ignored(settings, "clients") ? 1 : count_for_cpus(settings, "clients", cpus);
    int64_t threads = MIN_OF(count_for_cpus(settings, "threads", cpus), clients);
    derive(settings, derived, "clients", xformat("%" PRId64, clients));
    derive(settings, derived, "threads", xformat("%" PRId64, threads));
    if (fields_equal(settings, "cpus", "all"))
        fields_setf(derived, "cpus", "%d", cpus);
    bool on_disk =
        fields_equal(settings, "storage", "disk") || fields_equal(settings, "wal_disk", "yes");
    if (on_disk && !fields_get(settings, "filesystem"))
        fields_set(derived, "filesystem", "ext4");
    static const char *const emptied[] = {"workload", "driver", "duration"};
    for (size_t i = 0; i < COUNT_OF(emptied); i++)
        if (settings_is_ignored(settings, emptied[i]))
            fields_set(derived, emptied[i], "");

    int64_t duration = settings_get_ms(settings, "duration", 0);
    int64_t automatic =
        fields_equal(settings, "warmup", "long") ? MIN_OF(duration / 2, 30000) : duration / 10;
    if (settings_is_ignored(settings, "duration") || fields_equal(settings, "cache", "cold"))
        automatic = 0;
    int64_t warmup = settings_get_ms(settings, "warmup", automatic);
    /* pgbench counts in whole seconds. */
    if (fields_equal(settings, "driver", "pgbench"))
        warmup = (warmup + 999) / 1000 * 1000;
    derive(settings, derived, "warmup", text_from_duration(warmup));
}

int64_t settings_default_connections(int box_cpus)
{
    return MAX_OF(100, 4 * box_cpus);
}
