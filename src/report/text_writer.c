#include "report/text_writer.h"

#include "host/shell_word.h"
#include "util/printable.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

/* Breaks at the last space that fits, or else between two characters. */
static void add_wrapped(struct buf *out, const char *text, const char *first, const char *later)
{
    for (const char *margin = first; *text; margin = later) {
        size_t room = TEXT_WRITER_WIDTH - strlen(margin);
        size_t length = strnlen(text, room + 1);
        if (length > room) {
            const char *space = memrchr(text + 1, ' ', room);
            length = space ? (size_t)(space - text) : room;
            while ((text[length] & 0xc0) == 0x80)
                length--;
        }
        const char *next = text + length + strspn(text + length, " ");
        while (length && text[length - 1] == ' ')
            length--;
        buf_add_text(out, margin);
        buf_add(out, text, length);
        buf_add_char(out, '\n');
        text = next;
    }
}

static void add_escaped(struct buf *out, const char *text, bool starts_block)
{
    /* "1. " and "- " would start a list. */
    const char *marker = starts_block ? text + strspn(text, "0123456789") : NULL;
    for (const char *c = text; *c; c++) {
        bool in_word =
            *c == '_' && c > text && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);
        if ((strchr("\\`*_[]<>|&~#$", *c) && !in_word) ||
            (c == marker && strchr("-+.)", *c) && c[1] == ' '))
            buf_add_char(out, '\\');
        buf_add_char(out, *c);
    }
}

static void start_block(struct text_writer *writer, bool item)
{
    if (writer->text.length && !(item && writer->in_list))
        buf_add_char(&writer->text, '\n');
    writer->in_list = item;
}

PRINTF_LIKE(3, 0)
static void add_block(struct text_writer *writer, const char *marker, const char *format,
                      va_list args)
{
    AUTO(buf) raw = {0};
    buf_vprintf(&raw, format, args);
    AUTO_FREE char *text = printable_line(buf_text(&raw));
    bool item = *marker == '-';
    start_block(writer, item);
    if (writer->markdown) {
        buf_add_text(&writer->text, marker);
        add_escaped(&writer->text, text + strspn(text, " "), true);
        buf_add_char(&writer->text, '\n');
        return;
    }
    add_wrapped(&writer->text, text, item ? marker : "", item ? "  " : "");
    if (*marker != '#')
        return;
    for (size_t i = 0; i < MIN_OF(strlen(text), TEXT_WRITER_WIDTH); i++)
        buf_add_char(&writer->text, '-');
    buf_add_char(&writer->text, '\n');
}

#define DEFINE_BLOCK(name, marker)                                                                 \
    void name(struct text_writer *writer, const char *format, ...)                                 \
    {                                                                                              \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        add_block(writer, marker, format, args);                                                   \
        va_end(args);                                                                              \
    }
DEFINE_BLOCK(text_writer_heading, "## ")
DEFINE_BLOCK(text_writer_paragraph, "")
DEFINE_BLOCK(text_writer_item, "- ")

bool text_writer_fits(const struct text_writer *writer, const struct table *table)
{
    if (writer->markdown)
        return true;
    AUTO(buf) text = {0};
    table_format(table, &text);
    char *cursor = text.data;
    for (const char *line; (line = text_next_line(&cursor));)
        if (strlen(line) > TEXT_WRITER_WIDTH)
            return false;
    return true;
}

static void add_markdown_table(struct buf *out, const struct table *table)
{
    size_t columns = table->rows[0].count;
    for (size_t r = 0; r < table->count; r++) {
        for (size_t c = 0; c < columns; c++) {
            AUTO_FREE char *cell =
                printable_line(c < table->rows[r].count ? table->rows[r].items[c] : "");
            buf_add_text(out, "| ");
            add_escaped(out, cell, false);
            buf_add_char(out, ' ');
        }
        buf_add_text(out, "|\n");
        for (size_t c = 0; r == 0 && c <= columns; c++)
            buf_add_text(out, c < columns ? "|--:" : "|\n");
    }
}

void text_writer_table(struct text_writer *writer, const struct table *table)
{
    start_block(writer, false);
    if (writer->markdown) {
        add_markdown_table(&writer->text, table);
        return;
    }
    AUTO(buf) text = {0};
    table_format(table, &text);
    char *cursor = text.data;
    for (const char *line; (line = text_next_line(&cursor));)
        add_wrapped(&writer->text, line, "", "    ");
}

void text_writer_command(struct text_writer *writer, const struct strings *words)
{
    buf_add_text(&writer->text, "\n ");
    for (size_t i = 0, column = 1; i < words->count;) {
        AUTO(buf) option = {0};
        do {
            AUTO_FREE char *word = shell_word(words->items[i++]);
            buf_printf(&option, " %s", word);
        } while (i < words->count && !text_after(words->items[i], "--"));
        if (column > 1 && column + option.length + strlen(" \\") > TEXT_WRITER_WIDTH) {
            buf_add_text(&writer->text, " \\\n   ");
            column = strlen("   ");
        }
        buf_add_text(&writer->text, option.data);
        column += option.length;
    }
    buf_add_char(&writer->text, '\n');
}

void text_writer_free(struct text_writer *writer)
{
    buf_free(&writer->text);
}
