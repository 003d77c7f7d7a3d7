#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool text_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

char *text_lower(char *text)
{
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return text;
}

char *text_next_line(char **cursor)
{
    char *line = *cursor;
    if (!line || !*line)
        return NULL;
    *cursor = line + strcspn(line, "\n");
    if (**cursor)
        *(*cursor)++ = '\0';
    return line;
}

bool text_has_word(const char *words, const char *word)
{
    AUTO(strings) list = {0};
    strings_split(&list, words, " ");
    return strings_contain(&list, word);
}

const char *text_find_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

const char *text_last_lines(const char *text, size_t count)
{
    const char *start = text + strlen(text);
    if (start > text && start[-1] == '\n')
        start--;
    while (start > text && (start[-1] != '\n' || count-- > 1))
        start--;
    return start;
}

static void add_utf8(struct buf *text, uint32_t point)
{
    static const unsigned char lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    buf_add_char(text, (char)(lead[more] | point >> 6 * more));
    while (more-- > 0)
        buf_add_char(text, (char)(0x80 | (point >> 6 * more & 0x3f)));
}

static void convert_utf16(struct buf *text, bool big_endian)
{
    const unsigned char *in = (const unsigned char *)text->data;
    struct buf out = {0};
    uint32_t high = 0;
    for (size_t i = 2; i + 1 < text->length; i += 2) {
        uint32_t unit = (uint32_t)in[i + !big_endian] << 8 | in[i + big_endian];
        if (high && unit >> 10 == 0x37)
            add_utf8(&out, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
        else if (unit >> 10 != 0x36)
            add_utf8(&out, unit);
        high = unit >> 10 == 0x36 ? unit : 0;
    }
    buf_free(text);
    *text = out;
}

void text_normalize(struct buf *text)
{
    if (text_after(buf_text(text), "\xef\xbb\xbf"))
        buf_drop(text, 3);
    else if (text_after(buf_text(text), "\xff\xfe") || text_after(buf_text(text), "\xfe\xff"))
        convert_utf16(text, text->data[0] == '\xfe');
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        if (text->data[i] != '\r')
            text->data[kept++] = text->data[i];
        else if (text->data[i + 1] != '\n')
            text->data[kept++] = '\n';
    }
    buf_truncate(text, kept);
}

/* The length of the valid UTF-8 sequence at text, or 0. */
static size_t utf8_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*text < 0x80)
        return 1;
    size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
    uint32_t point = *text & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3f);
    }
    bool valid = *text >= 0xc0 && *text < 0xf8 && point >= least[length] && point <= 0x10ffff &&
                 point >> 11 != 0x1b;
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
            add_utf8(&valid, 0xfffd);
        text += MAX_OF(length, 1);
    }
    return buf_take(&valid);
}

bool text_to_int(const char *text, int64_t *value)
{
    if (!isdigit((unsigned char)text[*text == '-' || *text == '+']))
        return false;
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0';
}

/* Reads a decimal number and returns what follows it. strtod alone would take "nan" and "0x1". */
static const char *read_decimal(const char *text, double *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtod(text, &end);
    bool plain = strspn(text, "+-.0123456789eE") >= (size_t)(end - text);
    return errno == 0 && end != text && plain ? end : NULL;
}

bool text_to_double(const char *text, double *value)
{
    return text_equal(read_decimal(text, value), "");
}

bool text_to_bool(const char *text, bool *value)
{
    static const char *const words[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}

bool text_to_hex(const char *text, size_t digits, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < digits; i++) {
        int c = tolower((unsigned char)text[i]);
        if (!isxdigit(c))
            return false;
        *value = *value << 4 | (uint64_t)(isdigit(c) ? c - '0' : c - 'a' + 10);
    }
    return true;
}

/* The first name is the one that is written. Tables run from the largest unit to the smallest. */
struct unit {
    int64_t factor;
    const char *names[6];
};

static const struct unit time_units[] = {
    {3600000, {"h", "hour", "hours"}},
    {60000, {"min", "m", "mins", "minute", "minutes"}},
    {1000, {"s", "", "sec", "second", "seconds"}},
    {1, {"ms"}},
};

