#include "init/workload/query_plans.h"

#include "model/plan_facts.h"
#include "util/file.h"
#include "util/text.h"

#include <string.h>

#define MAX_PLANS 1000
/* A record must hold a plan, and a serial line must carry them all. */
#define PLAN_BYTES 16000
#define ALL_PLANS_BYTES 128000

/*
 * EXPLAIN may fail, as after SELECT INTO. That must end neither the script nor its transaction, and
 * the script must find psql's variables as its own statement left them.
 */
static struct error *write_explain(const char *path, const char *statement, size_t length)
{
    static const char *const variables[] = {"ON_ERROR_STOP", "ON_ERROR_ROLLBACK", "ERROR",
                                            "SQLSTATE", "ROW_COUNT"};
    AUTO(buf) text = {0};
    buf_add_text(&text, QUERY_PROMPT);
    FOR_EACH (name, variables, COUNT_OF(variables))
        buf_printf(&text, "\\set pgboot_%s :%s\n", *name, *name);
    buf_printf(&text,
               "\\set ON_ERROR_STOP off\n"
               "\\set ON_ERROR_ROLLBACK on\n"
               "EXPLAIN (COSTS OFF) %.*s\n"
               "\\g (format=unaligned tuples_only=on expanded=off) %s.txt\n",
               (int)length, statement, path);
    FOR_EACH (name, variables, COUNT_OF(variables))
        buf_printf(&text, "\\set %s :pgboot_%s\n", *name, *name);
    buf_add_text(&text, QUERY_PROMPT);
    return file_write(path, text.data, text.length);
}

struct error *query_plans_add(struct query_plans *plans, const char *name, const char *text,
                              const struct psql_script *script, struct buf *changed)
{
    size_t copied = 0;
    FOR_EACH (select, script->selects, script->select_count) {
        if (plans->sources.count == MAX_PLANS) {
            plans->omitted++;
            continue;
        }
        strings_addf(&plans->sources, "%s:%zu", name, select->line);
        AUTO_FREE char *path = xformat("%s/%zu", plans->folder, plans->sources.count);
        TRY(write_explain(path, text + select->start, select->end - select->start));
        buf_add(changed, text + copied, select->sent - copied);
        buf_printf(changed, "%s \\i %s \\\\", select->sent == select->end ? ";" : "", path);
        copied = select->sent;
    }
    buf_add_text(changed, text + copied);
    return NULL;
}

void query_plans_collect(const struct query_plans *plans, struct fields *facts)
{
    size_t room = ALL_PLANS_BYTES;
    for (size_t i = 0; i < plans->sources.count; i++) {
        AUTO_FREE char *path = xformat("%s/%zu.txt", plans->folder, i + 1);
        AUTO(buf) plan = {0};
        error_ignore(file_read(path, 1 << 28, &plan), "the statement did not run, or has no plan");
        if (!plan.length)
            continue;
        size_t limit = MIN_OF(room, PLAN_BYTES);
        plan_facts_add(facts, i + 1, plans->sources.items[i], buf_text(&plan), limit);
        room -= MIN_OF(plan.length, limit);
    }
    if (plans->omitted)
        fields_setf(facts, PLAN_FACTS_OMITTED, "%zu", plans->omitted);
}

void query_plans_free(struct query_plans *plans)
{
    strings_free(&plans->sources);
}
