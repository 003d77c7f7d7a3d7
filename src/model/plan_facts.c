#include "model/plan_facts.h"

#include "util/sha256.h"
#include "util/text.h"

#include <string.h>

static struct digest shape_of(const struct strings *lines)
{
    struct sha256 hash = sha256_start();
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        const char *words = line + strspn(line, " ");
        const char *colon = strstr(line, ": ");
        /* PostgreSQL 17 dropped "(returns $0)" from the heading of an InitPlan. */
        const char *end = text_after(words, "Workers Planned:") ? NULL
                          : colon                               ? colon
                                                                : strstr(line, " (returns ");
        sha256_add(&hash, line, end ? (size_t)(end - line) : strlen(line));
        sha256_add(&hash, "\n", 1);
    }
    return sha256_finish(&hash);
}

void plan_facts_add(struct fields *facts, size_t number, const char *source, const char *plan,
                    size_t limit)
{
    AUTO(strings) lines = strings_of_split(plan, "\n");
    AUTO(buf) text = {0};
    size_t kept = 0;
    for (; kept < lines.count && text.length + strlen(lines.items[kept]) < limit; kept++)
        buf_printf(&text, "%s%s", kept ? "\n" : "", lines.items[kept]);
    if (kept < lines.count)
        buf_printf(&text, "%s(%zu more line%s)", kept ? "\n" : "", lines.count - kept,
                   text_plural(lines.count - kept));
    AUTO_FREE char *name = xformat(PLAN_FACTS_PREFIX "%zu", number);
    AUTO(fields) own = {0};
    fields_add(&own, "", buf_text(&text));
    fields_add(&own, PLAN_FACTS_SOURCE, source);
    fields_setf(&own, PLAN_FACTS_SHAPE, "%.16s", shape_of(&lines).hex);
    fields_merge_prefixed(facts, name, &own);
}
