#include "experiment/ini.h"

#include "common/file.h"
#include "common/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_MAX_BYTES 65536
#define HEADER_MAX_BYTES 49 /* inih cuts a longer one */
#define PROBLEMS_MAX 50
/* inih also ends a name at a colon, which sysfs paths have; so it is shown another byte. */
#define HIDDEN_COLON '\001'

struct reader {
    const char *path;
    char *cursor;
    size_t number;
    ini_line_handler *handle;
    void *context;
    struct strings *problems;
    size_t header_line;
};

static void replace_all(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text = to;
}

/*
 * Outside quotes, of which inih knows nothing: cuts a comment off, and makes blanks of the no-break
 * spaces that come with text from a web page or an e-mail.
 */
static void tidy_line(char *line)
{
    char quote = '\0';
    for (char *c = line; *c; c++) {
        bool after_space = c == line || isspace((unsigned char)c[-1]);
        if (quote) {
            if (*c == quote)
                quote = '\0';
        } else if (*c == '"' || (*c == '\'' && after_space && strchr(c + 1, '\''))) {
            quote = *c;
        } else if (text_after(c, "\xc2\xa0")) {
            c[0] = c[1] = ' ';
        } else if (after_space && (*c == ';' || *c == '#')) {
            *c = '\0';
            return;
        }
    }
}

static const char *fault_of(const char *line)
{
    if (strlen(line) + 3 > LINE_MAX_BYTES)
        return "the line is longer than 64kB";
    if (strchr(line, HIDDEN_COLON))
        return "the line has a control character";
    if (*line == '[' && strchr(line, ']') != line + strlen(line) - 1)
        return "a section's header must end with its only \"]\"";
    if (*line == '[' && strlen(line) > HEADER_MAX_BYTES + 2)
        return "a section's header may have at most 49 characters";
    if (*line && *line != '[' && (!strchr(line, '=') || *line == '='))
        return "expected NAME = VALUE or [SECTION]; a comment starts with \";\"";
    return NULL;
}

static char *next_line(char *out, int size, void *stream)
{
    struct reader *reader = stream;
    char *line = text_next_line(&reader->cursor);
    if (!line || reader->problems->count >= PROBLEMS_MAX)
        return NULL;
    reader->number++;
    tidy_line(line);
    line = text_trim(line);
    if (*line == '[')
        reader->header_line = reader->number;
    const char *fault = fault_of(line);
    if (fault)
        strings_addf(reader->problems, "%s:%zu: %s", reader->path, reader->number, fault);
    replace_all(line, ':', HIDDEN_COLON);
    snprintf(out, (size_t)size, "%s\n", fault ? "" : line);
    return out;
}

static char *unhide(const char *text)
{
    char *copy = xstrdup(text);
    replace_all(copy, HIDDEN_COLON, ':');
    return copy;
}

static int take_pair(void *user, const char *section, const char *name, const char *value)
{
    struct reader *reader = user;
    AUTO_FREE char *where = xformat("%s:%zu", reader->path, reader->number);
    AUTO_FREE char *header = unhide(section);
    AUTO_FREE char *plain_name = unhide(name);
    AUTO_FREE char *plain_value = unhide(value);
    char *label = text_trim(header);
    char *word = strsep(&label, " \t");
    struct ini_line line = {
        where,      text_lower(word), label ? text_trim(label) : "", reader->header_line,
        plain_name, plain_value};
    AUTO_PTR(error) error = reader->handle(reader->context, &line);
    if (error)
        strings_addf(reader->problems, "%s: %s", where, error->message);
    return 1;
}

void ini_read(const char *path, ini_line_handler *handle, void *context, struct strings *problems)
{
    AUTO(buf) text = {0};
    AUTO_PTR(error) error = file_read_text(path, INI_MAX_BYTES, &text);
    if (error) {
        strings_add(problems, error->message);
        return;
    }
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    ini_max_line = LINE_MAX_BYTES;
    struct reader reader = {path, text.data, 0, handle, context, problems, 0};
    int line = ini_parse_stream(next_line, &reader, take_pair, &reader);
    if (line != 0)
        strings_addf(problems, "%s:%d: this line cannot be read", path, line);
}

/* Reads from an opening quote past its closing one; inside, "" is one quote. NULL if it is open. */
static const char *read_quoted(const char *text, struct buf *value)
{
    for (text++; *text && (*text != '"' || *++text == '"'); text++)
        buf_add_char(value, *text);
    return text[-1] == '"' ? text + strspn(text, " \t") : NULL;
}

static size_t count_quotes(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '"';
    return count;
}

struct error *ini_values(const char *text, bool split, struct strings *values)
{
    if (count_quotes(text, strlen(text)) % 2)
        return error_input("a double quote is not closed in %s", text);
    do {
        text += strspn(text, " \t");
        AUTO(buf) value = {0};
        const char *end = *text == '"' ? read_quoted(text, &value) : NULL;
        if (end && (!*end || (split && *end == ','))) {
            strings_add(values, buf_text(&value));
        } else {
            bool quoted = false;
            for (end = text; *end && (quoted || !split || *end != ','); end++)
                quoted ^= *end == '"';
            AUTO_FREE char *plain = xstrndup(text, (size_t)(end - text));
            if (split && !*text_trim(plain) && (*end || values->count))
                return error_input("a value is missing beside a comma; write \"\" for none");
            strings_add(values, text_trim(plain));
        }
        text = end;
    } while (*text++);
    return NULL;
}

char *ini_quote(const char *value)
{
    if (*value && !strpbrk(value, ",\"';# \t"))
        return xstrdup(value);
    struct buf quoted = {0};
    buf_add_char(&quoted, '"');
    for (; *value; value++)
        buf_printf(&quoted, "%s%c", *value == '"' ? "\"" : "", *value);
    buf_add_char(&quoted, '"');
    return buf_take(&quoted);
}
