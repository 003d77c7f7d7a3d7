#include "model/initdb_options.h"

#include "util/text.h"

#include <string.h>

#define DEFAULT_SEGMENT_MB 16
#define LOCALES "C POSIX C.UTF-8"

static const struct option {
    const char *name;
    const char *letter;
    bool takes_value;
    const char *values; /* NULL if any is allowed */
    const char *since;  /* the first version that has it */
} known_options[] = {
    {"--data-checksums", "-k", false, NULL, "9.3"},
    /* It came with 18. Older versions do that by default, so init leaves it out for them. */
    {INITDB_NO_CHECKSUMS, NULL, false, NULL, "0"},
    {"--wal-segsize", NULL, true, "1 2 4 8 16 32 64 128 256 512 1024", "11"},
    {"--encoding", "-E", true, NULL, "0"},
    {"--locale", NULL, true, LOCALES, "0"},
    {"--lc-collate", NULL, true, LOCALES, "0"},
    {"--lc-ctype", NULL, true, LOCALES, "0"},
    {"--locale-provider", NULL, true, "libc icu builtin", "15"},
    {"--icu-locale", NULL, true, NULL, "15"},
    {"--builtin-locale", NULL, true, "C C.UTF-8 PG_UNICODE_FAST", "17"},
};

static const struct option *find_option(const char *name)
{
    FOR_EACH (option, known_options, COUNT_OF(known_options))
        if (text_equal(option->name, name) || text_equal(option->letter, name))
            return option;
    return NULL;
}

static struct error *unknown_option(const char *name)
{
    AUTO(strings) names = {0};
    FOR_EACH (option, known_options, COUNT_OF(known_options))
        strings_add(&names, option->name);
    AUTO_FREE char *list = strings_join(&names, ", ");
    return error_input("initdb cannot be given \"%s\"; it takes %s", name, list);
}

static struct error *check_value(const struct option *option, const char *value)
{
    if (!option->takes_value)
        return value ? error_input("initdb's %s takes no value", option->name) : NULL;
    if (!value || !*value || *value == '-' || strpbrk(value, " \t\"'"))
        return error_input("initdb's %s needs one word as its value", option->name);
    if (!option->values || text_has_word(option->values, value))
        return NULL;
    /* musl accepts any locale's name, and then sorts by bytes. */
    return error_input("initdb's %s takes one of %s, not \"%s\"%s", option->name, option->values,
                       value,
                       text_equal(option->values, LOCALES)
                           ? ": the guest has no other locales, but see --locale-provider"
                           : "");
}

struct error *initdb_options_parse(const char *text, struct fields *options)
{
    AUTO(strings) words = {0};
    if (!strings_split_quoted(&words, text, "\"'"))
        return error_input("a quote is not closed in the options of initdb");
    for (size_t i = 0; i < words.count; i++) {
        char *value = words.items[i];
        const char *name = strsep(&value, "=");
        const struct option *option = find_option(name);
        if (!option)
            return unknown_option(name);
        if (option->takes_value && !value)
            value = words.items[++i];
        TRY(check_value(option, value));
        fields_set(options, option->name, value ? value : "");
    }
    if (fields_get(options, "--data-checksums") && fields_get(options, INITDB_NO_CHECKSUMS))
        return error_input("initdb takes either --data-checksums or " INITDB_NO_CHECKSUMS);
    fields_sort(options);
    return NULL;
}

void initdb_options_list(const struct fields *options, struct strings *arguments)
{
    FOR_EACH_FIELD (option, options)
        strings_addf(arguments, "%s%s%s", option->name, *option->value ? "=" : "", option->value);
}

struct error *initdb_options_check_version(const struct fields *options, const char *version)
{
    FOR_EACH_FIELD (option, options) {
        const char *since = text_equal(option->value, "builtin") ? "17"
                            : text_equal(option->value, "PG_UNICODE_FAST")
                                ? "18"
                                : find_option(option->name)->since;
        /* Without a suffix such as "devel", which would sort before the release. */
        AUTO_FREE char *number = xstrndup(version, strspn(version, "0123456789."));
        if (*number && text_compare_versions(number, since) < 0)
            return error_input("initdb's %s%s%s needs PostgreSQL %s or later", option->name,
                               *option->value ? "=" : "", option->value, since);
    }
    return NULL;
}

int64_t initdb_options_least_wal(const char *setting)
{
    AUTO(fields) options = {0};
    error_ignore(initdb_options_parse(setting ? setting : "", &options), "the text is canonical");
    return 2 * fields_get_int(&options, "--wal-segsize", DEFAULT_SEGMENT_MB) << 20;
}
