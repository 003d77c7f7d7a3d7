#include "script/program.h"

#include <stdlib.h>
#include <string.h>

static size_t mix(size_t hash, struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        hash = hash * 33 + (unsigned char)text.start[i];
    return hash;
}

/* The bucket that has the name, or the empty one where it belongs. */
static size_t *find_bucket(const struct script *script, const char *prefix, struct span name)
{
    struct span first = span_of(prefix);
    for (size_t hash = mix(mix(0, first), name);; hash++) {
        size_t *bucket = &script->buckets[hash & (script->bucket_count - 1)];
        if (!*bucket)
            return bucket;
        const char *known = script->names.items[*bucket - 1];
        if (strncmp(known, prefix, first.length) == 0 &&
            strncmp(known + first.length, name.start, name.length) == 0 &&
            known[first.length + name.length] == '\0')
            return bucket;
    }
}

bool script_find_slot(const struct script *script, const char *prefix, struct span name,
                      size_t *slot)
{
    size_t found = *find_bucket(script, prefix, name);
    *slot = found - 1;
    return found != 0;
}

size_t script_slot(struct script *script, struct span name)
{
    struct strings *names = &script->names;
    if (names->count * 4 >= script->bucket_count) {
        free(script->buckets);
        script->bucket_count = MAX_OF(script->bucket_count * 2, 64);
        script->buckets = xcalloc(script->bucket_count, sizeof(*script->buckets));
        for (size_t slot = 0; slot < names->count; slot++)
            *find_bucket(script, "", span_of(names->items[slot])) = slot + 1;
    }
    size_t *bucket = find_bucket(script, "", name);
    if (!*bucket) {
        strings_add_owned(names, xstrndup(name.start, name.length));
        *bucket = names->count;
    }
    return *bucket - 1;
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
    free(script->buckets);
    strings_free(&script->names);
    free(script->source.name);
    free(script->source.text);
    free(script);
}
