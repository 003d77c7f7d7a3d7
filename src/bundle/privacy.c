#include "bundle/privacy.h"

#include "box/keys.h"
#include "format/cmdline.h"
#include "host/paths.h"
#include "util/file.h"
#include "util/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define COMMON_NAMES "localhost debian ubuntu fedora archlinux linux postgres qemu pxe lava ssh"
/* Keys of a box file whose texts are ordinary words, or say nothing about whose box it is. */
#define HARMLESS_KEYS                                                                              \
    "cmdline machine cpu_model interface *user *_env *encoding lava.device_type lava.tags "        \
    "redfish.system"
#define PUBLIC_BUILDERS                                                                            \
    "pgboot@* *@lists.debian.org buildd@* kernel@* mockbuild@* geeko@buildhost *@archlinux"
#define TUNING_PARAMETERS                                                                          \
    "console panic profile pgboot.job mitigations preempt isolcpus nohz nohz_full rcu_nocbs "      \
    "irqaffinity *_pstate idle *max_cstate clocksource tsc transparent_hugepage *hugepages* "      \
    "*iommu pti spec* retbleed mds l1tf tsx* nosmt numa* maxcpus nr_cpus mem audit selinux "       \
    "apparmor init_on_* pci acpi elevator loglevel *watchdog"

#define OCTET "(25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})"
#define HEX "[0-9a-f]"

static const struct pattern {
    const char *expression;
    enum privacy_check check;
    bool is_secret; /* after the first group */
} patterns[] = {
    {"((password|passphrase|passwd|secret|token)( *= *| +'))[^[:space:]]+", CHECK_SCRIPT, true},
    {"([a-z]+://)[^/[:space:]]+:[^/[:space:]]+@[^[:space:]\"']*", CHECK_SCRIPT, true},
    {"[a-z]+://[^[:space:]\"')]+", CHECK_SETTING, false},
    {"\\<[a-z0-9._+-]+@[0-9]*[a-z][a-z0-9.-]*", CHECK_SETTING, false},
    {"/(home|users)/[^[:space:]\"')]+", CHECK_SETTING, false},
    {"\\<" HEX "{2}([:-]" HEX "{2}){5,}\\>", CHECK_SETTING, false},
    {"\\<" HEX "{4}(:" HEX "{0,4}){7}\\>|\\<" HEX "{4}(:" HEX "{1,4})*::[0-9a-f:]+\\>",
     CHECK_SETTING, false},
    {"\\<" OCTET "(\\." OCTET "){3}\\>", CHECK_SETTING, false},
};

static bool matches_any(const char *globs, const char *text)
{
    AUTO(strings) list = strings_of_split(globs, " ");
    for (size_t i = 0; i < list.count; i++)
        if (fnmatch(list.items[i], text, 0) == 0)
            return true;
    return false;
}

void privacy_add_word(struct privacy *privacy, const char *word)
{
    if (word && strlen(word) > 2 && !text_has_word(COMMON_NAMES, word) &&
        !strings_contain(&privacy->kept, word))
        strings_add_once(&privacy->words, word);
}

static void add_host(struct privacy *privacy, const char *host)
{
    AUTO_FREE char *first = xstrndup(host, strcspn(host, "."));
    privacy_add_word(privacy, host);
    if (isalpha((unsigned char)*first))
        privacy_add_word(privacy, first);
}

/* /tmp or /srv belongs to nobody in particular. */
static void add_folder(struct privacy *privacy, const char *path)
{
    if (path && *path == '/' && strchr(path + 1, '/'))
        privacy_add_word(privacy, path);
}

