/* The part of text.h that turns bytes into UTF-8. */
#include "util/text.h"

#include <iconv.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\ufffd"

/* UTF-32LE comes before UTF-16LE, whose mark is the start of its own. */
static const struct {
    const char *bytes;
    size_t length;
    const char *encoding;
} byte_order_marks[] = {
    {"\xef\xbb\xbf", 3, "UTF-8"}, {"\xff\xfe\0\0", 4, "UTF-32LE"}, {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"},  {"\xfe\xff", 2, "UTF-16BE"},
};

/* Removes a byte-order mark, and returns the encoding that it names; or NULL. */
static const char *take_byte_order_mark(struct buf *text)
{
    for (size_t i = 0; i < COUNT_OF(byte_order_marks); i++) {
        size_t length = byte_order_marks[i].length;
        if (text->length >= length && memcmp(text->data, byte_order_marks[i].bytes, length) == 0) {
            buf_drop(text, length);
            return byte_order_marks[i].encoding;
        }
    }
    return NULL;
}

static void unify_line_ends(struct buf *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        if (text->data[i] != '\r')
            text->data[kept++] = text->data[i];
        else if (text->data[i + 1] != '\n')
            text->data[kept++] = '\n';
    }
    buf_truncate(text, kept);
}

/* False at the first invalid byte; text then has what came before it. */
static bool convert(struct buf *text, iconv_t converter, size_t max_growth)
{
    size_t room = max_growth * text->length + 1;
    AUTO_FREE char *converted = xrealloc(NULL, room);
    char *in = text->data;
    char *out = converted;
    size_t left = text->length;
    bool valid = iconv(converter, &in, &left, &out, &room) != (size_t)-1;
    iconv_close(converter);
    buf_truncate(text, 0);
    buf_add(text, converted, (size_t)(out - converted));
    return valid;
}

struct error *text_decode(struct buf *text, const char *path, const char *encoding)
{
    buf_add(text, "", 0);
    const char *marked = take_byte_order_mark(text);
    encoding = marked ? marked : encoding ? encoding : "UTF-8";
    bool is_binary = strlen(text->data) < text->length && text_equal(encoding, "UTF-8");
    bool valid = true;
    if (!text_equal(encoding, ENCODING_RAW)) {
        iconv_t converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)converter == -1)
            return error_input("--encoding: unknown encoding \"%s\"; `iconv -l` lists the names",
                               encoding);
        valid = convert(text, converter, text_equal(encoding, "UTF-8") ? 1 : 4);
    }
    unify_line_ends(text);
    bool has_nul = strlen(text->data) < text->length;
    if (valid && !has_nul)
        return NULL;
    size_t line = 1;
    for (const char *c = text->data; *c; c++)
        line += *c == '\n';
    if (has_nul)
        return error_input(
            "%s:%zu: a NUL byte; this is not a text file%s", path, line,
            *encoding && !marked
                ? ", or it needs --encoding, as UTF-16 without a byte-order mark does"
                : "");
    if (is_binary && !marked && line == 1)
        return error_input("%s:1: not a text file; if it is compressed, unpack it first", path);
    if (marked)
        return error_input("%s:%zu: not %s, although its byte-order mark says so", path, line,
                           encoding);
    return error_input("%s:%zu: not %s; name its encoding with --encoding, such as --encoding "
                       "windows-1252",
                       path, line, encoding);
}

/* The length of the valid UTF-8 sequence at text, or 0. */
static size_t utf8_length(const unsigned char *text)
{
    static const uint32_t min[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return 1;
    size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    uint32_t point = *text & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = point >> 11 == 0x1b;
    bool valid =
        *text >= 0xc0 && *text < 0xf8 && point >= min[length] && point <= 0x10ffff && !is_surrogate;
    return valid ? length : 0;
}

char *text_valid_utf8(const char *text)
{
    struct buf valid = {0};
    while (*text) {
        size_t length = utf8_length((const unsigned char *)text);
        if (length)
            buf_add(&valid, text, length);
        else
            buf_add_text(&valid, REPLACEMENT_CHARACTER);
        text += MAX_OF(length, 1);
    }
    return buf_take(&valid);
}
