#include "format/record.h"

#include "util/crc32.h"
#include "util/deadline.h"
#include "util/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define WORD_MAX 40

void record_format(const struct record *record, struct buf *line)
{
    size_t start = line->length;
    buf_printf(line, RECORD_START "%d %s %s%" PRId64 " %s %s%s", RECORD_VERSION, record->boot,
               record->from_host ? "h" : "", record->number, record->type, record->body,
               *record->body ? " " : "");
    buf_printf(line, "%c%08" PRIx32, RECORD_CHECK,
               crc32_add(0, line->data + start, line->length - start));
}

/* The next word, ended in place, or NULL. Only these characters: a boot's id names a file. */
static const char *next_word(char **cursor)
{
    char *word = *cursor;
    size_t length = strspn(word, WORD_CHARACTERS);
    if (length == 0 || length > WORD_MAX || word[length] != ' ')
        return NULL;
    word[length] = '\0';
    *cursor = word + length + 1;
    return word;
}

enum record_state record_parse(char *text, struct record *record)
{
    size_t length = strlen(text);
    if (!text_after(text, RECORD_START) || length < strlen(RECORD_START) + RECORD_CHECK_LENGTH)
        return RECORD_DAMAGED;
    length -= RECORD_CHECK_LENGTH;
    uint64_t check = 0;
    if (text[length] != RECORD_CHECK || !text_to_hex(text + length + 1, 8, &check) ||
        check != crc32_add(0, text, length))
        return RECORD_DAMAGED;
    text[length] = '\0';

    char *cursor = text + strlen(RECORD_START);
    const char *version_text = next_word(&cursor);
    int64_t version = 0;
    if (!version_text || !text_to_int(version_text, &version) || version < 1)
        return RECORD_DAMAGED;
    if (version > RECORD_VERSION)
        return RECORD_TOO_NEW;
    record->boot = next_word(&cursor);
    const char *number = next_word(&cursor);
    record->type = next_word(&cursor);
    record->body = text_trim(cursor);
    if (!record->boot || !number || !record->type)
        return RECORD_DAMAGED;
    record->from_host = *number == 'h';
    bool counted = text_to_int(number + record->from_host, &record->number) &&
                   record->number >= 1 && record->number <= INT32_MAX;
    return counted ? RECORD_VALID : RECORD_DAMAGED;
}

/* An old kernel's generator can start alike in two boots, so the cycle counter is mixed in. */
static uint32_t random_digits(void)
{
    uint64_t artifact[3] = {clock_cycles(), (uint64_t)time(NULL), 0};
    AUTO_CLOSE int fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, &artifact[2], sizeof(artifact[2])) < 0)
        artifact[2] = (uint64_t)getpid();
    return crc32_add(0, artifact, sizeof(artifact));
}

char *record_new_launch(void)
{
    /* A campaign may be packed within a second; its boots still differ and keep their order. */
    static uint64_t last;
    uint64_t fresh = (uint64_t)(uint32_t)time(NULL) << 16 | (random_digits() & 0x7fff);
    last = MAX_OF(fresh, last + 1);
    return xformat("%012" PRIx64, last);
}

char *record_new_boot_id(const char *launch)
{
    AUTO_FREE char *own = launch ? xstrdup(launch) : record_new_launch();
    return xformat("%s-%08" PRIx32, own, random_digits());
}
