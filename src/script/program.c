#include "script/program.h"

#include <stdlib.h>

bool script_find_slot(const struct script *script, struct span name, size_t *slot)
{
    size_t code = pool_find(&script->slots, name.start, name.length);
    *slot = code - 1;
    return code != 0;
}

size_t script_slot(struct script *script, struct span name)
{
    size_t code = pool_add(&script->slots, name.start, name.length);
    if (code > script->names.count)
        strings_add_owned(&script->names, xstrndup(name.start, name.length));
    return code - 1;
}

struct expr *script_add_node(struct script *script, enum expr_kind kind, const char *at)
{
    struct expr *expr = xcalloc(1, sizeof(*expr));
    *expr = (struct expr){.kind = kind, .at = at};
    *ARRAY_PUSH(script->nodes, script->node_count) = expr;
    return expr;
}

void script_add_operand(struct expr *expr, struct expr *operand)
{
    *ARRAY_PUSH(expr->operands, expr->count) = operand;
    expr->height = MAX_OF(expr->height, operand->height + 1);
}

void script_free(struct script *script)
{
    if (!script)
        return;
    for (size_t i = 0; i < script->count; i++) {
        struct statement *statement = &script->instructions[i].statement;
        buf_free(&statement->text);
        free(statement->with_parameters);
        free(statement->references);
        free(statement->prefix);
        free(script->instructions[i].title);
    }
    for (size_t i = 0; i < script->node_count; i++) {
        free(script->nodes[i]->operands);
        free(script->nodes[i]);
    }
    free(script->instructions);
    free(script->nodes);
    pool_free(&script->slots);
    strings_free(&script->names);
    free(script->source.name);
    free(script->source.text);
    free(script);
}
