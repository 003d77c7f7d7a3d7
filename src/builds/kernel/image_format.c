#include "builds/kernel/image_format.h"

#include <stdlib.h>
#include <string.h>

size_t image_number_at(const struct buf *data, size_t offset, size_t bytes)
{
    size_t number = 0;
    while (bytes-- > 0)
        number = number << 8 | (unsigned char)data->data[offset + bytes];
    return number;
}

bool image_has_at(const struct buf *data, size_t offset, const char *magic)
{
    return data->length >= offset + strlen(magic) &&
           memcmp(data->data + offset, magic, strlen(magic)) == 0;
}

const char *image_search(const struct buf *data, size_t from, const char *text)
{
    return from < data->length ? memmem(data->data + from, data->length - from, text, strlen(text))
                               : NULL;
}

char *image_read_release(const char *text)
{
    size_t length = 0;
    while (text[length] > ' ' && text[length] <= '~' && text[length] != '/')
        length++;
    if (*text < '0' || *text > '9' || length > IMAGE_MAX_RELEASE ||
        (text[length] && text[length] != ' '))
        return NULL;
    return xstrndup(text, length);
}

void opened_image_free(struct opened_image *opened)
{
    buf_free(&opened->plain);
    free(opened->release);
    free(opened->build_id);
}
