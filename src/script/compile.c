/* Turns a script into its instructions; holds the table of meta-commands. */
#include "common/text.h"
#include "script/expr.h"
#include "script/sql.h"
#include "script/statement.h"

#include <string.h>

struct compiler {
    struct script *script;
    enum dialect dialect;
    const char *cursor;
    bool met_setrandom;
};

/* The next word of a meta-command; empty at the end of its line. */
static struct span take_word(struct compiler *compiler)
{
    const char *start = source_skip_blanks(compiler->cursor);
    const char *end = start;
    while (*end && *end != '\n' && source_skip_blanks(end) == end)
        end++;
    compiler->cursor = end;
    return (struct span){start, (size_t)(end - start)};
}

static struct error *refuse_word(const struct compiler *compiler, struct span word,
                                 const char *wanted)
{
    const struct source *source = &compiler->script->source;
    if (!word.length)
        return source_error(source, word.start, "%s is missing", wanted);
    return source_error(source, word.start, "expected %s, not \"%.*s\"", wanted, (int)word.length,
                        word.start);
}

static struct error *parse_target(struct compiler *compiler, struct instruction *set)
{
    struct span name = take_word(compiler);
    if (!name.length || source_name_length(name.start) != name.length)
        return refuse_word(compiler, name, "the name of a variable");
    set->kind = INSTRUCTION_SET;
    set->slot = script_slot(compiler->script, name);
    return NULL;
}

/* \set NAME EXPRESSION */
static struct error *parse_set(struct compiler *compiler, struct instruction *set)
{
    TRY(parse_target(compiler, set));
    return expr_parse(compiler->script, &compiler->cursor, &set->expr);
}

static struct error *parse_argument(struct compiler *compiler, struct expr *call)
{
    struct expr *argument = NULL;
    TRY(expr_parse_simple(compiler->script, &compiler->cursor, &argument));
    script_add_operand(call, argument);
    return NULL;
}

/* \setrandom NAME MIN MAX [uniform | gaussian PARAMETER | exponential PARAMETER] */
static struct error *parse_setrandom(struct compiler *compiler, struct instruction *set)
{
    compiler->met_setrandom = true;
    TRY(parse_target(compiler, set));
    set->expr = script_add_node(compiler->script, EXPR_CALL, set->at);
    TRY(parse_argument(compiler, set->expr));
    TRY(parse_argument(compiler, set->expr));
    struct span shape = take_word(compiler);
    const char *name = span_is(shape, "gaussian")      ? "random_gaussian"
                       : span_is(shape, "exponential") ? "random_exponential"
                                                       : "random";
    set->expr->function = function_find((struct span){name, strlen(name)});
    if (!text_equal(name, "random"))
        return parse_argument(compiler, set->expr);
    if (shape.length && !span_is(shape, "uniform"))
        return refuse_word(compiler, shape, "uniform, gaussian or exponential");
    return NULL;
}

/* \sleep NUMBER [us | ms | s] */
static struct error *parse_sleep(struct compiler *compiler, struct instruction *sleep)
{
    sleep->kind = INSTRUCTION_SLEEP;
    TRY(expr_parse_simple(compiler->script, &compiler->cursor, &sleep->expr));
    if (sleep->expr->constant.type == VALUE_DOUBLE)
        return source_error(&compiler->script->source, sleep->expr->at,
                            "the time to sleep must be whole; use a smaller unit, ms or us");
    struct span unit = take_word(compiler);
    if (unit.length && !span_is(unit, "us") && !span_is(unit, "ms") && !span_is(unit, "s"))
        return refuse_word(compiler, unit, "us, ms or s");
    sleep->unit_ns = span_is(unit, "us") ? 1000 : span_is(unit, "ms") ? 1000000 : 1000000000;
    return NULL;
}

static const struct {
    const char *name;
    /* NULL for a command of pgbench's that is not supported. */
    struct error *(*parse)(struct compiler *compiler, struct instruction *instruction);
} meta_commands[] = {
    {"set", parse_set},     {"setrandom", parse_setrandom},
    {"sleep", parse_sleep}, {"if", NULL},
    {"elif", NULL},         {"else", NULL},
    {"endif", NULL},        {"gset", NULL},
    {"aset", NULL},         {"shell", NULL},
    {"setshell", NULL},     {"startpipeline", NULL},
    {"syncpipeline", NULL}, {"endpipeline", NULL},
};

static struct error *parse_meta_command(struct compiler *compiler, struct instruction *instruction)
{
    const struct source *source = &compiler->script->source;
    compiler->cursor++;
    struct span name = take_word(compiler);
    AUTO(strings) known = {0};
    for (size_t i = 0; i < COUNT_OF(meta_commands); i++) {
        strings_addf(&known, "\\%s", meta_commands[i].name);
        if (!span_is(name, meta_commands[i].name))
            continue;
        if (!meta_commands[i].parse)
            return source_error(source, instruction->at,
                                "\\%s is not supported yet; use pgbench for this script",
                                meta_commands[i].name);
        TRY(meta_commands[i].parse(compiler, instruction));
        struct span rest = take_word(compiler);
        return rest.length ? refuse_word(compiler, rest, "the end of the line") : NULL;
    }
    AUTO_FREE char *word = xformat("\\%.*s", (int)name.length, name.start);
    AUTO_FREE char *hint = text_suggest(word, &known);
    return source_error(source, instruction->at, "unknown meta-command \"%s\"%s", word, hint);
}

/* Moves to the next instruction, and says whether there is one. */
static bool skip_blanks(struct compiler *compiler)
{
    for (const char *next = compiler->cursor; sql_next(&next).kind == SQL_BLANK;)
        compiler->cursor = next;
    return *compiler->cursor != '\0';
}

static struct error *parse_instructions(struct compiler *compiler)
{
    struct script *script = compiler->script;
    for (compiler->cursor = script->source.text; skip_blanks(compiler);) {
        struct instruction *instruction = ARRAY_PUSH(script->instructions, script->count);
        instruction->at = compiler->cursor;
        if (statement_stops_at(compiler->cursor))
            TRY(parse_meta_command(compiler, instruction));
        else
            TRY(statement_parse(script, compiler->dialect, &compiler->cursor,
                                &instruction->statement));
    }
    if (!script->count)
        return source_error(&script->source, script->source.text, "the script has no commands");
    return NULL;
}

struct error *script_compile_after(const struct script *earlier, enum dialect dialect,
                                   const char *name, const char *text, struct script **script)
{
    AUTO_PTR(script) made = xcalloc(1, sizeof(*made));
    made->source = (struct source){xstrdup(name), xstrdup(text)};
    strings_add_all(&made->names, "scale", "client_id", "default_seed", "random_seed", NULL);
    for (size_t slot = AUTOMATIC_SLOTS; earlier && slot < earlier->names.count; slot++)
        strings_add(&made->names, earlier->names.items[slot]);

    struct compiler compiler = {.script = made, .dialect = dialect};
    AUTO_PTR(error) error = parse_instructions(&compiler);
    /* Only parsing can tell a \setrandom from the same letters in a string or comment. */
    if (compiler.met_setrandom && dialect == DIALECT_AUTO)
        return script_compile_after(earlier, DIALECT_LINES, name, text, script);
    if (!error)
        *script = TAKE(made);
    return TAKE(error);
}

struct error *script_compile(const char *name, const char *text, struct script **script)
{
    return script_compile_after(NULL, DIALECT_AUTO, name, text, script);
}
