#include "report/plans.h"

#include "analysis/explain/explain.h"
#include "report/json_values.h"
#include "util/printable.h"
#include "util/text.h"

#define PLANS_SHOWN 3

/* Indented, so that Markdown shows it as code. Its lines are not broken. */
static void add_plan(const char *plan, struct text_writer *writer)
{
    AUTO_FREE char *printable = printable_lines(plan);
    AUTO(strings) lines = strings_of_split(printable, "\n");
    buf_add_char(&writer->text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        buf_printf(&writer->text, "    %s\n", lines.items[i]);
}

void plans_text(const struct explanation *explanation, struct text_writer *writer)
{
    const struct plan_changes *changes = &explanation->plans;
    if (changes->count)
        text_writer_heading(writer, "Plans that differ");
    FOR_EACH (change, changes->items, MIN_OF(changes->count, PLANS_SHOWN)) {
        for (size_t i = 0; i < 2; i++) {
            text_writer_paragraph(writer, "%s with %s, in %zu of %zu run%s:", change->sources[i],
                                  explanation_side(explanation, i), change->runs[i],
                                  change->of_runs[i], text_plural(change->of_runs[i]));
            add_plan(change->plans[i], writer);
        }
    }
    if (changes->count > PLANS_SHOWN)
        text_writer_paragraph(writer, "%zu more. The JSON has them all.",
                              changes->count - PLANS_SHOWN);
}

static json_t *side_json(const struct plan_change *change, size_t side)
{
    return json_pack("{so so sI sI}", "source", json_text(change->sources[side]), "plan",
                     json_text(change->plans[side]), "runs", (json_int_t)change->runs[side],
                     "of_runs", (json_int_t)change->of_runs[side]);
}

json_t *plans_json(const struct explanation *explanation)
{
    json_t *list = json_array();
    FOR_EACH (change, explanation->plans.items, explanation->plans.count)
        json_array_append_new(list, json_pack("{so so}", "baseline", side_json(change, 0),
                                              "candidate", side_json(change, 1)));
    return list;
}
