/* What can be said of a compiled script without running it. */
#include "common/text.h"
#include "script/program.h"
#include "script/sql.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static bool sets_slot(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_SET || instruction->kind == INSTRUCTION_SETSHELL;
}

bool script_only_reads(const struct script *script)
{
    /* For each slot, the index up to which it is sure to hold a number, a boolean or NULL. */
    AUTO_FREE size_t *plain_until = xcalloc(script->names.count, sizeof(*plain_until));
    for (size_t slot = 0; slot < AUTOMATIC_SLOTS; slot++)
        plain_until[slot] = script->count;
    for (size_t i = 0; i < script->count; i++) {
        const struct instruction *instruction = &script->instructions[i];
        const struct statement *statement = &instruction->statement;
        if (instruction->kind == INSTRUCTION_SHELL || instruction->kind == INSTRUCTION_SETSHELL)
            return false;
        if (instruction->kind == INSTRUCTION_SET) {
            size_t until = instruction->within
                               ? script->instructions[instruction->within - 1].otherwise
                               : script->count;
            plain_until[instruction->slot] = MAX_OF(plain_until[instruction->slot], until);
        }
        /* A variable from -D or from a result can hold any SQL. */
        for (size_t j = 0; j < statement->count; j++)
            if (plain_until[statement->references[j].slot] <= i)
                return false;
        if (instruction->kind == INSTRUCTION_SQL && !text_only_reads(statement->with_parameters))
            return false;
    }
    return true;
}

struct error *script_check_simple(const struct script *script)
{
    for (size_t i = 0; i < script->count; i++) {
        const struct instruction *instruction = &script->instructions[i];
        if (instruction->kind == INSTRUCTION_START_PIPELINE && !instruction->within)
            return source_error(&script->source, instruction->at,
                                "a pipeline needs the protocol extended or prepared, not simple");
    }
    return NULL;
}

struct error *script_check_pgbench(const struct script *script)
{
    static const char *const unknown[] = {"\\setrandom", "\\syncpipeline"};
    for (size_t i = 0; i < script->count; i++)
        for (size_t j = 0; j < COUNT_OF(unknown); j++)
            if (strncasecmp(script->instructions[i].at, unknown[j], strlen(unknown[j])) == 0)
                return source_error(&script->source, script->instructions[i].at,
                                    "pgbench 15 has no %s; use the driver pgboot-bench",
                                    unknown[j]);
    return NULL;
}

/* Marks the variables that every evaluation reads. */
static void mark_read(const struct expr *expr, bool *read)
{
    if (expr->kind == EXPR_VARIABLE)
        read[expr->slot] = true;
    size_t sure = expr->kind == EXPR_CALL ? expr->count : MIN_OF(expr->count, 1);
    for (size_t i = 0; i < sure; i++)
        mark_read(expr->operands[i], read);
}

void script_free_variables(const struct script *script, bool with_parameters, struct strings *names)
{
    size_t slots = script->names.count;
    AUTO_FREE bool *read = xcalloc(slots, sizeof(*read));
    /* Whether it may have been set so far, or has been added. */
    AUTO_FREE bool *settled = xcalloc(slots, sizeof(*settled));
    for (size_t i = 0; i < script->count; i++) {
        const struct instruction *instruction = &script->instructions[i];
        const struct statement *statement = &instruction->statement;
        bool always = !instruction->within && instruction->branch != BRANCH_ELIF;
        if (always && instruction->expr)
            mark_read(instruction->expr, read);
        if (always && (with_parameters || instruction->kind != INSTRUCTION_SQL))
            for (size_t j = 0; j < statement->count; j++)
                read[statement->references[j].slot] = true;
        for (size_t slot = AUTOMATIC_SLOTS; slot < slots; slot++) {
            const char *name = script->names.items[slot];
            if (read[slot] && !settled[slot])
                strings_add_once(names, name);
            settled[slot] |= read[slot] || (sets_slot(instruction) && instruction->slot == slot) ||
                             (statement->capture && text_after(name, statement->prefix));
        }
    }
}
