#include "script/source.h"

#include "common/buf.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

void source_locate(const struct source *source, const char *at, struct error *error)
{
    size_t line = 1;
    size_t column = 1;
    for (const char *c = source->text; c < at; c++) {
        bool continues_utf8 = (*c & 0xc0) == 0x80;
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + !continues_utf8;
    }
    error_wrap(error, "%s:%zu:%zu", source->name, line, column);
}

struct error *source_error(const struct source *source, const char *at, const char *format, ...)
{
    AUTO(buf) cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    struct error *error = error_input("%s", buf_text(&cause));
    source_locate(source, at, error);
    return error;
}

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

bool span_is(struct span span, const char *word)
{
    return strlen(word) == span.length && strncasecmp(span.start, word, span.length) == 0;
}

size_t source_name_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = 0;
    while (bytes[length] >= 0x80 || bytes[length] == '_' || isalpha(bytes[length]) ||
           (length && isdigit(bytes[length])))
        length++;
    return length;
}

const char *source_skip_blanks(const char *at)
{
    for (;; at += 2) {
        at += strspn(at, " \t\r\f\v");
        if (at[0] != '\\' || at[1] != '\n')
            return at;
    }
}
