#include "model/mix.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

static void add_script(struct mix *mix, const char *name, size_t length, int64_t weight)
{
    AUTO_FREE char *copy = xstrndup(name, length);
    AUTO_FREE char *lower = text_lower(xstrdup(text_trim(copy)));
    *ARRAY_PUSH(mix->scripts, mix->count) =
        (struct mix_script){xstrdup(mix_is_builtin(lower) ? lower : text_trim(copy)), weight};
}

struct mix mix_parse(const char *text)
{
    struct mix mix = {0};
    const char *part = text;
    for (const char *at = strchr(text, '@'); at && part; at = strchr(at + 1, '@')) {
        size_t digits = strspn(at + 1, "0123456789");
        const char *next = at + 1 + digits + strspn(at + 1 + digits, BLANKS);
        if (!digits || (*next && *next != '+'))
            continue;
        add_script(&mix, part, (size_t)(at - part), strtoll(at + 1, NULL, 10));
        part = *next ? next + 1 : NULL;
    }
    if (part || mix.count < 2) {
        mix_free(&mix);
        *ARRAY_PUSH(mix.scripts, mix.count) = (struct mix_script){xstrdup(text), 1};
    }
    return mix;
}

char *mix_format(const struct mix *mix)
{
    if (mix->count == 1)
        return xstrdup(mix->scripts->name);
    AUTO(strings) parts = {0};
    FOR_EACH (script, mix->scripts, mix->count)
        strings_addf(&parts, "%s@%" PRId64, script->name, script->weight);
    return strings_join(&parts, "+");
}

struct error *mix_check(const struct mix *mix)
{
    if (mix->count > MIX_MAX_SCRIPTS)
        return error_input("the mix has %zu scripts, and the limit is %d", mix->count,
                           MIX_MAX_SCRIPTS);
    AUTO(strings) names = {0};
    FOR_EACH (script, mix->scripts, mix->count) {
        if (!*script->name)
            return error_input("the mix has a weight without a script before its \"@\"");
        if (script->weight < 1 || script->weight > MIX_MAX_WEIGHT)
            return error_input("the weight of %s must be from 1 to %d", script->name,
                               MIX_MAX_WEIGHT);
        if (strings_contain(&names, script->name))
            return error_input("the mix has %s twice", script->name);
        strings_add(&names, script->name);
    }
    return NULL;
}

void mix_free(struct mix *mix)
{
    FOR_EACH (script, mix->scripts, mix->count)
        free(script->name);
    free(mix->scripts);
    *mix = (struct mix){0};
}

bool mix_is_builtin(const char *name)
{
    return text_has_word(MIX_BUILTINS, name);
}

void mix_add_outcomes(const char *script, const struct fields *outcomes, struct fields *result)
{
    AUTO_FREE char *prefix = xformat(SCRIPT_COLUMN_PREFIX "%s.", script);
    fields_merge_prefixed(result, prefix, outcomes);
}
