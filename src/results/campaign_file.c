#include "results/campaign_file.h"

#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>

#define MAX_BYTES (16 << 20)

static struct error *refuse_newer(const char *path, const char *header)
{
    const char *version = header ? text_after(header, CAMPAIGN_MAGIC) : NULL;
    long number = version ? strtol(version, NULL, 10) : 0;
    return number > 1 ? error_input("%s has format %ld, which needs a newer pgboot", path, number)
                      : NULL;
}

struct error *campaign_file_check(const char *folder)
{
    AUTO_FREE char *path = path_resolve(folder, CAMPAIGN_FILE);
    AUTO(buf) text = {0};
    if (!file_exists(path))
        return NULL;
    TRY(file_read_text(path, MAX_BYTES, &text));
    return refuse_newer(path, text.data);
}

struct error *campaign_file_read(const char *path, struct fields *campaign, struct rows *materials)
{
    AUTO(buf) text = {0};
    TRY(file_read_text(path, MAX_BYTES, &text));
    TRY(refuse_newer(path, text.data));
    char *cursor = text.data;
    if (!text_equal(text_next_line(&cursor), CAMPAIGN_HEADER))
        return error_input("%s:1: this is not \"" CAMPAIGN_HEADER "\"", path);
    size_t number = 2;
    for (const char *line; (line = text_next_line(&cursor)); number++) {
        if (!*line && number > 2)
            continue;
        struct fields *row = number == 2 ? campaign : rows_add(materials);
        TRY(error_wrap(fields_decode(row, line), "%s:%zu", path, number));
        if (number > 2 &&
            !(fields_get(row, "kind") && fields_get(row, "name") && fields_get(row, "sha256")))
            return error_input("%s:%zu: a kind, name or sha256 is missing", path, number);
    }
    return fields_get(campaign, "id") ? NULL : error_input("%s:2: the id is missing", path);
}
