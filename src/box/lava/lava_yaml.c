#include "box/lava/lava_yaml.h"

#include "util/text.h"

#include <stdlib.h>

static void start_parser(yaml_parser_t *parser, const char *text, size_t length)
{
    if (!yaml_parser_initialize(parser))
        abort();
    yaml_parser_set_input_string(parser, (const unsigned char *)text, length);
}

/* libyaml's time grows with the square of depth and anchors, so tokens are counted first. */
static bool is_small(const char *text, size_t length, int max_tokens)
{
    yaml_parser_t parser;
    start_parser(&parser, text, length);
    yaml_token_type_t type = YAML_NO_TOKEN;
    yaml_token_t token;
    for (int i = 0;
         i < max_tokens && type != YAML_STREAM_END_TOKEN && yaml_parser_scan(&parser, &token);
         i++) {
        type = token.type;
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    return type == YAML_STREAM_END_TOKEN;
}

bool lava_yaml_load(const char *text, size_t length, int max_tokens, yaml_document_t *document)
{
    if (!is_small(text, length, max_tokens))
        return false;
    yaml_parser_t parser;
    start_parser(&parser, text, length);
    bool loaded = yaml_parser_load(&parser, document);
    yaml_parser_delete(&parser);
    return loaded;
}

const char *lava_yaml_text(const yaml_node_t *node)
{
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

yaml_node_t *lava_yaml_member(yaml_document_t *document, const yaml_node_t *map, const char *name)
{
    if (!map || map->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
         pair < map->data.mapping.pairs.top; pair++)
        if (text_equal(lava_yaml_text(yaml_document_get_node(document, pair->key)), name))
            return yaml_document_get_node(document, pair->value);
    return NULL;
}