static void add_box(struct privacy *privacy, const struct box *box)
{
    FOR_EACH_FIELD (field, &box->values) {
        const struct box_key *key = box_key_find(field->name);
        const char *url = strstr(field->value, "://");
        AUTO_FREE char *host = url ? xstrndup(url + 3, strcspn(url + 3, ":/")) : NULL;
        if (key->type == KEY_PATH)
            add_folder(privacy, field->value);
        else if (key->type == KEY_URL && host)
            add_host(privacy, host);
        else if (key->type == KEY_TEXT && !matches_any(HARMLESS_KEYS, key->name))
            add_host(privacy, field->value);
    }
    /* The guest quotes a parameter that the kernel refuses. */
    AUTO(fields) parameters = {0};
    cmdline_parse(fields_get_or(&box->values, "cmdline", ""), &parameters);
    FOR_EACH_FIELD (parameter, &parameters)
        if (!matches_any(TUNING_PARAMETERS, parameter->name) && strlen(parameter->value) > 5)
            privacy_add_word(privacy, parameter->value);
}

void privacy_add_sender(struct privacy *privacy, const char *results, const struct box *box)
{
    AUTO_FREE char *folder = realpath(results, NULL);
    AUTO_FREE char *parent = folder ? path_parent(folder) : NULL;
    AUTO_FREE char *inside = paths_cache("x");
    AUTO_FREE char *cache = path_parent(inside);
    add_folder(privacy, cache);
    add_folder(privacy, folder);
    add_folder(privacy, parent);
    privacy_add_word(privacy, getenv("HOME"));
    struct utsname host;
    if (uname(&host) == 0)
        add_host(privacy, host.nodename);
    add_box(privacy, box);
}

static int compare_lengths(const void *left, const void *right)
{
    size_t a = strlen(((const struct field *)left)->name);
    size_t b = strlen(((const struct field *)right)->name);
    return (a < b) - (a > b);
}

