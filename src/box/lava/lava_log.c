#include "box/lava/lava_log.h"

#include "box/lava/lava_job.h"
#include "box/lava/lava_yaml.h"
#include "format/record.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A console entry has 20 tokens. */
#define TOKENS_MAX 1000

static bool has_valid_record(const char *line)
{
    const char *start = strstr(line, RECORD_START);
    const char *check = start ? strchr(start, RECORD_CHECK) : NULL;
    if (!check)
        return false;
    AUTO_FREE char *copy = xstrndup(start, (size_t)(check - start) + RECORD_CHECK_LENGTH);
    struct record record;
    return record_parse(copy, &record) == RECORD_VALID;
}

/* Older dispatchers escape each double quote. Undo that, unless the line has a valid checksum. */
static void add_line(const char *line, size_t length, struct buf *console)
{
    bool escaped = strstr(line, "\\\"") && !has_valid_record(line);
    for (size_t i = 0; i < length; i++)
        if (!escaped || line[i] != '\\' || line[i + 1] != '"')
            buf_add_char(console, line[i]);
    buf_add_char(console, '\n');
}

static void parse_entry(struct lava_log *log, yaml_document_t *document, struct buf *console)
{
    const yaml_node_t *list = yaml_document_get_root_node(document);
    if (!list || list->type != YAML_SEQUENCE_NODE ||
        list->data.sequence.items.start == list->data.sequence.items.top)
        return;
    const yaml_node_t *entry = yaml_document_get_node(document, *list->data.sequence.items.start);
    const char *level = lava_yaml_text(lava_yaml_member(document, entry, "lvl"));
    const yaml_node_t *message = lava_yaml_member(document, entry, "msg");
    const char *line = lava_yaml_text(message);
    if (line && (text_equal(level, "target") || text_equal(level, "feedback"))) {
        log->has_output = true;
        log->ended |= strstr(line, LAVA_END_MARKER) != NULL;
        add_line(line, message->data.scalar.length, console);
    } else if (text_equal(level, "results") &&
               text_equal(lava_yaml_text(lava_yaml_member(document, message, "case")), "job")) {
        replace_string(&log->error_type,
                       lava_yaml_text(lava_yaml_member(document, message, "error_type")));
        replace_string(&log->error,
                       lava_yaml_text(lava_yaml_member(document, message, "error_msg")));
    }
}

/* Skips a line that is not an entry. A record in it shows up as lost, by its sequence number. */
static void parse_line(struct lava_log *log, const char *line, size_t length, struct buf *console)
{
    yaml_document_t document;
    if (length < 2 || memcmp(line, "- ", 2) != 0 ||
        !lava_yaml_load(line, length, TOKENS_MAX, &document))
        return;
    parse_entry(log, &document, console);
    yaml_document_delete(&document);
}

void lava_log_feed(struct lava_log *log, const char *text, size_t length, struct buf *console)
{
    const char *line = text;
    for (const char *end; (end = memchr(line, '\n', length - (size_t)(line - text)));) {
        parse_line(log, line, (size_t)(end - line), console);
        log->lines++;
        line = end + 1;
    }
}

void lava_log_free(struct lava_log *log)
{
    free(log->error_type);
    free(log->error);
}
