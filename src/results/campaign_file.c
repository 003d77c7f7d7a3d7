#include "results/campaign_file.h"

#include "common/file.h"
#include "common/text.h"

struct error *campaign_file_read(const char *path, struct fields *campaign, struct rows *materials)
{
    AUTO(buf) text = {0};
    TRY(file_read_text(path, 64 << 20, &text));
    char *cursor = text.data;
    if (!text_equal(text_next_line(&cursor), CAMPAIGN_HEADER))
        return error_input("%s:1: this pgboot knows only \"" CAMPAIGN_HEADER "\"", path);
    size_t number = 2;
    for (const char *line; (line = text_next_line(&cursor)); number++) {
        struct fields *row = number == 2 ? campaign : rows_add(materials);
        TRY(error_wrap(fields_decode(row, line), "%s:%zu", path, number));
        if (number > 2 &&
            !(fields_get(row, "kind") && fields_get(row, "name") && fields_get(row, "sha256")))
            return error_input("%s:%zu: a kind, name or sha256 is missing", path, number);
    }
    return fields_get(campaign, "id") ? NULL : error_input("%s:2: the id is missing", path);
}
