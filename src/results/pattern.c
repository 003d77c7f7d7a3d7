#include "results/pattern.h"

#include "common/text.h"
#include "results/heading.h"

#include <stdlib.h>
#include <string.h>

/* Each of them multiplies the ways that are tried. */
#define HOLES_IN_A_NAME 8

struct error *pattern_check(const char *pattern)
{
    size_t holes = 0;
    bool adjacent = false;
    for (const char *c = pattern; *c; c++) {
        bool hole = *c == '{' || *c == '*';
        size_t length = strcspn(c + 1, "{}/=");
        if (*c == '}' || (*c == '{' && (length == 0 || c[1 + length] != '}')))
            return error_input("--path %s: braces must hold a name, as in {kernel}", pattern);
        if (hole && adjacent)
            return error_input("--path %s: something must stand between two names", pattern);
        holes = *c == '/' ? 0 : holes + hole;
        if (holes > HOLES_IN_A_NAME)
            return error_input("--path %s: more than %d names between two slashes", pattern,
                               HOLES_IN_A_NAME);
        adjacent = hole;
        c += *c == '{' ? length + 1 : 0;
    }
    return NULL;
}

struct matcher {
    struct fields trying;
    struct fields found[2]; /* the first two readings that differ */
    size_t count;
};

static void matcher_free(struct matcher *matcher)
{
    fields_free(&matcher->trying);
    fields_free(&matcher->found[0]);
    fields_free(&matcher->found[1]);
}

static void note_reading(struct matcher *matcher)
{
    bool differs = matcher->count == 0;
    FOR_EACH_FIELD (field, &matcher->trying)
        differs |= !fields_equal(&matcher->found[0], field->name, field->value);
    if (differs)
        fields_merge(&matcher->found[matcher->count++], &matcher->trying);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the pattern has names */
static void match(struct matcher *matcher, const char *pattern, const char *text)
{
    for (; *pattern && *pattern != '{' && *pattern != '*'; pattern++, text++)
        if (*pattern != *text)
            return;
    if (!*pattern) {
        if (!*text)
            note_reading(matcher);
        return;
    }
    size_t most = strcspn(text, "/");
    if (*pattern == '*') {
        for (size_t length = 0; length <= most && matcher->count < 2; length++)
            match(matcher, pattern + 1, text + length);
        return;
    }
    const char *rest = strchr(pattern, '}') + 1;
    AUTO_FREE char *written = xstrndup(pattern + 1, (size_t)(rest - pattern) - 2);
    AUTO(heading) heading = {0};
    heading_read(written, &heading);
    if (heading.whole || text_equal(heading.name, "run"))
        most = strspn(text, "0123456789");
    bool bound = fields_get(&matcher->trying, written);
    for (size_t length = 1; length <= most && matcher->count < 2; length++) {
        AUTO_FREE char *value = xstrndup(text, length);
        if (!bound)
            fields_set(&matcher->trying, written, value);
        if (fields_equal(&matcher->trying, written, value))
            match(matcher, rest, text + length);
    }
    if (!bound)
        fields_remove(&matcher->trying, written);
}

/* The last names of a path, without any "." and doubled slashes. */
static char *tail(const char *path, size_t *count)
{
    AUTO(strings) all = {0};
    AUTO(strings) names = {0};
    strings_split(&all, path, "/");
    for (size_t i = 0; i < all.count; i++)
        if (!text_equal(all.items[i], "."))
            strings_add(&names, all.items[i]);
    *count = MIN_OF(*count, names.count);
    struct strings last = {names.items ? names.items + names.count - *count : NULL, *count};
    return strings_join(&last, "/");
}

struct error *pattern_match(const char *pattern, const char *path, struct fields *values,
                            bool *matched)
{
    size_t count = SIZE_MAX;
    AUTO_FREE char *wanted = tail(pattern, &count);
    AUTO_FREE char *end = tail(path, &count);
    AUTO(matcher) matcher = {0};
    match(&matcher, wanted, end);
    *matched = matcher.count > 0;
    FOR_EACH_FIELD (field, &matcher.found[1])
        if (!fields_equal(&matcher.found[0], field->name, field->value))
            return error_input("%s: by --path, %s may be \"%s\" or \"%s\"; spell more of it out",
                               path, field->name, fields_get(&matcher.found[0], field->name),
                               field->value);
    fields_merge(values, &matcher.found[0]);
    return NULL;
}