static const struct unit size_units[] = {
    {INT64_C(1) << 40, {"TB", "T", "TiB"}},
    {1 << 30, {"GB", "G", "GiB"}},
    {1 << 20, {"MB", "M", "MiB"}},
    {1 << 10, {"kB", "k", "KiB"}},
    {1, {"B"}},
};

static bool read_quantity(const char *text, const struct unit *unit, int64_t *value)
{
    double number = 0;
    const char *name = read_decimal(text, &number);
    if (!name || number < 0)
        return false;
    name += strspn(name, " ");
    do {
        for (const char *const *known = unit->names; *known; known++) {
            double scaled = number * (double)unit->factor;
            if ((strcasecmp(name, *known) == 0 || (!*name && number == 0)) && scaled < 1e18) {
                *value = (int64_t)scaled + (scaled - (double)(int64_t)scaled >= 0.5);
                return true;
            }
        }
    } while (unit++->factor != 1);
    return false;
}

static char *write_quantity(int64_t value, const struct unit *unit)
{
    while (value % unit->factor != 0)
        unit++;
    return xformat("%" PRId64 "%s", value / unit->factor, unit->names[0]);
}

bool text_to_duration(const char *text, int64_t *ms)
{
    return read_quantity(text, time_units, ms);
}

bool text_to_size(const char *text, int64_t *bytes)
{
    return read_quantity(text, size_units, bytes);
}

char *text_from_duration(int64_t ms)
{
    return ms ? write_quantity(ms, time_units) : xstrdup("0s");
}

char *text_from_size(int64_t bytes)
{
    return bytes ? write_quantity(bytes, size_units) : xstrdup("0B");
}

char *text_from_span(int64_t seconds)
{
    if (seconds >= 3600)
        return xformat("%" PRId64 "h %02" PRId64 "min", seconds / 3600, seconds / 60 % 60);
    if (seconds >= 60)
        return xformat("%" PRId64 "min %02" PRId64 "s", seconds / 60, seconds % 60);
    return xformat("%" PRId64 "s", seconds);
}

/* A pre-release sorts before the end of a version, and the end before anything else. */
static int version_rank(const char *text)
{
    static const char *const early[] = {"-rc", "rc", "beta", "alpha", "devel", "~"};
    for (size_t i = 0; i < COUNT_OF(early); i++)
        if (text_after(text, early[i]))
            return 0;
    return *text ? 2 : 1;
}

/* Passes over ".0", so that 4.6.0-rc3 is 4.6-rc3. */
static const char *skip_zero_parts(const char *text)
{
    const char *rest = text;
    while (text_after(rest, ".0") && !isdigit((unsigned char)rest[2]))
        rest += 2;
    return *rest == '.' ? text : rest;
}

int text_compare_versions(const char *a, const char *b)
{
    while (*a || *b) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            char *end_a = NULL;
            char *end_b = NULL;
            unsigned long long number_a = strtoull(a, &end_a, 10);
            unsigned long long number_b = strtoull(b, &end_b, 10);
            if (number_a != number_b)
                return number_a < number_b ? -1 : 1;
            a = skip_zero_parts(end_a);
            b = skip_zero_parts(end_b);
            if (version_rank(a) != version_rank(b))
                return version_rank(a) - version_rank(b);
        } else if (*a++ != *b++) {
            return (unsigned char)a[-1] - (unsigned char)b[-1];
        }
    }
    return 0;
}

enum {
    SUGGEST_MAX = 64
};

/* Edits between two words, where swapping neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a);
    size_t columns = strlen(b);
    if (rows >= SUGGEST_MAX || columns >= SUGGEST_MAX)
        return SUGGEST_MAX;
    size_t cost[SUGGEST_MAX][SUGGEST_MAX] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN_OF(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN_OF(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

char *text_suggest(const char *word, const struct strings *choices)
{
    const char *best = NULL;
    /* Any two versions are only a few edits apart. */
    size_t limit = isdigit((unsigned char)*word) ? 1 : MIN_OF(strlen(word) / 3 + 1, 3);
    for (size_t i = 0; i < choices->count; i++) {
        size_t distance = edit_distance(word, choices->items[i]);
        if (distance < limit || (distance == limit && !best)) {
            best = choices->items[i];
            limit = distance;
        }
    }
    return best ? xformat("; did you mean \"%s\"?", best) : xstrdup("");
}
