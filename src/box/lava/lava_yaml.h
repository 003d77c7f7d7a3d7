/* Reading the YAML that a LAVA server sends. */
#pragma once

#include <stdbool.h>
#include <yaml.h>

/* False if it is invalid or has more tokens. Otherwise, call yaml_document_delete(). */
bool lava_yaml_load(const char *text, size_t length, int max_tokens, yaml_document_t *document);
/* Both accept NULL, and return it if the node is of another type or lacks the member. */
const char *lava_yaml_text(const yaml_node_t *node);
yaml_node_t *lava_yaml_member(yaml_document_t *document, const yaml_node_t *map, const char *name);
