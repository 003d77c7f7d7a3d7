/* What can be said of a compiled script without running it. */
#include "common/text.h"
#include "script/program.h"
#include "script/sql.h"

#include <stdlib.h>

#define READING_STARTS                                                                             \
    "select with values table show begin start end commit rollback abort savepoint release"
/* These cover FOR UPDATE, FOR SHARE, SELECT INTO, a WITH that writes, and COMMIT PREPARED. */
#define WRITING_WORDS "insert update delete merge into share prepared"
/* Keywords and types that a parenthesis can follow, then functions that change nothing. */
#define HARMLESS_BEFORE_PARENTHESIS                                                                \
    "all and any array as between by case cast distinct else except exists filter from group "     \
    "having in intersect join lateral like limit materialized not offset on or over row select "   \
    "some then union using values when where "                                                     \
    "char decimal numeric timestamp varchar "                                                      \
    "abs array_agg avg ceil clock_timestamp coalesce concat count date_trunc dense_rank exp "      \
    "extract floor generate_series greatest least left length ln lower lpad max md5 min mod now "  \
    "nullif pg_backend_pid pg_sleep power random rank repeat replace right round row_number rpad " \
    "sqrt string_agg substr substring sum to_char trim trunc unnest upper version"

static bool is_among(struct sql_token token, const char *words)
{
    if (token.kind != SQL_WORD)
        return false;
    AUTO_FREE char *word = xstrndup(token.text.start, token.text.length);
    return text_has_word(words, text_lower(word));
}

static bool text_only_reads(const char *cursor)
{
    bool at_start = true;
    bool could_be_call = false; /* of a function that is not known, if a parenthesis follows */
    bool after_dot = false;
    for (struct sql_token token; (token = sql_next(&cursor)).kind != SQL_END;) {
        if (token.kind == SQL_BLANK || token.kind == SQL_COMMENT)
            continue;
        bool opens = span_is(token.text, "(");
        bool ends = span_is(token.text, ";");
        if (at_start && !opens && !ends && !is_among(token, READING_STARTS))
            return false;
        if (is_among(token, WRITING_WORDS) || (opens && could_be_call))
            return false;
        at_start = ends || (at_start && opens);
        could_be_call = (token.kind == SQL_WORD || token.kind == SQL_QUOTED_NAME) &&
                        (after_dot || !is_among(token, HARMLESS_BEFORE_PARENTHESIS));
        after_dot = span_is(token.text, ".");
    }
    return true;
}

/* For each slot, whether it has a value that no -D gave it. The caller frees the array. */
static bool *slots_at_start(const struct script *script)
{
    bool *assigned = xcalloc(script->names.count, sizeof(*assigned));
    for (size_t slot = 0; slot < AUTOMATIC_SLOTS; slot++)
        assigned[slot] = true;
    return assigned;
}

bool script_only_reads(const struct script *script)
{
    AUTO_FREE bool *assigned = slots_at_start(script);
    for (size_t i = 0; i < script->count; i++) {
        const struct instruction *instruction = &script->instructions[i];
        const struct statement *statement = &instruction->statement;
        if (instruction->kind == INSTRUCTION_SET)
            assigned[instruction->slot] = true;
        /* A variable from -D can hold any SQL. */
        for (size_t j = 0; j < statement->count; j++)
            if (!assigned[statement->references[j].slot])
                return false;
        if (instruction->kind == INSTRUCTION_SQL && !text_only_reads(statement->with_parameters))
            return false;
    }
    return true;
}

static void add_unassigned(const struct script *script, const struct expr *expr,
                           const bool *assigned, struct strings *names)
{
    if (expr->kind == EXPR_VARIABLE && !assigned[expr->slot])
        strings_add_once(names, script->names.items[expr->slot]);
    for (size_t i = 0; i < expr->count; i++)
        add_unassigned(script, expr->operands[i], assigned, names);
}

void script_free_variables(const struct script *script, struct strings *names)
{
    AUTO_FREE bool *assigned = slots_at_start(script);
    for (size_t i = 0; i < script->count; i++) {
        const struct instruction *instruction = &script->instructions[i];
        if (instruction->expr)
            add_unassigned(script, instruction->expr, assigned, names);
        if (instruction->kind == INSTRUCTION_SET)
            assigned[instruction->slot] = true;
    }
}