void privacy_add_rename(struct privacy *privacy, const char *path, const char *name)
{
    fields_set(&privacy->renames, path, name);
    qsort(privacy->renames.items, privacy->renames.count, sizeof(struct field), compare_lengths);
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The first place from `from` on where the word is not part of a longer one, or NULL. */
static const char *find_word(const char *start, const char *from, const char *end, const char *word)
{
    size_t length = strlen(word);
    for (const char *at; (at = memmem(from, (size_t)(end - from), word, length)); from = at + 1) {
        bool continues = at > start && (is_word_char(at[-1]) || (*word == '.' && at[-1] == '/'));
        if (!continues && (at + length == end || !is_word_char(at[length])))
            return at;
    }
    return NULL;
}

/* With to_end, the rest of a path goes too. */
static void replace_word(char **text, const char *word, const char *replacement, bool to_end)
{
    const char *rest = *text;
    const char *end = strchr(rest, '\0');
    AUTO(buf) result = {0};
    for (const char *at; (at = find_word(*text, rest, end, word));) {
        buf_add(&result, rest, (size_t)(at - rest));
        buf_add_text(&result, replacement);
        rest = at + strlen(word);
        rest += to_end ? strcspn(rest, " \t\n\"':,)") : 0;
    }
    if (rest == *text)
        return;
    buf_add_text(&result, rest);
    replace_string(text, result.data);
}

char *privacy_rename(const struct privacy *privacy, const char *text)
{
    char *result = xstrdup(text);
    FOR_EACH_FIELD (rename, &privacy->renames)
        replace_word(&result, rename->name, rename->value, false);
    return result;
}

static bool is_kept(const struct privacy *privacy, const char *found)
{
    for (size_t i = 0; i < privacy->releases.count; i++)
        if (text_after(privacy->releases.items[i], found))
            return true;
    return strings_contain(&privacy->kept, found) || text_has_word("127.0.0.1 0.0.0.0", found);
}

/* Moves *rest past the next match that is not kept. Returns what may be shown of it, or NULL. */
static char *next_match(const struct privacy *privacy, const struct pattern *pattern,
                        const char **rest, const char **start)
{
    static regex_t compiled[COUNT_OF(patterns)];
    static bool is_compiled;
    for (size_t i = 0; !is_compiled && i < COUNT_OF(patterns); i++)
        if (regcomp(&compiled[i], patterns[i].expression, REG_EXTENDED | REG_ICASE) != 0)
            abort();
    is_compiled = true;
    regmatch_t parts[2];
    while (regexec(&compiled[pattern - patterns], *rest, COUNT_OF(parts), parts, 0) == 0) {
        const regmatch_t *shown = &parts[pattern->is_secret];
        AUTO_FREE char *found =
            xstrndup(*rest + shown->rm_so, (size_t)(shown->rm_eo - shown->rm_so));
        *start = *rest + parts[0].rm_so;
        *rest += parts[0].rm_eo;
        if (!is_kept(privacy, found))
            return TAKE(found);
    }
    return NULL;
}

static void remove_matches(const struct privacy *privacy, const struct pattern *pattern,
                           char **text)
{
    AUTO(buf) result = {0};
    const char *copied = *text;
    const char *start = NULL;
    for (const char *rest = *text;; copied = rest) {
        AUTO_FREE char *found = next_match(privacy, pattern, &rest, &start);
        if (!found)
            break;
        buf_add(&result, copied, (size_t)(start - copied));
        buf_add_text(&result, PRIVACY_REMOVED);
    }
    buf_add_text(&result, copied);
    replace_string(text, buf_text(&result));
}

char *privacy_scrub(const struct privacy *privacy, const char *text)
{
    char *result = privacy_rename(privacy, text);
    double number = 0;
    if (text_to_double(result, &number))
        return result;
    FOR_EACH (pattern, patterns, COUNT_OF(patterns))
        if (strpbrk(result, "='@/:-."))
            remove_matches(privacy, pattern, &result);
    for (size_t i = 0; i < privacy->words.count; i++)
        replace_word(&result, privacy->words.items[i], PRIVACY_REMOVED,
                     *privacy->words.items[i] == '/');
    return result;
}

char *privacy_scrub_cmdline(const char *cmdline, const char *own)
{
    AUTO(strings) words = {0};
    AUTO(strings) shown = {0};
    strings_split_quoted(&words, cmdline, "\"");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        AUTO_FREE char *name = xstrndup(word, strcspn(word, "="));
        bool has_value = strchr(word, '=');
        if (text_has_word(own, word) || matches_any(TUNING_PARAMETERS, name))
            strings_add(&shown, word);
        else if (strpbrk(name, has_value ? "/\\:@" : "/\\:@."))
            strings_add(&shown, PRIVACY_REMOVED);
        else
            strings_addf(&shown, "%s%s", name, has_value ? "=" PRIVACY_REMOVED : "");
    }
    return strings_join(&shown, " ");
}

char *privacy_find(const struct privacy *privacy, const char *data, size_t length,
                   enum privacy_check check)
{
    for (size_t i = 0; i < privacy->words.count; i++) {
        const char *word = privacy->words.items[i];
        /* Any short name occurs in megabytes of code. */
        AUTO_FREE char *folder = xformat("%s/", word);
        if (check > CHECK_BINARY ? find_word(data, data, data + length, word) != NULL
                                 : *word == '/' && memmem(data, length, folder, strlen(folder)))
            return xstrdup(word);
    }
    FOR_EACH (pattern, patterns, COUNT_OF(patterns)) {
        const char *rest = data;
        const char *start = NULL;
        char *found = check >= pattern->check ? next_match(privacy, pattern, &rest, &start) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

char *privacy_find_builder(const struct privacy *privacy, const char *banner)
{
    const char *open = banner ? strchr(banner, '(') : NULL;
    AUTO_FREE char *builder = open ? xstrndup(open + 1, strcspn(open + 1, ")")) : NULL;
    if (!builder || matches_any(PUBLIC_BUILDERS, builder) ||
        strings_contain(&privacy->kept, builder))
        return NULL;
    return TAKE(builder);
}

void privacy_free(struct privacy *privacy)
{
    strings_free(&privacy->words);
    strings_free(&privacy->kept);
    strings_free(&privacy->releases);
    fields_free(&privacy->renames);
}
