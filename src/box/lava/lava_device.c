#include "box/lava/lava_device.h"

#include "box/lava/lava_yaml.h"
#include "util/text.h"

#include <string.h>

/* Several times as many as the largest of LAVA's device types has. */
#define TOKENS_MAX 20000
#define COMMAND_MAX_BYTES 200
#define COMMANDS_MAX_BYTES 2000

static bool sets_up_network(const char *command)
{
    static const char *const starts[] = {"dhcp", "ifconf", "ifopen", "set net", "net_", "insmod "};
    for (const char *c = command; *c; c++)
        if (*c < ' ' || *c > '~' || c - command >= COMMAND_MAX_BYTES)
            return false;
    FOR_EACH (start, starts, COUNT_OF(starts))
        if (text_after(command, *start))
            return true;
    return false;
}

void lava_device_network(const struct buf *dictionary, const char *method, struct buf *commands)
{
    yaml_document_t document;
    if (!lava_yaml_load(buf_text(dictionary), dictionary->length, TOKENS_MAX, &document))
        return;
    const char *path[] = {"actions", "boot", "methods", method, "ramdisk", "commands"};
    const yaml_node_t *node = yaml_document_get_root_node(&document);
    FOR_EACH (name, path, COUNT_OF(path))
        node = lava_yaml_member(&document, node, *name);
    bool is_list = node && node->type == YAML_SEQUENCE_NODE;
    for (const yaml_node_item_t *item = is_list ? node->data.sequence.items.start : NULL;
         is_list && item < node->data.sequence.items.top; item++) {
        const char *command = lava_yaml_text(yaml_document_get_node(&document, *item));
        if (!command || strstr(command, "{KERNEL}") || commands->length > COMMANDS_MAX_BYTES)
            break;
        if (sets_up_network(command))
            buf_printf(commands, "%s\n", command);
    }
    yaml_document_delete(&document);
}
